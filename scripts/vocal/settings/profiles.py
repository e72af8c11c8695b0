"""profiles.toml: named overlays on the settings, one `[profiles.NAME]` table each."""

import re
from pathlib import Path
from typing import Any

from vocal import files, paths
from vocal.errors import VocalError
from vocal.settings import spelling
from vocal.settings.model import KEYS, parse_keys

FORMAT_VERSION = 1
"""Stored as `formatVersion`. A file without it is version 1."""


def path() -> Path:
    return paths.data_dir() / "profiles.toml"


def read(file: Path | None = None) -> dict[str, dict[str, Any]]:
    """Each profile's table as stored."""
    import tomllib

    if file is None and not path().exists():
        return {}
    file = file or path()
    try:
        stored = tomllib.loads(files.read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise VocalError(f"{file} is not valid TOML: {error}.", "Repair that line.") from error
    files.require_version(stored.pop("formatVersion", FORMAT_VERSION), FORMAT_VERSION, file)
    tables = stored.pop("profiles", {})
    if stored or not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        raise VocalError(f"{file} has keys outside a profile.", "Put each under a [profiles.NAME] heading.")
    return tables


def values(name: str, file: Path | None = None) -> dict[str, Any]:
    """One profile as field values."""
    tables = read(file)
    file = file or path()
    if name not in tables:
        raise VocalError(
            f"There is no profile named {name} in {file}.",
            f"Choose one of {', '.join(tables)}." if tables else f"Add a [profiles.{name}] table there.",
        )
    return parse(name, tables[name])


def parse(name: str, table: dict[str, Any]) -> dict[str, Any]:
    """A stored table as field values. Unknown keys and inline secrets are refused."""
    for key in sorted(table.keys() - KEYS.keys()):
        if re.search(r"(key|token|secret|password)$", key, re.IGNORECASE):
            raise VocalError(
                f"Profile {name} holds a secret in {key}.",
                "Put the secret in ~/.env and name its variable with openaiKeyVariable or llmKeyVariable.",
            )
        raise VocalError(f"Profile {name} has the unknown key {key}.", spelling.advice(key))
    return parse_keys(table, f"profile {name}")
