"""Puts the session's process together. `vocal session start` runs it in the background."""

import json
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from vocal.audio.microphone import muted
from vocal.audio.samples import count, silence
from vocal.cli import runner
from vocal.errors import UnavailableError
from vocal.hearing.voice.matching import Matching, microphone
from vocal.host import hooks
from vocal.host.bridge import Bridges
from vocal.page.board import Board
from vocal.page.server import PageServer
from vocal.service.cache import EngineCache
from vocal.session import alone, choices, inbox, server
from vocal.session.device_sound import DeviceSound
from vocal.session.learning import Learning
from vocal.session.links.browser import BrowserLink
from vocal.session.loop import Loop
from vocal.session.owner import Owner
from vocal.session.recording import Recorder
from vocal.session.resident import Resident, rules_for, setup_for
from vocal.session.sound import LinkSound, Sound
from vocal.session.sound_child import Devices
from vocal.session.speaking import spoken_form
from vocal.session.wire import Json
from vocal.settings import Settings
from vocal.turn.events import Opening
from vocal.turn.requests import Announce
from vocal.turn.result import failure_of

_IN_BROWSER = "Unmute it, open the lid if that is closed, or choose another in your browser."


def _warm(engines: EngineCache, settings: Settings) -> None:
    """Whatever loads on first use would hold up the first turn."""
    spoken_form("*Ready*", settings)
    engines.synthesizer(settings)
    engines.transcriber(choices.local(settings)).transcribe(silence(count(0.5)))


def _open(stack: ExitStack, orders: Json) -> Resident:
    stack.enter_context(server.claimed())
    settings = choices.resolved(orders["choices"], orders["choices"])
    link = BrowserLink() if orders["link"] == "browser" else None
    devices = Devices(settings.input_device, settings.output_device)
    sound: Sound = LinkSound(link) if link else stack.enter_context(DeviceSound(devices, recovers=True))
    engines = EngineCache(synthesizers=1, transcribers=2)
    _warm(engines, settings)
    setup = setup_for(
        engines, settings, alone.names(settings, orders["vocab"], Path(orders["agent"]["folder"]))
    )
    if isinstance(sound, DeviceSound):
        sound.wait_until_open()
    opening = Opening(
        rules_for(settings),
        failure_of(UnavailableError(muted().message, _IN_BROWSER) if link else muted()),
        True,
        f"{time.time_ns():020}",
        inbox.inherit(),
        inbox.were_words_lost(),
    )
    recorder = stack.enter_context(Recorder(Path(orders["record"]), opening)) if orders["record"] else None
    matching = Matching(
        lambda: microphone(sound.devices.input) if isinstance(sound, DeviceSound) else "browser",
        lambda: (residents[0].settings if residents else settings).voice_match,
    )
    residents: list[Resident] = []
    loop = stack.enter_context(Loop(opening, sound, replace(setup, matching=matching), recorder))
    resident = Resident(loop, engines, Owner(orders["owner"]), orders["choices"], orders["vocab"])
    Learning(loop, resident.folders)
    residents.append(resident)
    engines.changeover.fetch(lambda words: loop.post(Announce(0, words)))
    stack.callback(engines.changeover.close)
    page = stack.enter_context(PageServer(Board(loop, link)))
    if link:
        page.open(orders["port"])
    bridges = Bridges(resident)
    handlers = resident.handlers | {
        "hook": hooks.Hooks(resident, bridges.open).answer,
        "attach": bridges.attach,
    }
    handlers["page"] = lambda call: page.open(call.request["port"])
    # The first client finds out from this whether there is sound. News of the voice may come first.
    loop.step()
    while link and not loop.core.view.is_away and not loop.core.turns.floor.position:
        loop.step()
    stack.enter_context(server.published(server.Server(loop, handlers, runner.explain)))
    return resident


def run(orders: Json) -> None:
    with ExitStack() as stack:
        try:
            resident = _open(stack, orders)
        except Exception as failure:
            error = runner.explain(failure)
            print(json.dumps({"error": [error.message, error.fix, error.exit_code]}), flush=True)
            raise
        print("{}", flush=True)
        resident.run()
