"""What a typed line means as the answer to an objective activity. Numbers count from 1."""

import re
import unicodedata

from vocal.tutor import marking, words
from vocal.tutor.activities import Blank, Matching, Ordering
from vocal.tutor.answers import RefusedError

BLANK = "-"


def _option(blank: Blank, text: str) -> str | None:
    if text == BLANK:
        return None
    number = re.fullmatch(r"\(?([0-9]{1,3})[.)]?", text)
    if number and 1 <= int(number[1]) <= len(blank.options):
        return blank.options[int(number[1]) - 1]
    if option := marking.option_named(text, blank.options):
        return option
    raise RefusedError(f"type a number from 1 to {len(blank.options)}, or - for a blank")


def filling(blank: Blank, line: str) -> str | None:
    """Raises RefusedError for a line that is a slip, and not a wrong answer."""
    if not line:
        raise RefusedError("type an answer, or - for a blank")
    if blank.options:
        return _option(blank, unicodedata.normalize("NFKC", line) if line.isdigit() else line)
    return None if line == BLANK else line


def _written_out(items: list[str], line: str) -> list[str | None] | None:
    """The order of `items` that spells `line`, taking the longest item that fits at each step."""
    rest, left = words.key(line), sorted(items, key=lambda item: -len(words.key(item)))
    order: list[str | None] = []
    while item := next((item for item in left if rest.startswith(words.key(item))), None):
        rest = rest.removeprefix(words.key(item))
        left.remove(item)
        order.append(item)
    return None if rest or left else order


def sequence(activity: Ordering | Matching, line: str) -> list[str | None]:
    """A number or - for each blank, as "2 1 3", "2,1,3" or "213". An ordering may be written out in words."""
    blanks = activity.blanks()
    if line == BLANK:
        return [None] * len(blanks)
    parts = re.findall(r"[^\s,;]+", unicodedata.normalize("NFKC", line))
    if len(parts) == 1 and len(blanks[0].options) < 10 and re.fullmatch(r"[0-9-]+", parts[0]):
        parts = list(parts[0]) if len(parts[0]) == len(blanks) else parts[0].split("-")
    if len(parts) == len(blanks) and all(re.fullmatch(r"[0-9]+\.?|-", part) for part in parts):
        return [_option(blank, part) for blank, part in zip(blanks, parts, strict=True)]
    if isinstance(activity, Ordering) and (order := _written_out(activity.items, line)):
        return order
    raise RefusedError(f"type {len(blanks)} numbers with spaces between them, and - for a blank")
