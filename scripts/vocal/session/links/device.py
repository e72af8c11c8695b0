"""This machine's speaker and microphone."""

import logging
import time
from contextlib import ExitStack

from vocal.audio import devices
from vocal.audio.microphone import Block, Microphone
from vocal.audio.samples import SPEECH_RATE_HZ, count, silence
from vocal.audio.speaker import DeviceSpeaker, Speaker, Tape
from vocal.errors import UnavailableError, VocalError

log = logging.getLogger(__name__)
_MUTED_BLOCK = count(0.032)


class DeviceLink:
    """Use it in a `with`. Each device opens on request, so that a reply can start before the microphone."""

    live = duplex = True

    def __init__(self, input_device: str | None, output_device: str | None, tape: Tape | None = None) -> None:
        """Speech goes to `tape` for as long as no speaker is open."""
        self.input_device, self.output_device = input_device, output_device
        self.speaker: Speaker = tape or Tape()
        self._microphone: Microphone | None = None
        self._first: Block | None = None
        self._speaking, self._hearing = ExitStack(), ExitStack()

    def __enter__(self) -> "DeviceLink":
        return self

    def __exit__(self, *_: object) -> None:
        self.close_microphone()
        self._speaking.close()

    def open_speaker(self, *, needed: bool = True) -> None:
        """A speaker that only plays cues is not `needed`, and may be missing."""
        try:
            self.speaker = self._speaking.enter_context(DeviceSpeaker(self.output_device))
        except VocalError as error:
            if needed:
                raise
            log.debug("No cues: %s", error)

    def open_microphone(self) -> None:
        """Returns once it delivers sound."""
        if self._microphone is None:
            heard_speaker = self.speaker if isinstance(self.speaker, DeviceSpeaker) else None
            with ExitStack() as opening:
                microphone = opening.enter_context(Microphone(self.input_device, heard_speaker))
                self._first = microphone.read()
                self._microphone, self._hearing = microphone, opening.pop_all()

    def close_microphone(self) -> None:
        self._microphone = self._first = None
        self._hearing.close()

    def doze(self, is_dozing: bool) -> None:
        if microphone := self._microphone:
            microphone.doze(is_dozing)

    def reopen(self, *, listens: bool) -> None:
        """After a loss. The default stands in for a chosen device that has not come back."""
        self.__exit__()
        devices.rescan()
        for direction in ("input", "output"):
            try:
                devices.find(direction, getattr(self, f"{direction}_device"))
            except UnavailableError:
                setattr(self, f"{direction}_device", None)
        self.switch(self.input_device, self.output_device, listens=listens)

    def switch(self, input_device: str | None, output_device: str | None, *, listens: bool) -> None:
        self.__exit__()
        self.input_device, self.output_device = input_device, output_device
        self.open_speaker()
        if listens:
            self.open_microphone()

    def let_speaker_finish(self) -> None:
        """The last word is still in the device's buffer when the speaker's queue is empty."""
        if isinstance(self.speaker, DeviceSpeaker):
            time.sleep(self.speaker.latency_s + 0.05)

    def read(self) -> Block:
        """Silence, in real time, while the microphone is closed."""
        if first := self._first:
            self._first = None
            return first
        self.speaker.check()
        if self._microphone:
            return self._microphone.read()
        time.sleep(_MUTED_BLOCK / SPEECH_RATE_HZ)
        return Block(silence(_MUTED_BLOCK), silence(_MUTED_BLOCK), time.monotonic())
