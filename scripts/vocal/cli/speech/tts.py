"""Speak text, or save it as an audio file."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from vocal import files
from vocal.cli import options, runner
from vocal.errors import UsageError
from vocal.providers import registry
from vocal.settings import Settings
from vocal.text.clauses import require_words

if TYPE_CHECKING:
    from vocal.providers.base import Synthesizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", "-t", help="what to say; - reads stdin")
    parser.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help="save as wav, aiff, flac, mp3, opus or m4a"
    )
    parser.add_argument("--play", action="store_true", help="also play it when saving")
    parser.add_argument("--list-voices", action="store_true", help="list the voices")
    parser.add_argument("--check", action="store_true", help="check that the provider works")
    options.add_provider_flags(parser, "tts", parser.get_default("provider"))


def settings_from(args: argparse.Namespace) -> Settings:
    settings = options.settings_from(args, tts_provider=args.provider)
    return registry.with_options("tts", settings, **options.provider_options(args))


def perform(args: argparse.Namespace, settings: Settings, synthesizer: "Synthesizer") -> None:
    if args.check:
        return print(f"OK: {synthesizer.check()}")
    if args.list_voices:
        for voice in synthesizer.voices():
            print(f"{voice.name}\t{voice.id if voice.id != voice.name else voice.detail or voice.id}")
        return None
    if args.text is None:
        raise UsageError("There is no text.", "Give --text TEXT, or --text - to read stdin.")
    from contextlib import closing

    from vocal.audio import files as audio_files
    from vocal.session import speaking

    text = require_words(files.read_text("-") if args.text == "-" else args.text)
    if not args.output:
        runner.exit_with_parent()
        return speaking.play(synthesizer.stream(text), settings)
    chunks = synthesizer.stream(text)
    with closing(speaking.played(chunks, settings) if args.play else chunks) as passing:
        audio_files.write(args.output, passing)
    print(args.output.absolute())
    return None


def run(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    perform(args, settings, registry.synthesizer(settings))
