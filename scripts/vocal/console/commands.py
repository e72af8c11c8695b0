"""Command lines that do what the page is set to do, whether or not that has been saved."""

import json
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
_OF_NO_TURN = ("record_seconds", "use_mac_speaker", "sample_text", "stt_provider", "tts_provider")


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
    entries = (entry for providers in registry.PROVIDERS.values() for entry in providers.values())
    unused = {name for entry in entries for option, name in entry.options.items() if option in OPTIONS}
    unused = (unused - {*voice, stt["model"]}) | {*_OF_NO_TURN}
    used = [name for key in EDITABLE if (name := KEYS[key].name) not in unused]
    unflagged = [name for name in used if name not in flagged]
    flags = {"--say": settings.sample_text, "--stt": settings.stt_provider} | common
    flags |= {flagged[name]: value for name, value in telling(flagged).items()}
    text = ["--", settings.sample_text] if settings.sample_text.startswith("-") else [settings.sample_text]
    providers = {"stt_provider": settings.stt_provider, "tts_provider": settings.speaking_provider}
    return {
        "turn": _line(telling(unflagged), [_vocal(), "converse"], flags),
        "session": _line(providers | telling(used), [_vocal(), "session", "start"], profile),
        "speak": _line(telling([*voice, *_SPEAKING]), [_vocal(), "say"], common, *text),
        # Neither a flag nor a variable can unset a saved value.
        "saveFirst": [
            FIELDS[name].key
            for name in used
            if getattr(settings, name) is None and getattr(saved, name) is not None
        ],
    }
