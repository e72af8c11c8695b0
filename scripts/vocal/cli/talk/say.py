"""Speak Markdown or a diff as a person would. Keys, tokens and passwords are never spoken."""

import argparse
from pathlib import Path

from vocal import files, review
from vocal.cli import options, runner
from vocal.providers import registry
from vocal.text.clauses import require_words
from vocal.text.speakable import speakable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="what to say, or - to read standard input")
    parser.add_argument("--dry-run", action="store_true", help="print the words in place of speaking them")
    parser.add_argument("--verbatim", action="store_true", help="rewrite nothing but secrets")
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="write a file in place of playing")
    options.add_providers(parser, "tts")
    parser.add_argument("--voice", help="voice, from `vocal speakers`")
    parser.add_argument("--rate", type=float, metavar="WPM", help="words a minute, 80 to 360")


def run(args: argparse.Namespace) -> None:
    chosen = registry.with_options("tts", options.settings_from(args), voice=args.voice, rate=args.rate)
    text = require_words(files.read_text("-") if args.text == ["-"] else " ".join(args.text))
    diff = None if args.verbatim else review.whole_diff(text, chosen.pronunciations)
    words = require_words(diff or speakable(text, chosen.pronunciations, verbatim=args.verbatim))
    if args.dry_run:
        print(words.strip())
        return
    from vocal.service import client

    runner.exit_with_parent()
    chunks = client.synthesizer(chosen).stream(words)
    if args.output:
        from vocal.audio.files import write

        write(args.output, chunks)
        print(args.output.absolute())
    else:
        from vocal.session import speaking

        speaking.play(chunks, chosen)
