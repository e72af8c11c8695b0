"""Environment variables, with ~/.env behind them, and the macOS audio session."""

import io
import os
from pathlib import Path

from vocal import system
from vocal.files import read_text


def dotenv() -> dict[str, str]:
    """The values in ~/.env. They stay out of os.environ, so that no child process inherits a key."""
    path = Path.home() / ".env"
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    # Other programs share this file, so a stray byte in one of their lines must not stop vocal.
    text = read_text(path, errors="replace")
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name: value for name, value in values.items() if value}


def variable(*names: str) -> str | None:
    """The first of `names` that is set in the environment, else the first in ~/.env."""
    for source in (os.environ.copy, dotenv):
        values = source()
        for name in names:
            if value := values.get(name, "").strip():
                return value
    return None


def elevenlabs_api_key() -> str | None:
    """The ElevenLabs key, under either of its names."""
    return variable("ELEVENLABS_API_KEY", "ELEVEN_LABS_API_KEY")


def audio_context_prefix() -> list[str]:
    """Words to put before `say` or `afplay` so that they reach the user's audio session.

    In a Background launchd session both exit 0 in silence. `launchctl asuser` gets out of it where
    the system allows that, which it does not over SSH.
    """
    return system.here.audio_context_prefix()
