"""Flags that several commands share."""

import argparse
from pathlib import Path
from typing import Any

from vocal import settings as all_settings
from vocal.errors import VocalError
from vocal.providers import registry
from vocal.providers.registry import Kind
from vocal.settings import Settings
from vocal.settings.model import FIELDS, PACES

_PROVIDER_FLAGS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "voice": (("--voice", "-v"), {"help": "voice, by name or id"}),
    "rate": (("--rate", "-r"), {"type": float, "metavar": "WPM", "help": "words a minute, 80 to 360"}),
    "model": (("--model", "-m"), {"help": "model name, or a folder for a local engine"}),
    "engine": (("--engine",), {"choices": ("say", "piper"), "help": "default: say on a Mac, else piper"}),
    "variant": (("--variant",), {"choices": ("speed", "quality"), "help": "4-bit or 8-bit weights"}),
    "base_url": (("--base-url",), {"metavar": "URL", "help": "the server, ending in /v1"}),
    "key_variable": (("--key-variable",), {"metavar": "NAME", "help": "variable that holds the key"}),
    "allow_http": (
        ("--allow-http",),
        {"action": "store_const", "const": True, "help": "allow http to another machine"},
    ),
}


def add_provider_flags(parser: argparse.ArgumentParser, kind: Kind, provider: str | None) -> None:
    """The flags of one provider, or of all of them."""
    entries = registry.PROVIDERS[kind]
    known = [
        option for name, entry in entries.items() if provider in (None, name) for option in entry.options
    ]
    for option in dict.fromkeys(known):
        flags, details = _PROVIDER_FLAGS[option]
        parser.add_argument(*flags, **details)


def provider_options(args: argparse.Namespace) -> dict[str, Any]:
    return {option: getattr(args, option, None) for option in _PROVIDER_FLAGS}


def add_providers(parser: argparse.ArgumentParser, *kinds: Kind) -> None:
    for kind in kinds:
        who = "transcribes" if kind == "stt" else "speaks"
        parser.add_argument(
            f"--{kind}", dest=f"{kind}_provider", choices=list(registry.PROVIDERS[kind]), help=f"who {who}"
        )


def add_hearing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", metavar="CODE", help="language spoken, or auto (default en)")
    parser.add_argument("--vocab", default="", metavar="A,B", help="terms to expect")


def add_turn_taking(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--device", dest="input_device", metavar="DEVICE", help="microphone, by index or part of its name")
    add("--pace", choices=PACES, help="how long a pause ends the turn (default normal)")
    add("--max-wait", dest="max_wait_s", type=float, metavar="S", help="time to begin speaking (default 30)")
    add("--max-duration", dest="max_duration_s", type=float, metavar="S", help="longest speech (default 300)")
    add(
        "--trailing-silence",
        dest="trailing_silence_s",
        type=float,
        metavar="S",
        help="a fixed wait in place of the adaptive one",
    )
    add("--end-word", metavar="WORD", help="end the turn only on this word")
    add("--no-cues", dest="cues", action="store_const", const=False, help="no listening and got-it sounds")


def add_barge_in(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-barge-in",
        dest="barge_in",
        action="store_const",
        const=False,
        help="don't listen while speaking",
    )


def add_turn(parser: argparse.ArgumentParser) -> None:
    """What `converse` and `session start` share."""
    add = parser.add_argument
    add_providers(parser, "stt", "tts")
    add("--voice", help="voice, by name or id")
    add("--rate", type=float, metavar="WPM", help="words a minute, 80 to 360")
    add("--model", help="recognition model")
    add_turn_taking(parser)
    add_hearing(parser)
    add("--repo", type=Path, metavar="DIR", help="repository whose names to expect (default: this one)")
    add_barge_in(parser)


def check_repo(repo: Path | None) -> None:
    if repo and not repo.is_dir():
        raise VocalError(f"{repo} is not a folder.", "Give --repo the folder of your project.")


def settings_from(args: argparse.Namespace, **more: Any) -> Settings:
    """The settings, under every flag that is named for one of their fields."""
    flags = {name: value for name, value in vars(args).items() if name in FIELDS}
    return all_settings.load(args.profile, **flags | more)


def vocab(args: argparse.Namespace) -> tuple[str, ...]:
    return Settings().replace(vocabulary=args.vocab).vocabulary
