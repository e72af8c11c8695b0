"""The names of a project's dependencies, scripts and make targets, from the files that declare them."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|requirements[\w-]*\.txt|package\.json|Cargo\.toml|go\.mod|Gemfile|"
    r"(?:GNU)?[Mm]akefile|[Jj]ustfile)$"
)
_NAME = re.compile(r"@?[A-Za-z][\w.:/-]*")
_LISTS = re.compile(r"(?:.*[dD]ependencies|dependency-groups|scripts|tool)")
_LINES = {
    "txt": r"^[A-Za-z][\w.-]*",
    "mod": r"([\w-]+)(?:/v\d+)? v\d",
    "Gemfile": r"^\s*gem ['\"]([\w-]+)",
}
_TARGET = r"^([A-Za-z][\w-]*)(?: [\w ]*)?:(?!=)"


def _listed(value: Any, depth: int = 0) -> Iterator[str]:
    """Keys, and the items of lists. A key's own text is a version or a command line, so it is not read."""
    for key, inner in value.items() if isinstance(value, dict) and depth < 4 else ():
        if _LISTS.fullmatch(key) and isinstance(inner, dict | list):
            # A key that holds a list only names a group, such as "dev".
            entries = (
                (group if isinstance(group, list) else [name] for name, group in inner.items())
                if isinstance(inner, dict)
                else [inner]
            )
            yield from (item for entry in entries for item in entry if isinstance(item, str))
        yield from _listed(inner, depth + 1)


def names(path: str, text: str) -> set[str]:
    kind = re.split(r"[./]", path)[-1]
    if kind not in ("toml", "json"):
        return set(re.findall(_LINES.get(kind, _TARGET), text, re.MULTILINE))
    try:
        declared = tomllib.loads(text) if kind == "toml" else json.loads(text)
    except (ValueError, RecursionError):
        return set()  # It is being edited.
    return {found[0] for item in _listed(declared) if (found := _NAME.match(item))}
