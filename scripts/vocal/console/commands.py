"""Command lines that do what the page is set to do, whether or not that has been saved."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from vocal import paths
from vocal.console.draft import EDITABLE, OPTIONS, Call
from vocal.providers import registry
from vocal.settings import Settings
from vocal.settings.model import FIELDS, KEYS, as_keys

_TURN_FLAGS = {
    "language": "--language",
    "input_device": "--device",
    "pace": "--pace",
    "trailing_silence_s": "--trailing-silence",
    "end_word": "--end-word",
    "max_wait_s": "--max-wait",
    "max_duration_s": "--max-duration",
}
_FOLDERS = ("VOCAL_DATA_DIR", "VOCAL_RUNTIME_DIR")
_SPEAKING = ("output_device", "pronunciations")
_OF_NO_TURN = ("record_seconds", "use_mac_speaker", "sample_text", "stt_provider", "tts_provider")


def _word(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value) or ","  # An empty variable counts as unset.
    if isinstance(value, Mapping):
        return json.dumps(dict(value), ensure_ascii=False)
    return f"{value:g}" if isinstance(value, float) else str(value)


def _line(variables: dict[str, Any], start: list[str], flags: dict[str, Any], *rest: str) -> str:
    """`--flag=value`, so that a value may begin with a dash.

    It repeats the console's own variables, which the terminal that it is pasted into may not have.
    """
    names = [*_FOLDERS, *(field.variable for field in FIELDS.values())]
    given = {name: os.environ[name] for name in names if os.environ.get(name, "").strip()}
    given |= {name: str(Path(given[name]).expanduser().absolute()) for name in _FOLDERS if name in given}
    given |= {FIELDS[name].variable: _word(value) for name, value in variables.items()}
    before = [f"{name}={shlex.quote(value)}" for name, value in given.items()]
    after = [f"{flag}={shlex.quote(_word(value))}" for flag, value in flags.items()]
    return " ".join([*before, shlex.join(start), *after, *map(shlex.quote, rest)])


def _session(call: Call, settings: Settings, profile: dict[str, Any]) -> str:
    """A session would keep a flag or a variable over every later save, so unsaved changes are saved first."""
    values, defaults, unused = as_keys(settings), as_keys(Settings()), _unused(settings)

    def written(key: str) -> str:
        if values[key] == defaults[key]:
            return f"{key}="
        # `vocal settings` takes a value that opens with a bracket for JSON, unless a space comes first.
        word = _word(getattr(settings, KEYS[key].name))
        return f"{key}={' ' * (not isinstance(values[key], dict) and word.startswith(('[', '{')))}{word}"

    changes = [written(key) for key in call.changes() if KEYS[key].name not in unused]
    saving = [_line({}, [_vocal(), "settings"], profile, *changes)] * bool(changes)
    return " && ".join([*saving, _line({}, [_vocal(), "session", "start"], profile)])


def _unused(settings: Settings) -> set[str]:
    """The voices, rates and models of the providers that are not chosen."""
    chosen = [registry.provider(kind, settings) for kind in registry.PROVIDERS]
    entries = (entry for providers in registry.PROVIDERS.values() for entry in providers.values())
    others = (entry.options.items() for entry in entries if entry not in chosen)
    return {name for options in others for option, name in options if option in OPTIONS}


def _vocal() -> str:
    """The command as it runs in any terminal here. uv may be where only bin/vocal finds it."""
    if (launcher := paths.SKILL_DIR / "bin/vocal").exists():
        return str(launcher)
    return shutil.which("vocal", path=Path(sys.executable).parent) or "vocal"


def lines(call: Call) -> dict[str, Any]:
    settings, saved = call.settings(), call.saved()
    tts, stt = registry.provider("tts", settings).options, registry.provider("stt", settings).options

    def telling(names: Iterable[str]) -> dict[str, Any]:
        """The values that the command would not come to by itself, here or on a fresh install."""
        values = {name: getattr(settings, name) for name in names}
        return {
            name: value
            for name, value in values.items()
            if value is not None and any(value != getattr(other, name) for other in (saved, Settings()))
        }

    profile = {"--profile": settings.profile} if settings.profile else {}
    common = profile | {"--tts": settings.speaking_provider}
    voice = {tts[option]: f"--{option}" for option in OPTIONS if option in tts}
    flagged = {name: flag for name, flag in voice.items() if flag != "--model"}
    flagged |= {stt["model"]: "--model"} | _TURN_FLAGS
    # Every other setting of the page goes in a variable. `--vocab` would add to the saved terms.
    unused = _unused(settings) | {*_OF_NO_TURN}
    used = [name for key in EDITABLE if (name := KEYS[key].name) not in unused]
    unflagged = [name for name in used if name not in flagged]
    flags = {"--say": settings.sample_text, "--stt": settings.stt_provider} | common
    flags |= {flagged[name]: value for name, value in telling(flagged).items()}
    text = ["--", settings.sample_text] if settings.sample_text.startswith("-") else [settings.sample_text]
    return {
        "turn": _line(telling(unflagged), [_vocal(), "converse"], flags),
        "session": _session(call, settings, profile),
        "speak": _line(telling([*voice, *_SPEAKING]), [_vocal(), "say"], common, *text),
        # Neither a flag nor a variable can unset a saved value.
        "saveFirst": [
            FIELDS[name].key
            for name in used
            if getattr(settings, name) is None and getattr(saved, name) is not None
        ],
    }
