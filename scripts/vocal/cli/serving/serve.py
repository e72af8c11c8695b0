"""Run the service in the foreground, until Ctrl-C."""

import argparse
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vocal import settings as all_settings
from vocal.settings import Settings

if TYPE_CHECKING:
    from starlette.routing import BaseRoute

    from vocal.service.pool import Pool

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default 127.0.0.1)")
    parser.add_argument("--port", type=int, default=0, help="port to listen on (default: a free one)")
    parser.add_argument("--background", action="store_true", help=argparse.SUPPRESS)


def install_models(settings: Settings) -> None:
    """Fetch the configured local models, which no request can make the service do."""
    from vocal.providers import kokoro, local, recognizers
    from vocal.providers.piper import Piper

    if settings.stt_provider != "elevenlabs":
        recognizers.transcriber(settings).install()
    if settings.speaking_provider == "kokoro":
        kokoro.install()
    elif settings.speaking_provider != "elevenlabs" and not local.uses_say(settings):
        Piper(settings.local_voice, None).install()


def run(args: argparse.Namespace) -> None:
    from vocal.service import record, server

    settings = all_settings.load(args.profile)

    def parts() -> "tuple[Pool, Sequence[BaseRoute]]":
        from vocal.service import realtime
        from vocal.service.pool import Pool

        pool = Pool(args.profile)
        if not args.background:
            pool.changeover.fetch(log.warning)
        return pool, realtime.routes()

    def announce(ours: record.Record) -> None:
        if not args.background:
            print(f"{ours.url}/v1", flush=True)
            log.info("The bearer token is VOCAL_TOKEN, or else `token` in %s.", record.path())

    if not args.background:
        from vocal.providers import remote
        from vocal.service import control

        install_models(settings)
        if (found := record.read()) and found.background:
            control.stop(found)
        if not remote.is_loopback(args.host):
            log.warning("Other machines can reach this service, and its traffic is not encrypted.")
    server.serve(
        settings, parts, host=args.host, port=args.port, background=args.background, on_listening=announce
    )
