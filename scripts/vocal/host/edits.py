"""What an edit changes, in a few words that a listener can agree to."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from vocal.text import exact
from vocal.text.speakable import speakable

_MOST_LINES = 2000
"""Of the part that differs. Comparing more takes too long, so it counts as one change."""
_MOST_SAID_CHARS, _MOST_SAID_WORDS = 40, 8
_MOST_LINE_CHARS = 300
_TOKEN = re.compile(r"\d+(?:\.\d+)*\b|\w+|[=!<>&|+*/-]+|\S")
_DEFINITION = re.compile(
    r"\s*(?:(?:export|default|pub|public|private|static|async)\s+)*"
    r"(?:def|class|function|func|fn|struct|enum|interface|trait)\s+(?:\([^)]*\)\s*)?(\w{1,40})\b"
)
_Change = tuple[list[str], list[str]]
"""The lines that go, and those that take their place."""


def name(text: str) -> str:
    """A name from code, as people say it."""
    return speakable(f"`{text.replace('`', '')[:80]}`", {}).strip(" .")


def lines(number: int) -> str:
    return f"{number} line{'' if number == 1 else 's'}"


def _shared(old: Iterable[str], new: Iterable[str]) -> int:
    pairs = list(zip(old, new, strict=False))
    return next((at for at, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items are the same at the start, and then at the end."""
    start = _shared(old, new)
    return start, _shared(reversed(old[start:]), reversed(new[start:]))


def hunks(before: Sequence[str], after: Sequence[str]) -> list[tuple[slice, slice]]:
    """Where lines go, and where those that take their place are."""
    start, end = _ends(before, after)
    old, new = slice(start, len(before) - end), slice(start, len(after) - end)
    if max(old.stop, new.stop) - start > _MOST_LINES:
        return [(old, new)]
    return [
        (slice(start + a, start + b), slice(start + c, start + d))
        for kind, a, b, c, d in SequenceMatcher(None, before[old], after[new]).get_opcodes()
        if kind != "equal"
    ]


def _changes(old: str, new: str) -> list[_Change]:
    before, after = ([line for line in text.splitlines() if line.strip()] for text in (old, new))
    return [(before[gone], after[come]) for gone, come in hunks(before, after)]


def keeps_most(old: str, new: str) -> bool:
    """Whether writing `new` over `old` is an edit of it, and not another file."""
    had = sum(1 for line in old.splitlines() if line.strip())
    return 2 * sum(len(gone) for gone, _ in _changes(old, new)) <= had


def _said(code: str) -> str:
    """Empty if it is too long to take in by ear."""
    code = code.strip()
    if not code or len(code) > _MOST_SAID_CHARS or exact.hides_something(code):
        return ""
    words = name(code) if re.fullmatch(r"\w+(?:[ .]\w+)*", code) else exact.command(code)
    return words if len(words.split()) <= _MOST_SAID_WORDS else ""


def _swap(old: str, new: str) -> tuple[str, str, str]:
    """The part of a line that goes, what comes, and the name whose value that is, if any."""
    before, after = (list(_TOKEN.finditer(line)) for line in (old, new))
    start, end = _ends([token[0] for token in before], [token[0] for token in after])

    def middle(tokens: list[re.Match[str]]) -> str:
        part = tokens[start : len(tokens) - end]
        return part[0].string[part[0].start() : part[-1].end()] if part else ""

    lead = old[: before[start].start()] if start < len(before) else ""
    owner = re.search(r"""(\w+)["']?(?:: ?\w+ ?=| ?[:=]) ?["']?$""", lead)
    return middle(before), middle(after), owner[1] if owner else ""


def _in_words(gone: list[str], come: list[str]) -> str:
    """For the same few words changed in each line, or for one short line."""
    if any(len(line) > _MOST_LINE_CHARS or exact.hides_something(line) for line in gone + come):
        return ""
    if len(gone + come) == 1:
        said = _said((gone + come)[0])
        return said and f"{'remove' if gone else 'add'} the line {said}"
    if len(gone) != len(come):
        return ""
    swaps = {_swap(old, new) for old, new in zip(gone, come, strict=True)}
    if len({swap[:2] for swap in swaps}) != 1:
        return ""
    old, new, owner = swaps.pop()
    if not old and not new:
        return f"change the spacing of {lines(len(gone))}"
    if (old and not _said(old)) or (new and not _said(new)):
        return ""
    if not old or not new:
        return f"{'remove' if old else 'add'} {_said(old or new)}"
    what = f"{_said(owner)} from " if _said(owner) and not swaps else ""
    return f"change {what}{_said(old)} to {_said(new)}"


def _defined(code: list[str]) -> list[str]:
    return [found[1] for line in code if (found := _DEFINITION.match(line[:_MOST_LINE_CHARS]))]


def _some(names: list[str]) -> str:
    more = f" and {len(names) - 1} more" if len(names) > 2 else f" and {name(names[-1])}" * (len(names) - 1)
    return name(names[0]) + more


def _around(line: str, file: str) -> str:
    """The definition that holds the first such line of `file`."""
    at = file.find(line.strip())
    above = file[: file.find("\n", at)].splitlines() if at >= 0 else []
    depth = None
    for one in filter(str.strip, reversed(above)):
        indent = len(one) - len(one.lstrip())
        if (depth is None or indent < depth) and not one.lstrip().startswith(")"):
            if found := _defined([one]):
                return found[0]
            depth = indent
    return ""


def describe(edits: Sequence[tuple[str, str]], file: str) -> str:
    """Such as "change timeout from 30 to 60". `edits` are old and new texts, and `file` is as it stands."""
    changes = [change for old, new in edits for change in _changes(old, new)]
    gone, come = ([line for change in changes for line in change[side]] for side in (0, 1))
    if not changes:
        return "change only blank lines"
    if len(gone) <= _MOST_LINES and (words := _in_words(gone, come)):
        return words
    had, has = _defined(gone), _defined(come)
    lost, gained = [one for one in had if one not in has], [one for one in has if one not in had]
    if lost and gained:
        return f"replace {_some(lost)} with {_some(gained)}"
    if lost or (gained and not gone):
        return f"remove {_some(lost)}" if lost else f"add {_some(gained)}"
    if gained:
        return f"add {_some(gained)}, and change {lines(len(gone))}"
    place = _around((gone or edits[0][0].strip().splitlines() or [""])[0], file) if len(changes) == 1 else ""
    if not gone:
        return f"add {lines(len(come))}" + (f" to {name(place)}" if place else "")
    amount = lines(len(gone)) + (f" of {name(place)}" if place else "")
    if not come or len(come) == len(gone):
        return f"{'rewrite' if come else 'remove'} {amount}"
    return f"replace {amount} with {len(come)}"
