"""Lessons and their reports, for a person to read."""

import re
import shlex
import textwrap
from datetime import datetime
from pathlib import Path

from vocal.tutor.activities import Activity
from vocal.tutor.reports import Report
from vocal.tutor.units import Unit

_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_RECENT_SITTINGS = 10
_LISTS = {"skipped": "Skipped", "refused": "Refused", "not_scored": "Not scored", "open": "Not finished"}


def harmless(text: str) -> str:
    """A unit's or a model's text must not be able to drive the terminal."""
    return _CONTROLS.sub("", text)


def show(text: str, indent: int = 0) -> None:
    print(textwrap.indent(harmless(text), " " * indent), flush=True)


def _figure(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def title(unit: Unit, *, is_practice: bool, in_person: bool) -> None:
    show(f"{'Practice for ' if is_practice else ''}{unit.title} ({unit.id}, {unit.level})")
    if in_person:
        for goal in unit.goals:
            show(f"- {goal}", 2)
        show("Numbers count from 1, and - leaves a blank. /skip skips an activity, and /quit stops.")


def heading(activity: Activity, number: int, total: int) -> None:
    show(f"\n[{number}/{total}] {activity.type.replace('_', ' ').capitalize()}")


def attempt(report: Report, prefix: str = "") -> None:
    name, dimensions = f"{prefix}{report['activity']}", report["dimensions"]
    if report["status"] != "scored":
        status = report["status"].replace("not_", "not ").replace("open", "not finished")
        show(f"{name}: {status}{': ' + report['reason'] if report['reason'] else ''}")
        return
    if report["type"] == "pronunciation":
        show(f"{name}: intelligibility {_figure(report['score'])}")
    else:
        show(f"{name}: {_figure(report['score'])}")
    for one in dimensions:
        is_judged = one["evidence"] and report["type"] != "pronunciation"
        if is_judged:
            show(f'{one["dimension"]} {_figure(one["score"])}: "{one["evidence"]}"', 2)
        if one["comment"] and (is_judged or one is dimensions[0]):
            show(one["comment"], 4 if is_judged else 2)


def selection(about: Report, *, has_word_list: bool) -> None:
    for one in about["dropped"]:
        show(
            f"Dropped item {one['item']}{' of the second try' if one['batch'] == 2 else ''}: {one['reason']}"
        )
    if about["fallback"]:
        show(f"Replaying the unit's own items: {about['fallback'].rstrip('.')}.")
    else:
        show("A model wrote these items, and its answers may be wrong.")
    if about["vocabulary_check"] == "skipped":
        why = "it is for generated items" if has_word_list else "there is no --word-list"
        show(f"The vocabulary check was skipped: {why}.")


def _checkpoint(found: Report) -> str:
    score, needed = _figure(found["score"]), _figure(found["pass_score"])
    if found["status"] == "undecided":
        return f"undecided, with no score for {', '.join(found['missing'])}"
    if found["status"] == "provisional":
        return f"provisional, {score} so far and {needed} to pass, with {len(found['pending'])} queued"
    if found["status"] == "failed" and score == needed and not found["below_min"]:
        score = f"just under {score}"
    low = (
        f"; below {_figure(found['min_score'])} in {', '.join(found['below_min'])}"
        if found["below_min"]
        else ""
    )
    return f"{found['status']}, {score} with {needed} to pass{low}"


def decision(report: Report) -> None:
    show(f"Checkpoint: {_checkpoint(report['checkpoint'])}.")
    show(f"Unit {report['unit']}: {report['unit_status']}")


def summary(report: Report, *, database: Path | None = None, unit: str | None = None) -> None:
    """With `unit`, as the user named it, it also says what to do next."""
    show("")
    for status, label in (_LISTS | {"unknown": "In the script, but not in the unit"}).items():
        if report.get(status):
            show(f"{label}: {', '.join(report[status])}")
    if "checkpoint" in report:
        decision(report)
    else:
        scores = [one["score"] for one in report["activities"] if one["score"] is not None]
        mean = _figure(sum(scores) / len(scores) if scores else None)
        show(f"Practice: {mean} over {len(scores)} of {len(report['activities'])}. It enters no estimate.")
    where = f" --db {shlex.quote(str(database))}" if database else ""
    if unit and report["pending_llm"]:
        show(f"To score what is queued: vocal unit score-pending{where}")
    if unit and "checkpoint" in report and (report["open"] or report["skipped"] or report["refused"]):
        show(f"To answer the rest: vocal unit run {shlex.quote(unit)} --resume{where}")


def corrections(report: Report) -> None:
    turns = [one for one in report["messages"] if one["role"] == "user"]
    show(f"\nCorrections (sitting {report['sitting']}):")
    for number, turn in enumerate(turns, 1):
        for one in turn["corrections"]:
            show(f'Turn {number}: "{one["original"]}" -> "{one["corrected"]}"', 2)
            show(one["explanation"], 4)
    waiting = [turn for turn in turns if turn["status"] == "pending_llm"]
    if done := len(turns) - len(waiting):
        clean = sum(turn["status"] == "analysed" and not turn["corrections"] for turn in turns)
        show(f"Turns with no mistake found: {clean} of {done}.", 2)
    if waiting:
        why = next((f" {turn['reason']}" for turn in waiting if turn["reason"]), "")
        show(f"Turns not analysed: {len(waiting)}.{why} `vocal unit score-pending` tries again.", 2)


def whole_sitting(report: Report) -> None:
    show(_sitting_line(report))
    if report["kind"] == "chat":
        for one in report["messages"]:
            show(f"{'You' if one['role'] == 'user' else 'Assistant'}: {one['text']}")
        corrections(report)
        return
    for one in report["activities"]:
        attempt(one)
        response = one["response"] or {"text": None, "dialogue": []}
        if response["text"]:
            show(f"You: {response['text']}", 2)
        for place, line in enumerate(response["dialogue"]):
            show(f"{'You' if place % 2 else 'Partner'}: {line}", 2)
    summary(report)


def _sitting_line(one: Report) -> str:
    started = datetime.fromisoformat(one["started_at"]).astimezone()
    return f"{one['sitting']:>4}  {started:%Y-%m-%d %H:%M}  {one['kind']:<9}{one['unit'] or ''}".rstrip()


def progress(report: Report) -> None:
    if not report["sittings"]:
        show("No sittings yet. `vocal unit list` has units to run.")
        return
    for unit in report["units"]:
        show(f"{unit['unit']}, {unit['title']}: {unit['status']}")
        show(f"Runs: {unit['runs']}. Practice sittings: {unit['practice_sittings']}.", 2)
        if unit["checkpoint"]:
            show(f"Newest checkpoint: {_checkpoint(unit['checkpoint'])}.", 2)
        if unit["runs"] > 1 and unit["best_score"] is not None:
            show(f"Best checkpoint score: {_figure(unit['best_score'])}", 2)
        for name, skill in unit["skills"].items():
            show(f"{name:<24}{_figure(skill['score'])}  from {skill['activities']}", 2)
        if unit["weakest"]:
            show(f"Weakest: {', '.join(unit['weakest'])}", 2)
        show("")
    show(f"Sittings ({len(report['sittings'])}):")
    for one in report["sittings"][-_RECENT_SITTINGS:]:
        show(_sitting_line(one))
    if report["waiting_for_model"]:
        show(f"\nWaiting for `vocal unit score-pending`: {report['waiting_for_model']}")
