"""Which files a plain yes may let the agent read or change. Each function gives why not, or else ""."""

import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path

from vocal.text.tables import table

OUTSIDE = "That is outside the project."
REPLACES = "That may replace a file."
STEERS = "That changes what may run here."
SECRET = "That may hold secrets."
_MOST_SEARCHED = 20_000
"""A folder with more files than this is taken to hold a secret, so that the question is not kept waiting."""


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def first(reasons: Iterable[str]) -> str:
    return next(filter(None, reasons), "")


def is_within(path: Path, project: Path) -> bool:
    """Links are followed. The root and the home folder are nobody's project."""
    return real(path).is_relative_to(real(project)) and not real(Path.home()).is_relative_to(real(project))


def _is_secret(name: str) -> bool:
    return bool(re.search(table("harmless")["secrets"], name, re.IGNORECASE))


def reading(path: Path, project: Path) -> str:
    """A word that names nothing outside is no read there: it may be a pattern, such as "/api/users"."""
    if str(path) == os.devnull:
        return ""
    if _is_secret(path.name) or _is_secret(os.path.relpath(real(path), real(project))):
        return SECRET
    return OUTSIDE if os.path.lexists(path) and not is_within(path, project) else ""


def searching(
    folder: Path, project: Path, *, only: Sequence[str] = (), hidden: bool = True, follows: bool = False
) -> str:
    """Reading every file below it, or those whose names match one of `only`."""
    seen = 0
    for above, folders, files in os.walk(folder):
        skipped = table("harmless")["not_searched"] + ("" if hidden else r"|\..*")
        folders[:] = [name for name in folders if not re.fullmatch(skipped, name)]
        seen += len(files) + 1
        names = [
            name
            for name in files
            if (hidden or not name.startswith(".")) and (not only or any(fnmatch(name, one) for one in only))
        ]
        if seen > _MOST_SEARCHED or any(map(_is_secret, [*names, *folders])):
            return SECRET
        links = (path for name in [*names, *folders] * follows if (path := Path(above, name)).is_symlink())
        if reason := first(reading(link, project) for link in links):
            return reason
    return ""


def editing(path: Path, project: Path) -> str:
    if not is_within(path, project):
        return OUTSIDE
    parts = real(path).relative_to(real(project)).parts
    steers = any(re.fullmatch(table("harmless")["steering"], part, re.IGNORECASE) for part in parts)
    return STEERS if steers else reading(path, project)
