"""Measure how well vocal knows its user's voice and their short answers."""

import argparse
import os
import tempfile
from unittest.mock import patch

from vocal.providers import recognizers, registry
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
    add("--tuning", action="store_true", help="hear the speakers that vocal was tuned on, not the others")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    room = Room(speech.folder(args), evidence)
    recognizers.wait(Settings())
    engine = registry.transcriber(Settings())
    voice = Recorded(registry.synthesizer(Settings(local_repeatable=True)))
    evidence.candidate("vocal", Settings(), stt=engine.model_id)
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, VOCAL_DATA_DIR=folder):
        if "voices" in args.only:
            voices.run(room, evidence, tunes=args.tuning)
        if "phrases" in args.only:
            phrases.run(room, engine, voice, evidence, tunes=args.tuning)
        if "sittings" in args.only:
            sittings.run(room, engine, voice, evidence)
