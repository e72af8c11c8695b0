"""Measure Kokoro's first sound and its waits between clauses, beside the stock model."""

import argparse
from pathlib import Path

from vocal.cli.ranges import whole_number
from vocal_bench.evidence import Evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--corpus", type=Path, metavar="FILE", help="a reply on each line (default: model-written ones)")
    add("--voice", help="a Kokoro voice")
    add("--replies", type=whole_number(1, 10_000), default=30, metavar="N", help="how many of them (30)")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    from vocal_bench import prompts, voices

    voices.run(evidence, prompts.load(args.corpus or voices.REPLIES), args.voice, args.replies)
