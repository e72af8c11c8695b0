"""The agents that share a session."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from vocal.session.result import Turn

THINKING_S = 120.0
"""How long after its last sign of life an agent still counts as working."""


@dataclass
class Agent:
    key: str
    project: str
    folder: str
    pid: int | None = None
    """Its host's process, where that is known."""
    last_reply: str = ""
    doing: Callable[[], str] = lambda: "I'm thinking."
    """Puts its latest tool call into words. That takes time, so it is done only when the user asks."""
    is_hooked: bool = False
    """Its host asks the session before each tool, and can wake it."""
    owes_reply: bool = False
    """It has been given words, and has not spoken since."""
    is_resting: bool = False
    """Its turn in the host is over."""
    waker: object = None
    """The one request that may wake it."""
    steps: int = 0
    """Counts what it does, so that whatever waits on it can tell that it has moved on."""
    busy_until: float = 0.0
    intercept: Callable[[Turn], bool] | None = field(default=None, repr=False)
    """Set while it has a question open. Says whether it has taken an utterance as its answer."""
    question: str = ""
    """That question in full, as it is written."""

    @property
    def is_working(self) -> bool:
        return time.monotonic() < self.busy_until and not self.intercept

    def acts(self, for_s: float = THINKING_S) -> None:
        self.steps += 1
        self.is_resting, self.busy_until = False, time.monotonic() + for_s

    def rests(self) -> None:
        self.steps += 1
        self.is_resting, self.busy_until = True, 0.0
