"""Sets or removes one value in a JSON file that people edit, and leaves every other character as it is.

Such a file may have comments, trailing commas, a BOM and Windows line ends.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_GAP = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class _Member:
    start: int
    value_start: int
    end: int


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _plain(text: str) -> str:
    """Strict JSON, with every value at the place that it has in `text`."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def get(text: str, keys: Sequence[str]) -> Any:
    """None if it is not there. Raises ValueError unless each step to the value is an object."""
    plain = _plain(text)
    value = json.loads(plain) if plain.strip() else {}
    for depth, key in enumerate(keys):
        if not isinstance(value, dict):
            raise ValueError(f"{'.'.join(keys[:depth]) or 'it'} is not an object")
        if key not in value:
            return None
        value = value[key]
    return value


def _members(plain: str, opening: int) -> dict[str, _Member]:
    def after_gap(at: int) -> int:
        return _GAP.match(plain, at).end()  # type: ignore[union-attr]

    decode, members, at = json.JSONDecoder().raw_decode, {}, after_gap(opening + 1)
    while plain[at] != "}":
        key, key_end = decode(plain, at)
        _, end = decode(plain, after_gap(key_end))
        members[key], at = _Member(at, after_gap(key_end), end), after_gap(end)
    return members


def put(text: str, keys: Sequence[str], value: Any) -> str:
    """A new member goes first in its object, where it needs no change to its neighbours."""
    if get(text, keys) == value:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _plain(text).strip():
        text = f"{text}{newline if text.strip() else ''}{{}}{newline}"
    plain = _plain(text)
    unit = found[1] if (found := re.search(r'\n([ \t]+)"', plain)) else "  "
    opening = plain.index("{")
    for depth, key in enumerate(keys, 1):
        members, line = _members(plain, opening), newline + unit * depth
        inner = value
        for name in reversed(keys[depth:]):
            inner = {name: inner}
        written = json.dumps(inner, indent=unit, ensure_ascii=False).replace("\n", line)
        if key not in members:
            after = "," if members else newline + unit * (depth - 1)
            return f"{text[: opening + 1]}{line}{json.dumps(key)}: {written}{after}{text[opening + 1 :]}"
        opening = members[key].value_start
    return text[:opening] + written + text[members[key].end :]


def remove(text: str, keys: Sequence[str]) -> str:
    """An object that held nothing else goes too."""
    if get(text, keys) is None:
        return text
    plain, bare = _plain(text), _blanked(_COMMENT, text)
    opening = parent = plain.index("{")
    for key in keys:
        members, parent = _members(plain, opening), opening
        opening = members[key].value_start
    start, end = members[key].start, members[key].end
    before = text[:start].rstrip()
    # The line end after a comment has to stay.
    before = before if len(before) == len(bare[:start].rstrip()) else text[:start]
    if comma := re.match(r"\s*,", bare[end:]):
        return_to = end + comma.end()
        text = before + text[end : return_to - 1] + text[return_to:]
    elif len(members) > 1:
        at = bare.rindex(",", 0, start)
        text = before[:at] + before[at + 1 :] + text[end:]
    else:
        text = before + text[end:]
    if emptied := re.match(r"\{\s*\}", text[parent:]):
        text = text[:parent] + "{}" + text[parent + emptied.end() :]
        return remove(text, keys[:-1]) if len(keys) > 1 else text
    return text
