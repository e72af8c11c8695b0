"""The learner's SQLite file: its tables, its version, and its failures in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import filelock

from vocal import paths
from vocal.errors import VocalError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"vctu")
_BUSY_S = 30
_TABLES = (
    """CREATE TABLE sittings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL CHECK (kind IN ('run', 'practice', 'chat')),
        unit TEXT, title TEXT, language TEXT NOT NULL, level TEXT, checkpoint TEXT, started_at TEXT NOT NULL
    )""",
    """CREATE TABLE attempts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        sitting INTEGER NOT NULL REFERENCES sittings ON DELETE CASCADE,
        activity TEXT NOT NULL, origin TEXT NOT NULL CHECK (origin IN ('authored', 'generated')),
        item TEXT NOT NULL, rubric TEXT, response TEXT, status TEXT NOT NULL, reason TEXT, answered_at TEXT,
        UNIQUE (sitting, activity)
    )""",
    """CREATE TABLE scores (
        attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
        dimension TEXT NOT NULL, score REAL NOT NULL CHECK (score BETWEEN 0 AND 1),
        evidence TEXT NOT NULL, comment TEXT NOT NULL, scorer TEXT NOT NULL,
        UNIQUE (attempt, dimension)
    )""",
    """CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        sitting INTEGER NOT NULL REFERENCES sittings ON DELETE CASCADE,
        role TEXT NOT NULL, text TEXT NOT NULL, status TEXT, reason TEXT
    )""",
    """CREATE TABLE corrections (
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        original TEXT NOT NULL, corrected TEXT NOT NULL, explanation TEXT NOT NULL
    )""",
    "CREATE INDEX messages_by_sitting ON messages (sitting)",
    "CREATE INDEX corrections_by_message ON corrections (message)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


def default_path() -> Path:
    return paths.data_dir() / "lessons.sqlite"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    """Each block has a connection of its own, so any thread may use it and there is nothing to close."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        if not self._is_ours():
            with self.writing() as connection:
                if not self._is_ours():  # Another process may have got there first.
                    for statement in _TABLES:
                        connection.execute(statement)

    def _is_ours(self) -> bool:
        """False for an empty file. Anything else is refused, and left as it is."""
        ((application, version, tables),) = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )
        if application != _APPLICATION_ID and (application or tables):
            raise VocalError(f"{self.path} is another program's database.", "Give another --db.")
        if application and version != FORMAT_VERSION:
            raise VocalError(
                f"{self.path} has version {version}, and this vocal reads version {FORMAT_VERSION}.",
                "Update vocal, or give another --db.",
            )
        return bool(application)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(self.path.absolute(), timeout=_BUSY_S, isolation_level=None)
            try:
                connection.row_factory = sqlite3.Row
                yield connection
            finally:
                connection.close()
        except sqlite3.Error as error:
            raise VocalError(
                f"Can't use the database {self.path}: {error}.",
                "Check the file, its permissions and the free space, or give another --db.",
            ) from error

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self._connected() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        with self._connected() as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    def scoring(self) -> filelock.BaseFileLock:
        """Held while one answer is with the model, so that two processes never both send it."""
        return filelock.FileLock(f"{self.path.resolve()}.lock")
