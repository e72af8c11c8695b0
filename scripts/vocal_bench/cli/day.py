"""Play a working day through the real core and models, faster than real time, and count what it cost."""

import argparse
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

from vocal.cli.ranges import whole_number
from vocal.hearing.voice import encoder
from vocal.providers import recognizers, registry
from vocal.settings import Settings
from vocal_bench import day
from vocal_bench.cli import speech
from vocal_bench.day.office import SimulatedOffice
from vocal_bench.day.people import NAME, Cast
from vocal_bench.evidence import Evidence
from vocal_bench.sitting import Recorded
from vocal_bench.who.room import Room


def add_arguments(parser: argparse.ArgumentParser) -> None:
    speech.add_argument(parser, "talk/, read/, accents/, answers/ and names/")
    add = parser.add_argument
    add("--turns", type=whole_number(1, 100_000), default=500, metavar="N", help="at least (default: 500)")
    add("--seed", type=whole_number(0, 2**32), default=0, metavar="N", help="who says what, and when")
    add("--tuning", action="store_true", help="hear the speakers that vocal was tuned on, not the others")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    room = Room(speech.folder(args), evidence)
    settings = Settings(agent_name=NAME, local_repeatable=True)
    recognizers.wait(settings)
    recognizer, voice = registry.transcriber(settings), Recorded(registry.synthesizer(settings))
    encoder.load()
    evidence.candidate("vocal", settings, stt=recognizer.model_id, tts=voice.model_id)
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, VOCAL_DATA_DIR=folder),
        SimulatedOffice(settings, recognizer, voice, Path(folder)) as office,
    ):
        cast = Cast(room, recognizer, tunes=args.tuning)
        day.play(office, cast, args.turns, args.seed, evidence)
