"""Talk with a language model. Typed lines are turns too, as are /stop, /pause, /resume and /quit."""

import argparse
import logging
import re
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from vocal import paths
from vocal.cli import options, runner
from vocal.cli.llm import model_flags
from vocal.cli.ranges import whole_number
from vocal.errors import UsageError
from vocal.providers import registry
from vocal.settings import Settings

if TYPE_CHECKING:
    from vocal.chat.journal import Journal
    from vocal.chat.latency import Latency
    from vocal.chat.scenario import Scenario
    from vocal.tutor.units import Unit

log = logging.getLogger(__name__)
_GREETING = "Hello. What's on your mind?"
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--text", action="store_true", help="typed turns only, with no microphone")
    add("--script", metavar="FILE", help="a turn a line: text, or `wav: PATH`")
    add("--speak", action=argparse.BooleanOptionalAction, help="speak replies (default, except with --text)")
    add("--turns", type=whole_number(1, 1_000_000), metavar="N", help="end after this many replies")
    add("--user-first", action="store_true", help="no opening line")
    add("--show-states", action="store_true", help="print listening, hearing, thinking and speaking")
    add("--scenario", metavar="FILE", help="a TOML file, rubber-duck, language-practice, or a unit")
    add("--activity", metavar="ID", help="which roleplay of that unit (default: its first)")
    add("--analysis", action="store_true", help="store the conversation, and print corrections at its end")
    add("--db", type=Path, metavar="FILE", help="where --analysis stores it (default: the data folder)")
    add("--mode", choices=("fluency", "accuracy"), help="how much to correct (a scenario's default: fluency)")
    add("--out", type=Path, metavar="FILE", help="write the timings as JSON lines")
    model_flags.add(parser)
    options.add_providers(parser, "stt", "tts")
    add("--voice", help="voice, by name or id")
    add("--rate", type=float, metavar="WPM", help="words a minute, 80 to 360")
    options.add_turn_taking(parser)
    options.add_hearing(parser)
    options.add_barge_in(parser)


class _Terminal:
    """The conversation on stdout, and everything else on stderr."""

    def __init__(self, *, show_states: bool, shows_typing: bool) -> None:
        self._show_states = show_states
        self._shows_typing = shows_typing
        self._state = ""
        self._in_reply = False

    def state(self, name: str) -> None:
        changed, self._state = name != self._state, name
        if self._show_states and changed:
            below = "\n" if self._in_reply and sys.stdout.isatty() else ""
            print(f"{below}{name}", file=sys.stderr, flush=True)
        elif name == "paused" and changed:
            log.info("Paused: the microphone is closed until /resume.")
        elif name == "listening" and changed:
            log.info("listening")
        if name == "waiting" and self._shows_typing:
            print("You: ", end="", file=sys.stderr, flush=True)

    def said(self, text: str, *, typed: bool) -> None:
        if not (typed and self._shows_typing):
            print(f"You: {_CONTROLS.sub('', text)}", flush=True)

    def reply_text(self, text: str) -> None:
        # A model's text must not be able to drive the terminal.
        text = _CONTROLS.sub("", text)
        print(text if self._in_reply else f"Assistant: {text.lstrip()}", end="", flush=True)
        self._in_reply = True

    def reply_ended(self, parts: "Latency | None", *, interrupted: bool) -> None:
        from vocal.chat import latency

        if self._in_reply:
            print(flush=True)
        self._in_reply = False
        if interrupted:
            log.info("interrupted")
        if parts:
            log.info("%s", latency.describe(parts))


def _check_out(out: Path | None, database: Path | None, *inputs: str | None) -> None:
    if out and database and out.resolve() == database.resolve():
        raise UsageError(f"--out would overwrite {database}.", "Give another name.")
    for name in filter(None, inputs):
        if out and out.exists() and Path(name).exists() and out.samefile(name):
            raise UsageError(f"--out would overwrite {name}.", "Give another name.")


def _unit(args: argparse.Namespace) -> "Unit | None":
    """The unit that --scenario names, if it names one. Other chats load nothing of the tutor."""
    name = args.scenario or ""
    is_shipped = not Path(name).is_file() and (paths.SHIPPED_DIR / "units" / f"{name}.json").is_file()
    if is_shipped or name.lower().endswith(".json"):
        from vocal.tutor import units

        return units.load(units.find(name))
    if args.activity:
        raise UsageError("--activity chooses a roleplay of a unit.", "Give the unit with --scenario.")
    return None


def _part(args: argparse.Namespace, unit: "Unit | None") -> "Scenario":
    from vocal.chat import scenario

    if unit:
        from vocal.cli.llm import tutoring

        return tutoring.roleplay(unit, args.activity)
    greeting = "" if args.text or args.script else _GREETING
    return scenario.load(args.scenario) if args.scenario else scenario.Scenario(opening=greeting)


def _chat(args: argparse.Namespace, settings: Settings, unit: "Unit | None", journal: "Journal") -> None:
    from vocal.chat import script
    from vocal.chat.session import Plan, Session
    from vocal.chat.user import Person, User
    from vocal.hearing.utterance import Recognizer
    from vocal.providers import recognizers
    from vocal.providers.llm import Model
    from vocal.service import client
    from vocal.session import alone
    from vocal.text.speakable import speakable

    part = _part(args, unit)
    user: User = script.Scripted(script.load(args.script)) if args.script else Person(talks=not args.text)
    if args.text and user.talks:
        raise UsageError(
            f"{args.script} has a recording, and --text is for typed turns.", "Leave out --text."
        )
    model = Model(settings, args.provider_timeout_ms / 1000)
    synthesizer = client.synthesizer(settings) if args.speak else None
    transcriber = client.transcriber(settings) if user.talks else None
    recognizer = Recognizer(transcriber, alone.names(settings, options.vocab(args))) if transcriber else None
    # All of this would otherwise fall into the first turn, and hold up its audio.
    for engine in (synthesizer, transcriber, model):
        if engine:
            engine.load()
    if transcriber:
        recognizers.fetch(settings)
    speakable("*Ready*", settings.pronunciations)
    plan = Plan(
        part.prompt(args.mode or ("fluency" if args.scenario else None)),
        opening="" if args.user_first else part.opening,
        turns=args.turns,
        ends_on_silence=args.max_wait_s is not None and not args.script,
    )
    view = _Terminal(show_states=args.show_states, shows_typing=not args.script and sys.stdin.isatty())
    session = Session(settings, plan, model, user, view, journal, synthesizer, recognizer)
    with ExitStack() as stack:
        stack.callback(model.close)
        if args.analysis:
            from vocal.cli.llm import tutoring

            session.on_message = stack.enter_context(tutoring.analysing(model, args.db, unit))
        session.run()


def run(args: argparse.Namespace) -> None:
    from vocal.chat import journal

    runner.exit_with_parent()
    args.speak = not args.text if args.speak is None else args.speak
    if not args.speak and (args.voice or args.rate or args.tts_provider):
        raise UsageError("--voice, --rate and --tts are for spoken replies.", "Add --speak.")
    if args.db and not args.analysis:
        raise UsageError("Without --analysis nothing is stored, so --db has no use.", "Add --analysis.")
    if unit := _unit(args):
        args.language = args.language or unit.language
    settings = registry.with_options("tts", options.settings_from(args), voice=args.voice, rate=args.rate)
    _check_out(args.out, args.db, args.script, args.scenario)
    with journal.opened(
        args.out,
        protocol=settings.llm_protocol,
        model=settings.llm_model,
        stt=None if args.text else settings.stt_provider,
        tts=settings.speaking_provider if args.speak else None,
        pace=settings.pace,
    ) as lines:
        _chat(args, settings, unit, lines)
