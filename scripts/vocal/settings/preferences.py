"""preferences.json. Unknown keys survive a save, and a damaged file is never overwritten."""

import functools
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vocal import files, paths
from vocal.errors import VocalError
from vocal.settings import checks, spelling
from vocal.settings.model import KEYS, Settings, parse_keys

log = logging.getLogger(__name__)
_MOST_NAMED = 5
FORMAT_VERSION = 1
"""Stored as `formatVersion`. A file without it is version 1."""


class StaleError(VocalError):
    """The file changed after the caller read it."""


def path() -> Path:
    return paths.data_dir() / "preferences.json"


def read() -> dict[str, Any]:
    """The file as stored, or nothing where there is no file."""
    file = path()
    text = files.read_text(file) if file.exists() else ""
    fix = "Repair it, or move it away to start from the defaults. It has not been changed."
    try:
        stored = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise VocalError(f"{file} is damaged: {error}.", fix) from error
    if not isinstance(stored, dict):
        raise VocalError(f"{file} is damaged: it does not hold a JSON object.", fix)
    files.require_version(stored.get("formatVersion", FORMAT_VERSION), FORMAT_VERSION, file)
    return stored


def ignored(stored: Mapping[str, Any]) -> list[str]:
    """A warning for each of the first few stored keys that name no setting."""
    unknown = [key for key in stored if key not in KEYS and key != "formatVersion"]
    return [
        f"{json.dumps(key[:80])} in {path()} is no setting, so it has no effect. {spelling.advice(key)}"
        for key in unknown[:_MOST_NAMED]
    ]


@functools.cache
def _warn_once(warning: str) -> None:
    log.warning("%s", warning)


def values() -> dict[str, Any]:
    stored = read()
    for warning in ignored(stored):
        _warn_once(warning)
    return parse_keys(stored, str(path()))


def revision(stored: Mapping[str, Any]) -> str:
    """A tag that changes whenever the stored preferences do."""
    import hashlib

    return hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()[:16]


def save(changes: Mapping[str, Any], *, expected_revision: str | None = None) -> dict[str, Any]:
    """Apply `changes` (None or "" removes a key) and return what is now stored."""
    from filelock import FileLock

    for key in sorted(changes.keys() - KEYS.keys()):
        # A mistyped key that is in the file can be taken out.
        if changes[key] not in (None, "") or key not in read():
            raise VocalError(f"There is no setting named {key}.", spelling.advice(key))
    parsed = parse_keys(changes, "the preferences")
    for key in changes:
        checks.require_usable(key, Settings(**parsed))
    with FileLock(paths.runtime_dir() / "preferences.lock"):
        stored = read()
        if expected_revision not in (None, revision(stored)):
            raise StaleError("The preferences were changed somewhere else.", "Reload them, then save again.")
        for key in changes:
            if key in KEYS and KEYS[key].name in parsed:
                stored[key] = parsed[KEYS[key].name]
            else:
                stored.pop(key, None)
        stored["formatVersion"] = FORMAT_VERSION
        files.write_text(path(), json.dumps(stored, indent=2, ensure_ascii=False) + "\n")
        return read()
