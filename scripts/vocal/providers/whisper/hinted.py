"""A hint may change how something is spelt, but not what was said."""

import difflib
import math
from collections.abc import Sequence

import jellyfish

from vocal.providers.whisper.window import Stretch, words

_UNAIDED_LOGPROB = math.log(0.25)
_MOST_DISTANCE = 0.4
_RIVAL_DISTANCE = 0.5
_MOST_RIVALS = 2
_BENEFIT, _ALIKE_BENEFIT = 3.0, 12.0
"""What a term may lose to the plain words in log probability, for being a rare word."""


def _letters(text: str) -> str:
    return "".join(words(text)).replace("'", "")


def _distance(first: str, second: str) -> float:
    one, other = (jellyfish.metaphone(_letters(text)) for text in (first, second))
    return jellyfish.levenshtein_distance(one, other) / max(len(one), len(other), 1)


def sound_alike(first: str, second: str) -> bool:
    return _distance(first, second) <= _MOST_DISTANCE


def _is_hinted(text: str, terms: Sequence[str]) -> bool:
    """Whether `text` is of a term, or holds one."""
    said, letters = set(words(text)), _letters(text)
    return any(
        said.intersection(words(term))
        or letters == (key := _letters(term))
        or (len(key) > 3 and key in letters)
        for term in terms
    )


def may_be_swayed(stretch: Stretch, language: str, text: str, terms: Sequence[str]) -> bool:
    """Whether `text` has a term, or the start of one, that Whisper would not have thought of by itself."""
    parts = {part for term in terms for part in words(term) if len(part) > 2}
    said, count_tokens = text.split(), stretch.model.count_tokens
    places = [
        at
        for at, word in enumerate(said)
        for letters in [_letters(word)]
        if parts.intersection(words(word))
        or (at and word[0].isupper() and len(letters) > 2 and any(part.startswith(letters) for part in parts))
    ]
    if not places or not (followed := stretch.follow(language, "", [text])):
        return bool(places)
    spans = (
        (count_tokens("".join(f" {word}" for word in said[:at])), count_tokens(f" {said[at].rstrip('.,?!')}"))
        for at in places
    )
    return any(sum(followed[0].logprobs[first : first + size]) < _UNAIDED_LOGPROB for first, size in spans)


def reconciled(stretch: Stretch, language: str, hinted: str, plain: str, terms: Sequence[str]) -> str:
    """`hinted`, with the plain words back wherever a hint changed them and the sound does not agree."""
    ours, theirs = hinted.split(), plain.split()
    matcher = difflib.SequenceMatcher(None, [*map(_letters, ours)], [*map(_letters, theirs)], autojunk=False)
    for kind, first, stop, plain_first, plain_stop in reversed(matcher.get_opcodes()):
        written, unaided = " ".join(ours[first:stop]), " ".join(theirs[plain_first:plain_stop])
        if kind in ("equal", "insert") or _letters(written) == _letters(unaided):
            continue
        if not _is_hinted(written, terms):
            ours[first:stop] = (unaided or written).split()
        elif _distance(written, unaided):
            benefits = {written: _benefit(written, unaided), unaided: 0.0}
            mark = written[len(written.rstrip(".,?!")) :]
            for term in sorted(terms, key=lambda term: _distance(term, unaided))[:_MOST_RIVALS]:
                if term.isalpha() and _distance(term, unaided) <= _RIVAL_DISTANCE:
                    benefits.setdefault(term + mark, _ALIKE_BENEFIT)
            texts = [" ".join([*ours[:first], *one.split(), *ours[stop:]]) for one in benefits]
            if followed := stretch.follow(language, "", texts):
                merits = {
                    one: sum(found.logprobs) + benefits[one]
                    for one, found in zip(benefits, followed, strict=True)
                }
                ours[first:stop] = max(merits, key=merits.__getitem__).split()
            elif not sound_alike(written, unaided):
                ours[first:stop] = unaided.split()
    return " ".join(ours)


def _benefit(written: str, unaided: str) -> float:
    return _ALIKE_BENEFIT if _distance(written, unaided) <= _RIVAL_DISTANCE else _BENEFIT
