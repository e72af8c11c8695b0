"""Hold one spoken turn: say something, then listen until the user is done."""

import argparse
import logging
from contextlib import nullcontext
from pathlib import Path

from vocal import files, launch
from vocal.cli import options, runner
from vocal.cli.talk import attached, report, terminal
from vocal.errors import UsageError, VocalError
from vocal.providers import registry
from vocal.session import inbox
from vocal.settings import Settings
from vocal.turn.result import Turn
from vocal.turn.waiting import LOST_NOTICE

log = logging.getLogger(__name__)
MAX_SAY_CHARS = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--say", metavar="TEXT", help="Markdown to speak first; - reads stdin")
    options.add_turn(parser)
    add("--no-listen", action="store_true", help="only speak, and leave the microphone closed")
    add("--input", type=Path, metavar="FILE", help="a recording in place of the microphone")
    add("--output", type=Path, metavar="FILE", help="a file in place of the speaker")
    add("--json", action="store_true", help="print the result as a line of JSON")
    add("--check", action="store_true", help="check the chosen providers and the devices, and hold no turn")
    add("--demo", action="store_true", help="ask a question, say back the answer and print the timings")


def _reply(args: argparse.Namespace) -> str:
    reply = files.read_text("-") if args.say == "-" else args.say or ""
    if len(reply) > MAX_SAY_CHARS:
        raise VocalError(f"--say is over the limit of {MAX_SAY_CHARS:,} characters.", "Say a summary.")
    return reply


def _settings(args: argparse.Namespace) -> Settings:
    settings = registry.with_options("stt", options.settings_from(args), model=args.model)
    return registry.with_options("tts", settings, voice=args.voice, rate=args.rate)


def _turn(args: argparse.Namespace, settings: Settings, reply: str, words: str) -> Turn:
    from vocal.audio import files as audio_files
    from vocal.audio.speaker import Tape
    from vocal.service import client
    from vocal.session import alone

    both_exist = args.output and args.input and args.output.exists() and args.input.exists()
    if both_exist and args.output.samefile(args.input):
        raise UsageError("--output would overwrite --input.", "Give another name.")
    recording = audio_files.read(args.input) if args.input else None
    tape = Tape() if args.output else None
    synthesizer = client.synthesizer(settings) if words else None
    kind = audio_files.format_of(args.output) if args.output else ""
    turn = None
    try:
        # Staged before the listening, so that a bad path is refused before the user has spoken.
        with files.staged(args.output) if args.output else nullcontext() as staging:
            turn = alone.take_turn(
                settings,
                client.transcriber(settings),
                synthesizer,
                words=words,
                reply=reply,
                vocab=options.vocab(args),
                repo=args.repo or Path.cwd(),
                recording=recording,
                tape=tape,
                on_listening=terminal.announce_listening,
                keys=terminal.on_enter,
            )
            if tape and staging:
                with staging.open("wb") as target:
                    audio_files.encode(tape.chunks, target, kind)
    except (OSError, VocalError) as error:
        if not turn:
            raise
        turn.fail(runner.explain(error))  # The file could not be written, and the words still count.
    return turn.checked()


def _alone(args: argparse.Namespace, reply: str) -> int:
    if not (args.no_listen or args.input):
        launch.start_ahead(launch.SOUND_PROCESS)  # It opens no device until it is told to.
    from vocal.service import client
    from vocal.session import room_lock, speaking

    settings = _settings(args)
    words = speaking.spoken_form(reply, settings)
    if reply.strip() and not words:
        log.warning("There is nothing to say in that text, so vocal only listens.")
    if args.no_listen:
        speaking.play(client.synthesizer(settings).stream(words), settings)
        room_lock.record_said(words)
        return 0
    notes = []
    if not (args.input or args.output):
        if (code := attached.left_behind(args, words)) is not None:
            return code
        if inbox.were_words_lost():
            notes.append("lost: the session ended while the user was speaking. They were asked to repeat it.")
            words = f"{words} {LOST_NOTICE}".strip()
    turn = _turn(args, settings, reply, words)
    turn.notes += notes
    report.result(turn, args.json)
    return 0


def _run(args: argparse.Namespace) -> int:
    if args.check:
        from vocal.cli.setup import doctor

        return doctor.check_turn(_settings(args), args.json)
    if args.no_listen and not args.demo and (args.input or args.output or args.json or not args.say):
        raise UsageError("--no-listen takes --say, and no --input, --output or --json.", "Change the flags.")
    options.check_repo(args.repo)
    reply = _reply(args)
    if args.demo:
        from vocal.cli.talk import demo

        return demo.run(args, _settings(args), reply)
    code = None if args.input or args.output else attached.take_turn(args, reply)
    return _alone(args, reply) if code is None else code


def run(args: argparse.Namespace) -> int:
    runner.exit_with_parent()
    try:
        return _run(args)
    except BrokenPipeError:
        raise
    except Exception as failure:
        return report.failure(runner.explain(failure), args.json)
