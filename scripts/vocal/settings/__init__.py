"""One settings model for every command. Strongest first: flag, environment, ~/.env, profile,
saved preferences, default."""

import os
from typing import Any

from vocal import environment, files
from vocal.settings import preferences, profiles
from vocal.settings.model import FIELDS, Settings, parse

__all__ = ["Settings", "load"]


def variables() -> dict[str, str]:
    """The environment over ~/.env. An empty variable counts as unset."""
    return environment.dotenv() | {name: value for name, value in os.environ.items() if value.strip()}


def load(profile: str | None = None, **flags: Any) -> Settings:
    """Resolve the settings. `flags` are field names, and None means that the flag was not given."""
    files.keep_data_private()
    given, values = variables(), preferences.values()
    if profile := profile or given.get("VOCAL_PROFILE"):
        values |= profiles.values(profile)
    for field in FIELDS.values():
        if field.variable in given:
            values[field.name] = parse(field, given[field.variable], field.variable)
    return Settings(**values, profile=profile).replace(**flags)
