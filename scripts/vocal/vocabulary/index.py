"""A repository's names in SQLite. A child process writes it, so a turn only ever looks things up."""

import fcntl
import os
import select
import sqlite3
import subprocess
import sys
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from vocal import files, paths
from vocal.text import names
from vocal.text.secrets import redact
from vocal.vocabulary import project, repository, sounds

FORMAT_VERSION = 4
"""Part of the file's name, so that another version builds its own."""
_SMALL_FILES = 1000
_SMALL_WAIT_S = 2.0
_FILE_BYTES = 200_000
_TOTAL_BYTES = 100_000_000
_MAX_NAMES = 300_000
_NEIGHBOURS = 40
_SELECT_SOUNDS = "SELECT text, kind, weight, outline FROM names WHERE kind != 'word'"
_KEEP_S = 14 * 86_400

Kind = Literal["file", "folder", "module", "identifier", "branch", "tool", "word"]
"""A tool is a dependency, a script or a make target. A word is a part of some identifier."""


class Name(NamedTuple):
    text: str
    kind: Kind
    weight: float = 0.0


class Index:
    """Lookups in one table of names."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @classmethod
    def of(cls, found: Iterable[Name], file: Path | str = ":memory:") -> "Index":
        database = sqlite3.connect(file, check_same_thread=False)
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE names (text, kind, weight, key, outline, reverse);"
            "CREATE TABLE build (stamp, next_at);"
        )
        rows = (
            (*name, sounds.key(name.text), sound := sounds.outline(name.text), sound[::-1]) for name in found
        )
        database.executemany("INSERT INTO names VALUES (?, ?, ?, ?, ?, ?)", rows)
        database.executescript(
            "CREATE INDEX by_key ON names (key); CREATE INDEX by_outline ON names (outline);"
            "CREATE INDEX by_reverse ON names (reverse); CREATE INDEX by_weight ON names (kind, weight);"
        )
        return cls(database)

    @classmethod
    def stored(cls, root: Path) -> "Index | None":
        try:
            uri = f"{_path(root).as_uri()}?mode=ro&immutable=1"
            index = cls(sqlite3.connect(uri, uri=True, check_same_thread=False))
            index.build()
        except sqlite3.Error:
            return None
        return index

    def build(self) -> tuple[str, float]:
        """What the repository was like, and the time before which another build would be wasteful."""
        row: tuple[str, float] | None = self._database.execute("SELECT * FROM build").fetchone()
        return row or ("", 0.0)

    def mark(self, stamp: str, next_at: float) -> None:
        with self._database:
            self._database.execute("INSERT INTO build VALUES (?, ?)", (stamp, next_at))

    def _select(self, condition: str, *values: object) -> list[Name]:
        rows = self._database.execute(f"SELECT text, kind, weight FROM names WHERE {condition}", values)
        return [Name(*row) for row in rows]

    def spelled(self, key: str) -> list[Name]:
        return self._select("key = ? ORDER BY weight DESC LIMIT 20", key)

    def sounding(self, heard: str) -> list[Name]:
        """The names whose consonants sort next to those of `heard`, from the start or from the end.

        A misheard name usually keeps one end. The cost is the same in a repository of any size.
        """
        outline = sounds.outline(heard)
        found: set[tuple[str, Kind, float, str]] = set()
        for column, sound in (("outline", outline), ("reverse", outline[::-1])):
            for side in (f">= ? ORDER BY {column}", f"< ? ORDER BY {column} DESC"):
                query = f"{_SELECT_SOUNDS} AND {column} {side} LIMIT ?"
                found.update(self._database.execute(query, (sound, _NEIGHBOURS)))
        return [Name(*row[:3]) for row in found if abs(len(row[3]) - len(outline)) <= 2]

    def top(self, kind: Kind, count: int) -> list[Name]:
        return self._select("kind = ? ORDER BY weight DESC LIMIT ?", kind, count)

    def close(self) -> None:
        self._database.close()

    def __del__(self) -> None:
        self.close()


def _path(root: Path) -> Path:
    folder = paths.runtime_dir() / "names"
    folder.mkdir(mode=0o700, exist_ok=True)
    place = os.fsencode(root)
    return folder / f"{zlib.crc32(place):08x}{zlib.crc32(place[::-1]):08x}-v{FORMAT_VERSION}.sqlite"


def refresh(root: Path, status: repository.Status) -> None:
    """Start a build if the repository has changed, and wait for it only if the repository is small."""
    stamp = f"{zlib.crc32(repr((status, repository.branches_changed_ns(root))).encode()):08x}"
    stored = Index.stored(root)
    built_stamp, next_at = stored.build() if stored else ("", 0.0)
    # With no commit and no changes to go by, as when git was too slow, the stamp proves nothing.
    if (built_stamp == stamp and status != repository.Status()) or time.time() < next_at:
        return
    start = "import sys; sys.path.insert(0, sys.argv[1]); from vocal.vocabulary import index; index.main()"
    child = subprocess.Popen(
        [sys.executable, "-I", "-c", start, paths.PACKAGE_DIR.parent, root, stamp],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    threading.Thread(target=child.wait, daemon=True).start()
    assert child.stdout
    with child.stdout:
        select.select([child.stdout], [], [], _SMALL_WAIT_S)


def names_of_path(path: str, weight: float = 0.0) -> list[Name]:
    file = PurePosixPath(path)
    found = [Name(file.name, "file", weight), *(Name(folder, "folder", weight) for folder in file.parts[:-1])]
    return [*found, Name(file.stem, "module", weight)] if "." not in file.stem else found


def _collect(root: Path, listed: list[str]) -> list[Name]:
    weights: Counter[tuple[str, Kind]] = Counter()
    used: Counter[str] = Counter()
    defined: set[str] = set()
    budget_bytes = _TOTAL_BYTES
    # Where the limits cut in, what lies near the top of the tree is kept.
    for path in sorted(listed, key=lambda path: path.count("/")):
        if len(weights) < _MAX_NAMES:
            weights.update(name[:2] for name in names_of_path(path))
        if project.MANIFEST.search(path) and path.count("/") <= 2:
            declared = project.names(path, repository.read(root, path, _FILE_BYTES))
            weights.update((name, "tool") for name in declared)
        if budget_bytes > 0 and len(used) < _MAX_NAMES:
            code = repository.source(root, path, _FILE_BYTES)
            budget_bytes -= len(code)
            found = repository.identifiers(code)
            used.update(found.keys())
            defined.update(name for name, is_defined in found.items() if is_defined)
    for name, count in used.items():
        # What the repository defines is talked about more than what it borrows.
        weights[name, "identifier"] = count * (10 if name in defined else 1)
    weights.update((branch, "branch") for branch in repository.branches(root))
    kept = [Name(text, kind, weight) for (text, kind), weight in weights.items() if is_safe(text)]
    words = {part.lower() for name in kept for part in names.parts(name.text)}
    return kept + [Name(word, "word") for word in words]


def is_safe(name: str) -> bool:
    return len(name) <= 80 and (len(name) < 16 or redact(name) == name)


def build(root: Path, stamp: str, step_back: Callable[[], None] = lambda: None) -> None:
    """Write the index. `step_back` is called once the repository is known to be large."""
    file, started_at = _path(root), time.time()
    with file.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        # git's own index takes about 100 bytes a file, and its size is known sooner than a listing.
        own = root / ".git" / "index"
        if is_large := own.is_file() and own.stat().st_size > 200 * _SMALL_FILES:
            step_back()
        listed = repository.files(root, tracked=True) + repository.files(root, tracked=False)
        if is_large := is_large or len(listed) > _SMALL_FILES:
            step_back()
        with files.staged(file) as staging, closing(Index.of(_collect(root, listed), staging)) as index:
            # A large repository is being rebuilt for at most a twentieth of the time.
            index.mark(stamp, time.time() + 20 * time.process_time() if is_large else 0.0)
    for other in file.parent.iterdir():
        with suppress(OSError):
            if other.stat().st_mtime < started_at - _KEEP_S:
                other.unlink()


def _step_back() -> None:
    """Closing standard output tells the parent not to wait."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.nice(19)


def main() -> None:
    build(Path(sys.argv[2]), sys.argv[3], _step_back)
