"""This machine's devices, through a sound process that is replaced whenever anything about them changes."""

import logging
import pickle
import queue
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from typing import Any

from vocal import launch
from vocal.audio import defaults
from vocal.audio.samples import Samples
from vocal.audio.speaker import Speaker
from vocal.errors import UnavailableError, VocalError
from vocal.session.sound import Post, Sensed
from vocal.turn import events as e
from vocal.turn.result import failure_of

log = logging.getLogger(__name__)
PATIENCE_S = 8.0
"""How long lost devices are waited for before a turn fails."""
_LOOK_S = 0.25
_FROZEN_LOOKS, _OPENING_LOOKS = 12, 240
"""Looks are counted, and not seconds, since this process may be the one that stood still."""


@dataclass(frozen=True)
class Devices:
    input: str | None
    output: str | None
    speaks: bool | None = True
    """False if the speaker only plays cues, and may be missing. None leaves it closed."""
    listens: bool = True


class _Child:
    def __init__(self, devices: Devices) -> None:
        words, variables = launch.module("vocal.session.sound_process")
        self._process = subprocess.Popen(words, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.on_heard: Callable[..., None] | None = None
        self.error: VocalError | None = None
        self.latency_s, self.quiet_looks = 0.0, 0
        self.orders: queue.SimpleQueue[object] = queue.SimpleQueue()
        self.orders.put(astuple(devices))
        self._has_opened, self._is_attached = threading.Event(), threading.Event()
        for work in (self._write, self._read):
            threading.Thread(target=work, daemon=True).start()

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while order := self.orders.get():
                pickle.dump(order, pipe)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        error = UnavailableError("The sound was lost.", "Try again.")
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._process.stdout as pipe:
            while (report := pickle.load(pipe))[0] != "failed":
                self.quiet_looks = 0
                if report[0] == "opened":
                    self.latency_s = report[1]
                    self._has_opened.set()
                    self._is_attached.wait()
                elif report[0] == "heard" and (on_heard := self.on_heard):
                    on_heard(*report[1:])
            error = UnavailableError(*report[1:])
        self.error = self.error or error
        self._has_opened.set()

    def wait_until_open(self) -> "_Child":
        is_open = any(self._has_opened.wait(_LOOK_S) for _ in range(_OPENING_LOOKS))
        if self.error or not is_open:
            self.kill()
            raise self.error or UnavailableError("The sound devices did not open.", "Run `vocal doctor`.")
        return self

    def attach(self, on_heard: Callable[..., None]) -> None:
        self.on_heard = on_heard
        self._is_attached.set()

    def kill(self) -> None:
        """Closing a stream can hang in PortAudio, and ending its process can't."""
        self.on_heard = None
        self._is_attached.set()
        self.orders.put(None)
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)


class _FarSpeaker(Speaker):
    """It keeps what has not been played, so a reply goes on where it was when the process is replaced."""

    def __init__(self) -> None:
        super().__init__()
        self._send: Callable[[object], None] = lambda order: None
        self._unplayed: deque[tuple[int, Samples]] = deque()
        self._lock = threading.Lock()

    def attach(self, child: _Child) -> None:
        with self._lock:
            self._send, self.latency_s = child.orders.put, child.latency_s
            self.played = max(self.played, self._drop_until)
            self._send(("speaker", "begin", self.played))
            self._send(("speaker", "set_volume", self.volume) if self.volume else ("speaker", "hold"))
            for start, samples in self._unplayed:
                self._send(("speaker", "write", samples[max(0, self.played - start) :]))

    def note(self, played: int) -> None:
        with self._lock:
            if played > max(self.played, self._drop_until) and self.sounded_at is None:
                self.sounded_at = time.monotonic() + self.latency_s
            self.played = max(self.played, played)
            while self._unplayed and self._unplayed[0][0] + len(self._unplayed[0][1]) <= played:
                self._unplayed.popleft()

    def write(self, samples: Samples) -> None:
        with self._lock:
            self._unplayed.append((self.written, samples))
            self.written += len(samples)
            self._send(("speaker", "write", samples))

    def drop(self) -> None:
        with self._lock:
            super().drop()
            self._unplayed.clear()
            self._send(("speaker", "drop"))

    def cue(self, samples: Samples) -> None:
        self._send(("speaker", "cue", samples))

    def set_volume(self, volume: float) -> None:
        with self._lock:
            self.volume = volume
            self._send(("speaker", "set_volume", volume))

    def hold(self) -> None:
        with self._lock:
            self.volume = 0.0
            self._send(("speaker", "hold"))


class DeviceSound:
    """Use it in a `with`. The process starts at once, and `wait_until_open` tells how that went."""

    is_pushed = live = duplex = True

    def __init__(self, devices: Devices, *, recovers: bool = False, speaker: Speaker | None = None) -> None:
        """Speech goes to `speaker` if one is given. One that `recovers` outlives the loss of its devices."""
        self.devices, self.level = devices, 0.0
        self._far = _FarSpeaker()
        self.speaker = speaker or self._far
        self._recovers, self._is_closed = recovers, False
        self._child = _Child(devices)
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

    def _on_heard(self, frames: list[Sensed], played: int, level: float) -> None:
        self._far.note(played)
        self.level = level
        self._post(frames)

    def _listen(self, sound: e.Sound) -> None:
        self._tell(e.SoundChanged(sound, None, self._child.latency_s))
        self._child.orders.put(self._adjustment)
        self._child.attach(self._on_heard)

    def _replace(self, devices: Devices, sound: e.Sound) -> None:
        """Any process that is still there goes on until the new one has sound."""
        child, old = _Child(devices).wait_until_open(), self._child
        old.on_heard, self._child, self._lost_at = None, child, None
        self._far.attach(child)
        self._listen(sound)
        old.kill()
        if self._is_closed:
            child.kill()

    def _watch(self) -> None:
        while not self._is_closed:
            with suppress(queue.Empty):
                if change := self._changes.get(timeout=_LOOK_S):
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
