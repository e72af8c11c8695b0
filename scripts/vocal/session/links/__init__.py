"""A link carries a conversation's sound both ways: through devices, a recording or a WebSocket."""

from typing import Protocol

from vocal.audio.microphone import Block
from vocal.audio.speaker import Speaker


class Link(Protocol):
    @property
    def speaker(self) -> Speaker: ...

    @property
    def live(self) -> bool:
        """Its sound comes in real time. Otherwise it waits for the engines, and a run can be repeated."""

    @property
    def duplex(self) -> bool:
        """Its sound goes on while a reply plays."""

    def read(self) -> Block | None:
        """The next few milliseconds, or None when there is no more to hear."""
