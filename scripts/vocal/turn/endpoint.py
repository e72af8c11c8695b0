"""When a turn starts and ends. Pure: it takes speech probabilities and transcripts, gives events, and
counts time in samples."""

from dataclasses import dataclass
from typing import Literal

from vocal.audio.samples import SPEECH_RATE_HZ, count
from vocal.audio.vad import FRAME, SPEECH_OFF, SPEECH_ON
from vocal.providers.base import Transcript
from vocal.settings import Settings
from vocal.turn import pace, phrases

_ONSET_FRAMES = 2
PAUSE = 3 * FRAME
"""Silence after which transcription starts, on the guess that the turn is over."""
REMOTE_PAUSE = 9 * FRAME
"""The same where a guess is billed, or final: longer than the gaps inside a phrase."""
_END_WORD_WAIT_S = 0.35
Reason = Literal["pause", "limit"]


@dataclass(frozen=True)
class Started:
    at: int


@dataclass(frozen=True)
class Paused:
    """Speech stopped at `at`. Answer with `Endpointer.hear`."""

    at: int


@dataclass(frozen=True)
class Heard:
    """The words up to the present pause."""

    text: str


@dataclass(frozen=True)
class Dismissed:
    """What started was no speech after all."""


@dataclass(frozen=True)
class Ended:
    reason: Reason
    at: int
    """Where the speech stopped."""


Event = Started | Paused | Heard | Dismissed | Ended


class Endpointer:
    def __init__(self, settings: Settings, pause: int = PAUSE) -> None:
        self._pause = pause
        self._settings = settings
        self._pace = pace.PACES[settings.pace]
        self.position = 0
        self.reset()

    def reset(self) -> None:
        """Forget the utterance, and wait for a new one."""
        self.start: int | None = None
        self.speech_end = 0
        self.voiced = 0
        """Samples of speech in the utterance."""
        self.wait: int | None = None
        """The silence that will end the turn, once the words up to this pause are known."""
        self._run = 0
        self._paused = False
        self._longest_pause = 0

    @property
    def remaining(self) -> int | None:
        """Samples until the turn ends if the silence holds."""
        return None if self.wait is None or self._run else self.speech_end + self.wait - self.position

    def feed(self, probability: float) -> list[Event]:
        """Advance by one frame."""
        self.position += FRAME
        in_speech = self._run > 0 or (self.start is not None and not self._paused)
        self._run = self._run + 1 if probability >= (SPEECH_OFF if in_speech else SPEECH_ON) else 0
        events: list[Event] = []
        if self._run >= (1 if self.start is not None and not self._paused else _ONSET_FRAMES):
            onset = self.position - self._run * FRAME
            if self.start is None:
                self.start = onset
                events.append(Started(onset))
            elif self._paused:
                self._longest_pause = max(self._longest_pause, onset - self.speech_end)
            self.voiced += self.position - max(onset, self.speech_end)
            self.speech_end, self._paused, self.wait = self.position, False, None
        if self.start is None:
            return events
        if not self._paused and self.position - self.speech_end >= self._pause:
            self._paused = True
            events.append(Paused(self.speech_end))
        return events + self._ending()

    def hear(self, paused_at: int, heard: Transcript | None) -> list[Event]:
        """Take the words up to a pause, or None if they could not be had. A stale answer is dropped."""
        if self.start is None or not self._paused or paused_at != self.speech_end:
            return []
        if heard is not None and pace.is_noise(heard.text):
            self.reset()
            return [Dismissed()]
        self.wait = count(self._wait_s(heard, (self.speech_end - self.start) / SPEECH_RATE_HZ))
        return [*([] if heard is None else [Heard(heard.text)]), *self._ending()]

    def _wait_s(self, heard: Transcript | None, turn_s: float) -> float:
        settings = self._settings
        if heard is None:
            return self._pace.unfinished_s
        if settings.end_word:
            said = phrases.before_end_word(heard.text, settings.end_word) is not None
            return _END_WORD_WAIT_S if said else settings.max_duration_s
        if settings.trailing_silence_s:
            return settings.trailing_silence_s
        if phrases.is_stop(heard.text):
            return self._pace.hands_over_s
        return pace.wait_s(self._pace, heard, settings.language, turn_s, self._longest_pause / SPEECH_RATE_HZ)

    def _ending(self) -> list[Event]:
        assert self.start is not None
        if self.remaining is not None and self.remaining <= 0:
            return [Ended("pause", self.speech_end)]
        # Speech that fits the limit gets its pause heard out, unless only the end word could end it.
        reached = self.position if self._settings.end_word else self.speech_end
        if reached - self.start >= count(self._settings.max_duration_s):
            return [Ended("limit", self.speech_end)]
        return []
