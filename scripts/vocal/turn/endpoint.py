"""Where one utterance starts, pauses and ends, from speech probabilities and the words at each pause."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from vocal.audio.frame import ONSET_FRAMES, PAUSE_FRAMES
from vocal.audio.samples import SPEECH_RATE_HZ, count
from vocal.audio.vad import FRAME, SPEECH_OFF, SPEECH_ON
from vocal.providers.base import Transcript
from vocal.turn import controls, pace, phrases
from vocal.turn.rules import Rules

_PAUSE = PAUSE_FRAMES * FRAME
"""Silence after which transcription starts, on the guess that the turn is over."""
_BILLED_PAUSE = 9 * FRAME
_HANDOVER_GAP = 5 * FRAME
_END_WORD_WAIT_S = 0.35
EndedBy = Literal["pause", "limit", "asked"]


class Edge(Enum):
    STARTED = "started"
    PAUSED = "paused"
    RESUMED = "resumed"


@dataclass(frozen=True)
class Span:
    """An utterance that has ended."""

    start: int
    end: int
    longest_pause: int


class Endpointer:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.position = 0
        self.is_held = False
        """The user holds a talk button: their speech is for the agent, and no pause ends it."""
        self.reset()

    def reset(self) -> None:
        """Forget the utterance, and wait for a new one."""
        self.start: int | None = None
        self.speech_end = 0
        self.voiced = 0
        """Samples of speech in the utterance."""
        self.paused = False
        self.heard: Transcript | None = None
        """The words up to its latest pause."""
        self.wait: int | None = None
        """The silence after which the words go out, once those up to this pause are known."""
        self.sure_after = 0
        """The silence after which they may be acted on."""
        self.is_unfinished = False
        """Its words so far stop in the middle of a sentence."""
        self.resumed_at = 0
        """Where it last went on after a gap that could lie between two speakers."""
        self._run = 0
        self._longest_pause = 0

    @property
    def silent(self) -> int:
        return self.position - self.speech_end

    @property
    def remaining(self) -> int | None:
        """Samples until the utterance ends if the silence holds."""
        return None if self.wait is None or self._run or self.is_held else self.wait - self.silent

    @property
    def span(self) -> Span:
        assert self.start is not None
        return Span(self.start, self.speech_end, self._longest_pause)

    def extend(self, earlier: Span) -> None:
        """Take the utterance as the rest of an earlier one."""
        assert self.start is not None
        self._longest_pause = max(self._longest_pause, earlier.longest_pause, self.start - earlier.end)
        self.start = earlier.start

    def restart(self, at: int) -> None:
        """What came before this position was no part of the utterance."""
        self.start, self.voiced, self.wait, self._longest_pause = at, self.speech_end - at, None, 0

    def feed(self, probability: float) -> Edge | None:
        """Advance by one frame."""
        self.position += FRAME
        in_speech = self.start is not None and not self.paused
        self._run = (
            self._run + 1 if probability >= (SPEECH_OFF if in_speech or self._run else SPEECH_ON) else 0
        )
        if self._run >= (1 if in_speech else ONSET_FRAMES):
            onset, edge = self.position - self._run * FRAME, None
            if self.start is None:
                self.start, edge = onset, Edge.STARTED
            elif self.paused:
                self._longest_pause, edge = max(self._longest_pause, onset - self.speech_end), Edge.RESUMED
                self.resumed_at = onset if onset - self.speech_end >= _HANDOVER_GAP else self.resumed_at
            self.voiced += self.position - max(onset, self.speech_end)
            self.speech_end, self.paused, self.wait = self.position, False, None
            return edge
        if in_speech and self.silent >= (_BILLED_PAUSE if self.rules.billed else _PAUSE):
            self.paused = True
            return Edge.PAUSED
        return None

    def hear(self, heard: Transcript | None, least_wait: int = 0) -> None:
        """Take the words up to the present pause, or None if they could not be had."""
        self.heard = heard
        self.wait, self.sure_after = map(count, self._waits_s(heard))
        self.wait = max(self.wait, least_wait)
        open_ends = pace.Ending.OPEN, pace.Ending.UNFINISHED
        self.is_unfinished = not heard or pace.ending(heard.text, self.rules.language) in open_ends

    def _waits_s(self, heard: Transcript | None) -> tuple[float, float]:
        rules, chosen = self.rules, pace.PACES[self.rules.pace]
        if heard is None:
            return chosen.unfinished_s, 0
        control = controls.find(heard.text, rules.agent_name) if rules.agent_name else None
        if control and rules.is_reading:
            return pace.SHORT_PACES[rules.pace].hands_over_s, 0
        if control and control not in controls.MOVES:
            return chosen.hands_over_s, 0
        if rules.end_word:
            said = phrases.before_end_word(heard.text, rules.end_word) is not None
            return _END_WORD_WAIT_S if said else rules.max_duration_s, 0
        if rules.fixed_wait_s:
            return rules.fixed_wait_s, 0
        if phrases.is_farewell(heard.text, rules.agent_name):
            return chosen.hands_over_s, 0
        if rules.agent_name and phrases.is_only_name(heard.text, rules.agent_name):
            return pace.CALLED_S, 0
        if pace.asks_for_time(heard.text):
            return pace.THINKING_S, 0
        span = self.span
        talk = pace.Talk(
            heard,
            rules.language,
            (span.end - span.start) / SPEECH_RATE_HZ,
            span.longest_pause / SPEECH_RATE_HZ,
        )
        if rules.agent_name and not rules.is_careful:
            return pace.short_wait_s(rules.pace, talk), pace.sure_after_s(rules.pace, talk)
        return pace.wait_s(chosen, talk), 0

    def ending(self) -> EndedBy | None:
        """Why the utterance is over, if it is."""
        if self.start is None:
            return None
        if self.remaining is not None and self.remaining <= 0:
            return "pause"
        # Speech that fits the limit gets its pause heard out, unless only the end word could end it.
        reached = self.position if self.rules.end_word else self.speech_end
        return "limit" if reached - self.start >= count(self.rules.max_duration_s) else None
