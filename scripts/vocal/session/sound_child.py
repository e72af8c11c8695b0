"""The parent's end of one sound process. It is on the way to the first sound, so it imports little."""

import pickle
import queue
import subprocess
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass

from vocal import launch
from vocal.audio.samples import Samples
from vocal.audio.speaker import Speaker
from vocal.errors import UnavailableError, VocalError

LOOK_S = 0.25
_OPENING_LOOKS = 360
"""Longer than a permission's dialog is waited for.

Looks are counted, and not seconds, since this process may be the one that stood still.
"""


@dataclass(frozen=True)
class Devices:
    input: str | None
    output: str | None
    speaks: bool | None = True
    """False if the speaker only plays cues, and may be missing. None leaves it closed."""
    listens: bool = True


class Child:
    def __init__(self, devices: Devices) -> None:
        self.devices, self._process = devices, launch.piped(launch.SOUND_PROCESS)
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

    def wait_until_open(self) -> "Child":
        is_open = any(self._has_opened.wait(LOOK_S) for _ in range(_OPENING_LOOKS))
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


class FarSpeaker(Speaker):
    """It keeps what has not been played, so a reply goes on where it was when the process is replaced."""

    def __init__(self) -> None:
        super().__init__()
        self._send: Callable[[object], None] = lambda order: None
        self._unplayed: deque[tuple[int, Samples]] = deque()
        self._lock = threading.Lock()

    def attach(self, child: Child) -> None:
        with self._lock:
            self._send, self.latency_s = child.orders.put, child.latency_s
            self.played = max(self.played, self._drop_until)
            self._send(("speaker", "begin", self.played))
            self._send(("speaker", "set_volume", self.volume) if self.volume else ("speaker", "hold"))
            for start, samples in self._unplayed:
                self._send(("speaker", "write", samples[max(0, self.played - start) :]))

    def note(self, played: int, at: float) -> None:
        with self._lock:
            if played > max(self.played, self._drop_until) and self.sounded_at is None:
                self.sounded_at = at + self.latency_s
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
