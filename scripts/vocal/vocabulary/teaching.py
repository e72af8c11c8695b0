"""What an utterance teaches: a correction, a spelling, or a request to learn a word.

This only reads text. The caller knows whose voice it was, and stores the terms.
"""

import difflib
import re
from dataclasses import dataclass

from vocal.text import fillers
from vocal.text.names import SMALL_NUMBERS, TENS
from vocal.vocabulary import grammar, sounds, spelling
from vocal.vocabulary.repository import is_compound

_LONGEST_CHARS = 600
_MOST_WORDS = 4
"""Of a term."""
_LEAST_LIKENESS = 0.45
_WORD = re.compile(r"\w+(?:['’.-]\w+)*")
_LEAD = r"(?:(?:no|nope|not that|sorry|okay|ok|oh|wait|actually|please|and|now|can you|could you|uh|um)\W+)*"
_I_SAID = re.compile(
    rf"{_LEAD}(?:what )?I (?:said|was saying)(?: was)?\W+(?P<right>.+?)(?:\W+not\W+(?P<wrong>.+?))?\W*",
    re.IGNORECASE,
)
_STORE = r"your (?:vocabulary|dictionary|word list)"
_LEARN = re.compile(
    rf"{_LEAD}(?:(?:learn|remember) (?:that|this) (?:word|name|spelling)|learn (?:it|that)"
    rf"|(?:add|save|put) (?:it|(?:that|this)(?: word| name)?) (?:to|in) {_STORE}"
    rf"|(?:learn|remember) the (?:word|name)\W+(?P<named>.+?)"
    rf"|(?:add|put) (?:the (?:word|name) )?(?P<added>.+?) (?:to|in) {_STORE})(?:\W+please)?\W*",
    re.IGNORECASE,
)
_ONLY_SPELLS = re.compile(
    rf"\W*{_LEAD}(?:(?:it['’]s|it is|it|that['’]s|that is|I said|you|the word is|let me|I'll)\W+)?"
    r"(?P<cue>spel(?:l|led|t)(?: it| as| that)?)?\W*",
    re.IGNORECASE,
)
_HOLDS_BACK = re.compile(r"(stop|wait|no|not|don['’]t|do not|never|cancel|undo|hold on)\b", re.IGNORECASE)
"""Such words must reach the agent as they are, whatever they sound like."""
_ORDINARY = grammar.SMALL_WORDS | grammar.VERBS | {*SMALL_NUMBERS, *TENS, "yes"}


@dataclass(frozen=True)
class Lesson:
    terms: tuple[str, ...]
    text: str
    """What the agent should get in place of the utterance. Empty where it was only for vocal."""
    acknowledgement: str
    corrects: bool = False
    """`text` is the utterance before, as it should have been heard."""


def _lesson(terms: list[str], text: str, *, corrects: bool = False) -> Lesson:
    kept = tuple(term for term in terms if len(term) <= 80)
    return Lesson(kept, text, f"Learnt {' and '.join(kept)}." if kept else "Corrected.", corrects)


def _place(said: str, text: str) -> tuple[int, int] | None:
    """The words of `text` that sound most like `said`."""
    found, key, most = list(_WORD.finditer(text)), sounds.key(said), len(said.split()) + 2
    spans = [(first.start(), last.end()) for at, first in enumerate(found) for last in found[at : at + most]]
    # A longer span must be clearly closer, since what it takes is lost.
    rated = [
        (sounds.likeness(sounds.key(text[start:end]), key) - 0.02 * text[start:end].count(" "), start, end)
        for start, end in spans
    ]
    likeness, start, end = max(rated, default=(0, 0, 0))
    return (start, end) if likeness >= _LEAST_LIKENESS else None


def _is_term(text: str) -> bool:
    said = fillers.words(text)
    is_plain = all(word in _ORDINARY or word.isdigit() or "'" in word for word in said)
    return len(said) <= _MOST_WORDS and len(text) > 2 and not is_plain


def _cased(spelt: str, heard: str) -> str:
    return spelt.capitalize() if spelt.islower() and spelt.isalpha() and heard[:1].isupper() else spelt


def _spelling(utterance: str, before: str) -> Lesson | None:
    for start, end, spelt in spelling.spelt_words(utterance):
        lead, rest = utterance[:start], utterance[end:]
        opening = _ONLY_SPELLS.fullmatch(lead)
        is_all = not fillers.words(rest) or bool(_LEARN.fullmatch(rest.lstrip(" ,.")))
        is_cued = bool(re.search(r"(?i)\bspel(l|led|t)\b", lead[-30:]))
        if not opening:
            # The word itself comes first: "Deploy Citadel, spelled Z, I, T…"
            head = re.sub(rf"(?i)\W*(?:\b{spelling.CUE})?\W*$", "", lead)
            own = _place(spelt, head)
            if not own or own[1] < len(head):
                continue
            spelt = _cased(spelt, head[own[0] :])
            if not (is_all and _ONLY_SPELLS.fullmatch(head[: own[0]]) and _place(spelt, before)):
                return _lesson([spelt], head[: own[0]] + spelt + rest)
        elif not is_all:
            continue
        if place := _place(spelt, before):
            spelt = _cased(spelt, before[place[0] :])
            return _lesson([spelt], before[: place[0]] + spelt + before[place[1] :], corrects=True)
        if is_cued or fillers.words(rest):
            return _lesson([spelt], spelt)
    return None  # Letters that mend nothing are an answer, such as a booking's code.


def _correction(found: re.Match[str], before: str) -> Lesson | None:
    right = found["right"].strip("\"“”'")
    place = (found["wrong"] and _place(found["wrong"], before)) or _place(right, before)
    if not place or _HOLDS_BACK.match(right):
        return None
    start, end = place
    wrong, said = fillers.words(before[start:end]), _WORD.findall(right)
    if wrong == fillers.words(right):
        return None  # It was heard, and is said again for the agent's sake.
    changes = difflib.SequenceMatcher(
        None, wrong, [word.lower() for word in said], autojunk=False
    ).get_opcodes()
    new = [
        " ".join(said[first:stop])
        for kind, old_first, old_stop, first, stop in changes
        if kind == "replace"
        and sounds.likeness("".join(wrong[old_first:old_stop]), "".join(said[first:stop]).lower())
        >= _LEAST_LIKENESS
    ]
    if not new and not found["wrong"]:
        return None  # Nothing was misheard: "No, I said don't delete it" is for the agent, whole.
    if not start and before[0].isupper() and not is_compound(said[0]):
        right = right[0].upper() + right[1:]
    return _lesson([*filter(_is_term, new)], before[:start] + right + before[end:], corrects=True)


def _salient(before: str) -> str | None:
    """The word that "that word" means, if only one can be."""
    for _, _, spelt in spelling.spelt_words(before):
        return spelt
    said = list(_WORD.finditer(found["right"] if (found := _I_SAID.fullmatch(before)) else before))
    if 0 < len(said) <= 2 and not _ORDINARY.intersection(word[0].lower() for word in said):
        return " ".join(word[0] for word in said)
    odd = {
        word[0]
        for word in said
        if is_compound(word[0])
        or (word[0][0].isupper() and re.search(r"[\w,] $", word.string[: word.start()]))
    }
    terms = [*filter(_is_term, odd)]
    return terms[0] if len(terms) == 1 else None


def teach(utterance: str, before: str) -> Lesson | None:
    """`utterance` is as heard, with its letters not yet joined. `before` is the user's previous one."""
    utterance = utterance.strip()
    if len(utterance) > _LONGEST_CHARS:
        return None
    earlier, before = before[:-_LONGEST_CHARS], before[-_LONGEST_CHARS:]
    if found := _LEARN.fullmatch(utterance):
        named = found["named"] or found["added"]
        term = _salient(named or before) or named
        if term and _is_term(term):
            return _lesson([term], "")
        return None if named else Lesson((), "", "Which word? Say it, then spell it.")
    lesson = _spelling(spelling.with_alphabet_mended(utterance), before)
    if not lesson and (found := _I_SAID.fullmatch(utterance)):
        lesson = _correction(found, before)
    return (
        _lesson([*lesson.terms], earlier + lesson.text, corrects=True)
        if lesson and lesson.corrects
        else lesson
    )
