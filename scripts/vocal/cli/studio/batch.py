"""Make a clip for each line of a text file that is not empty, with one model load."""

import argparse
import json
from pathlib import Path

from vocal.audio.files import FORMATS
from vocal.cli.studio import voicing
from vocal.studio import batch, clips


def add_batch_arguments(parser: argparse.ArgumentParser, *, required: bool) -> None:
    add = parser.add_argument_group("batch").add_argument
    add("--file", required=required, help="a UTF-8 file with a clip's text on each line, or -")
    add("--out-dir", required=required, type=Path, metavar="DIR", help="gets 0001.wav, 0002.wav and so on")
    add("--format", choices=FORMATS, help="of the clips (default: wav)")
    add("--resume", action="store_true", help="skip the clips that an earlier run finished")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_batch_arguments(parser, required=True)
    voicing.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    lines = batch.read_lines(args.file)
    with (
        clips.Maker(voicing.order(args), verify=args.verify) as maker,
        batch.Batch(maker, lines, args.out_dir, args.format or "wav") as job,
    ):
        if args.resume:
            job.resume()
        try:
            job.run(lambda path: None if args.json else print(path, flush=True))
        finally:
            if args.json:
                print(json.dumps(job.as_json()), flush=True)
