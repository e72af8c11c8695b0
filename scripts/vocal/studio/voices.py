"""Saved clone voices: a folder each, with its own copy of the recording. None of it leaves the machine."""

import json
import logging
import re
import shutil
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from vocal import files, paths
from vocal.errors import VocalError

FORMAT_VERSION = 1
_RECORD = "voice.json"
_RECORDING = "reference.wav"
_NAME = re.compile(r"\w([\w '-]{0,46}\w)?")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedVoice:
    name: str
    recording: Path
    duration_s: float
    transcript: str | None


def _root() -> Path:
    return paths.data_dir() / "voices"


def _folder(name: str) -> Path:
    """Names that differ only in case are one name, as they are on a Mac's disk."""
    name = unicodedata.normalize("NFC", name)
    # In some scripts the vowels are marks, which \w leaves out.
    if not _NAME.fullmatch("".join("x" if unicodedata.category(c)[0] == "M" else c for c in name)):
        raise VocalError(
            f"{name[:80]!r} can't be a voice's name.",
            "Use up to 48 letters, digits, spaces, hyphens and underscores. A recording goes in --reference.",
        )
    return _root() / name.casefold()


def _read(folder: Path) -> SavedVoice:
    fix = f'Run `vocal voices delete "{folder.name}"`, then enroll it again.'
    try:
        record = json.loads(files.read_text(folder / _RECORD))
        files.require_version(record["formatVersion"], FORMAT_VERSION, folder / _RECORD)
        transcript = record["transcript"] and str(record["transcript"])
        voice = SavedVoice(
            str(record["name"]), folder / _RECORDING, float(record["durationSeconds"]), transcript
        )
    except (ValueError, KeyError, TypeError) as error:
        raise VocalError(f"{folder / _RECORD} is damaged.", fix) from error
    if not voice.recording.is_file():
        raise VocalError(f"The voice {voice.name} has lost its recording.", fix)
    return voice


def saved() -> list[SavedVoice]:
    """Every voice that can be used. One that is damaged is named in a warning."""
    found = []
    for folder in sorted(_root().glob("[!.]*/")):
        try:
            found.append(_read(folder))
        except VocalError as error:
            log.warning("%s %s", error.message, error.fix)
    return found


def _existing(name: str) -> Path:
    folder = _folder(name)
    if not folder.is_dir():
        raise VocalError(
            f"There is no saved voice named {name}.",
            "See `vocal voices list`. A provider's built-in voice goes in --speaker.",
        )
    return folder


def load(name: str) -> SavedVoice:
    return _read(_existing(name))


def enroll(name: str, recording: Path, transcript: str | None = None) -> SavedVoice:
    from vocal.audio.files import wav_bytes
    from vocal.studio import references

    folder = _folder(name)
    taken = VocalError(f"There is already a voice named {name}.", "Delete it first, or choose another name.")
    if folder.exists():
        raise taken
    audio = references.read(recording)
    record = {
        "formatVersion": FORMAT_VERSION,
        "name": unicodedata.normalize("NFC", name),
        "durationSeconds": round(audio.duration_s, 2),
        "transcript": transcript or None,
    }
    staging = files.staging_name(folder.parent)
    staging.mkdir(0o700)
    try:
        (staging / _RECORDING).touch(0o600)
        (staging / _RECORDING).write_bytes(wav_bytes(audio))
        files.write_text(staging / _RECORD, json.dumps(record, indent=2, ensure_ascii=False) + "\n")
        try:
            staging.rename(folder)
        except OSError as error:
            raise (taken if folder.exists() else error) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return _read(folder)


def delete(name: str) -> None:
    """Removes the two files that `enroll` wrote, and nothing that the user keeps beside them."""
    folder = _existing(name)
    if folder.is_symlink():
        folder.unlink()
        return
    for file in (_RECORD, _RECORDING):
        (folder / file).unlink(missing_ok=True)
    (folder / ".DS_Store").unlink(missing_ok=True)
    if any(folder.iterdir()):
        log.warning("Left %s, which holds other files.", folder)
    else:
        folder.rmdir()
