"""The host's devices, shared between requests. PortAudio is not made for two threads to set it up at once."""

import threading
from collections.abc import Iterable

from vocal.audio import devices
from vocal.audio.samples import Audio
from vocal.session import speaking
from vocal.settings import Settings

using = threading.Lock()
_playing: set[object] = set()


def rescan() -> None:
    """Notice a device that was plugged in. Restarting PortAudio under a sample would crash it."""
    with using:
        if not _playing:
            devices.rescan()


def play(chunks: Iterable[Audio], settings: Settings) -> None:
    with using:
        _playing.add(mark := object())
    try:
        speaking.play(chunks, settings)
    finally:
        _playing.remove(mark)
