"""Cuts text into pieces that can be synthesised one at a time and still sound like one reading."""

import re
from collections.abc import Iterator

from vocal.errors import VocalError
from vocal.text.secrets import INVISIBLE
from vocal.text.tables import table

MAX_TEXT_CHARS = 1_000_000
"""About 18 hours of speech."""
_FIRST_CHARS = 90
_LATER_CHARS = 240
_SHORTEST_CHARS = 12
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]*\s+|[。！？]\s*|\n\s*\n\s*")
_CLAUSE_END = re.compile(r"[,;:—–]\s+|[、，；：]|\n\s*")
_BEFORE_LINK = re.compile(r"\s(?=(?:and|but|or|so|because|which|that|when|while|if)\s)")
_BEFORE_CLAUSE = re.compile(
    r"\s(?=(?:and|but|or|so|because|which|that|when|while|if|where|until|unless|since|before|after|"
    r"instead|rather|without)\s)"
)
_BEFORE_PHRASE = re.compile(r"\s(?=(?:in|on|at|for|with|from|by|into|about|around|behind|during|is|are)\s)")
_SPACE = re.compile(r"\s")
_LAST_WORD = re.compile(r"(?<![\w.])(?:et al|[A-Za-z][A-Za-z.]{0,7})$")
_NEXT_WORD = re.compile(r"[\"'”’)\]]*\s+[\"'“‘(*_`]*(\w+)\W")
_STARTS_SENTENCE = re.compile(
    r"The|Th(?:is|at|en|ey|ere|ese)|It|I|We|You|He|She|An?|But|And|So|If|In|Now|Please"
)
_DAY_OR_ZONE = re.compile(r"[A-Z][a-z]+day|[A-Z]{2,4}|Eastern|Central|Pacific")


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def require_words(text: str) -> str:
    """`text` without colour codes and other invisible characters, if it can be spoken."""
    if len(text) > MAX_TEXT_CHARS:
        raise VocalError(
            f"The text is over the limit of {MAX_TEXT_CHARS:,} characters.", "Split it into parts."
        )
    if stray := re.search("[\udc80-\udcff]", text):
        raise VocalError(
            f"Character {stray.start() + 1} of the text is not UTF-8.", "Give the text in the UTF-8 encoding."
        )
    if not has_words(text := INVISIBLE.sub("", text)):
        raise VocalError("There is nothing to say.", "Give text that has at least one word or number.")
    return text


def ends_sentence(text: str, dot: int) -> bool:
    """Whether the full stop at `dot` ends a sentence. After an abbreviation, the next word has to show it."""
    if not (found := _LAST_WORD.search(text, max(0, dot - 9), dot)):
        return True
    word, known = found[0], table("speech-notation")
    after = following[1] if (following := _NEXT_WORD.match(text, dot + 1, dot + 40)) else ""
    if word in known["never_last"]:
        return False
    if word in known["before_numbers"] or (word in known["months"] and word != known["months"][word]):
        return bool(after) and not after[0].isdigit()
    if word.lower() in ("a.m", "p.m") or (word in known["abbreviations"] and word not in known["titles"]):
        return after[:1].isupper() and not _DAY_OR_ZONE.fullmatch(after)
    if word in known["titles"] or re.fullmatch(r"(?:[A-Z]\.)+[A-Z]|[A-HJ-Z]", word):
        return bool(_STARTS_SENTENCE.fullmatch(after)) and len(after) > 1
    return True


def sentence_end(text: str, start: int = 0, stop: int | None = None) -> int | None:
    """The position after the first sentence that ends, with its following space, in text[start:stop]."""
    for match in _SENTENCE_END.finditer(text, start, len(text) if stop is None else stop):
        if match[0][0] != "." or match[0].count("\n") > 1 or ends_sentence(text, match.start()):
            return match.end()
    return None


def _cut(text: str, start: int, first: bool) -> int:
    stop = start + (_FIRST_CHARS if first else _LATER_CHARS)
    end = sentence_end(text, start, stop)
    # The first clause decides how soon there is sound, so it stops at the first good comma.
    if first and (comma := _CLAUSE_END.search(text, start + _SHORTEST_CHARS, end or stop)):
        return comma.end()
    if end or stop >= len(text):
        return end or len(text)
    for pattern in (_CLAUSE_END, _BEFORE_LINK):
        if matches := list(pattern.finditer(text, start + _SHORTEST_CHARS, stop)):
            return matches[-1].end()
    if first:  # A later first sound is better than a break in the middle of a phrase.
        return _cut(text, start, False)
    spaces = list(_SPACE.finditer(text, start + _SHORTEST_CHARS, stop))
    return spaces[-1].end() if spaces else stop


def breaks(clause: str) -> list[int]:
    """The places in a sentence where a reader could wait: at a mark, or before another clause."""
    marks = [found.end() for found in _CLAUSE_END.finditer(clause, 2)]
    links = [found.end() for found in _BEFORE_CLAUSE.finditer(clause, _SHORTEST_CHARS)]
    return sorted({at for at in marks + links if at <= len(clause) - _SHORTEST_CHARS})


def breaths(clause: str) -> list[int]:
    """The places between its phrases, where a reader could draw breath but would not wait."""
    found = _BEFORE_PHRASE.finditer(clause, _SHORTEST_CHARS)
    return [one.end() for one in found if one.end() <= len(clause) - _SHORTEST_CHARS]


def clauses(text: str) -> Iterator[str]:
    """Sentences, with long ones cut at their natural breaks, and a short one first."""
    start, first = 0, True
    while start < len(text):
        end = _cut(text, start, first)
        if has_words(piece := " ".join(text[start:end].split())):
            first = False
            yield piece
        start = end
