"""The sound process: it holds the devices, cancels echo, finds speech and lowers the voice.

It takes no lock, writes no file and waits for no model or reader. It is never mended: on any fault it
says why and exits, and `device_sound.py` starts another. Both ends speak in pickles, over its pipes.
"""

import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections import deque
from typing import Any, BinaryIO, NoReturn

from vocal.audio.detector import Detector
from vocal.audio.samples import Resampler, Samples, count, peak, silence
from vocal.audio.speaker import RATE_HZ, DeviceSpeaker, Speaker
from vocal.errors import UnavailableError, VocalError
from vocal.session.links.device import DeviceLink

BEAT_S = 0.5
_DOZE_AFTER = count(5)
_SPEAKER_IDLE_S, _MUTED_SPEAKER_IDLE_S = 30.0, 1.0
"""An open stream keeps a Mac awake. Opening one takes a moment, and its echo has to be found again."""
_MOST_UNREAD = 20_000
"""Reports: ten minutes or more. A reader that is further behind is not coming back."""
_FLUSH_S = 0.1


class _Playback:
    """The parent's speaker, which counts at RATE_HZ, on one of the device's own rate."""

    def __init__(self, speaker: Speaker) -> None:
        self._speaker, self._offset, self._written = speaker, 0, 0
        self._resampler: Resampler | None = None

    def begin(self, played: int) -> None:
        self._offset = self._written = played

    def write(self, samples: Samples) -> None:
        self._resampler = self._resampler or Resampler(RATE_HZ, self._speaker.rate_hz)
        self._written += len(samples)
        self._speaker.write(self._resampler.feed(samples))

    def cue(self, samples: Samples) -> None:
        self._speaker.cue(Resampler(RATE_HZ, self._speaker.rate_hz).feed(samples, last=True))

    def drop(self) -> None:
        self._flush()
        self._speaker.drop()

    def set_volume(self, volume: float) -> None:
        self._speaker.set_volume(volume)

    def hold(self) -> None:
        self._speaker.hold()

    def _flush(self) -> None:
        if resampler := self._resampler:
            self._resampler = None
            self._speaker.write(resampler.feed(silence(0), last=True))

    def played(self) -> int:
        speaker = self._speaker
        if speaker.pending_s < _FLUSH_S:  # The resampler holds the end back until it is told that it is one.
            self._flush()
        if speaker.played == speaker.written:
            return self._written
        return min(self._offset + speaker.played * RATE_HZ // speaker.rate_hz, self._written - 1)


def _send_all(reports: "queue.SimpleQueue[Any]", pipe: BinaryIO) -> NoReturn:
    try:
        while True:
            try:
                report = reports.get(timeout=BEAT_S)
            except queue.Empty:
                report = ("beat",)
            pickle.dump(report, pipe)
            pipe.flush()
            if report[0] == "failed":
                break
    finally:
        os._exit(0)


def _take_all(orders: deque[Any], link: DeviceLink) -> NoReturn:
    """The pipe closes when the parent dies, however it dies, and the microphone closes with it."""
    try:
        while True:
            orders.append(pickle.load(sys.stdin.buffer))
            link.doze(False)
    finally:
        os._exit(0)


def _run(reports: "queue.SimpleQueue[Any]") -> NoReturn:
    Detector.load()  # Loading holds up the callbacks, so it comes before they start.
    input_device, output_device, speaks, listens = pickle.load(sys.stdin.buffer)
    link, orders = DeviceLink(input_device, output_device), deque[Any]()
    threading.Thread(target=_take_all, args=(orders, link), daemon=True).start()
    if speaks is not None:
        link.open_speaker(needed=speaks)
    if listens:
        link.open_microphone()
    speaker = link.speaker
    targets = {"detector": (detector := Detector(speaker)), "speaker": (playback := _Playback(speaker))}
    reports.put(("opened", speaker.latency_s))
    used_at, ordered_at = time.monotonic(), 0
    while reports.qsize() < _MOST_UNREAD:
        while orders:
            target, method, *arguments = orders.popleft()
            getattr(targets[target], method)(*arguments)
            ordered_at = detector.position
        used_at = time.monotonic() if speaker.is_busy else used_at
        if isinstance(speaker, DeviceSpeaker):
            idle_s = _SPEAKER_IDLE_S if listens else _MUTED_SPEAKER_IDLE_S
            speaker.set_open(time.monotonic() - used_at < idle_s)
        is_quiet = detector.position - max(detector.speech_end, ordered_at) > _DOZE_AFTER
        link.doze(is_quiet and not speaker.is_busy and not orders)
        block = link.read()
        if (frames := detector.feed(block)) or detector.echo.is_waiting:
            reports.put(("heard", frames, playback.played(), block.at, peak(block.samples)))
    raise UnavailableError("Nobody has read the microphone for minutes.", "Try again.")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on.
    sys.setswitchinterval(0.001)  # The callbacks must not wait long for the interpreter.
    pipe, reports = os.fdopen(os.dup(1), "wb"), queue.SimpleQueue[Any]()
    os.dup2(2, 1)  # Libraries print.
    sender = threading.Thread(target=_send_all, args=(reports, pipe))
    sender.start()
    try:
        _run(reports)
    except VocalError as error:
        reports.put(("failed", error.message, error.fix))
    except Exception as error:
        reports.put(("failed", f"The sound process failed: {error!r}.", "Run `vocal doctor`."))
    # The microphone is not left open for a parent that does not read.
    sender.join(BEAT_S)
    os._exit(0)
