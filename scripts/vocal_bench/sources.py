"""Finds the recordings in a folder that have a transcript."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vocal import files
from vocal.errors import VocalError
from vocal_bench import corpus

_AUDIO_SUFFIXES = (
    ".3gp", ".aac", ".aif", ".aifc", ".aiff", ".amr", ".au", ".caf", ".flac", ".m4a", ".mka", ".mkv", ".mov",
    ".mp3", ".mp4", ".oga", ".ogg", ".opus", ".wav", ".webm", ".wma",
)  # fmt: skip
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    id: str
    path: Path
    text: str
    synthetic: bool = False


def _composed(name: str) -> str:
    """A name as any system would spell it: a Mac stores "é" as two characters."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _librispeech(listing: Path, recordings: dict[str, Path]) -> Iterator[Source]:
    for number, line in enumerate(files.read_text(listing).split("\n"), 1):
        if words := line.split():
            if not (path := recordings.get(_composed(words[0]).casefold())):
                raise VocalError(
                    f"Line {number} of {listing} is for {words[0]}, and no such recording is beside it.",
                    "Restore the recording, or remove the line.",
                )
            yield Source(_composed(words[0]), path, " ".join(words[1:]))


def _transcribed(root: Path, paths: list[Path], recordings: dict[str, Path]) -> Iterator[Source]:
    """The sources among one folder's files."""
    for path in paths:
        name = _composed(path.name).casefold()
        if name == corpus.MANIFEST_NAME:
            for clip in corpus.load(path).clips:
                yield Source(clip.id, clip.path, clip.text or "", clip.fields.get("synthetic") is True)
        elif name.endswith(".trans.txt"):
            yield from _librispeech(path, recordings)
        # Whisper's own command writes talk.mp3.txt.
        elif name.endswith(".txt") and (audio := recordings.get(name.removesuffix(".txt"))):
            clip_id = _composed(audio.relative_to(root).with_suffix("").as_posix())
            yield Source(clip_id, audio, " ".join(files.read_text(path).split()))


def _raise(error: OSError) -> None:
    raise error


def find(root: Path) -> list[Source]:
    """Every recording under `root` that has words in a manifest, a LibriSpeech listing or NAME.txt."""
    if not root.is_dir():
        raise VocalError(f"{root} is not a folder.", "Give a folder of recordings with transcripts.")
    found: dict[str, Source] = {}
    unused: set[Path] = set()
    for folder, folders, names in os.walk(root, onerror=_raise):
        # Hidden names include the ._NAME.wav files that a Mac leaves on other disks.
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
        audio = [path for path in paths if path.suffix.lower() in _AUDIO_SUFFIXES]
        unused.update(audio)
        recordings = {_composed(name).casefold(): path for path in audio for name in (path.stem, path.name)}
        for source in _transcribed(root, paths, recordings):
            if re.search(r"\w", source.text):
                found.setdefault(source.id, source)
    if not found:
        raise VocalError(
            f"{root} has no recording with a transcript.",
            "Put each recording's words beside it as NAME.txt, or give a LibriSpeech folder.",
        )
    if unused := unused - {source.path for source in found.values()}:
        log.warning(
            "Left out for want of a transcript or an id of their own: %d recordings, such as %s.",
            len(unused),
            min(unused),
        )
    return list(found.values())
