"""What an utterance teaches: a correction, a spelling, or a request to learn a word.

This only reads text, and changes none: the agent gets a correction as it was said. The caller knows whose
voice it was, and stores the terms.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from vocal.text import fillers
from vocal.vocabulary import english, spelling
from vocal.vocabulary.repository import is_compound

_LONGEST_CHARS = 600
_LONGEST_TERM_CHARS = 80
_MOST_WORDS = 4
"""Of a term."""
_WORD = re.compile(r"\w+(?:['’.-]\w+)*")
_OPENERS = "no|nope|not that|sorry|okay|ok|oh|wait|actually|please|and|now|can you|could you"
_LEAD = rf"(?:(?:{_OPENERS}|{'|'.join(sorted(fillers.HESITATIONS))})\W+)*"
_I_SAID = re.compile(
    rf"{_LEAD}(?:what )?I (?:said|was saying)(?: was)?\W+(?P<right>.+?)(?:\W+not\W+.+?)?\W*", re.IGNORECASE
)
_STORE = r"your (?:vocabulary|dictionary|word list)"
_LEARN = re.compile(
    rf"{_LEAD}(?:(?:learn|remember) (?:that|this) (?:word|name|spelling)|learn (?:it|that)"
    rf"|(?:add|save|put) (?:it|(?:that|this)(?: word| name)?) (?:to|in) {_STORE}"
    rf"|learn the (?:word|name)\W+(?P<named>.+?)"
    rf"|(?:add|put) (?:the (?:word|name) )?(?P<added>.+?) (?:to|in) {_STORE})(?:\W+please)?\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Lesson:
    terms: tuple[str, ...]
    acknowledgement: str
    """What vocal says aloud."""
    is_only_for_vocal: bool = False
    """As "learn that word" is, which the agent need not get."""


def _lesson(terms: Iterable[str], *, is_only_for_vocal: bool = False) -> Lesson | None:
    kept = tuple(dict.fromkeys(term for term in terms if len(term) <= _LONGEST_TERM_CHARS))
    return Lesson(kept, f"Learnt {' and '.join(kept)}.", is_only_for_vocal) if kept else None


def _is_rare(word: str, *, is_name: bool) -> bool:
    """An ordinary word is not learnt, since expecting it would spoil the words that sound like it."""
    parts = re.findall(r"[^\W\d_]+(?:['’]\w+)?", word)
    is_known = english.is_common if is_name else english.is_word
    return len(word) > 2 and (is_compound(word) or not all(map(is_known, parts)))


def _rare_words(text: str, start: int = 0, end: int = _LONGEST_CHARS) -> Iterator[str]:
    for word in _WORD.finditer(text, start, end):
        is_name = word[0][0].isupper() and bool(re.search(r"[\w,] $", text[: word.start()]))
        if _is_rare(word[0], is_name=is_name):
            yield word[0].removesuffix("'s")


def _spelt(utterance: str, before: str) -> Iterator[str]:
    """Letters that spell no word that was said are an answer, such as a booking's code."""
    for start, _, spelt in spelling.spelt_words(utterance):
        heard = spelling.heard_as(spelt, utterance[:start]) or spelling.heard_as(spelt, before)
        term = spelling.cased(spelt, heard)
        if (heard or spelling.is_announced(utterance[:start])) and _is_rare(term, is_name=term != spelt):
            yield term


def _corrected(utterance: str, before: str) -> Iterator[str]:
    """A word that was heard the first time is said again for the agent's sake, and teaches nothing."""
    if found := _I_SAID.fullmatch(utterance):
        for word in _rare_words(utterance, *found.span("right")):
            if spelling.heard_as(word, before).lower() not in ("", word.lower()):
                yield word


def _salient(before: str) -> list[str]:
    """The word that "that word" means, if only one can be."""
    found = _I_SAID.fullmatch(before)
    terms = {*_spelt(before, "")} or {*_rare_words(before, *(found.span("right") if found else ()))}
    return [*terms] if len(terms) == 1 else []


def teach(utterance: str, before: str) -> Lesson | None:
    """`utterance` is as heard, with its letters not yet joined. `before` is the user's previous one."""
    utterance, before = utterance.strip(), before[-_LONGEST_CHARS:]
    if len(utterance) > _LONGEST_CHARS:
        return None
    if not (found := _LEARN.fullmatch(utterance)):
        utterance = spelling.with_alphabet_mended(utterance)
        return _lesson(_spelt(utterance, before)) or _lesson(_corrected(utterance, before))
    if named := found["named"] or found["added"]:
        terms = [*_spelt(named, "")] or [named] * (len(named.split()) <= _MOST_WORDS)
        return _lesson(terms, is_only_for_vocal=True)
    asked = Lesson((), "Which word? Say it, then spell it.", is_only_for_vocal=True)
    return _lesson(_salient(before), is_only_for_vocal=True) or asked
