"""`vocal unit run` and `vocal unit practice`."""

import argparse
import functools
import json
import logging
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vocal import files
from vocal.cli import options, runner
from vocal.cli.talk import terminal
from vocal.cli.tutor import printing
from vocal.cli.tutor.desk import Desk
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers import registry
from vocal.providers.llm import Model, is_configured
from vocal.providers.llm.structured import Structured
from vocal.settings import Settings
from vocal.tutor import lesson, practice, reports, rubrics, scripted, sittings, units, word_list
from vocal.tutor.database import Database, default_path
from vocal.tutor.interview import Interview
from vocal.tutor.partner import Partner
from vocal.tutor.scoring import Scorer
from vocal.tutor.sittings import Sitting
from vocal.tutor.units import Unit

if TYPE_CHECKING:
    from vocal.tutor.voice import Voice

log = logging.getLogger(__name__)


def _check_flags(args: argparse.Namespace, unit_path: Path) -> None:
    if args.script and args.text:
        raise UsageError(
            "--text is for answering in person, and --script has the answers.", "Give one of them."
        )
    if (args.hide_audio_text or args.speak) and not args.text:
        raise UsageError("--hide-audio-text and --speak go with --text.", "Add --text, or leave them out.")
    if not args.out:
        return
    for other in filter(None, [unit_path, args.script, args.db, getattr(args, "word_list", None)]):
        if args.out.resolve() == other.resolve():
            raise UsageError(f"--out would overwrite {other}.", "Give another name.")


def _settings(args: argparse.Namespace, unit: Unit) -> Settings:
    settings = options.settings_from(args, language=unit.language)
    settings = registry.with_options("stt", settings, model=args.model)
    return registry.with_options("tts", settings, voice=args.voice, rate=args.rate)


def _voice(args: argparse.Namespace, settings: Settings, desk: Desk) -> "Voice":
    from vocal.tutor.voice import Voice

    return Voice(
        settings, keeps_pace=bool(args.pace), on_listening=terminal.announce_listening, keys=desk.ending_turn
    )


def _ready_voice(args: argparse.Namespace, settings: Settings, desk: Desk) -> "Voice | None":
    if args.script or (args.text and not args.speak):
        return None
    voice = _voice(args, settings, desk)
    try:
        voice.get_ready(listens=not args.text)
    except UnavailableError as error:
        error.fix += " With --text alone, a lesson needs no microphone or speaker."
        raise
    return voice


def _newest_run(database: Database, unit: Unit) -> Sitting:
    if not (runs := sittings.listed(database, unit.id, "run")):
        raise VocalError(f"{unit.id} has no run to resume.", "Leave out --resume.")
    return runs[-1]


def _begin_practice(
    args: argparse.Namespace, database: Database, unit: Unit, scorer: Scorer, words: word_list.WordList | None
) -> tuple[Sitting, dict[str, Any]]:
    count = min(args.count, unit.practice.max_items)
    if count < args.count:
        printing.show(f"This unit allows {count} items in a sitting.")
    if scorer.model:
        log.info("Writing practice items...")
    chosen = practice.choose(database, unit, count, scorer, words)
    check = "done" if words and chosen.source == "generated" else "skipped"
    about = {name: value for name, value in vars(chosen).items() if name != "items"} | {
        "vocabulary_check": check
    }
    printing.selection(about, has_word_list=words is not None)
    return sittings.begin(database, "practice", unit, chosen.items, chosen.source), about


def _sit(args: argparse.Namespace, unit_path: Path, out: Path | None) -> int | BaseException:
    """The exit code, or what cut the sitting short. Either way `out` has what was done."""
    unit = units.load(unit_path)
    settings, desk = _settings(args, unit), Desk()
    entries = scripted.load(args.script) if args.script else {}
    words = word_list.load(args.word_list) if getattr(args, "word_list", None) else None
    has_model = is_configured(settings) and not args.offline
    model = Structured(Model(settings, args.provider_timeout_ms / 1000)) if has_model else None
    voice = _ready_voice(args, settings, desk)
    database = Database(args.db)
    why = "--offline was given" if args.offline else "no language model is configured"
    scorer = Scorer(database, model, rubrics.folders(args.rubrics, unit_path), why)
    partner = Partner(scorer, unit.language, unit.level)
    learner: lesson.Learner
    if args.script:
        ears = functools.cache(lambda: _voice(args, settings, desk))
        learner = scripted.Scripted(
            entries, args.script.parent, partner, lambda path: ears().transcribe(path)
        )
    else:
        shows_audio = args.text and not args.hide_audio_text
        learner = Interview(desk, partner, voice, listens=not args.text, shows_audio=shows_audio)

    printing.title(unit, is_practice=args.action == "practice", in_person=not args.script)
    if args.action == "practice":
        sitting, about = _begin_practice(args, database, unit, scorer, words)
    else:
        sitting = (
            _newest_run(database, unit)
            if args.resume
            else sittings.begin(database, "run", unit, unit.activities)
        )
        known = {attempt.activity.id for attempt in sittings.attempts(database, sitting)}
        about = {"unknown": [name for name in entries if name not in known and not name.startswith("gen-")]}
    failure = None
    try:
        lesson.play(
            database,
            sitting,
            learner,
            scorer,
            on_start=(lambda *_: None) if args.script else printing.heading,
            on_result=lambda attempt: printing.attempt(reports.of_attempt(attempt)),
        )
    except BaseException as error:
        failure = error
    report = reports.of_sitting(database, sitting) | about
    if out:
        out.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
    if not isinstance(failure, BrokenPipeError):
        printing.summary(report, database=args.db if args.db != default_path() else None, unit=args.unit)
    if model:
        model.model.close()
    return failure or int(report.get("checkpoint", {}).get("status") == "undecided")


def run(args: argparse.Namespace) -> int:
    runner.exit_with_parent()
    args.db = args.db or default_path()
    _check_flags(args, unit_path := units.find(args.unit))
    # Staged before the first question, so that a bad path can't cost a lesson's results.
    with files.staged(args.out) if args.out else nullcontext() as out:
        outcome = _sit(args, unit_path, out)
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
