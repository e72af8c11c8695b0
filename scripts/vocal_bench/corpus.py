"""A speech corpus: a folder of recordings, and a manifest.jsonl that has a line for each."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, TypeGuard

from vocal import files, progress
from vocal.errors import VocalError

FORMAT_VERSION = 1
"""Stored as `formatVersion`. A line without it is version 1."""
MANIFEST_NAME = "manifest.jsonl"
MAX_MANIFEST_BYTES = 32_000_000
LENGTHS = {"short": 5.0, "medium": 10.0, "long": math.inf}
"""Each class of clip, and the seconds that it stays under."""
_TIMES = ("duration_s", "speech_start", "speech_end", "pause_start")
_LONGEST_S = 86_400


@dataclass(frozen=True)
class Clip:
    id: str
    path: Path
    sha256: str
    text: str | None
    """Everything that is said, where the corpus knows it."""
    terms: tuple[str, ...]
    """Terms that are among the words."""
    fields: Mapping[str, Any]
    """The whole line, for `speech_end` and the like."""


@dataclass(frozen=True)
class Corpus:
    name: str
    sha256: str
    """Of the manifest, which holds the hash of every recording."""
    clips: tuple[Clip, ...]


def length_of(duration_s: float) -> str:
    """One of LENGTHS."""
    return next(name for name, below_s in LENGTHS.items() if duration_s < below_s)


def file_stem(number: int, name: str) -> str:
    """A file's name that is safe, and unique by its number, whatever `name` holds."""
    return f"{number:03}-{re.sub('[^A-Za-z0-9]+', '-', name).strip('-')[:60]}".rstrip("-")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def is_text(value: object) -> TypeGuard[str]:
    # JSON can spell half of a surrogate pair, which no file or terminal accepts.
    return isinstance(value, str) and not re.search("[\0\ud800-\udfff]", value)


def _faults(row: dict[str, Any]) -> Iterator[str]:
    """What is wrong with a line's fields. Each check relies on those before it."""
    if row.get("formatVersion", FORMAT_VERSION) != FORMAT_VERSION:
        yield f"formatVersion is not {FORMAT_VERSION}, so it may be for a newer vocal"
    for key in ("id", "audio", "sha256"):
        if not is_text(row.get(key)) or not row[key].strip():
            yield f"{key} is missing or is not text"
    if not re.fullmatch("[0-9a-fA-F]{64}", row["sha256"]):
        yield "sha256 is not 64 hexadecimal digits"
    audio = PurePosixPath(row["audio"])
    if audio.is_absolute() or ".." in audio.parts:
        yield "audio is a path outside the corpus"
    if not is_text(row.get("text", "")):
        yield "text is not text"
    if not isinstance(row.get("terms", []), list) or not all(map(is_text, row.get("terms", []))):
        yield "terms is not a list of texts"
    for key in _TIMES:
        if key in row and not (type(row[key]) in (int, float) and 0 <= row[key] <= _LONGEST_S):
            yield f"{key} is not a number of seconds"


def _malformed(manifest: Path, number: int, fault: str) -> VocalError:
    return VocalError(
        f"Line {number} of {manifest} is malformed: {fault}.",
        "Repair it. A recording's line is a JSON object with id, audio (a path in that folder) and sha256.",
    )


def rows(text: str, manifest: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line that is not blank, with its number. Null, as a table's export has it, means absent."""
    # Not splitlines, which also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                raise _malformed(manifest, number, "it is not valid JSON") from None
            if not isinstance(row, dict):
                raise _malformed(manifest, number, "it is not a JSON object")
            yield number, {key: value for key, value in row.items() if value is not None}


def parse(text: str, manifest: Path) -> tuple[Clip, ...]:
    """The clips that a manifest's text describes. No file is touched."""
    clips = []
    first_line: dict[tuple[str, object], int] = {}
    for number, row in rows(text, manifest):
        if fault := next(_faults(row), None):
            raise _malformed(manifest, number, fault)
        path, terms = manifest.parent / row["audio"], tuple(row.get("terms", ()))
        clip = Clip(row["id"], path, row["sha256"].lower(), row.get("text"), terms, row)
        for what, value in (("id", clip.id), ("audio path", clip.path), ("sha256", clip.sha256)):
            if (first := first_line.setdefault((what, value), number)) != number:
                raise VocalError(
                    f"Line {number} of {manifest} is a duplicate: line {first} has the same {what}.",
                    "Remove one of the two lines.",
                )
        clips.append(clip)
    if not clips:
        raise VocalError(f"{manifest} lists no recordings.", "Make a corpus with `vocal corpus prepare`.")
    return tuple(clips)


def _verify(clip: Clip, folder: Path) -> None:
    if not Path(os.path.realpath(clip.path)).is_relative_to(folder):
        raise VocalError(
            f"{clip.path} is a link to a path outside the corpus.", "Copy the recording into the corpus."
        )
    if not clip.path.is_file():
        raise VocalError(f"The recording {clip.path} is missing.", "Restore it, or remove its line.")
    if file_hash(clip.path) != clip.sha256:
        raise VocalError(
            f"{clip.path} has the wrong hash: it is not the recording that the manifest lists.",
            "Restore it, or prepare the corpus again.",
        )


def load(manifest: Path, *, verify: bool = True) -> Corpus:
    """Read a manifest, or the one in a folder. `verify` also checks every recording's place and hash."""
    if manifest.is_dir():
        manifest /= MANIFEST_NAME
    text = files.read_text(manifest, limit_bytes=MAX_MANIFEST_BYTES)
    clips = parse(text, manifest)
    folder = manifest.parent.resolve()
    if verify:
        with progress.task("Checking the corpus", len(clips)) as update:
            for done, clip in enumerate(clips, 1):
                _verify(clip, folder)
                update(done)
    return Corpus(folder.name, text_hash(text), clips)
