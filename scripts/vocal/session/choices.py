"""The settings of a turn in a session, from what its command and the session's own were given.

Strongest first: the turn's flags, the flags of `session start`, the turn's variables, then whatever the
session would load by itself. Preferences are read for each turn, so a change takes effect at once.
"""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vocal import settings as all_settings
from vocal.providers import registry
from vocal.session.wire import Json
from vocal.settings import Settings
from vocal.settings.model import FIELDS

_OPTIONS = ("voice", "rate", "model")


def of(arguments: Mapping[str, Any]) -> Json:
    """What a command was given, in a form that can be sent."""
    given = {name: value for name, value in arguments.items() if value is not None}
    options = {name: given[name] for name in _OPTIONS if name in given}
    # The session works in another folder, so a voice or a model that is a file needs its whole path.
    named = {name: Path(str(value)) for name, value in options.items()}
    files = {name: str(path.absolute()) for name, path in named.items() if path.exists()}
    variables = {field.name: os.environ.get(field.variable, "").strip() for field in FIELDS.values()}
    return {
        "profile": given.get("profile") or os.environ.get("VOCAL_PROFILE"),
        "variables": {name: value for name, value in variables.items() if value},
        "flags": {name: value for name, value in given.items() if name in FIELDS},
        "options": options | files,
    }


def local(settings: Settings) -> Settings:
    """For speech that must not leave this machine, whoever transcribes the rest."""
    return dataclasses.replace(settings, stt_provider="local", tts_provider=settings.speaking_provider)


def _provider_flags(chosen: Json) -> tuple[object, object]:
    return chosen["flags"].get("stt_provider"), chosen["flags"].get("tts_provider")


def resolved(at_start: Json, for_turn: Json) -> Settings:
    flags = for_turn["variables"] | at_start["flags"] | for_turn["flags"]
    settings = all_settings.load(for_turn["profile"] or at_start["profile"], **flags)
    # A voice or model given at the start belongs to the providers of the start.
    is_same = all(
        new in (None, old) for new, old in zip(*map(_provider_flags, (for_turn, at_start)), strict=True)
    )
    options = (at_start["options"] if is_same else {}) | for_turn["options"]
    settings = registry.with_options("stt", settings, model=options.get("model"))
    return registry.with_options("tts", settings, voice=options.get("voice"), rate=options.get("rate"))
