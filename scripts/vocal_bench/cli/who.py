"""Measure how well vocal knows its user's voice and their short answers, and fit its thresholds."""

import argparse
from pathlib import Path

from vocal.cli.ranges import whole_number
from vocal.providers import registry
from vocal.settings import Settings
from vocal_bench.cli import speech
from vocal_bench.evidence import Evidence
from vocal_bench.sitting import Recorded
from vocal_bench.who import phrases, sittings, voices
from vocal_bench.who.room import Room

_PARTS = ("voices", "phrases", "sittings")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    speech.add_argument(parser, "read/, accents/, talk/, answers/, names/, meetings/ and kitchen.flac")
    add = parser.add_argument
    add("--only", nargs="+", choices=_PARTS, default=_PARTS, help="some of its parts")
    add("--minutes", type=whole_number(0, 600), default=60, metavar="N", help="of other talk (default: 60)")
    add("--cache", type=Path, metavar="FILE", help="keep Whisper's results here, and use those that are")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    room = Room(speech.folder(args), evidence)
    whisper = registry.transcriber(Settings())
    evidence.candidate("vocal", Settings(), stt=whisper.model_id)
    if "voices" in args.only:
        voices.run(room, evidence)
    if "phrases" in args.only:
        phrases.run(phrases.Listener(room, whisper, args.cache), 60 * args.minutes, evidence)
    if "sittings" in args.only:
        sittings.run(room, whisper, Recorded(registry.synthesizer(Settings(local_repeatable=True))), evidence)
