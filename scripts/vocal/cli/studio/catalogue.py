"""What there is to choose from. No engine is loaded, and only a chosen server is asked for its voices."""

import argparse
import json
import logging
from typing import Any

from vocal import settings as all_settings
from vocal.cli.studio import listing
from vocal.errors import VocalError
from vocal.providers import registry
from vocal.providers.base import Voice
from vocal.settings import Settings
from vocal.studio import orders

log = logging.getLogger(__name__)
Rows = list[dict[str, Any]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["list"], help="the default")
    parser.add_argument("--json", action="store_true", help="print JSON")
    if parser.get_default("command") != "deliveries":
        parser.add_argument("--provider", choices=registry.PROVIDERS["tts"], help="only this provider's")


def _voices(settings: Settings) -> list[Voice]:
    from vocal.providers import local, piper
    from vocal.providers.mlx import checkpoints

    if settings.speaking_provider == "mlx":
        return checkpoints.chosen(settings, "custom").speakers()
    if settings.speaking_provider == "local" and settings.local_tts_engine == "auto":
        # On a Mac the voice chooses the engine, so both engines' voices are taken.
        has_say = local.uses_say(Settings())
        system = registry.synthesizer(Settings(local_tts_engine="say")).voices() if has_say else []
        return system + piper.Piper(None, None).voices()
    return registry.synthesizer(settings).voices()


def _speakers(args: argparse.Namespace) -> Rows:
    settings = all_settings.load(args.profile)
    rows: Rows = []
    for name, provider in registry.PROVIDERS["tts"].items():
        # Only a server that the user chose is asked.
        is_unchosen = provider.remote and name not in (args.provider, settings.speaking_provider)
        if args.provider not in (None, name) or is_unchosen:
            continue
        try:
            voices = _voices(settings.replace(tts_provider=name))
        except VocalError as error:
            if args.provider:
                raise
            log.warning("The voices of %s are left out. %s %s", name, error.message, error.fix)
            continue
        rows += [{"name": voice.name, "provider": name, "description": voice.detail} for voice in voices]
    return rows


def _modes(args: argparse.Namespace) -> Rows:
    providers = {
        name: one for name, one in registry.PROVIDERS["tts"].items() if args.provider in (None, name)
    }
    return [
        {"name": mode, "providers": able, "description": about}
        for mode, about in orders.MODES.items()
        if (able := [name for name, provider in providers.items() if mode in provider.modes])
    ]


def _deliveries(args: argparse.Namespace) -> Rows:
    return [{"name": name, "instruction": words} for name, words in orders.deliveries().items()]


def run(args: argparse.Namespace) -> None:
    rows = {"speakers": _speakers, "modes": _modes, "deliveries": _deliveries}[args.command](args)
    if args.json:
        print(json.dumps(rows))
    else:
        listing.show(
            [", ".join(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows
        )
