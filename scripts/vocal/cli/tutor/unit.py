"""Take a language lesson, practise it, and see how you are doing."""

import argparse
from pathlib import Path

from vocal.cli import options
from vocal.cli.llm import model_flags
from vocal.cli.ranges import whole_number

_MODEL_TIMEOUT_MS = 60_000
"""A rubric makes a long prompt, which a local model takes a while to read."""


def _add_database(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--db", type=Path, metavar="FILE", help="default: lessons.sqlite in the data folder")


def _add_rubrics(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rubrics", type=Path, metavar="DIR", help="take rubrics from this folder alone")


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a line of JSON")


def _add_sitting(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("unit", metavar="UNIT", help="a JSON file, or a name from `vocal unit list`")
    learner = parser.add_mutually_exclusive_group()
    learner.add_argument("--script", type=Path, metavar="FILE", help="take the answers from a JSON file")
    learner.add_argument("--interactive", action="store_true", help="answer in person (the default)")
    add("--text", action="store_true", help="type every answer, and print the audio items")
    add("--speak", action="store_true", help="with --text, play the audio items too")
    add("--hide-audio-text", action="store_true", help="with --text, don't print the audio items")
    add("--offline", action="store_true", help="ask no language model, and queue what needs one")
    add("--out", type=Path, metavar="FILE", help="write the results as JSON")
    _add_database(parser)
    _add_rubrics(parser)
    model_flags.add(parser, _MODEL_TIMEOUT_MS)
    options.add_providers(parser, "stt", "tts")
    add("--voice", help="voice, by name or id")
    add("--rate", type=float, metavar="WPM", help="words a minute, 80 to 360")
    add("--model", help="recognition model")
    options.add_turn_taking(parser)
    options.add_barge_in(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    action = parser.add_subparsers(dest="action", required=True, metavar="ACTION").add_parser
    action("list", help="list the shipped units")

    run = action("run", help="play a unit's activities, and decide its checkpoint")
    _add_sitting(run)
    run.add_argument("--resume", action="store_true", help="go on with what the newest run left unanswered")

    practice = action("practice", help="practise with new items that a model writes")
    _add_sitting(practice)
    practice.add_argument(
        "--count", type=whole_number(1, 1000), default=3, metavar="N", help="items (default 3)"
    )
    practice.add_argument(
        "--word-list", type=Path, metavar="FILE", help="`word,LEVEL` lines to check items against"
    )

    pending = action("score-pending", help="have the model score the answers that are queued")
    _add_database(pending)
    _add_rubrics(pending)
    model_flags.add(pending, _MODEL_TIMEOUT_MS)

    progress = action("progress", help="show how you are doing")
    progress.add_argument("unit", nargs="?", metavar="UNIT", help="only this unit")
    show, forget = action("show", help="show a sitting again"), action("forget", help="delete a sitting")
    for one in (show, forget):
        one.add_argument(
            "sitting", type=whole_number(1, 10**15), metavar="N", help="its number in `progress`"
        )
    for one in (progress, show, forget):
        _add_database(one)
    for one in (progress, show):
        _add_json(one)

    validate = action("validate", help="check unit files and their rubrics")
    validate.add_argument("units", nargs="+", metavar="UNIT")
    _add_rubrics(validate)
    action("schema", help="print the JSON Schema of a unit")


def run(args: argparse.Namespace) -> int:
    if args.action in ("run", "practice"):
        from vocal.cli.tutor import sitting

        return sitting.run(args)
    from vocal.cli.tutor import authoring, records

    return (authoring.ACTIONS | records.ACTIONS)[args.action](args)
