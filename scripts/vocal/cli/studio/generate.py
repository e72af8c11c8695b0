"""Make an audio file from text. It is checked before it replaces anything."""

import argparse
import json
import sys
from contextlib import nullcontext
from pathlib import Path

from vocal import files
from vocal.audio.samples import Audio
from vocal.cli.studio import batch, voicing
from vocal.errors import UsageError
from vocal.studio import clips, orders
from vocal.studio.playback import Playback
from vocal.text.clauses import require_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--text", "-t", help="what to say (default: standard input)")
    source.add_argument("--text-file", metavar="FILE", help="a UTF-8 file to read as one clip")
    parser.add_argument(
        "--out", "-o", type=Path, metavar="FILE", help="its extension picks the format (default: a new WAV)"
    )
    parser.add_argument("--play", action="store_true", help="also play the clip")
    parser.add_argument(
        "--stream",
        action=argparse.BooleanOptionalAction,
        help="play and time the clip as it arrives (the default), or only once it has passed the check",
    )
    voicing.add_arguments(parser)
    parser.set_defaults(file=None, out_dir=None, resume=False, format=None)
    if parser.get_default("command") in orders.MODES:
        batch.add_batch_arguments(parser, required=False)


def _text(args: argparse.Namespace) -> str:
    if args.text is None and args.text_file is None and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("There is no text.", "Give --text or --text-file, or pipe the text in.")
    text = files.read_text(args.text_file or "-") if args.text in (None, "-") else args.text
    return orders.tidy(require_words(text))


def _is_batch(args: argparse.Namespace) -> bool:
    single = [
        f"--{name}" for name in ("text", "text-file", "out", "play") if vars(args)[name.replace("-", "_")]
    ]
    if args.file and (single or args.stream is not None):
        flag = single[0] if single else "--stream or --no-stream"
        raise UsageError(f"--file makes a batch, which takes no {flag}.", "For one clip, use --text-file.")
    if bool(args.file) != bool(args.out_dir) or (not args.file and (args.resume or args.format)):
        raise UsageError(
            "A batch needs both --file and --out-dir.",
            "Give both, or for one clip use --text-file and --out.",
        )
    return bool(args.file)


def run(args: argparse.Namespace) -> None:
    if _is_batch(args):
        batch.run(args)
        return
    text = _text(args)
    order, is_streamed = voicing.order(args), args.stream is not False
    with Playback(order.settings) if args.play else nullcontext() as playback:

        def on_chunk(audio: Audio) -> None:
            if playback:
                playback.add(audio)
                if is_streamed:
                    playback.start()

        with clips.Maker(order, verify=args.verify) as maker:
            clip = maker.make(text, args.out or clips.default_path(text), on_chunk)
            print(json.dumps(clip.as_json(streamed=is_streamed)) if args.json else clip.path, flush=True)
        if playback:
            playback.finish()
