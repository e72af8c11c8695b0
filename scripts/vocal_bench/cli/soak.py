"""Hold live turns in a private PulseAudio room while things are killed, stalled and interrupted."""

import argparse
from pathlib import Path

from vocal.cli.ranges import whole_number
from vocal_bench import soak, soak_session
from vocal_bench.evidence import Evidence
from vocal_bench.turn.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--minutes", type=whole_number(1, 1440), default=30, metavar="N", help="how long (default 30)")
    add("--session", action="store_true", help="hold the turns through a session, and strike that")
    add("--seed", type=whole_number(0, 2**32), default=0, metavar="N", help="when each fault comes")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    with Run(Path(), None, None, evidence) as run:
        (soak_session if args.session else soak).soak(run, 60 * args.minutes, args.seed)
