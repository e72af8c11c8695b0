"""Measure turn-taking beside a fixed-silence baseline, live in a private PulseAudio room."""

import argparse
from pathlib import Path

from vocal.cli.ranges import whole_number
from vocal_bench.cli import speech
from vocal_bench.evidence import Evidence
from vocal_bench.turn import PARTS
from vocal_bench.turn.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    speech.add_argument(parser, "talk/ and commands/")
    add = parser.add_argument
    add("--only", nargs="+", choices=list(PARTS), metavar="PART", help=f"some of: {', '.join(PARTS)}")
    add("--clips", type=whole_number(1, 10_000), metavar="N", help="at most N clips a set, and shorter runs")
    add(
        "--speakers",
        nargs="+",
        default=(),
        metavar="ID",
        help="only these of talk/, by the start of their id",
    )
    add("--repo", type=Path, metavar="DIR", help="hold the live turns with this repository's vocabulary")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    with Run(speech.folder(args), args.clips, args.repo and args.repo.absolute(), evidence) as run:
        run.speakers = args.speakers
        for name in args.only or PARTS:
            PARTS[name](run)
