"""The flags that `bench stt`, `bench tts` and `bench end-to-end` share."""

import argparse
from pathlib import Path

from vocal.cli.ranges import whole_number


def add_arguments(parser: argparse.ArgumentParser, corpus_help: str, example: str) -> None:
    parser.add_argument("--corpus", type=Path, required=True, metavar="FILE", help=corpus_help)
    parser.add_argument(
        "--against",
        action="append",
        default=[],
        metavar="KEY=VALUE,…",
        help=f"also measure with these flags changed, as in {example} or profile=gpu-box; can be repeated",
    )
    parser.add_argument(
        "--repetitions", type=whole_number(1, 1000), default=1, metavar="N", help="warm passes over it (1)"
    )


def flags(args: argparse.Namespace, *names: str) -> dict[str, str | None]:
    """What chooses the first candidate, and what `--against` may change."""
    return {name: getattr(args, name) for name in ("profile", *names)}
