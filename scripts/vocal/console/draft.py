"""The preferences that the page edits, and its unsaved changes laid over them."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vocal import settings as all_settings
from vocal.errors import VocalError
from vocal.providers import registry
from vocal.providers.registry import Kind
from vocal.settings import Settings, preferences
from vocal.settings.model import FIELDS, KEYS, as_keys, parse_keys

OPTIONS = ("voice", "rate", "model")
_PROVIDER_KEYS = [
    FIELDS[name].key
    for providers in registry.PROVIDERS.values()
    for provider in providers.values()
    for option, name in provider.options.items()
    if option in OPTIONS
]
EDITABLE = (
    *("ttsProvider", "sttProvider", *_PROVIDER_KEYS, "sampleText", "useMacSpeaker", "pronunciations"),
    *("language", "inputDevice", "outputDevice", "vocabulary", "recordSeconds"),
    *("pace", "trailingSilence", "endWord", "maxWait", "maxDuration", "bargeIn", "cues"),
)
"""Servers and key variables are left out: whoever could set those could send a key anywhere."""


@dataclass(frozen=True)
class Call:
    """What a request asked for."""

    fields: Mapping[str, Any]
    profile: str | None

    def text(self, name: str, limit_chars: int = 200) -> str:
        value = self.fields.get(name, "")
        if not isinstance(value, str) or len(value) > limit_chars:
            raise VocalError(f"`{name}` is not valid.", f"Give text of at most {limit_chars:,} characters.")
        return value

    def saved(self) -> Settings:
        """Read anew each time, as a command would."""
        return all_settings.load(self.profile)

    def settings(self, kind: Kind | None = None) -> Settings:
        """With the request's `settings` and then, for a `kind`, its provider, voice, rate and model."""
        settings = _changed(self.saved(), self.fields.get("settings", {}))
        if kind is None:
            return settings
        settings = settings.replace(**{f"{kind}_provider": self.fields.get("provider")})
        return registry.with_options(kind, settings, **{name: self.fields.get(name) for name in OPTIONS})


def _changed(settings: Settings, changes: object) -> Settings:
    """As `preferences.save` would leave them: null and "" mean the default."""
    if not isinstance(changes, dict):
        raise VocalError("`settings` is not valid.", "Give a JSON object of preference keys.")
    for key in changes:
        if key not in EDITABLE:
            raise VocalError(f"The console can't set {key}.", "Run `vocal settings` for the other settings.")
    defaults = {KEYS[key].name: getattr(Settings(), KEYS[key].name) for key in changes}
    changed = dataclasses.replace(settings, **defaults | parse_keys(changes, "the console"))
    for kind in registry.PROVIDERS:
        if f"{kind}Provider" in changes:
            registry.provider(kind, changed)
    return changed


def _editable(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in as_keys(settings).items() if key in EDITABLE}


def _providers(kind: Kind) -> dict[str, Any]:
    return {
        name: {"remote": entry.remote}
        | {option: FIELDS[field].key for option, field in entry.options.items() if option in OPTIONS}
        for name, entry in registry.PROVIDERS[kind].items()
    }


def read(call: Call) -> dict[str, Any]:
    # Taken first: a save that comes in between then makes it stale, instead of going unnoticed.
    stored = preferences.read()
    in_force, in_file = _editable(call.saved()), _editable(Settings(**preferences.values()))
    return {
        "preferences": in_force,
        "defaults": _editable(Settings()),
        "overridden": {key: KEYS[key].variable for key in in_force if in_force[key] != in_file[key]},
        "providers": {kind: _providers(kind) for kind in registry.PROVIDERS},
        "revision": preferences.revision(stored),
        "path": str(preferences.path()),
    }


def save(call: Call) -> dict[str, Any]:
    changes = {key: value for key, value in call.fields.items() if key != "revision"}
    _changed(Settings(), changes)
    preferences.save(changes, expected_revision=call.text("revision") or None)
    return read(call)


def reset(call: Call) -> dict[str, Any]:
    preferences.save(dict.fromkeys(EDITABLE), expected_revision=call.text("revision") or None)
    return read(call)
