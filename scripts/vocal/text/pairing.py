"""Matches the statements that a hunk removes with those that take their place."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from vocal.text import outline
from vocal.text.patches import Line

Lines = tuple[Line, ...]
_MOST_PAIRS = 900
_LEAST_LIKENESS = 0.55
_MOST_TOKENS = 80


def paired(gone: Lines, come: Lines) -> Iterator[tuple[Lines, Lines]]:
    """All the lines in order, in pairs of which either side may be empty."""
    old, new = _statements(gone), _statements(come)
    is_rewrapped = _tokens(gone) == _tokens(come) and len(gone) != len(come)
    if not 1 < len(old) * len(new) <= _MOST_PAIRS or is_rewrapped:
        yield gone, come
        return
    a = c = 0
    moved: tuple[Lines, Lines] = (), ()
    for b, d in [*_matches(old, new), (len(old), len(new))]:
        between = sum(old[a:b], ()), sum(new[c:d], ())
        pair = sum(old[b : b + 1], ()), sum(new[d : d + 1], ())
        # Statements that have moved sideways together are one change.
        is_moved = bool(pair[0]) and _tokens(pair[0]) == _tokens(pair[1]) and len(pair[0]) == len(pair[1])
        if moved[0] and (any(between) or not is_moved or _shift(*moved) != _shift(*pair)):
            yield moved
            moved = (), ()
        yield from [between] * any(between)
        if is_moved:
            moved = moved[0] + pair[0], moved[1] + pair[1]
        elif pair[0]:
            yield pair
        a, c = b + 1, d + 1


def _shift(old: Lines, new: Lines) -> int:
    return outline.indent(new[0].text) - outline.indent(old[0].text)


def _statements(lines: Lines) -> list[Lines]:
    rows = outline.statements([line.text for line in lines], joins_blocks=False)
    return [lines[one.start : one.stop] for one in rows]


def _tokens(lines: Lines) -> list[str]:
    return [token for line in lines for token in re.findall(r"\w+|\S", line.text)]


def _matches(old: list[Lines], new: list[Lines]) -> list[tuple[int, int]]:
    """The likest pairs that keep both sides in order."""
    before, after = ([_tokens(one)[:_MOST_TOKENS] for one in side] for side in (old, new))
    scored = []
    for d, tokens in enumerate(after):
        matcher = SequenceMatcher(None, b=tokens, autojunk=False)
        for b, others in enumerate(before):
            matcher.set_seq1(others)
            if matcher.quick_ratio() >= _LEAST_LIKENESS and (likeness := matcher.ratio()) >= _LEAST_LIKENESS:
                scored.append((-likeness, abs(b - d), b, d))
    chosen: list[tuple[int, int]] = []
    for _, _, b, d in sorted(scored):
        if all((b - one) * (d - other) > 0 for one, other in chosen):
            chosen.append((b, d))
    return sorted(chosen)
