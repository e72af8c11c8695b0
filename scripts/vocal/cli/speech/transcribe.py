"""Turn recordings of any format and length into text or subtitles."""

import argparse
import json
import logging
import sys
from dataclasses import replace
from pathlib import Path

from vocal.cli import options, runner
from vocal.errors import UsageError, VocalError
from vocal.providers import registry, subtitles
from vocal.providers.base import FOREIGN, UNCLEAR
from vocal.settings import Settings

log = logging.getLogger(__name__)


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="a line of JSON for each file")
    parser.add_argument("--format", choices=("txt", "srt", "vtt", "json"), default="txt", help="default txt")
    parser.add_argument(
        "--word-times", action="store_true", help="with --json, each word's times and confidence"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="audio or video; - reads stdin")
    parser.add_argument("--repo", type=Path, metavar="DIR", help="expect and restore this repository's names")
    add_output_flags(parser)
    options.add_providers(parser, "stt")
    options.add_provider_flags(parser, "stt", None)
    options.add_hearing(parser)


def print_files(names: list[str], args: argparse.Namespace, settings: Settings) -> int:
    """A file that fails is reported and the rest go on, unless the fault is not the file's."""
    from vocal import vocabulary
    from vocal.audio.files import Recording
    from vocal.providers import longform, recognizers
    from vocal.session import notes

    kind = "json" if args.json else args.format
    if args.format in ("srt", "vtt") and (args.json or len(names) > 1):
        raise UsageError(f"--format {args.format} takes one file, without --json.", "Run it once for each.")
    if args.word_times and kind != "json":
        raise UsageError("--word-times needs --json.", "Add --json, or leave it out.")
    remote = registry.provider("stt", settings).remote
    words = vocabulary.gather(
        settings,
        extra=options.vocab(args),
        repo=getattr(args, "repo", None),
        remote=remote,
        takes_many=recognizers.takes_many_terms(settings),
    )
    code, transcriber = 0, None
    for name in names:
        try:
            with Recording(sys.stdin.buffer if name == "-" else Path(name), salvage=True) as recording:
                if not transcriber:
                    (transcriber := registry.transcriber(recognizers.for_files(settings))).load()
                    recognizers.fetch(settings)
                heard = longform.transcribe(
                    recording,
                    transcriber,
                    words.terms,
                    timestamps=kind in ("srt", "vtt"),
                    word_times=args.word_times,
                )
        except VocalError as error:
            if error.exit_code != 1:
                raise
            code = runner.report(error)
            if len(names) > 1:
                print(
                    json.dumps({"file": name, "text": "", "error": error.message}) if kind == "json" else ""
                )
            continue
        if recording.fault:
            code = runner.report(recording.fault)
        text = words.restore(heard.text)
        candidates = words.open_doubts(text)
        for note in notes.on_hearing(text, candidates):
            log.warning("%s: %s", recording.name, note)
        if kind == "json":
            segments = [
                {"start": part.start_s, "end": part.end_s, "text": part.text} for part in heard.segments
            ]
            result: dict[str, object] = {"file": name, "text": text, "raw_text": heard.text}
            result |= {"language": heard.language or settings.language}
            result |= {"words": [*map(subtitles.as_json, heard.words)]} if args.word_times else {}
            result |= {"candidates": candidates} if candidates else {}
            if marked := [part for part in segments if part["text"] in (UNCLEAR, FOREIGN)]:
                result |= {"unclear": marked}
            result |= {"error": recording.fault.message} if recording.fault else {}
            print(
                json.dumps(
                    {**result, "duration_s": round(recording.duration_s or 0, 3), "segments": segments}
                ),
                flush=True,
            )
        elif kind == "txt":
            print(text, flush=True)
        else:
            parts = tuple(replace(part, text=words.restore(part.text)) for part in heard.segments)
            print((subtitles.srt if kind == "srt" else subtitles.vtt)(replace(heard, segments=parts)), end="")
    return code


def run(args: argparse.Namespace) -> int:
    settings = registry.with_options("stt", options.settings_from(args), **options.provider_options(args))
    return print_files(args.files, args, settings)
