"""Where a loop's sound comes from: a link that it reads itself, or the sound process."""

from collections.abc import Callable
from typing import Protocol

from vocal.audio.detector import Detector
from vocal.audio.microphone import Block
from vocal.audio.samples import Samples, peak
from vocal.audio.speaker import Speaker
from vocal.errors import VocalError
from vocal.session.links import Link
from vocal.turn import events as e
from vocal.turn.result import failure_of

Sensed = tuple[e.Event, Samples | None]
"""An event, and the sound of one that is a frame."""
Post = Callable[[list[Sensed]], None]


class Sound(Protocol):
    is_pushed: bool
    """It posts what it hears. Otherwise the loop calls `read`."""
    level: float
    """The microphone's latest peak."""

    @property
    def speaker(self) -> Speaker: ...

    @property
    def live(self) -> bool: ...

    @property
    def duplex(self) -> bool: ...

    def start(self, post: Post) -> None: ...

    def read(self) -> list[Sensed]: ...

    def order(self, method: str, *arguments: object) -> None:
        """Call a method of the `Detector`, wherever that is."""

    def set_microphone(self, is_open: bool) -> None:
        """`MicrophoneSet` follows."""


class LinkSound:
    """A recording, a socket or a browser. None of them has a buffer here that could run empty."""

    is_pushed = False

    def __init__(self, link: Link) -> None:
        self.link, self.speaker, self.level = link, link.speaker, 0.0
        self.detector = Detector(link.speaker)
        self._post: Post = lambda heard: None
        self._listens = True
        self._is_held = self._is_filler = False
        self._state = e.SoundChanged(e.Sound.OPEN)

    @property
    def live(self) -> bool:
        return self.link.live

    @property
    def duplex(self) -> bool:
        return self.link.duplex

    def start(self, post: Post) -> None:
        self._post = post

    def order(self, method: str, *arguments: object) -> None:
        getattr(self.detector, method)(*arguments)

    def set_microphone(self, is_open: bool) -> None:
        """A page closes its own once it is told. Until then its sound is dropped here."""
        self._listens = is_open
        self._post([(e.MicrophoneSet(), None)])

    def read(self) -> list[Sensed]:
        try:
            block = self.link.read()
        except VocalError as error:
            return [(e.SoundChanged(e.Sound.ENDED, failure_of(error)), None)]
        if block is None:
            return [(e.SoundChanged(e.Sound.ENDED), None)]
        return self._measure(block)

    def take(self, block: Block) -> None:
        """For a caller that reads the link itself."""
        self._post(self._measure(block))

    def _measure(self, block: Block) -> list[Sensed]:
        events: list[e.Event] = []
        state = e.SoundChanged(e.Sound.AWAY if block.is_away else e.Sound.OPEN, None, self.speaker.latency_s)
        if state != self._state:
            self._state = state
            events.append(state)
        if not len(block.samples):
            return [(event, None) for event in events]
        events += [e.Cut()] * (block.is_filler and not self._is_filler)
        events += [e.Button(block.is_held)] * (block.is_held != self._is_held)
        self._is_held, self._is_filler = block.is_held, block.is_filler
        block = block if self._listens else block.silenced()
        self.level = peak(block.samples)
        return [*((event, None) for event in events), *self.detector.feed(block, is_live=self.link.live)]
