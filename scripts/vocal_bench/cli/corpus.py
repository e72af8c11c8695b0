"""Prepare or validate a speech corpus for `vocal bench`."""

import argparse
import json
from pathlib import Path

from vocal import settings
from vocal.cli.ranges import whole_number
from vocal.errors import VocalError
from vocal_bench import corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    prepare = actions.add_parser(
        "prepare", help="build a 16 kHz mono corpus from recordings with transcripts"
    )
    prepare.add_argument(
        "--source", type=Path, required=True, metavar="DIR", help="LibriSpeech, or recordings with NAME.txt"
    )
    prepare.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    prepare.add_argument(
        "--cases", type=whole_number(1, 100_000), metavar="N", help="recordings to take (default: up to 60)"
    )
    prepare.add_argument(
        "--seed", type=whole_number(0, 2**31 - 1), default=0, metavar="N", help="picks the recordings (0)"
    )
    prepare.add_argument("--synthetic", type=Path, metavar="FILE", help="also speak each line of this file")
    prepare.add_argument(
        "--exclude-manifest",
        type=Path,
        action="append",
        default=[],
        metavar="M",
        help="share no id or audio with this corpus; can be repeated",
    )
    validate = actions.add_parser("validate", help="check a manifest, and the hash of every recording")
    validate.add_argument(
        "--manifest", type=Path, required=True, metavar="M", help="or the folder that has it"
    )
    validate.add_argument("--expected-cases", type=int, metavar="N", help="fail on any other number of lines")
    for action in (prepare, validate):
        action.add_argument("--json", action="store_true", help="print the path, the cases and the hash")


def _prepare(args: argparse.Namespace) -> Path:
    from vocal_bench.preparation import Recipe, prepare

    recipe = Recipe(args.source, args.cases, args.seed, args.exclude_manifest, args.synthetic)
    return prepare(recipe, args.out, settings.load(args.profile))


def run(args: argparse.Namespace) -> None:
    validating = args.action == "validate"
    manifest = args.manifest if validating else _prepare(args)
    loaded = corpus.load(manifest, verify=validating)
    cases = len(loaded.clips)
    if validating and args.expected_cases not in (None, cases):
        raise VocalError(
            f"{manifest} has {cases} cases, not the {args.expected_cases} expected.",
            "Check that it is the right corpus, and whole.",
        )
    if args.json:
        print(json.dumps({"manifest": str(manifest.absolute()), "cases": cases, "sha256": loaded.sha256}))
    else:
        print(f"OK: {cases} cases, sha256 {loaded.sha256}" if validating else manifest)
