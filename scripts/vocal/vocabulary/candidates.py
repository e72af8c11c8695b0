"""What else the words of a transcript may have been. The text proposes, and the audio decides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vocal.text import names
from vocal.vocabulary import grammar, restore, shell, sounds
from vocal.vocabulary.heard import Phrase, Transcript
from vocal.vocabulary.index import Name
from vocal.vocabulary.lexicon import Lexicon

_MOST_PLACES = 3
_MOST_CANDIDATES = 3
_RIVAL_RANGE = 3.0
_LEAST_LIKENESS = 0.62
_STRIKING_LIKENESS = 0.75
_LONGEST_WORDS = 6
_BENEFIT = {"owner of a flag": 12.0, "name": 6.0, "partly known": 3.0, "longer": 2.0, "own": 6.0}
"""Whisper is sure of its own words, and does not know that a candidate exists. A whole word more or less
is seldom a mishearing, and a command with unknown words in it is not known to exist. A flag that was
clearly said belongs to some command."""
_PRICE = 20.0
_SIGNS_AS_WORDS = (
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
    prior: float
    """What to add to its log probability, for being real and for how like the heard words it is."""

    def overlaps(self, other: "Candidate") -> bool:
        return self.start < other.end and other.start < self.end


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
        if len(phrase.key) < 5 or grammar.is_coined(phrase) or not grammar.has_edges_of_name(phrase):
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
        is_likely = grammar.may_be_misheard(phrase)
        if not is_likely and not grammar.may_follow(phrase):
            continue
        for likeness, name in lexicon.sounding(
            phrase.key, _LEAST_LIKENESS if is_likely else _STRIKING_LIKENESS
        )[:6]:
            is_shorter = inner and len(sounds.key(name.text)) <= max(map(len, inner)) + 1
            if is_shorter or not restore.could_be(phrase, name) or restore.contradicts(phrase, name):
                continue
            if _is_restored(phrase, name, lexicon):
                benefit = _BENEFIT["longer" if restore.differs_by_a_word(phrase, name) else "name"]
                yield Candidate(start, end, _said(name), name.text, benefit - _PRICE * (1 - likeness))


def _for_own_words(text: str, lexicon: Lexicon, settled: list[tuple[int, int]]) -> Iterator[Candidate]:
    """The user's plain words, such as a person's or a product's name, which no grammar marks as code."""
    own = {sounds.key(term): term for term in lexicon.own}
    plain = [key for key, term in own.items() if len(key) > 3 and len(names.parts(term)) == 1]
    phrases = [one for one in Transcript(text).phrases() if one.stop - one.first <= 3] if plain else []
    right = [*settled, *(phrase.span for phrase in phrases if phrase.key in own and len(phrase.words) == 1)]
    for phrase in phrases:
        start, end = phrase.span
        if grammar.SMALL_WORDS.issuperset(phrase.words) or any(
            start < stop and first < end for first, stop in right
        ):
            continue
        near = [(1.0, phrase.key)] if phrase.key in plain else sounds.like(phrase.key, plain, _LEAST_LIKENESS)
        for likeness, key in near[:2]:
            if not grammar.is_inflection(phrase.key, key):
                yield Candidate(start, end, own[key], own[key], _BENEFIT["own"] - _PRICE * (1 - likeness))


def _clarity(text: str, lexicon: Lexicon) -> tuple[int, int]:
    """Whether `text` holds no command, a doubtful one or a known one, and then how much of it is sure."""
    text = shell.unglued(text)
    plain, guessed = (
        [best for best, *_ in shell.find(text, lexicon, loose=loose)] for loose in (False, True)
    )
    is_known = bool(plain) and all(command.is_known and command.is_whole for command in plain)
    pieces = [piece for command in guessed for piece in command.pieces]
    sure = sum(piece.kind != "free" and piece.is_listed and not piece.is_guess for piece in pieces)
    return bool(plain or guessed) + is_known, 2 * sure - len(pieces)


def is_clearer(again: str, first: str, lexicon: Lexicon) -> bool:
    """Whether a second hearing holds a command, and no less clearly than the first."""
    new, old = _clarity(again, lexicon), _clarity(first, lexicon)
    # Whisper's own hyphens may stand for any number of dashes, or for none.
    return new[0] > 0 and (new[0] >= old[0] if "-" in first else new >= old)


def command_hints(text: str, lexicon: Lexicon) -> tuple[str, ...]:
    """Hints with which to hear `text` again word for word, if it may hold a command that is not yet clear."""
    text = shell.unglued(text)
    commands = [best for best, *_ in shell.find(text, lexicon)]
    if commands and all(one.is_known and "-" not in text[one.start : one.end] for one in commands):
        return ()
    commands = commands or [best for best, *_ in shell.find(text, lexicon, loose=True)]
    if not commands and not re.search(r"-(dash|slash|tilde)|(dash|slash)-", text):
        return ()
    return (*_SIGNS_AS_WORDS, *(one.opening for one in commands[:2] if one.opening))


def _for_commands(text: str, lexicon: Lexicon, sure: list[shell.Command]) -> Iterator[Candidate]:
    if sure and all(command.is_known and command.is_whole for command in sure):
        return
    taken = {command.typed for command in sure}
    for best, *others in shell.find(text, lexicon, loose=True):
        rivals = [best, *(one for one in others if one.cost <= best.cost + 0.5 and one.end == best.end)]
        for one in rivals[:_MOST_CANDIDATES] if best.typed not in taken else ():
            likeness = sounds.likeness(sounds.key(one.said), sounds.key(text[one.start : one.end]))
            if one.typed not in taken and likeness >= _STRIKING_LIKENESS:
                has_flag = any(not lone.is_whole and one.start < lone.start < one.end for lone in sure)
                is_owner = has_flag and not any(piece.is_guess for piece in one.pieces[1:])
                kind = "partly known" if not one.is_real else "owner of a flag" if is_owner else "name"
                prior = _BENEFIT[kind] - _PRICE * (1 - likeness)
                yield Candidate(one.start, one.end, one.said, one.typed, prior)


def find(text: str, lexicon: Lexicon) -> list[list[Candidate]]:
    """Groups of rivals for one place in `text`, from the last place to the first."""
    sure = [best for best, *_ in shell.find(text, lexicon)]
    settled = [(command.start, command.end) for command in sure]
    found = [*_for_commands(text, lexicon, sure), *_for_names(text, lexicon, settled)]
    found += _for_own_words(text, lexicon, settled)
    found.sort(key=lambda one: -one.prior - 0.08 * len(one.said))
    groups: list[list[Candidate]] = []
    while found and len(groups) < _MOST_PLACES:
        first = found[0]
        rivals = [one for one in found if one.overlaps(first) and one.prior > first.prior - _RIVAL_RANGE]
        distinct = {sounds.key(one.written): one for one in reversed(rivals)}
        groups.append(group := sorted(distinct.values(), key=rivals.index)[:_MOST_CANDIDATES])
        found = [one for one in found if not any(map(one.overlaps, group))]
    return sorted(groups, key=lambda group: -group[0].start)
