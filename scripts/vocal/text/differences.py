"""What differs between some lines and those that take their place, in as few words as leave no doubt."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from vocal.text import code, contrast, exact
from vocal.text.code import Token
from vocal.text.names import counted
from vocal.text.pronunciations import Pronunciations

_MOST_TOKENS = 1200
"""Of the part that differs. Comparing more takes too long, and nobody could follow the result."""
_JOINING_TOKENS = 2
"""Changes with no more than this between them are heard as one."""
_MOST_PHRASES = 3
_LEAST_SHARE_KEPT = 0.4
_Span = tuple[int, int, int, int]
"""From and to in the old tokens, then in the new."""


def told(old: str, new: str, known: Pronunciations, *, is_prose: bool = False) -> list[str] | None:
    """A phrase for each difference. Empty if only the layout differs, and None if too little is the same."""
    before, after = (code.tokens(text, known, is_prose=is_prose) for text in (old, new))
    if (spans := _spans(before, after)) is None:
        return None
    if not spans:
        return ["the spacing changes inside a string"] * (_quoted(old, before) != _quoted(new, after))
    kept = len(before) - sum(end - start for start, end, _, _ in spans)
    if len(spans) > 1 and 2 * kept < _LEAST_SHARE_KEPT * (len(before) + len(after)):
        return None
    changes: dict[tuple[tuple[str, ...], ...], list[_Span]] = {}
    for span in spans:
        key = _texts(before[span[0] : span[1]]), _texts(after[span[2] : span[3]])
        changes.setdefault(key, []).append(span)
    if len(changes) > _MOST_PHRASES and not is_prose:
        return None
    return [_phrase(old, new, before, after, same) for same in changes.values()]


def _texts(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def _quoted(source: str, tokens: list[Token]) -> list[str]:
    """The space before each token of a string."""
    return [
        source[last.start + len(last.text) : token.start]
        for last, token in pairwise(tokens)
        if token.is_quoted
    ]


def _spans(before: list[Token], after: list[Token]) -> list[_Span] | None:
    old, new = _texts(before), _texts(after)
    most = min(len(old), len(new))
    start = next((at for at in range(most) if old[at] != new[at]), most)
    end = next((at for at in range(most - start) if old[-1 - at] != new[-1 - at]), most - start)
    if max(len(old), len(new)) - start - end > _MOST_TOKENS:
        return None
    matcher = SequenceMatcher(None, old[start : len(old) - end], new[start : len(new) - end], autojunk=False)
    spans: list[_Span] = []
    for kind, *places in matcher.get_opcodes():
        a, b, c, d = (start + place for place in places)
        if kind == "equal":
            continue
        if spans:
            was, becomes = old[spans[-1][0] : spans[-1][1]], new[spans[-1][2] : spans[-1][3]]
            between = sum(bool(token.words.strip(",. ")) for token in before[spans[-1][1] : a])
            # The same change twice, as in a renaming, is said once. A new bracket goes with its other half.
            is_near = between <= _JOINING_TOKENS and (was, becomes) != (old[a:b], new[c:d])
            if is_near or _depth(was) != _depth(becomes):
                a, _, c, _ = spans.pop()
        spans.append((a, b, c, d))
    return spans


def _depth(texts: Sequence[str]) -> int:
    return sum(map(texts.count, "([{")) - sum(map(texts.count, ")]}"))


def _source(text: str, tokens: Sequence[Token]) -> str:
    return text[tokens[0].start : tokens[-1].start + len(tokens[-1].text)]


def _said(tokens: Sequence[Token]) -> str:
    """Signs that go without saying among other things are named when they are all that there is."""
    return code.joined(tokens) or ", ".join(_named(_texts(tokens)))


def _named(signs: Sequence[str]) -> Iterator[str]:
    for sign, count in Counter(signs).items():
        yield code.sign(sign) + f" {count} times" * (count > 1)


def _phrase(old: str, new: str, before: list[Token], after: list[Token], same: list[_Span]) -> str:
    a, b, c, d = same[0]
    gone, come = before[a:b], after[c:d]
    places = f", in {counted(len(same), 'place')}" * (len(same) > 1)
    if not gone or not come:
        return f"{'removes' if gone else 'adds'} {_said(gone or come)}{places or _beside(before, a, b)}"
    readings = {_source(old, gone): _said(gone), _source(new, come): _said(come)}
    if contrast.may_sound_alike(*readings.values()):
        readings = contrast.apart(readings)
    was, becomes = readings.values()
    if was == becomes:
        return "a long value changes" if exact.hides_something(_source(old, gone)) else f"{was} changes"
    if becomes.startswith(f"{was}, ") and _texts(come[: len(gone)]) == _texts(gone):
        return f"adds {becomes.removeprefix(f'{was}, ')} after {was}{places}"
    return f"{'' if places else _lead(before, a, b)}{was} becomes {becomes}{places}"


def _is_name(token: Token) -> bool:
    return bool(re.match(r"\w", token.text))


def _landmark(name: Token) -> str:
    return code.joined([name]).removeprefix("underscore ")


def _beside(tokens: list[Token], start: int, end: int) -> str:
    """Where something is added or removed, by the nearest word."""
    if start and end == len(tokens) and not _is_name(tokens[start - 1]):
        return ", at the end"
    for distance in range(4):
        if start > distance and _is_name(left := tokens[start - 1 - distance]):
            return f", after {_landmark(left)}"
        if end + distance < len(tokens) and _is_name(right := tokens[end + distance]):
            return f", before {_landmark(right)}"
    return ""


def _lead(tokens: list[Token], start: int, end: int) -> str:
    """Which one is meant: a value goes by its name, and what occurs twice by the word before it."""
    gone, texts = _texts(tokens[start:end]), _texts(tokens)
    at = start - 1 - (start > 0 and texts[start - 1] in tuple("\"'"))
    if (
        at > 0
        and texts[at] in ("=", ":")
        and not re.match(r"[^\W\d]", gone[0] * (not tokens[start].is_quoted))
    ):
        owner = next((token for token in reversed(tokens[max(0, at - 2) : at]) if _is_name(token)), None)
        if owner and not (at > 2 and texts[at] == "=" and texts[at - 2] == ":"):
            return f"for {_landmark(owner)}, "
    occurrences = sum(texts[at : at + len(gone)] == gone for at in range(len(texts)))
    is_number = len(gone) == 1 and gone[0][0].isdigit()
    return (
        f"{_beside(tokens, start, end).lstrip(', ')}, ".lstrip(", ") if occurrences > 1 or is_number else ""
    )
