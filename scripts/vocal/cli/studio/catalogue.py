"""What there is to choose from. No engine is loaded and no request is made."""

import argparse
import json
import logging
from typing import Any

from vocal import settings as all_settings
from vocal.cli.studio import listing
from vocal.errors import UsageError
from vocal.providers import registry
from vocal.studio import orders

log = logging.getLogger(__name__)
Rows = list[dict[str, Any]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["list"], help="the default")
    parser.add_argument("--json", action="store_true", help="print JSON")
    if parser.get_default("command") != "deliveries":
        parser.add_argument("--provider", choices=registry.PROVIDERS["tts"], help="only this provider's")


def _speakers(args: argparse.Namespace) -> Rows:
    from vocal.providers.mlx import checkpoints

    settings = all_settings.load(args.profile)
    rows: Rows = []
    for name, provider in registry.PROVIDERS["tts"].items():
        if args.provider not in (None, name):
            continue
        if provider.remote:
            where = f"`tts_{name}.py --list-voices` asks it for them."
            if args.provider:
                raise UsageError(f"The {name} provider's voices are known only to its server.", where)
            if name == settings.speaking_provider:
                log.info("The %s provider's voices are on its server: %s", name, where)
            continue
        if name == "mlx":
            voices = checkpoints.chosen(settings, "custom").speakers()
        else:
            voices = registry.synthesizer(settings.replace(tts_provider=name)).voices()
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
