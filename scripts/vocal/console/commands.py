"""Command lines that do what the page is set to do, whether or not that has been saved."""

import json
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from vocal import paths
from vocal.console.draft import EDITABLE, OPTIONS, Call
from vocal.providers import registry
from vocal.settings import Settings
from vocal.settings.model import FIELDS, KEYS

_TURN_FLAGS = {
    "language": "--language",
    "input_device": "--device",
    "pace": "--pace",
    "trailing_silence_s": "--trailing-silence",
    "end_word": "--end-word",
    "max_wait_s": "--max-wait",
    "max_duration_s": "--max-duration",
}
_SPEAKING = ("output_device", "pronunciations")
# `--vocab` adds to the saved terms, where the variable replaces them.
_TURN_VARIABLES = (*_SPEAKING, "vocabulary", "barge_in", "cues")


def _word(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value) or ","  # An empty variable counts as unset.
    if isinstance(value, Mapping):
        return json.dumps(dict(value), ensure_ascii=False)
    return f"{value:g}" if isinstance(value, float) else str(value)


def _line(variables: dict[str, Any], start: list[str], flags: dict[str, Any], *rest: str) -> str:
    """`--flag=value`, so that a value may begin with a dash."""
    before = [f"{FIELDS[name].variable}={shlex.quote(_word(value))}" for name, value in variables.items()]
    after = [f"{flag}={shlex.quote(_word(value))}" for flag, value in flags.items()]
    return " ".join([*before, shlex.join(start), *after, *map(shlex.quote, rest)])


def _start(script: str, *words: str, installed: str) -> list[str]:
    path = paths.SCRIPTS_DIR / f"{script}.py"
    return ["uv", "run", "--script", str(path), *words] if path.exists() else ["vocal", installed]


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

    common = {"--profile": settings.profile} if settings.profile else {}
    common["--tts"] = settings.speaking_provider
    voice = {tts[option]: f"--{option}" for option in OPTIONS if option in tts}
    flagged = {name: flag for name, flag in voice.items() if flag != "--model"}
    unflagged = [*(name for name in voice if name not in flagged), *_TURN_VARIABLES]
    flagged |= {stt["model"]: "--model"} | _TURN_FLAGS
    flags = {"--say": settings.sample_text, "--stt": settings.stt_provider} | common
    flags |= {flagged[name]: value for name, value in telling(flagged).items()}
    text = ["--", settings.sample_text] if settings.sample_text.startswith("-") else [settings.sample_text]
    names = {KEYS[key].name: key for key in EDITABLE if KEYS[key].name in (*flagged, *unflagged)}
    return {
        "turn": _line(telling(unflagged), _start("converse", installed="converse"), flags),
        "speak": _line(
            telling([*voice, *_SPEAKING]), _start("vocal_cli", "say", installed="say"), common, *text
        ),
        # Neither a flag nor a variable can unset a saved value.
        "saveFirst": [
            key
            for name, key in names.items()
            if getattr(settings, name) is None and getattr(saved, name) is not None
        ],
    }
