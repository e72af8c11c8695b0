"""Whether speech is only our own voice coming back, and when that has happened too often.

Speech near our own counts once enough of it can't be echo. A loud voice shows that at once. A soft one
shows it when ours has been lowered or held, and the echo has died away.
"""

from collections import deque
from collections.abc import Callable

from vocal.audio.samples import count
from vocal.audio.vad import FRAME
from vocal.turn.endpoint import Span

BeyondEcho = Callable[[int, int], int | None]
"""The samples between two positions that our echo can't account for. None where there is no echo."""
_LIKELY, _CONFIRMED = count(0.04), count(0.08)
_MOST_ECHOES = 6
_ECHO_MEMORY = count(15)


class OwnVoice:
    def __init__(self, beyond_echo: BeyondEcho) -> None:
        self._beyond_echo = beyond_echo
        self._echoes: deque[int] = deque(maxlen=_MOST_ECHOES)
        self.begin()

    def begin(self) -> None:
        self._beyond = self._looked_until = 0

    def _look(self, span: Span) -> None:
        if self._beyond < _CONFIRMED and span.end > self._looked_until:
            beyond = self._beyond_echo(span.start, span.end)
            self._beyond, self._looked_until = _CONFIRMED if beyond is None else beyond, span.end

    def may_be_user(self, span: Span) -> bool:
        """Enough to hold the reply for. Looking is costly, so it gets rarer as a doubt goes on."""
        is_due = span.end - self._looked_until >= max(2 * FRAME, (span.end - span.start) // 5)
        if self._beyond < _LIKELY and is_due:
            self._look(span)
        return self._beyond >= _LIKELY

    def explains(self, span: Span) -> bool:
        self._look(span)
        return self._beyond < _CONFIRMED

    def is_too_often(self, position: int) -> bool:
        """Count one more echo that has disturbed a reply."""
        self._echoes.append(position)
        return len(self._echoes) == _MOST_ECHOES and position - self._echoes[0] < _ECHO_MEMORY
