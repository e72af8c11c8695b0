"""This machine's devices, through a sound process that is replaced whenever anything about them changes."""

import logging
import queue
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any

from vocal.audio import defaults
from vocal.audio.frame import Frame
from vocal.audio.samples import Samples
from vocal.audio.speaker import Speaker
from vocal.errors import UnavailableError, VocalError
from vocal.session.sound import Post, Sensed
from vocal.session.sound_child import LOOK_S, Child, Devices, FarSpeaker
from vocal.turn import events as e
from vocal.turn.result import failure_of

log = logging.getLogger(__name__)
PATIENCE_S = 8.0
"""How long lost devices are waited for before a turn fails."""
_FROZEN_LOOKS = 12


class DeviceSound:
    """Use it in a `with`. The process starts at once, and `wait_until_open` tells how that went."""

    is_pushed = live = duplex = True

    def __init__(
        self,
        devices: Devices | Child,
        *,
        recovers: bool = False,
        speaker: Speaker | None = None,
        far: FarSpeaker | None = None,
    ) -> None:
        """Speech goes to `speaker` if one is given. One that `recovers` outlives the loss of its devices.

        A process that is open already may stand for its devices, with `far` attached to it.
        """
        self._child = devices if isinstance(devices, Child) else Child(devices)
        self.devices, self.level = self._child.devices, 0.0
        self._far = far or FarSpeaker()
        self.speaker = speaker or self._far
        self._recovers, self._is_closed = recovers, False
        self._has_moved = defaults.Watch()
        self._changes: queue.SimpleQueue[tuple[dict[str, Any], Future[None]] | None] = queue.SimpleQueue()
        self._post: Post = lambda heard: None
        self._adjustment: tuple[object, ...] = ("detector", "adjust", False, False)
        self._lost_at: float | None = None

    def __enter__(self) -> "DeviceSound":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        self._changes.put(None)
        self._child.kill()

    def wait_until_open(self) -> None:
        self._far.attach(self._child.wait_until_open())

    def start(self, post: Post) -> None:
        self._post = post
        self._listen(e.Sound.OPEN)
        threading.Thread(target=self._watch, name="sound", daemon=True).start()

    def read(self) -> list[Sensed]:
        return []

    def order(self, method: str, *arguments: object) -> None:
        order = ("detector", method, *arguments)
        self._adjustment = order if method == "adjust" else self._adjustment
        self._child.orders.put(order)

    def change(self, **fields: Any) -> "Future[None]":
        """Of `Devices`. If the new ones don't open, the old ones are opened again."""
        self._changes.put((fields, done := Future[None]()))
        return done

    def set_microphone(self, is_open: bool) -> None:
        self.change(listens=is_open).add_done_callback(lambda _: self._tell(e.MicrophoneSet()))

    def _tell(self, event: e.Event) -> None:
        self._post([(event, None)])

    def _on_heard(self, frames: list[tuple[Frame, Samples]], played: int, at: float, level: float) -> None:
        # Reports wait while the core is still being imported, so each says when it was made.
        self._far.note(played, at)
        self.level = level
        self._post([*frames])

    def _listen(self, sound: e.Sound) -> None:
        self._tell(e.SoundChanged(sound, None, self._child.latency_s))
        self._child.orders.put(self._adjustment)
        self._child.attach(self._on_heard)

    def _replace(self, devices: Devices, sound: e.Sound) -> None:
        """Any process that is still there goes on until the new one has sound."""
        child, old = Child(devices).wait_until_open(), self._child
        old.on_heard, self._child, self._lost_at = None, child, None
        self._far.attach(child)
        self._listen(sound)
        old.kill()
        if self._is_closed:
            child.kill()

    def _watch(self) -> None:
        while not self._is_closed:
            with suppress(queue.Empty):
                if change := self._changes.get(timeout=LOOK_S):
                    self._switch(*change)
                continue
            self._child.quiet_looks += 1
            if self._child.quiet_looks > _FROZEN_LOOKS:
                self._child.error = UnavailableError("The sound system stopped responding.", "Try again.")
            if error := self._child.error:
                self._child.kill()
                if not self._recovers:
                    return self._tell(e.SoundChanged(e.Sound.ENDED, failure_of(error)))
                self._recover(error)
            elif None in (self.devices.input, self.devices.output) and self._has_moved():
                with suppress(VocalError):
                    self._replace(self.devices, e.Sound.NEW)
        return None

    def _switch(self, fields: dict[str, Any], done: "Future[None]") -> None:
        devices = replace(self.devices, **fields)
        self.devices = replace(self.devices, listens=devices.listens)
        self._child.kill()  # The microphone closes at once, and a device may allow only one user.
        try:
            self._replace(devices, e.Sound.OPEN if "listens" in fields else e.Sound.NEW)
        except VocalError as error:
            with suppress(VocalError):
                self._replace(self.devices, e.Sound.OPEN)
            return done.set_exception(error)
        self.devices = devices
        return done.set_result(None)

    def _recover(self, error: VocalError) -> None:
        if self._lost_at is None:
            log.warning("%s Reopening the devices.", error.message)
            self._lost_at = time.monotonic()
            self._tell(e.SoundChanged(e.Sound.LOST))
        # The default stands in for a chosen device that has not come back.
        chosen = self.devices
        for devices in dict.fromkeys(
            replace(chosen, input=one, output=other)
            for one in (chosen.input, None)
            for other in (chosen.output, None)
        ):
            try:
                return self._replace(devices, e.Sound.NEW)
            except VocalError as failure:
                error = failure
        if time.monotonic() - self._lost_at > PATIENCE_S:
            self._tell(e.SoundChanged(e.Sound.LOST, failure_of(error)))
            time.sleep(2)
        return None
