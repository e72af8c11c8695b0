"""Sittings and their attempts, as the database holds them.

A sitting keeps its own copy of each item, rubric and checkpoint, so editing a unit changes no past result.
"""

import dataclasses
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from vocal.errors import VocalError
from vocal.tutor import activities
from vocal.tutor.activities import Activity
from vocal.tutor.answers import Response, Score, Status
from vocal.tutor.database import Database, now
from vocal.tutor.rubrics import Rubric
from vocal.tutor.units import Checkpoint, Unit


@dataclass(frozen=True)
class Sitting:
    id: int
    kind: str
    unit: str | None
    title: str | None
    language: str
    level: str | None
    checkpoint: Checkpoint | None
    started_at: str


@dataclass(frozen=True)
class Attempt:
    id: int
    sitting: int
    activity: Activity
    origin: str
    rubric: Rubric | None
    response: Response | None
    status: Status
    reason: str | None
    scores: Sequence[Score]

    @property
    def score(self) -> float | None:
        return fmean(one.score for one in self.scores) if self.scores else None

    @property
    def is_answered(self) -> bool:
        if self.status == "not_scored":  # A drill with no recording can still be given one.
            return isinstance(self.activity, activities.Productive)
        return self.status in ("scored", "pending_llm")


def begin(
    database: Database,
    kind: str,
    unit: Unit | None,
    items: Sequence[Activity] = (),
    origin: str = "authored",
    language: str = "en",
) -> Sitting:
    """`language` is for a chat that has no unit."""
    about = (unit.id, unit.title, unit.language, unit.level) if unit else (None, None, language, None)
    checkpoint = unit.checkpoint.model_dump_json() if unit and kind == "run" else None
    with database.writing() as connection:
        number = connection.execute(
            "INSERT INTO sittings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (kind, *about, checkpoint, now())
        ).lastrowid
        connection.executemany(
            "INSERT INTO attempts (sitting, activity, origin, item, status) VALUES (?, ?, ?, ?, 'open')",
            [(number, item.id, origin, item.model_dump_json()) for item in items],
        )
    return numbered(database, number or 0)


def _sitting(row: sqlite3.Row) -> Sitting:
    checkpoint = row["checkpoint"] and Checkpoint.model_validate_json(row["checkpoint"])
    fields: dict[str, Any] = dict(row) | {"checkpoint": checkpoint}
    return Sitting(**fields)


def listed(database: Database, unit: str | None = None, kind: str | None = None) -> list[Sitting]:
    """The oldest first."""
    query = "SELECT * FROM sittings WHERE coalesce(?, unit) IS unit AND coalesce(?, kind) IS kind ORDER BY id"
    return [_sitting(row) for row in database.rows(query, unit, kind)]


def numbered(database: Database, number: int) -> Sitting:
    for row in database.rows("SELECT * FROM sittings WHERE id = ?", number):
        return _sitting(row)
    raise VocalError(f"There is no sitting {number}.", "`vocal unit progress` lists them.")


def forget(database: Database, sitting: Sitting) -> None:
    with database.writing() as connection:
        connection.execute("DELETE FROM sittings WHERE id = ?", (sitting.id,))


def _attempts(database: Database, where: str, *values: Any) -> list[Attempt]:
    query = f"SELECT * FROM attempts LEFT JOIN scores ON attempt = id WHERE {where} ORDER BY id, scores.rowid"
    grouped: dict[int, list[sqlite3.Row]] = {}
    for row in database.rows(query, *values):
        grouped.setdefault(row["id"], []).append(row)
    return [_attempt(rows) for rows in grouped.values()]


def _attempt(rows: list[sqlite3.Row]) -> Attempt:
    row = rows[0]
    return Attempt(
        row["id"],
        row["sitting"],
        activities.parse(json.loads(row["item"])),
        row["origin"],
        row["rubric"] and Rubric.model_validate_json(row["rubric"]),
        row["response"] and Response(**json.loads(row["response"])),
        row["status"],
        row["reason"],
        [
            Score(one["dimension"], one["score"], one["evidence"], one["comment"])
            for one in rows
            if one["attempt"]
        ],
    )


def attempts(database: Database, sitting: Sitting) -> list[Attempt]:
    return _attempts(database, "sitting = ?", sitting.id)


def reread(database: Database, attempt: Attempt) -> Attempt:
    for found in _attempts(database, "id = ?", attempt.id):
        return found
    raise VocalError(f"Sitting {attempt.sitting} was deleted while in use.", "Run the command again.")


def awaiting_model(database: Database) -> list[Attempt]:
    """The queue, and the productive answers that were left unscored for want of a rubric."""
    found = _attempts(database, "status IN ('pending_llm', 'not_scored')")
    return [attempt for attempt in found if isinstance(attempt.activity, activities.Productive)]


def save(database: Database, attempt: Attempt, scorer: str = "", **changes: Any) -> Attempt:
    """Store `attempt` with `changes` and its scores, all or nothing."""
    attempt = dataclasses.replace(attempt, **changes)
    rubric = attempt.rubric and attempt.rubric.model_dump_json()
    response = attempt.response and json.dumps(dataclasses.asdict(attempt.response), ensure_ascii=False)
    with database.writing() as connection:
        connection.execute(
            "UPDATE attempts SET rubric = ?, response = ?, status = ?, reason = ?,"
            " answered_at = coalesce(answered_at, ?) WHERE id = ?",
            (
                rubric,
                response,
                attempt.status,
                attempt.reason,
                now() if attempt.is_answered else None,
                attempt.id,
            ),
        )
        connection.executemany(
            "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?)",
            [(attempt.id, *dataclasses.astuple(score), scorer) for score in attempt.scores],
        )
    return attempt
