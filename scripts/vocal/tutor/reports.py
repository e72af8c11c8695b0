"""Sittings and progress as plain data: what --out and --json write, and what the terminal prints from."""

import dataclasses
from statistics import fmean
from typing import Any

from vocal.tutor import analysis, checkpoint, sittings
from vocal.tutor.database import Database
from vocal.tutor.sittings import Attempt, Sitting

FORMAT_VERSION = 1
Report = dict[str, Any]
_WITHOUT_SOUND = {"listening": "reading", "speaking": "writing"}


def of_attempt(attempt: Attempt) -> Report:
    return {
        "activity": attempt.activity.id,
        "type": attempt.activity.type,
        "origin": attempt.origin,
        "status": attempt.status,
        "reason": attempt.reason,
        "score": attempt.score,
        "dimensions": [dataclasses.asdict(score) for score in attempt.scores],
        "response": attempt.response and dataclasses.asdict(attempt.response),
    } | ({"item": attempt.activity.model_dump()} if attempt.origin == "generated" else {})


def _decision(database: Database, run: Sitting) -> checkpoint.Decision:
    assert run.checkpoint
    return checkpoint.decide(run.checkpoint, sittings.attempts(database, run))


def _unit_status(database: Database, unit: str | None) -> str:
    """A unit that was passed once stays completed."""
    runs = reversed(sittings.listed(database, unit, "run"))
    return "completed" if any(_decision(database, run).status == "passed" for run in runs) else "in_progress"


def _heading(sitting: Sitting) -> Report:
    return {
        "sitting": sitting.id,
        "kind": sitting.kind,
        "unit": sitting.unit,
        "started_at": sitting.started_at,
    }


def of_sitting(database: Database, sitting: Sitting) -> Report:
    report: Report = {"version": FORMAT_VERSION} | _heading(sitting)
    if sitting.kind == "chat":
        return report | {
            "messages": [
                {"role": line.role, "text": line.text, "status": line.status, "reason": line.reason}
                | {"corrections": [one.model_dump() for one in line.corrections]}
                for line in analysis.conversation(database, sitting)
            ]
        }
    attempts = sittings.attempts(database, sitting)
    report["activities"] = [of_attempt(attempt) for attempt in attempts]
    for status in ("skipped", "refused", "pending_llm", "not_scored", "open"):
        report[status] = [attempt.activity.id for attempt in attempts if attempt.status == status]
    if sitting.checkpoint:
        report["checkpoint"] = dataclasses.asdict(checkpoint.decide(sitting.checkpoint, attempts))
        report["unit_status"] = _unit_status(database, sitting.unit)
    return report


def _of_unit(database: Database, own: list[Sitting]) -> Report:
    runs = [sitting for sitting in own if sitting.kind == "run"]
    decisions = []
    latest: dict[str, sittings.Attempt] = {}
    for run in runs:
        assert run.checkpoint
        attempts = sittings.attempts(database, run)
        decisions.append(checkpoint.decide(run.checkpoint, attempts))
        latest |= {attempt.activity.id: attempt for attempt in attempts if attempt.scores}
    skills: dict[str, list[float]] = {}
    for attempt in latest.values():
        skill, is_silent = attempt.activity.skill, attempt.response and attempt.response.is_silent
        skills.setdefault(_WITHOUT_SOUND.get(skill, skill) if is_silent else skill, []).append(
            attempt.score or 0
        )
    final = [one.score for one in decisions if one.status in ("passed", "failed") and one.score is not None]
    return {
        "unit": own[-1].unit,
        "title": own[-1].title,
        "status": "completed" if any(one.status == "passed" for one in decisions) else "in_progress",
        "runs": len(runs),
        "practice_sittings": sum(sitting.kind == "practice" for sitting in own),
        "checkpoint": dataclasses.asdict(decisions[-1]) if decisions else None,
        "best_score": max(final, default=None),
        "skills": {name: {"score": fmean(found), "activities": len(found)} for name, found in skills.items()},
        "weakest": [
            attempt.activity.id
            for attempt in sorted(latest.values(), key=lambda one: one.score or 0)[:3]
            if (attempt.score or 0) < 1
        ],
    }


def waiting_for_model(database: Database) -> int:
    return len(sittings.awaiting_model(database)) + sum(map(len, analysis.waiting(database).values()))


def of_progress(database: Database | None, unit: str | None = None) -> Report:
    """A skill's estimate is the mean of its activities' latest scores in runs. Practice never enters it."""
    report: Report = {"version": FORMAT_VERSION, "units": [], "sittings": [], "waiting_for_model": 0}
    if not database:
        return report
    every = sittings.listed(database, unit)
    by_unit: dict[str, list[Sitting]] = {}
    for sitting in every:
        if sitting.unit and sitting.kind != "chat":
            by_unit.setdefault(sitting.unit, []).append(sitting)
    return report | {
        "units": [_of_unit(database, own) for own in by_unit.values()],
        "sittings": [_heading(sitting) for sitting in every],
        "waiting_for_model": waiting_for_model(database),
    }
