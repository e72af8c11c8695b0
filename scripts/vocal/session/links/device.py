"""This machine's speaker and microphone."""

import logging
import time
from contextlib import ExitStack

from vocal.audio.microphone import Block, Microphone
from vocal.audio.samples import SPEECH_RATE_HZ, count, silence
from vocal.audio.speaker import DeviceSpeaker, Speaker, Tape
from vocal.errors import VocalError

log = logging.getLogger(__name__)
_MUTED_BLOCK = count(0.032)
_LONGEST_SWITCH = count(2.5)
"""A Bluetooth headset gives zeros, and plays nothing, while it changes to its telephone profile."""


class DeviceLink:
    """Use it in a `with`. Each device opens on request."""

    live = duplex = True

    def __init__(self, input_device: str | None, output_device: str | None) -> None:
        self.input_device, self.output_device = input_device, output_device
        self.speaker: Speaker = Tape()
        self._microphone: Microphone | None = None
        self._first: Block | None = None
        self._streams = ExitStack()

    def __enter__(self) -> "DeviceLink":
        return self

    def __exit__(self, *_: object) -> None:
        self._streams.close()

    def open_speaker(self, *, needed: bool = True) -> None:
        """A speaker that only plays cues is not `needed`, and may be missing."""
        try:
            self.speaker = self._streams.enter_context(DeviceSpeaker(self.output_device))
        except VocalError as error:
            if needed:
                raise
            log.debug("No cues: %s", error)

    def open_microphone(self) -> None:
        """Returns once it delivers sound, or has given zeros for so long that it may be muted."""
        heard_speaker = self.speaker if isinstance(self.speaker, DeviceSpeaker) else None
        self._microphone = self._streams.enter_context(Microphone(self.input_device, heard_speaker))
        zeros = 0
        while not (block := self._microphone.read()).samples.any() and zeros < _LONGEST_SWITCH:
            zeros += len(block.samples)
        self._first = block

    def doze(self, is_dozing: bool) -> None:
        if microphone := self._microphone:
            microphone.doze(is_dozing)

    def read(self) -> Block:
        """Silence, in real time, while the microphone is closed."""
        if first := self._first:
            self._first = None
            return first
        self.speaker.check()
        if self._microphone:
            return self._microphone.read()
        time.sleep(_MUTED_BLOCK / SPEECH_RATE_HZ)
        return Block(silence(_MUTED_BLOCK), silence(_MUTED_BLOCK), time.monotonic(), is_shut=True)
