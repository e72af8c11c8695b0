"""The commands that work on the database alone: `score-pending`, `progress`, `show` and `forget`."""

import argparse
import json
from pathlib import Path

from vocal import settings as all_settings
from vocal.cli.tutor import printing
from vocal.errors import RemoteError, VocalError
from vocal.providers.llm import Model, is_configured
from vocal.providers.llm.structured import Structured
from vocal.tutor import analysis, reports, rubrics, sittings, units
from vocal.tutor.database import Database, default_path
from vocal.tutor.scoring import Scorer


def _existing(chosen: Path | None) -> Database | None:
    """Looking at the records makes no file."""
    if chosen and not chosen.exists():
        raise VocalError(f"There is no database {chosen}.", "Check --db.")
    path = chosen or default_path()
    return Database(path) if path.exists() else None


def _score_answers(database: Database, scorer: Scorer, *, reloads_rubrics: bool) -> None:
    changed = {}
    for waiting in sittings.awaiting_model(database):
        if scorer.model:
            attempt = scorer.judge(waiting, reloads_rubric=reloads_rubrics)
            printing.attempt(reports.of_attempt(attempt), f"sitting {attempt.sitting}, ")
            changed[attempt.sitting] = sittings.numbered(database, attempt.sitting)
    for sitting in changed.values():
        if sitting.checkpoint:
            printing.show(f"\nSitting {sitting.id}:")
            printing.decision(reports.of_sitting(database, sitting))


def _analyse_chats(database: Database, scorer: Scorer) -> None:
    for number, lines in analysis.waiting(database).items():
        if scorer.model:
            sitting = sittings.numbered(database, number)
            for line in lines:
                if scorer.model and (error := analysis.analyse(database, scorer.model, sitting, line)):
                    scorer.note(error)
            printing.corrections(reports.of_sitting(database, sitting))


def _score_pending(args: argparse.Namespace) -> int:
    database = _existing(args.db)
    if not database or not (before := reports.waiting_for_model(database)):
        printing.show("Nothing is waiting to be scored.")
        return 0
    settings = all_settings.load(args.profile)
    if not is_configured(settings):
        raise RemoteError(
            f"No language model is configured, so the queue of {before} stays as it is.",
            "Set VOCAL_LLM_BASE_URL and VOCAL_LLM_MODEL, and VOCAL_LLM_API_KEY if it needs a key.",
        )
    model = Model(settings, args.provider_timeout_ms / 1000)
    scorer = Scorer(database, Structured(model), rubrics.folders(args.rubrics))
    try:
        _score_answers(database, scorer, reloads_rubrics=args.rubrics is not None)
        _analyse_chats(database, scorer)
    finally:
        model.close()
    left = reports.waiting_for_model(database)
    printing.show(f"\nScored {max(before - left, 0)}, and {left} left.")
    if scorer.failure:
        raise scorer.failure
    if left:
        raise VocalError(
            f"{left} could not be scored, for the reasons above.", "They are kept for another try."
        )
    return 0


def _progress(args: argparse.Namespace) -> int:
    is_file = args.unit and Path(args.unit).is_file()
    report = reports.of_progress(_existing(args.db), units.load(Path(args.unit)).id if is_file else args.unit)
    if args.json:
        print(json.dumps(report))
    else:
        printing.progress(report)
    return 0


def _chosen(args: argparse.Namespace) -> tuple[Database, sittings.Sitting]:
    if not (database := _existing(args.db)):
        raise VocalError("There are no sittings yet.", "Take one with `vocal unit run`.")
    return database, sittings.numbered(database, args.sitting)


def _show(args: argparse.Namespace) -> int:
    report = reports.of_sitting(*_chosen(args))
    if args.json:
        print(json.dumps(report))
    else:
        printing.whole_sitting(report)
    return 0


def _forget(args: argparse.Namespace) -> int:
    sittings.forget(*_chosen(args))
    printing.show(f"Deleted sitting {args.sitting}, with its items, answers and scores.")
    return 0


ACTIONS = {"score-pending": _score_pending, "progress": _progress, "show": _show, "forget": _forget}
