"""The options that choose a voice, shared by generate, batch and tts_mlx.py."""

import argparse
import dataclasses
import sys
from pathlib import Path

from vocal import settings as all_settings
from vocal.cli.ranges import whole_number
from vocal.errors import UsageError
from vocal.providers import registry
from vocal.studio import orders, voices
from vocal.studio.orders import MODES, Choices, Order


def add_style_arguments(parser: argparse.ArgumentParser) -> None:
    """Those that no provider script has by another name."""
    add = parser.add_argument_group("voice").add_argument
    if parser.get_default("command") in MODES:
        parser.set_defaults(mode=parser.get_default("command"))
    else:
        add("--mode", choices=MODES, help="default: the one that the other options imply")
    add("--speaker", metavar="NAME", help="custom: a built-in voice, from `vocal speakers list`")
    add("--voice-brief", metavar="TEXT", help="design: a description of the voice")
    add("--reference", type=Path, metavar="FILE", help="clone: a recording of a voice that you may use")
    add("--transcript", metavar="TEXT", help="clone: what is said in the recording")
    add(
        "--delivery", metavar="TEXT", help="how to speak: a preset from `vocal deliveries`, or your own words"
    )
    add("--language", metavar="CODE", help="the text's language, such as en or de (default: detected)")
    add("--seed", type=whole_number(0, 2**32 - 1), metavar="N", help="repeat a take")
    add("--variation", choices=orders.VARIATIONS, help="how freely the voice is sampled")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--provider", choices=registry.PROVIDERS["tts"], help="who speaks (default: the saved one)")
    add("--model", help="that provider's model")
    add("--variant", choices=orders.VARIANTS, help="mlx: 4-bit or 8-bit weights (default: speed)")
    add("--rate", metavar="WPM", help="local, kokoro and openai: words a minute, 80 to 360")
    add("--voice", metavar="NAME", help="a saved voice to clone, or as --speaker where none can be")
    add("--verify", action="store_true", help="also transcribe each clip and compare the words")
    add("--json", action="store_true", help="print a report in place of the path")
    add_style_arguments(parser)


def choices(args: argparse.Namespace) -> Choices:
    return Choices(**{field.name: getattr(args, field.name, None) for field in dataclasses.fields(Choices)})


def order(args: argparse.Namespace) -> Order:
    settings = all_settings.load(args.profile, tts_provider=args.provider)
    chosen, modes = choices(args), registry.provider("tts", settings).modes
    is_built_in = "clone" not in modes and not chosen.speaker and chosen.mode in (None, "custom")
    if chosen.voice and is_built_in and not _is_saved(chosen.voice):
        chosen = dataclasses.replace(chosen, speaker=chosen.voice, voice=None)
    is_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if is_terminal and len(modes) > 1 and not chosen.implied_mode and not args.json:
        chosen = _pick(chosen, modes)
    return orders.resolve(settings, chosen)


def _is_saved(name: str) -> bool:
    return any(voice.name.casefold() == name.casefold() for voice in voices.saved())


def _ask(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        print(file=sys.stderr)
        raise UsageError("No mode was chosen.", "Give --mode custom, design or clone.")
    return answer.strip()


def _pick(chosen: Choices, modes: tuple[str, ...]) -> Choices:
    answers = {"": modes[0]}
    for number, mode in enumerate(modes, 1):
        print(f"{number}. {mode:<7} {MODES[mode]}", file=sys.stderr)
        answers |= {str(number): mode, mode: mode}
    while (answer := _ask(f"Mode (1-{len(modes)}) [1]:").lower()) not in answers:
        pass
    chosen = dataclasses.replace(chosen, mode=answers[answer])
    if chosen.mode == "design":
        return dataclasses.replace(chosen, voice_brief=_ask("Describe the voice:"))
    if chosen.mode == "clone":
        answer = _ask("A saved voice's name, or a recording:")
        if Path(answer).suffix or "/" in answer:
            return dataclasses.replace(chosen, reference=Path(answer))
        return dataclasses.replace(chosen, voice=answer)
    return chosen
