"""What else the words of a transcript may have been. The text proposes, and the audio decides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vocal.text import names
from vocal.vocabulary import grammar, restore, shell, sounds
from vocal.vocabulary.heard import Phrase, Transcript
from vocal.vocabulary.index import Name
from vocal.vocabulary.lexicon import Lexicon

_MOST_CANDIDATES = 3
_LEAST_LIKENESS = 0.62
_LONGEST_WORDS = 6
SIGNS_AS_WORDS = (
    "git log dash n",
    "npm install dash dash save",
    "pytest tests slash main dot py",
    "head tilde two",
)
"""Hints that make Whisper write a command word for word."""


@dataclass(frozen=True)
class Candidate:
    start: int
    end: int
    """The span of the text that it would replace."""
    said: str
    written: str
    likeness: float


def _said(name: Name) -> str:
    if name.kind == "file":
        return " ".join(re.split(r"[_-]+", name.text)).strip()
    return " ".join(
        part if part.isupper() and not name.text.isupper() else part.lower()
        for part in names.parts(name.text)
    )


def _is_restored(phrase: Phrase, name: Name, lexicon: Lexicon) -> bool:
    """Whether the name, had it been heard in that place, would have been taken for one."""
    start, end = phrase.span
    before, said = phrase.transcript.text[:start][-80:], _said(name)
    other = Transcript(before + said + phrase.transcript.text[end : end + 80])
    inside = [at for at, word in enumerate(other.found) if len(before) <= word.start() < len(before + said)]
    return bool(inside) and restore.is_meant(Phrase(other, inside[0], inside[-1] + 1), name, lexicon)


def _for_names(text: str, lexicon: Lexicon, settled: list[tuple[int, int]]) -> Iterator[Candidate]:
    phrases = [
        phrase for phrase in Transcript(text).phrases() if phrase.stop - phrase.first <= _LONGEST_WORDS
    ]
    exact = [phrase.span for phrase in phrases if restore.spelled(phrase, lexicon)]
    for phrase in phrases:
        start, end = phrase.span
        if len(phrase.key) < 5 or not grammar.may_be_misheard(phrase):
            continue
        if any(start < stop and first < end for first, stop in settled):
            continue
        # A name that was heard as it is written stands, unless it is part of a longer one.
        if any(
            start < stop
            and first < end
            and not (start <= first and stop <= end and end - start > stop - first)
            for first, stop in exact
        ):
            continue
        inner = {sounds.key(text[first:stop]) for first, stop in exact if start <= first and stop <= end}
        for likeness, name in lexicon.sounding(phrase.key, _LEAST_LIKENESS)[:6]:
            is_shorter = inner and len(sounds.key(name.text)) <= max(map(len, inner)) + 1
            if is_shorter or not restore.could_be(phrase, name) or restore.contradicts(phrase, name):
                continue
            if _is_restored(phrase, name, lexicon):
                yield Candidate(start, end, _said(name), name.text, likeness)


def has_command(text: str, lexicon: Lexicon) -> bool:
    text = shell.unglued(text)
    return any(shell.find(text, lexicon)) or any(shell.find(text, lexicon, loose=True))


def may_be_command(text: str, lexicon: Lexicon) -> bool:
    """Whether `text` is worth hearing again with its signs as words."""
    if re.search(r"-(dash|slash|tilde)|(dash|slash)-|\w-\w+-\w+\.\w", text):
        return True
    text = shell.unglued(text)
    commands = [best for best, *_ in shell.find(text, lexicon)]
    if not commands:
        return any(shell.find(text, lexicon, loose=True))
    return any(not command.is_known or "-" in text[command.start : command.end] for command in commands)


def find(text: str, lexicon: Lexicon) -> Iterator[list[Candidate]]:
    """Groups of rivals for one place in `text`, from the last place to the first."""
    groups: list[list[Candidate]] = []
    sure = [readings[0] for readings in shell.find(text, lexicon)]
    settled = [(command.start, command.end) for command in sure]
    is_clear = bool(sure) and all(command.is_known for command in sure)
    for readings in () if is_clear else shell.find(text, lexicon, loose=True):
        taken = {command.typed for command in sure}
        if readings[0].typed in taken:
            continue
        others = {
            one.typed: one
            for one in reversed(readings)
            if one.typed not in taken and one.cost <= readings[0].cost + 0.8 and one.end == readings[0].end
        }
        best = sorted(others.values(), key=lambda one: one.cost)[:_MOST_CANDIDATES]
        groups.append(
            [
                Candidate(
                    one.start,
                    one.end,
                    one.said,
                    one.typed,
                    sounds.likeness(sounds.key(one.said), sounds.key(text[one.start : one.end])),
                )
                for one in best
            ]
        )
        settled.append((readings[0].start, readings[0].end))
    found = sorted(_for_names(text, lexicon, settled), key=lambda one: -one.likeness - 0.004 * len(one.said))
    while found:
        first = found[0]
        rivals = [one for one in found if one.start < first.end and first.start < one.end]
        found = [
            one
            for one in found
            if not any(one.start < rival.end and rival.start < one.end for rival in rivals)
        ]
        distinct = {
            sounds.key(one.said): one for one in reversed(rivals) if one.likeness > first.likeness - 0.12
        }
        groups.append(sorted(distinct.values(), key=rivals.index)[:_MOST_CANDIDATES])
    yield from sorted(groups, key=lambda group: -group[0].start)
