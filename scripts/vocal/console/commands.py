"""Command lines that do what the page is set to do, whether or not that has been saved."""

import shlex
from typing import Any

from vocal import paths
from vocal.console.draft import OPTIONS, Call
from vocal.providers import registry
from vocal.settings import Settings
from vocal.settings.model import FIELDS

_TURN_FLAGS = {
    "language": "--language",
    "vocabulary": "--vocab",
    "input_device": "--device",
    "pace": "--pace",
    "trailing_silence_s": "--trailing-silence",
    "end_word": "--end-word",
    "max_wait_s": "--max-wait",
    "max_duration_s": "--max-duration",
}


def _word(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def _line(start: list[str], flags: dict[str, Any], variables: dict[str, Any]) -> str:
    """`--flag=value`, so that a value may begin with a dash."""
    before = [f"{FIELDS[name].variable}={shlex.quote(_word(value))}" for name, value in variables.items()]
    after = [f"{flag}={shlex.quote(_word(value))}" for flag, value in flags.items()]
    return " ".join([*before, shlex.join(start), *after])


def lines(call: Call) -> dict[str, Any]:
    settings, others = call.settings(), (call.saved(), Settings())
    tts, stt = registry.provider("tts", settings).options, registry.provider("stt", settings).options

    def telling(names: dict[str, str]) -> dict[str, Any]:
        """The values that the command would not come to by itself, here or on a fresh install."""
        values = {label: (name, getattr(settings, name)) for label, name in names.items()}
        return {
            label: value
            for label, (name, value) in values.items()
            if value not in (None, ()) and any(value != getattr(other, name) for other in others)
        }

    common = {"--profile": settings.profile} if settings.profile else {}
    voice = telling({f"--{option}": tts[option] for option in OPTIONS if option in tts})
    flags = common | {"--say": settings.sample_text, "--stt": settings.stt_provider}
    flags |= {"--tts": settings.speaking_provider} | {k: v for k, v in voice.items() if k != "--model"}
    flags |= telling({"--model": stt["model"]} | {flag: name for name, flag in _TURN_FLAGS.items()})
    unflagged = [*filter(None, [tts.get("model")]), "output_device", "barge_in", "cues"]
    converse, speak = (paths.SCRIPTS_DIR / f"{name}.py" for name in ("converse", f"tts_{flags['--tts']}"))
    start = ["uv", "run", "--script", str(converse)] if converse.exists() else ["vocal", "converse"]
    found = {"turn": _line(start, flags, telling({name: name for name in unflagged}))}
    if speak.exists():
        flags = common | {"--text": settings.sample_text} | voice
        variables = telling({"output_device": "output_device"})
        found["speak"] = _line(["uv", "run", "--script", str(speak)], flags, variables)
    return found
