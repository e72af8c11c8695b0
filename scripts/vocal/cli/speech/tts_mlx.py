"""Speak with Qwen3-TTS on Apple Silicon: a built-in speaker, a voice you describe, or a cloned one."""

import argparse
import dataclasses
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vocal import settings as all_settings
from vocal.cli.speech import tts
from vocal.cli.studio import voicing
from vocal.errors import UsageError
from vocal.providers import mlx
from vocal.service import mlx as served
from vocal.service import record, server
from vocal.studio import orders

if TYPE_CHECKING:
    from starlette.routing import BaseRoute

    from vocal.service.pool import Pool

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tts.add_arguments(parser)
    voicing.add_style_arguments(parser)
    add = parser.add_argument_group("server").add_argument
    add("--serve", action="store_true", help="keep the model warm for other commands, until Ctrl-C")
    add("--port", type=int, help="loopback port for --serve (default: a free one)")
    add("--background", action="store_true", help=argparse.SUPPRESS)


def _order(args: argparse.Namespace) -> orders.Order:
    choices = voicing.choices(args)
    # As in every provider script, --voice is a built-in voice. Only a clone takes it for a saved one.
    if args.voice and dataclasses.replace(choices, voice=None).implied_mode != "clone":
        choices = dataclasses.replace(choices, voice=None, speaker=args.voice)
    return orders.resolve(all_settings.load(args.profile, tts_provider="mlx"), choices)


def _serve(args: argparse.Namespace, order: orders.Order) -> None:
    def parts() -> "tuple[Pool, Sequence[BaseRoute]]":
        from vocal.service import mlx_routes

        return mlx_routes.parts(order.settings, order.style, warms=not args.background)

    def announce(ours: record.Record) -> None:
        if not args.background:
            print(f"{ours.url}/v1", flush=True)
            log.info("The bearer token is VOCAL_TOKEN, or else `token` in %s.", record.path(served.NAME))

    engine = mlx.synthesizer(order.settings, order.style)
    if not args.background:
        served.stop()
        engine.load()
    server.serve(
        order.settings,
        parts,
        port=args.port or 0,
        name=served.NAME,
        background=args.background,
        on_listening=announce,
    )


def run(args: argparse.Namespace) -> None:
    if args.serve and (args.text is not None or args.output or args.play or args.check or args.list_voices):
        raise UsageError("--serve only serves.", "Speak or check with a second command while it runs.")
    if args.port is not None and not args.serve:
        raise UsageError("--port is for --serve.", "Add --serve, or leave it out.")
    order = _order(args)
    if args.serve:
        _serve(args, order)
        return
    if args.output:
        order.protect_reference(args.output)
    with order.synthesizer() as synthesizer:
        tts.perform(args, order.settings, synthesizer)
