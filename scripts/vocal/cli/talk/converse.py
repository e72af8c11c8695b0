"""Hold one spoken turn: say something, then listen until the user is done."""

import argparse
import json
import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from vocal import files
from vocal.cli import options, runner
from vocal.cli.talk import live
from vocal.errors import UsageError, VocalError
from vocal.providers import registry
from vocal.settings import Settings
from vocal.text.clauses import has_words

log = logging.getLogger(__name__)
MAX_SAY_CHARS = 100_000
_MARKERS = {"speech": "input", "truncated": "input", "silence": "silence", "stop": "stopped"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--say", metavar="TEXT", help="Markdown to speak first; - reads stdin")
    options.add_providers(parser, "stt", "tts")
    add("--voice", help="voice, by name or id")
    add("--rate", type=float, metavar="WPM", help="words a minute, 80 to 360")
    add("--model", help="recognition model")
    options.add_turn_taking(parser)
    options.add_hearing(parser)
    add("--repo", type=Path, metavar="DIR", help="repository whose names to expect (default: this one)")
    options.add_barge_in(parser)
    add("--no-listen", action="store_true", help="only speak, and leave the microphone closed")
    add("--input", type=Path, metavar="FILE", help="a recording in place of the microphone")
    add("--output", type=Path, metavar="FILE", help="a file in place of the speaker")
    add("--json", action="store_true", help="print the result as a line of JSON")
    add("--check", action="store_true", help="check the chosen providers and the devices, and hold no turn")
    add("--demo", action="store_true", help="ask a question, say back the answer and print the timings")


def as_json(result: live.Result, began: float = runner.STARTED_AT) -> dict[str, Any]:
    turn = result.turn
    first_audio_s = result.sounded_at - began if result.sounded_at else 0
    parts_s = {"first_audio": first_audio_s, "endpointing": turn.endpointing_s, "stt": turn.stt_s}
    return {
        "outcome": turn.outcome,
        "text": result.text,
        "raw_text": turn.text,
        "interrupted": turn.interrupted,
        "spoken": turn.spoken,
        "unspoken": turn.unspoken,
        "half_duplex": result.half_duplex,
        "latency_ms": {part: round(1000 * seconds) for part, seconds in parts_s.items()},
    }


def _print_plain(result: live.Result) -> None:
    turn = result.turn
    print(f"[voice-{_MARKERS[turn.outcome]}]")
    if _MARKERS[turn.outcome] == "input":
        print(result.text)
    # Plain stdout is the transcript alone. An agent sees these lines too.
    if turn.outcome == "truncated":
        log.warning("truncated: the time limit cut the speaker off.")
    if turn.unspoken:
        log.warning("%s. Not spoken: %s", "interrupted" if turn.interrupted else "silenced", turn.unspoken)


def _print_failure(error: VocalError, to_json: bool) -> None:
    from vocal.session.conversation import Turn

    turn: Turn = getattr(error, "turn", Turn())
    if to_json:
        result = as_json(live.Result(turn, turn.text, None, False))
        print(json.dumps(result | {"outcome": "error", "error": error.message, "fix": error.fix}))
    else:
        print(
            f"[voice-error]\n{error.message} {error.fix}"
            + (f"\nHeard so far: {turn.text}" if turn.text else "")
        )


def reply_from(args: argparse.Namespace) -> str:
    return files.read_text("-") if args.say == "-" else args.say or ""


def spoken_form(reply: str, settings: Settings) -> str:
    from vocal.text.speakable import speakable

    if len(reply) > MAX_SAY_CHARS:
        raise VocalError(f"--say is over the limit of {MAX_SAY_CHARS:,} characters.", "Say a summary.")
    words = speakable(reply, settings.pronunciations) if reply.strip() else ""
    if reply.strip() and not has_words(words):
        log.warning("There is nothing to say in that text, so vocal only listens.")
    return words if has_words(words) else ""


def _turn(args: argparse.Namespace, settings: Settings) -> live.Result:
    from vocal.audio import files as audio_files
    from vocal.audio.microphone import Recorded
    from vocal.audio.speaker import Tape
    from vocal.service import client

    reply = reply_from(args)
    words = spoken_form(reply, settings)
    if args.repo and not args.repo.is_dir():
        raise VocalError(f"{args.repo} is not a folder.", "Give --repo the folder of your project.")
    if (
        args.output
        and args.input
        and args.output.exists()
        and args.input.exists()
        and args.output.samefile(args.input)
    ):
        raise UsageError("--output would overwrite --input.", "Give another name.")
    source = Recorded(audio_files.read(args.input)) if args.input else None
    tape = Tape() if args.output else None
    synthesizer = client.synthesizer(settings) if words else None
    kind = audio_files.format_of(args.output) if args.output else ""
    # Staged before the listening, so that a bad path can't cost the user's words.
    with files.staged(args.output) if args.output else nullcontext() as staging:
        result = live.take_turn(
            settings,
            client.transcriber(settings),
            synthesizer,
            words=words,
            reply=reply,
            vocab=options.vocab(args),
            repo=args.repo or Path.cwd(),
            source=source,
            speaker=tape,
        )
        if tape and staging:
            with staging.open("wb") as target:
                audio_files.encode(tape.chunks, target, kind)
    return result


def _only_speak(args: argparse.Namespace, settings: Settings) -> int:
    from vocal.service import client
    from vocal.session import floor, speaking

    if args.input or args.output or args.json or not args.say:
        raise UsageError("--no-listen takes --say, and no --input, --output or --json.", "Change the flags.")
    words = spoken_form(reply_from(args), settings)
    speaking.play(client.synthesizer(settings).stream(words), settings)
    floor.record_said(words)
    return 0


def run(args: argparse.Namespace) -> int:
    runner.exit_with_parent()
    try:
        settings = registry.with_options("stt", options.settings_from(args), model=args.model)
        settings = registry.with_options("tts", settings, voice=args.voice, rate=args.rate)
        if args.check:
            from vocal.cli.setup import doctor

            return doctor.check_turn(settings, args.json)
        if args.demo:
            from vocal.cli.talk import demo

            return demo.run(args, settings)
        if args.no_listen:
            return _only_speak(args, settings)
        result = _turn(args, settings)
    except Exception as failure:
        error = runner.explain(failure)
        _print_failure(error, args.json)
        return runner.report(error)
    if args.json:
        print(json.dumps(as_json(result)))
    else:
        _print_plain(result)
    return 0
