"""The preferences that the page edits, and its unsaved changes laid over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vocal import settings as all_settings
from vocal.console.wording import HELP, LABELS
from vocal.errors import RemoteError, VocalError
from vocal.providers import choices, language_codes, recognizers, registry
from vocal.providers.registry import Kind
from vocal.settings import Settings, checks, overrides, preferences
from vocal.settings import values as v
from vocal.settings.checks import MAX_SAMPLE_CHARS as MAX_SAMPLE_CHARS
from vocal.settings.model import FIELDS, KEYS, Field, as_keys

OPTIONS = ("voice", "rate", "model")
_NOT_SHOWN = (
    *("allowHttp", "shareRepoNames", "repoVocabulary", "useService", "serviceIdle", "queueWait"),
    *("localTtsEngine", "localRepeatable", "elevenlabsRealtimeModel", "mlxVariant"),
    "largerSttModel",
    *(key for key in KEYS if key.startswith("llm")),
)
_HOURS_S = 2 * 3600
"""A setting that can be longer is chosen from durations in words."""
EDITABLE = tuple(
    key
    for key, field in KEYS.items()
    if key not in _NOT_SHOWN and field.parser not in (v.url, v.variable_name)
)
"""A new setting gets a control by itself. Servers and key variables never do: whoever could set those could
send a key anywhere."""


@dataclass(frozen=True)
class Call:
    """What a request asked for."""

    fields: Mapping[str, Any]
    profile: str | None

    def text(self, name: str, limit_chars: int = 200) -> str:
        value = self.fields.get(name, "")
        if not isinstance(value, str):
            raise VocalError(f"`{name}` is not valid.", f"Give text of at most {limit_chars:,} characters.")
        checks.require_within(value, limit_chars)
        return value

    def saved(self) -> Settings:
        """Read anew each time, as a command would."""
        return all_settings.load(self.profile)

    def changes(self) -> dict[str, Any]:
        return _editable_only(self.fields.get("settings", {}))

    def settings(self, kind: Kind | None = None) -> Settings:
        """With the request's `settings` and then, for a `kind`, its provider, voice, rate and model."""
        settings = choices.applied(self.saved(), self.changes(), "the console")
        for key in self.changes().keys() & {"sttProvider", "ttsProvider"}:
            registry.provider("stt" if key == "sttProvider" else "tts", settings)
        if kind is None:
            return settings
        settings = settings.replace(**{f"{kind}_provider": self.fields.get("provider")})
        return registry.with_options(kind, settings, **{name: self.fields.get(name) for name in OPTIONS})


def _editable_only(changes: object) -> dict[str, Any]:
    if not isinstance(changes, dict):
        raise VocalError("`settings` is not valid.", "Give a JSON object of preference keys.")
    for key in changes:
        if key not in EDITABLE:
            raise VocalError(f"The console can't set {key}.", "Run `vocal settings` for the other settings.")
    return changes


def _editable(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in as_keys(settings).items() if key in EDITABLE}


def _providers(kind: Kind) -> dict[str, Any]:
    return {
        name: {"remote": entry.remote}
        | {option: FIELDS[field].key for option, field in entry.options.items() if option in OPTIONS}
        for name, entry in registry.PROVIDERS[kind].items()
    }


def _control(field: Field) -> dict[str, Any]:
    match field.parser:
        case v.OneOf(words):
            kind = {"kind": "choice", "choices": list(words)}
        case v.Number(high=high) if field.name.endswith("_s") and high > _HOURS_S:
            kind = {"kind": "duration"}
        case v.Number():
            kind = {"kind": "number"}
        case parser:
            kind = {"kind": "switch" if parser is v.switch else "text"}
    return kind | {"label": LABELS.get(field.key, field.meaning), "help": HELP.get(field.key)}


def read(call: Call) -> dict[str, Any]:
    # Taken first: a save that comes in between then makes it stale, instead of going unnoticed.
    stored, settings = preferences.read(), call.saved()
    in_force, in_file = _editable(settings), _editable(Settings(**preferences.values()))
    return {
        "preferences": in_force,
        "defaults": _editable(Settings()),
        "overridden": {key: KEYS[key].variable for key in in_force if in_force[key] != in_file[key]},
        "providers": {kind: _providers(kind) for kind in registry.PROVIDERS},
        "revision": preferences.revision(stored),
        "path": str(preferences.path()),
        # The page's own, which may change with it.
        "stored": in_file,
        "stronger": {key: source for key, source in overrides.stronger(settings).items() if key in EDITABLE},
        "controls": {key: _control(KEYS[key]) for key in EDITABLE},
        "ignored": preferences.ignored(stored),
        "languages": language_codes.names(),
    }


def _name_warning(settings: Settings) -> str | None:
    from vocal.turn import naming

    return naming.warning(settings.agent_name)


def _recognizer(settings: Settings) -> dict[str, Any] | None:
    """What would hear a turn now. None if the settings name nothing that can."""
    try:
        if settings.stt_provider != "local":
            return {"model": getattr(settings, registry.provider("stt", settings).options["model"])}
        return {"model": recognizers.transcriber(settings).model_id, "outlook": recognizers.outlook(settings)}
    except VocalError:
        return None


def review(call: Call) -> dict[str, Any]:
    """What is wrong with each setting as the page has it. It runs as the user types, so it asks no server."""
    settings, problems = call.saved(), {}
    for key, value in call.changes().items():
        try:
            settings = choices.applied(settings, {key: value}, "the console")
        except VocalError as error:
            problems[key] = {"error": "That is not valid.", "fix": error.fix}
    values = as_keys(settings)
    for key in EDITABLE:
        try:
            checks.require_usable(key, settings)
            if values[key]:
                choices.check(key, settings)
        except VocalError as error:
            problems.setdefault(key, {"error": error.message, "fix": error.fix})
    # A bad language fails the checks of the provider and the model too, and belongs under its own field.
    if "language" in problems:
        problems = {
            k: found for k, found in problems.items() if k == "language" or found != problems["language"]
        }
    return {
        "problems": problems,
        "replaced": overrides.replaced(settings),
        "warnings": choices.unready(settings) | {"agentName": _name_warning(settings)},
        "recognizer": None if problems.keys() & {"language", "localSttModel"} else _recognizer(settings),
    }


def _left_out(changes: dict[str, Any], hidden: object, saved: Settings) -> dict[str, str]:
    """The changes that can't work, of those to a provider that the page no longer shows, each with why.

    They must not keep the rest from being saved, since the user can't see them to put them right.
    """
    if not isinstance(hidden, list):
        raise VocalError("`hidden` is not valid.", "Give a list of preference keys.")
    found = {}
    for key in (key for key in changes if key in hidden and changes[key]):
        try:
            choices.check(key, choices.applied(saved, {key: changes[key]}, "the console"), online=True)
        except RemoteError:
            pass  # The save itself warns of a value that could not be checked.
        except VocalError as error:
            found[key] = f"{error.message} That choice was left out, and the rest is saved."
    return found


def save(call: Call) -> dict[str, Any]:
    fields = {key: value for key, value in call.fields.items() if key != "revision"}
    hidden, changes = fields.pop("hidden", []), _editable_only(fields)
    left_out = _left_out(changes, hidden, call.saved()) if hidden else {}
    changes = {key: value for key, value in changes.items() if key not in left_out}
    warnings = choices.save(changes, call.profile, "the console", call.text("revision") or None)
    clash = _name_warning(call.saved()) if changes.get("agentName") else None
    return read(call) | {"warnings": [*left_out.values(), *warnings, *filter(None, [clash])]}


def reset(call: Call) -> dict[str, Any]:
    preferences.save(dict.fromkeys(EDITABLE), expected_revision=call.text("revision") or None)
    return read(call)
