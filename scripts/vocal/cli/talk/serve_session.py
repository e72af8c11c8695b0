"""Puts the session's process together. `vocal session start` runs it in the background."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from vocal.audio import vad
from vocal.audio.samples import count, silence
from vocal.cli import runner
from vocal.host import hooks
from vocal.page.board import Board
from vocal.page.server import PageServer
from vocal.service.cache import EngineCache
from vocal.session import alone, choices, server
from vocal.session.links.browser import BrowserLink
from vocal.session.links.device import DeviceLink
from vocal.session.owner import Owner
from vocal.session.resident import Resident
from vocal.session.session import Session, rules_for
from vocal.session.speaking import spoken_form
from vocal.session.stage import LastingLink
from vocal.session.wire import Json
from vocal.settings import Settings


def _warm(engines: EngineCache, settings: Settings) -> None:
    """Whatever loads on first use would hold up the audio callbacks later."""
    import pywebrtc_audio  # noqa: F401

    vad.load()
    spoken_form("*Ready*", settings)
    engines.synthesizer(settings)
    engines.transcriber(settings)
    engines.transcriber(choices.local(settings)).transcribe(silence(count(0.5)))


def _devices(stack: ExitStack, settings: Settings) -> LastingLink:
    link = stack.enter_context(DeviceLink(settings.input_device, settings.output_device))
    link.open_speaker()
    link.open_microphone()
    return link


def _open(stack: ExitStack, orders: Json) -> Callable[[], None]:
    """Gives what runs the session."""
    stack.enter_context(server.claimed())
    settings = choices.resolved(orders["choices"], orders["choices"])
    engines = EngineCache(synthesizers=1, transcribers=2)
    _warm(engines, settings)
    in_browser = orders["link"] == "browser"
    session = Session(BrowserLink() if in_browser else _devices(stack, settings), settings, engines)
    board = Board(session)
    page = stack.enter_context(PageServer(board))
    if in_browser:
        page.open(orders["port"])
    ears = alone.ears(
        settings, engines.transcriber(settings), orders["vocab"], Path(orders["agent"]["folder"])
    )
    session.stage.between_turns(rules_for(settings), ears)
    resident = Resident(session, Owner(orders["owner"]), orders["choices"], orders["vocab"])
    handlers = resident.handlers | {"hook": hooks.Hooks(session).answer}
    handlers["page"] = lambda call: page.open(call.request["port"])
    stack.enter_context(server.published(server.Server(handlers, runner.explain)))
    return lambda: resident.run(board.tick)


def run(orders: Json) -> None:
    with ExitStack() as stack:
        try:
            listen = _open(stack, orders)
        except Exception as failure:
            error = runner.explain(failure)
            print(json.dumps({"error": [error.message, error.fix, error.exit_code]}), flush=True)
            raise
        print("{}", flush=True)
        listen()
