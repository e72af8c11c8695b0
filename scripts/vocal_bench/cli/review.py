"""Measure whether a change to code can be heard, and how long a hunk takes to hear.

`slips` changes one operator, name or number in real lines of code, and compares the phonemes that espeak-ng
gives, without pauses or stress. Inline, the two lines must differ. In a diff, the change must differ from its
own undoing. `hunks` tells each hunk of a repository's commits, beside a reading of both its sides in full.
Forty are synthesised, and the seconds of the rest follow from their phonemes. No person judges the result.
"""

import argparse
from pathlib import Path

from vocal import paths
from vocal.cli.ranges import whole_number
from vocal.providers import registry
from vocal.settings import Settings
from vocal_bench.evidence import Evidence
from vocal_bench.review import hunks, slips

_PARTS = ("slips", "hunks")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", nargs="+", choices=_PARTS, default=_PARTS, help="some of its parts")
    add(
        "--sources",
        nargs="+",
        type=Path,
        metavar="DIR",
        help="Python, JavaScript and shell (default: vocal's)",
    )
    add("--changes", type=whole_number(3, 100_000), default=2000, metavar="N", help="of one token (2000)")
    add("--repo", type=Path, default=Path(), metavar="DIR", help="whose commits are told (default: this one)")
    add("--last", default="HEAD", metavar="COMMIT", help="the newest of them (default: HEAD)")
    add("--commits", type=whole_number(1, 10_000), default=100, metavar="N", help="how many of them (100)")
    add("--seed", type=int, default=0, metavar="N", help="for the random choices (default: 0)")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    voice = registry.synthesizer(Settings())
    evidence.candidate("vocal", tts=voice.model_id)
    if "slips" in args.only:
        slips.run(evidence, args.sources or [paths.SCRIPTS_DIR], args.changes, args.seed)
    if "hunks" in args.only:
        hunks.run(evidence, voice, args.repo, args.last, args.commits, args.seed)
