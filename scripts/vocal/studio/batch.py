"""A clip for each line of a text file, with a record that lets a stopped batch go on."""

import dataclasses
import fcntl
import hashlib
import json
import logging
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vocal import files, progress
from vocal.audio.files import FORMATS
from vocal.errors import VocalError
from vocal.studio.clips import Maker
from vocal.studio.orders import tidy
from vocal.text.clauses import has_words, require_words

FORMAT_VERSION = 1
RECORD = "vocal-batch.json"
MAX_CLIPS = 9999
_SAVE_EVERY_S = 2.0
_CLIP_NAME = re.compile(rf"\d{{4}}\.({'|'.join(FORMATS)})")
log = logging.getLogger(__name__)


@dataclass
class Item:
    line: int
    text: str
    path: Path
    status: str = "not_attempted"
    """Or completed, failed or cancelled."""
    details: dict[str, Any] = field(default_factory=dict)


def read_lines(source: Path | str) -> list[tuple[int, str]]:
    """Each line that is not empty, with its number. Any that can't be spoken fails the lot."""
    name = "standard input" if source == "-" else source
    numbered = enumerate(files.read_text(source).split("\n"), 1)
    lines = [(number, text) for number, line in numbered if (text := tidy(line))]
    if not lines:
        raise VocalError(f"There is nothing to say in {name}.", "Put the text of each clip on a line.")
    if len(lines) > MAX_CLIPS:
        raise VocalError(f"{name} is over the limit of {MAX_CLIPS:,} lines.", "Split it into parts.")
    for number, text in lines:
        if not has_words(text):
            raise VocalError(f"Line {number} of {name} has nothing to say.", "Give it words, or remove it.")
        require_words(text)
    return lines


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Batch:
    """Use it in a `with`, which keeps any other batch out of its folder."""

    def __init__(self, maker: Maker, lines: list[tuple[int, str]], folder: Path, kind: str = "wav") -> None:
        self._maker = maker
        folder = folder.expanduser().absolute()
        if folder.exists() and not folder.is_dir():
            raise VocalError(f"{folder} is not a folder.", "Give --out-dir a folder, or a new name.")
        self._record = folder / RECORD
        self.items = [
            Item(line, text, folder / f"{index:04d}.{kind}") for index, (line, text) in enumerate(lines, 1)
        ]
        for item in self.items:
            maker.check_destination(item.path)
        order = maker.order
        style = dataclasses.asdict(order.style)
        style["reference"] = order.style.reference and _sha256(order.style.reference)
        voice = json.dumps([order.settings.speaking_provider, order.options, style], sort_keys=True)
        self._voice = hashlib.sha256(voice.encode()).hexdigest()[:16]

    def __enter__(self) -> "Batch":
        folder = self._record.parent
        files.make_folder(folder)
        # A lock on the folder itself holds under any of its names, and leaves no file behind.
        self._lock = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._lock)
            raise VocalError(
                f"Another batch is writing to {folder}.", "Wait for it to end, or give another --out-dir."
            ) from None
        except OSError as error:
            log.warning("Can't lock %s: %s. Run no other batch there meanwhile.", folder, error.strerror)
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._lock)

    def resume(self) -> None:
        """Mark as completed each clip that is on the disk as it was made, for this text and this voice."""
        if not self._record.exists():
            log.info("%s has no earlier batch, so this one starts from the first line.", self._record.parent)
            return
        try:
            record = json.loads(files.read_text(self._record, limit_bytes=50_000_000))
            files.require_version(record["formatVersion"], FORMAT_VERSION, self._record)
            if record["voiceHash"] != self._voice:
                raise VocalError(
                    f"The clips in {self._record.parent} were made with another voice or other options.",
                    "Give the same options, or leave out --resume to make them all again.",
                )
            for item, old in zip(self.items, record["items"], strict=False):
                is_same = old["status"] == "completed" and old["text"] == item.text
                if is_same and old["sha256"] == _sha256(item.path):
                    item.status, item.details = "completed", old | {"resumed": True}
        except (ValueError, KeyError, TypeError) as error:
            raise VocalError(f"{self._record} is damaged.", "Leave out --resume to start again.") from error

    def run(self, on_clip: Callable[[Path], None]) -> None:
        """Stops at the first failure, which it raises. `on_clip` gets each finished path, in order."""
        saved_at, is_changed = time.monotonic(), False
        try:
            with progress.task("Making clips", len(self.items)) as update:
                for done, item in enumerate(self.items, 1):
                    if item.status != "completed":
                        self._make(item)
                        is_changed = True
                    on_clip(item.path)
                    update(done)
                    # Now and then, for a process that is killed outright; after each clip would be quadratic.
                    if is_changed and time.monotonic() - saved_at > _SAVE_EVERY_S:
                        self._save()
                        saved_at = time.monotonic()
        finally:
            # Until a clip is replaced, an earlier run's record still describes the folder.
            if is_changed:
                self._save()
        if stale := self._stale():
            names = ", ".join(stale) if len(stale) <= 3 else f"{len(stale)} files, {stale[0]} to {stale[-1]}"
            log.warning(
                "%s also holds clips that are not of this batch: %s. Delete them unless you want them.",
                self._record.parent,
                names,
            )

    def _stale(self) -> list[str]:
        """What a longer batch, or one in another format, has left. They may be wanted, so they stay."""
        ours = {item.path.name for item in self.items}
        names = (path.name for path in self._record.parent.iterdir())
        return sorted(name for name in names if _CLIP_NAME.fullmatch(name) and name not in ours)

    def _make(self, item: Item) -> None:
        try:
            clip = self._maker.make(item.text, item.path)
            item.status, item.details = "completed", clip.as_json() | {"sha256": _sha256(item.path)}
        except KeyboardInterrupt:
            item.status = "cancelled"
            raise
        except Exception as error:
            item.status, item.details = "failed", {"error": str(error)}
            done = sum(other.status == "completed" for other in self.items)
            if done:
                log.warning("Stopped at line %d, with %d done. --resume goes on from there.", item.line, done)
            raise

    def as_json(self) -> dict[str, Any]:
        statuses = {item.status for item in self.items}
        status = (
            "completed" if statuses == {"completed"} else "failed" if "failed" in statuses else "cancelled"
        )
        items = [
            item.details
            | {"index": index, "line": item.line, "text": item.text, "status": item.status}
            | {"audioPath": str(item.path) if item.status == "completed" else None}
            for index, item in enumerate(self.items, 1)
        ]
        return {"formatVersion": FORMAT_VERSION, "status": status, "voiceHash": self._voice, "items": items}

    def _save(self) -> None:
        files.write_text(self._record, json.dumps(self.as_json(), indent=2, ensure_ascii=False) + "\n")
