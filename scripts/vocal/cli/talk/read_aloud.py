"""Have Claude Code read the start of each reply aloud, and say when it is waiting for permission."""

import argparse
import logging
import os
from contextlib import suppress

from vocal import files, settings
from vocal.host import switch

log = logging.getLogger(__name__)
_EVENT_BYTES = 32_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # `hook` is for hooks/read-aloud.sh alone.
    actions = ("on", "off", "status", "hook")
    parser.add_argument("action", nargs="?", default="status", choices=actions, metavar="on|off|status")


def run(args: argparse.Namespace) -> None:
    if args.action == "hook":
        _announce(args)
        return
    if args.action != "status":
        switch.turn(args.action == "on")
    print("on" if switch.is_on() else "off")
    if args.action == "on":
        log.info("This needs vocal installed as a Claude Code plugin. `vocal hush` stops a reading.")
    if failure := switch.last_failure():
        log.warning("The last reading reported:\n%s", failure)


def _announce(args: argparse.Namespace) -> None:
    from vocal.host import events

    # The reading outlives the hook, and `claude -p` itself.
    with suppress(PermissionError):
        os.setsid()
    chosen = settings.load(args.profile)
    if words := events.words_for(files.read_text("-", limit_bytes=_EVENT_BYTES), chosen.pronunciations):
        from vocal.service import client
        from vocal.session import speaking

        speaking.play(client.synthesizer(chosen).stream(words), chosen)
