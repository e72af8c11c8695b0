"""Cuts text into pieces that can be synthesised one at a time and still sound like one reading."""

import re
from collections.abc import Iterator

from vocal.errors import VocalError

MAX_TEXT_CHARS = 1_000_000
"""About 18 hours of speech."""
_FIRST_CHARS = 90
_LATER_CHARS = 240
_SHORTEST_CHARS = 12
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]*\s+|[。！？]\s*|\n\s*\n\s*")
_CLAUSE_END = re.compile(r"[,;:—–]\s+|[、，；：]|\n\s*")
_BEFORE_LINK = re.compile(r"\s(?=(?:and|but|or|so|because|which|that|when|while|if)\s)")
_SPACE = re.compile(r"\s")
_ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e|No)|\b[A-HJ-Z])\.$")


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def require_words(text: str) -> str:
    """`text`, if it can be spoken."""
    if len(text) > MAX_TEXT_CHARS:
        raise VocalError(
            f"The text is over the limit of {MAX_TEXT_CHARS:,} characters.", "Split it into parts."
        )
    if not has_words(text):
        raise VocalError("There is nothing to say.", "Give text that has at least one word or number.")
    return text


def sentence_end(text: str, start: int = 0, stop: int | None = None) -> int | None:
    """The position after the first sentence that ends, with its following space, in text[start:stop]."""
    for match in _SENTENCE_END.finditer(text, start, len(text) if stop is None else stop):
        if not _ABBREVIATION.search(text, max(start, match.start() - 5), match.start() + 1):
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
    for pattern in (_CLAUSE_END, _BEFORE_LINK, _SPACE):
        if matches := list(pattern.finditer(text, start + _SHORTEST_CHARS, stop)):
            return matches[-1].end()
    return stop


def clauses(text: str) -> Iterator[str]:
    """Sentences, with long ones cut at their natural breaks, and a short one first."""
    start, first = 0, True
    while start < len(text):
        end = _cut(text, start, first)
        if has_words(piece := " ".join(text[start:end].split())):
            first = False
            yield piece
        start = end
