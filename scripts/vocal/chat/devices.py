"""The speaker, the microphone and the room's lock, for as long as a chat is not paused."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from vocal.audio.microphone import Microphone, Source
from vocal.audio.samples import Samples
from vocal.audio.speaker import DeviceSpeaker, Speaker, Tape
from vocal.errors import UnavailableError
from vocal.session import floor
from vocal.settings import Settings


@dataclass(frozen=True)
class Devices:
    speaker: Speaker
    source: Source | None


class _ChatSpeaker(DeviceSpeaker):
    def __init__(self, device: str | None, wants_cue: Callable[[], bool]) -> None:
        super().__init__(device)
        self._wants_cue = wants_cue

    def cue(self, samples: Samples) -> None:
        if self._wants_cue():
            super().cue(samples)


@contextmanager
def opened(
    settings: Settings, *, speaks: bool, listens: bool, wants_cue: Callable[[], bool]
) -> Iterator[Devices]:
    with ExitStack() as stack:
        if speaks or listens:
            stack.enter_context(floor.held(settings.queue_wait_s))
        speaker = None
        try:
            if speaks:
                speaker = stack.enter_context(_ChatSpeaker(settings.output_device, wants_cue))
        except UnavailableError as error:
            error.fix += " With --no-speak, replies are only printed."
            raise
        source = stack.enter_context(Microphone(settings.input_device, speaker)) if listens else None
        yield Devices(speaker or Tape(), source)
        if speaker:
            time.sleep(speaker.latency_s + 0.05)  # The last word is still in the device's buffer.
