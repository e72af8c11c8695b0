"""How far the open turn has got: its reply is held back, then spoken, and then its answer is awaited."""

from enum import Enum

from vocal.audio.samples import count
from vocal.turn import commands as c
from vocal.turn.endpoint import Endpointer


class Phase(Enum):
    BETWEEN = "between turns"
    HOLDING = "holding a reply back"
    SPEAKING = "speaking"
    LISTENING = "listening"


class Stage:
    def __init__(self, endpointer: Endpointer, out: list[c.Command]) -> None:
        self._endpointer, self._out = endpointer, out
        self.phase = Phase.BETWEEN
        self.listens = self.has_reply = False
        self.opened_at = self.phase_began = 0
        self.listened_until = 0
        """To the user, the last turn was listening up to here, though it had ended."""
        self._volume = c.Volume.FULL

    @property
    def is_open(self) -> bool:
        """Whether speech that came now would be a turn's answer."""
        is_listening = self.listens and self.phase is not Phase.BETWEEN
        return is_listening or self._endpointer.position < self.listened_until

    @property
    def has_reply_in_way(self) -> bool:
        return self.listens and self.phase in (Phase.HOLDING, Phase.SPEAKING)

    @property
    def waited(self) -> int:
        return self._endpointer.position - self.phase_began

    @property
    def is_overdue(self) -> bool:
        max_wait_s = self._endpointer.rules.max_wait_s
        return self.phase is Phase.LISTENING and max_wait_s is not None and self.waited >= count(max_wait_s)

    def open(self, *, speaks: bool, listens: bool) -> None:
        self.opened_at, self.listens, self.has_reply = self._endpointer.position, listens, speaks
        if speaks:
            self._volume = c.Volume.HELD
            self.enter(Phase.HOLDING)

    def enter(self, phase: Phase) -> None:
        self.phase, self.phase_began = phase, self._endpointer.position

    def listen(self, *, is_quiet: bool) -> None:
        """A turn that takes no answer ends here. The cue would sound over anyone who is speaking."""
        if not self.listens:
            return self.close()
        self.enter(Phase.LISTENING)
        self._out.append(c.Listening())
        rules = self._endpointer.rules
        return self._out.extend([c.Cue.LISTENING] * (rules.cues and rules.cues_opening and is_quiet))

    def interrupt(self) -> None:
        if self.has_reply_in_way:
            self._out.append(c.Interrupted())
            self.listen(is_quiet=False)

    def close(self, *, timed_out: bool = False) -> None:
        if self.phase is not Phase.BETWEEN:
            self.enter(Phase.BETWEEN)
            self._out.append(c.Closed(timed_out))

    def set_volume(self, volume: c.Volume) -> None:
        if self.phase is Phase.SPEAKING and volume is not self._volume:
            self._volume = volume
            self._out.append(volume)
