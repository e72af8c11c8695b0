"""Keeps what the speaker was given in step with the microphone, whose clock is another."""

from vocal.audio.samples import Samples, count, join, peak, silence

_MOST_BACKLOG = count(0.15)
_STANDING_BACKLOG = count(0.02)
_WATCHED = count(2)
_SILENT = 1e-4


class Reference:
    """A backlog would make the reference trail its own echo, which no canceller survives.

    Drift and underruns both leave one. Dropping it moves the echo, so that waits for a silence if it can.
    """

    def __init__(self) -> None:
        self._waiting = silence(0)
        self._started = False
        self._watched = 0
        self._least_backlog = self._surplus = 0

    def add(self, played: Samples) -> None:
        self._waiting = join([self._waiting, played])

    def take(self, length: int) -> Samples:
        backlog = max(0, len(self._waiting) - length)
        if not self._started or backlog > _MOST_BACKLOG:
            self._drop(backlog)
        else:
            self._watch(backlog, length)
            if self._surplus and peak(self._waiting) < _SILENT:
                self._drop(min(self._surplus, backlog))
        self._started = True
        taken, self._waiting = self._waiting[:length], self._waiting[length:]
        return taken if len(taken) == length else join([silence(length - len(taken)), taken])

    def _watch(self, backlog: int, length: int) -> None:
        """The callbacks' jitter needs some backlog. What has stayed unused for a while is surplus."""
        self._least_backlog = min(self._least_backlog, backlog) if self._watched else backlog
        self._watched += length
        if self._watched >= _WATCHED:
            self._surplus = self._least_backlog if self._least_backlog > _STANDING_BACKLOG else 0
            self._watched = 0

    def _drop(self, length: int) -> None:
        self._waiting = self._waiting[length:]
        self._watched = self._surplus = 0
