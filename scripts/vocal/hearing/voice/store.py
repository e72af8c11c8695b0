"""The user's voice on the disk: numbers for each microphone, never sound, and for their eyes alone."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from vocal import files, paths
from vocal.errors import VocalError
from vocal.hearing.voice.profile import KNOWN_AFTER_S, Profile, Voiceprint
from vocal.providers import voice_encoder

VERSION = 2
"""Version 1 lacks `known`, and knew a voice by its seconds alone. Another encoder needs a new version."""


def path() -> Path:
    return paths.data_dir() / "me.json"


def stamp() -> int | None:
    """Changes whenever the file does."""
    return path().stat().st_mtime_ns if path().exists() else None


def _profile(stored: Any) -> Profile:
    voices = tuple(
        Voiceprint(
            np.array(voice["embedding"], np.float32).reshape(voice_encoder.WIDTH), float(voice["seconds"])
        )
        for voice in stored["voices"]
    )
    amounts = np.array([spread := float(stored["spread"]), *(voice.speech_s for voice in voices)])
    if not (amounts > 0).all() or not all(
        np.isfinite(one).all() for one in (amounts, *(v.vector for v in voices))
    ):
        raise ValueError
    return Profile(voices, spread, bool(stored.get("known", amounts[1:].sum() >= KNOWN_AFTER_S)))


def read() -> dict[str, Profile]:
    """By the microphone's name."""
    if not path().exists():
        return {}
    try:
        stored = json.loads(files.read_text(path()))
        if stored["version"] > VERSION:
            raise VocalError(f"{path()} is from a later vocal.", "Update vocal, or run `vocal me forget`.")
        return {name: _profile(one) for name, one in stored["microphones"].items()}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise VocalError(f"{path()} is damaged.", "Run `vocal me forget`, and vocal learns again.") from None


def save(microphone: str, profile: Profile) -> None:
    microphones = {
        name: {
            "known": one.is_known,
            "spread": round(one.spread, 3),
            "voices": [
                {"seconds": round(voice.speech_s, 2), "embedding": [round(float(x), 5) for x in voice.vector]}
                for voice in one.voices
            ],
        }
        for name, one in (read() | {microphone: profile}).items()
    }
    files.write_text(
        path(), json.dumps({"version": VERSION, "microphones": microphones}) + "\n", private=True
    )


def forget() -> bool:
    """Whether there was anything to forget."""
    try:
        path().resolve().unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise VocalError(f"Can't delete {path()}: {error.strerror}.", "Delete it yourself.") from error
    return True
