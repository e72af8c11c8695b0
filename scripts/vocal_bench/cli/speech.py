"""The folder of recorded speech that `bench day`, `bench turn` and `bench who` read."""

import argparse
from pathlib import Path

from vocal.errors import VocalError


def add_argument(parser: argparse.ArgumentParser, holds: str) -> None:
    parser.add_argument("--corpus", type=Path, required=True, metavar="DIR", help=f"holds {holds}")


def folder(args: argparse.Namespace) -> Path:
    given: Path = args.corpus
    if not given.is_dir():
        raise VocalError(f"{given} is not a folder.", "See references/benchmarks.md for its layout.")
    return given
