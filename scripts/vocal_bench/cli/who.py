"""Measure how well vocal knows its user's voice and their short answers, and fit its thresholds."""

import argparse
from pathlib import Path

from vocal.cli.ranges import whole_number
from vocal.errors import VocalError
from vocal.providers import registry
from vocal.settings import Settings
from vocal_bench.evidence import Evidence
from vocal_bench.who import phrases, voices
from vocal_bench.who.room import Room


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--corpus",
        type=Path,
        required=True,
        metavar="DIR",
        help="holds read/, accents/, talk/, answers/, names/, meetings/ and kitchen.flac",
    )
    add("--only", choices=("voices", "phrases"), help="one of the two parts")
    add("--minutes", type=whole_number(0, 600), default=60, metavar="N", help="of other talk (default: 60)")
    add("--cache", type=Path, metavar="FILE", help="keep Whisper's results here, and use those that are")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    if not args.corpus.is_dir():
        raise VocalError(f"{args.corpus} is not a folder.", "See references/benchmarks.md for its layout.")
    room = Room(args.corpus, evidence)
    if args.only != "phrases":
        voices.run(room, evidence)
    if args.only != "voices":
        whisper = registry.transcriber(Settings())
        evidence.candidate("vocal", Settings(), stt=whisper.model_id)
        phrases.run(phrases.Listener(room, whisper, args.cache), 60 * args.minutes, evidence)
