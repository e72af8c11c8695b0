"""Transcribe the microphone or a recording."""

import argparse
import json

from vocal.cli import options, runner
from vocal.cli.speech import transcribe
from vocal.cli.talk import terminal
from vocal.errors import UsageError
from vocal.providers import registry
from vocal.settings import Settings

_VAD_ONLY = ("pace", "max_wait_s", "max_duration_s", "trailing_silence_s", "end_word")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group().add_argument
    source(
        "--duration",
        "-d",
        dest="record_seconds",
        type=float,
        metavar="S",
        help="record this long (default 5)",
    )
    source("--file", "-f", help="a recording in place of the microphone; - reads stdin")
    source("--vad", action="store_true", help="record until the speaker stops")
    source("--list-devices", action="store_true", help="list the microphones")
    source("--check", action="store_true", help="check that the provider works")
    transcribe.add_output_flags(parser)
    options.add_provider_flags(parser, "stt", parser.get_default("provider"))
    options.add_hearing(parser)
    options.add_turn_taking(parser)


def _window(args: argparse.Namespace, settings: Settings) -> tuple[str, str]:
    from vocal import vocabulary
    from vocal.providers import recognizers
    from vocal.session import window

    (transcriber := registry.transcriber(settings)).load()
    recognizers.fetch(settings)
    words = vocabulary.gather(settings, extra=options.vocab(args))
    heard = window.hear(transcriber, settings, words.terms, terminal.announce_listening)
    return words.restore(heard), heard


def run(args: argparse.Namespace) -> int:
    settings = options.settings_from(args, stt_provider=args.provider)
    settings = registry.with_options("stt", settings, **options.provider_options(args))
    if args.list_devices:
        from vocal.audio import devices

        for device in devices.listed("input"):
            print(f"{device.index}\t{device.name}\tchannels={device.channels}")
        return 0
    if args.check:
        print(f"OK: {registry.transcriber(settings).check()}")
        return 0
    if not args.vad and any(getattr(args, name) is not None for name in _VAD_ONLY):
        raise UsageError("Options about the end of a turn need --vad.", "Add --vad, or leave them out.")
    if args.file:
        return transcribe.print_files([args.file], args, settings)
    if args.format in ("srt", "vtt"):
        raise UsageError(f"--format {args.format} needs --file.", "Record first, or use txt or json.")
    if args.word_times:
        raise UsageError("--word-times needs --file.", "Record first, or leave it out.")
    from vocal.session import alone
    from vocal.turn.result import TurnError

    runner.exit_with_parent()
    try:
        if args.vad:
            turn = alone.take_turn(
                settings,
                registry.transcriber(settings),
                vocab=options.vocab(args),
                on_listening=terminal.announce_listening,
                keys=terminal.on_enter,
            )
            text, raw_text = turn.text, turn.raw_text
        else:
            text, raw_text = _window(args, settings)
    except TurnError as error:
        print(error.turn.text)
        raise
    print(json.dumps({"text": text, "raw_text": raw_text}) if args.json or args.format == "json" else text)
    return 0
