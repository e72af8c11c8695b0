"""Evidence is made to be shared, so keys and the layout of the user's disk are taken out of it."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

_SHORTEST_KEY_CHARS = 6
"""Anything shorter is a placeholder for a server that wants none, and would match ordinary words."""
_FOLDERS = re.compile(r"""(?<![^\s"'`(\[=,])~?/(?:[^/\s"'`][^/\n"'`,:]{0,254}(?<!\s)/)*(?=[^/\s])""")
"""The part of an absolute path before its last name. A folder's name may hold spaces."""


def _text(text: str, keys: Sequence[str]) -> str:
    for key in keys:
        if len(key) >= _SHORTEST_KEY_CHARS:
            text = text.replace(key, "[key]")
    # A file name need not be valid UTF-8.
    return _FOLDERS.sub("…/", text).encode(errors="replace").decode()


def redacted(value: Any, keys: Sequence[str]) -> Any:
    """`value` as plain JSON values, with each of `keys` hidden and each path cut to its last name."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, PurePath):
        value = Path(value).absolute().name
    if isinstance(value, Mapping):
        return {_text(str(name), keys): redacted(item, keys) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(item, keys) for item in value]
    if isinstance(value, float):
        return round(value, 6) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int) else _text(str(value), keys)
