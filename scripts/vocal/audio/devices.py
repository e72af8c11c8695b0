"""PortAudio: finding devices, and streams that can't hang or die unnoticed."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from vocal import system
from vocal.errors import UnavailableError

log = logging.getLogger(__name__)
Direction = Literal["input", "output"]
LATENCY_S = 0.06
"""A smaller buffer runs empty when the machine is busy. Each such gap clicks, and delays the echo."""
BLOCK_S = 0.02
"""Left to itself, Core Audio makes blocks of a few frames from that latency."""
STALL_S = 1.5
"""A frozen sound server raises nothing: its callbacks just stop."""
START_S = 5.0
"""Bluetooth devices can take seconds to deliver their first block."""
_CLOSE_S = 0.3
_NOUNS = {"input": "microphone", "output": "speaker"}
IN_BROWSER = "Over SSH or in a container, use your browser's: run `vocal session start --link browser`."
_VIRTUAL_CHANNELS = 32
_hung: list[threading.Thread] = []


class NoDeviceError(UnavailableError):
    """There is no usable microphone or speaker, or no PortAudio."""


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    channels: int
    rate_hz: int


def _bounded(action: Callable[[], Any], limit_s: float) -> Any:
    """Run a PortAudio call that may never return. Raises TimeoutError, leaving it behind."""
    outcome: dict[str, Any] = {}

    def attempt() -> None:
        try:
            outcome["value"] = action()
        except Exception as error:
            outcome["error"] = error

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(limit_s)
    if "error" in outcome:
        raise outcome["error"]
    if "value" not in outcome:
        _hung.append(thread)
        raise TimeoutError
    return outcome["value"]


def _frozen() -> UnavailableError:
    return UnavailableError(
        "The sound system does not answer.", f"Try again. If it lasts, {system.here.advice.frozen}."
    )


def _unreachable(error: Exception) -> NoDeviceError:
    return NoDeviceError(
        f"PortAudio can't reach the sound system: {error}.",
        f"{system.here.advice.unreachable} {IN_BROWSER}",
    )


def _load() -> Any:
    system.here.silence_sound_library()
    return __import__("sounddevice")


def _portaudio() -> Any:
    try:
        return _bounded(_load, 2 * START_S)
    except TimeoutError:
        raise _frozen() from None
    except ImportError:
        raise
    except OSError as error:
        raise NoDeviceError(
            f"PortAudio is not available: {error}.",
            f"{system.here.advice.no_library} {IN_BROWSER}",
        ) from error
    except Exception as error:
        raise _unreachable(error) from error


def rescan() -> None:
    """Have PortAudio list the devices again, which it does only as it starts. No stream may be open."""
    _hung[:] = [thread for thread in _hung if thread.is_alive()]
    if _hung:  # Restarting PortAudio under a call that is still inside it would crash the process.
        raise _frozen()
    portaudio = _portaudio()

    def restart() -> None:
        with suppress(portaudio.PortAudioError):  # The last attempt may have left it stopped.
            portaudio._terminate()
        portaudio._initialize()

    try:
        _bounded(restart, START_S)
    except TimeoutError:
        raise _frozen() from None
    except portaudio.PortAudioError as error:
        raise _unreachable(error) from error


def listed(direction: Direction) -> list[Device]:
    key = f"max_{direction}_channels"
    return [
        Device(found["index"], found["name"], found[key], int(found["default_samplerate"]))
        for found in _portaudio().query_devices()
        if found[key]
    ]


def find(direction: Direction, wanted: str | None) -> Device:
    """The default device, or the one with this index, name or part of a name."""
    devices, noun = listed(direction), _NOUNS[direction]
    if wanted is None:
        default = _portaudio().default.device[direction]
        found = [device for device in devices if device.index == default]
    elif wanted.isdecimal():
        found = [device for device in devices if device.index == int(wanted)]
    else:
        found = [device for device in devices if wanted.casefold() in device.name.casefold()]
        found = [device for device in found if wanted.casefold() == device.name.casefold()][:1] or found
    if len(found) == 1:
        return found[0]
    if not devices:
        raise NoDeviceError(f"There is no {noun}.", f"{system.here.advice.no_device} {IN_BROWSER}")
    choices = "; ".join(f"{device.index} {device.name}" for device in found or devices)
    problem = f"No {noun} is the default" if wanted is None else f"No one {noun} matches {wanted}"
    raise UnavailableError(f"{problem}.", f"Set {direction}Device to one of: {choices}.")


class Stream:
    """A callback stream at the device's own rate. Any other would change that for every program on a Mac."""

    def __init__(
        self,
        direction: Direction,
        wanted: str | None,
        callback: Callable[[Any], object],
        start_s: float = START_S,
    ) -> None:
        self._noun, self._start_s = _NOUNS[direction], start_s
        self._callback, self._is_input = callback, direction == "input"
        self._deadline = time.monotonic() + 2 * START_S
        self._finished = self._has_stood_still = False
        self.gaps = 0
        """Overflows of a microphone, and underflows of a speaker."""
        self.device = device = find(direction, wanted)
        portaudio = _portaudio()
        kind = portaudio.InputStream if direction == "input" else portaudio.OutputStream
        # An interface may have the microphone on any channel. A sound server mixes down by itself.
        channels = device.channels if direction == "input" and device.channels < _VIRTUAL_CHANNELS else 1

        def opened(channels: int) -> Any:
            return kind(
                samplerate=device.rate_hz,
                blocksize=round(BLOCK_S * device.rate_hz),
                channels=channels,
                device=device.index,
                dtype="float32",
                latency=LATENCY_S,
                callback=self._on_block,
                finished_callback=self._on_finish,
            )

        def open_any() -> Any:
            try:
                return opened(channels)
            except portaudio.PortAudioError:
                return opened(max(channels, min(2, device.channels)))

        self._stream = self._call(open_any)
        self.rate_hz = int(self._stream.samplerate)
        self.latency_s = float(self._stream.latency)

    def _call(self, action: Callable[[], Any]) -> Any:
        try:
            return _bounded(action, self._start_s)
        except TimeoutError:
            raise _frozen() from None
        except _portaudio().PortAudioError as error:
            raise NoDeviceError(
                f"Can't open the {self._noun} {self.device.name}: {error}.",
                "Close whatever holds it, or choose another device.",
            ) from error

    def start(self) -> None:
        self._deadline = time.monotonic() + 2 * START_S
        self._call(self._stream.start)

    def _on_block(self, block: Any, _length: int = 0, _time: object = None, status: object = None) -> None:
        now = time.monotonic()
        self._has_stood_still |= self._is_input and now > self._deadline
        self._deadline, self.gaps = now + STALL_S, self.gaps + bool(status)
        self._callback(block)

    def _on_finish(self) -> None:
        self._finished = True

    def check(self) -> None:
        """Raise if the device has vanished, or has stood still for so long that sound is missing."""
        if not self._finished and time.monotonic() > self._deadline:
            time.sleep(0.1)  # This process may have been the one that stood still.
        if self._finished or self._has_stood_still or time.monotonic() > self._deadline:
            raise UnavailableError(
                f"The {self._noun} {'was lost' if self._finished else 'stopped responding'}.",
                f"Reconnect it or {system.here.advice.frozen}, then try again.",
            )

    def close(self) -> None:
        log.debug("The %s had %d gaps.", self._noun, self.gaps)
        self._callback = lambda block: block.fill(0)
        try:
            _bounded(self._stream.close, _CLOSE_S)
        except TimeoutError:
            return  # The stream goes with the process.
