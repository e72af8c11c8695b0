"""What vocal says of its own hearing: a microphone that is dead or shut, and speech that is left out."""

from vocal.audio.samples import SPEECH_RATE_HZ, count
from vocal.hearing.voice.matcher import Known
from vocal.turn import address, missed
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn.floor import Floor
from vocal.turn.judge import Reason
from vocal.turn.liveness import News
from vocal.turn.result import Failure, Turn

LEFT_OUT_NOTE = "left out: there was speech that did not reach you, because {why}."
_WAY_BACK = "I left out a voice that I don't know. If that was you, say: {name}, it's me."
_LEARNING = (
    "I'm learning your voice, to tell it from others. "
    "That stays on this machine, and vocal me forget removes it."
)
_CANNOT_MATCH = "I can't tell your voice from others, so an approval needs the phrase, and a risky one a key."
_HALF_DUPLEX = "I keep hearing myself, so at times I won't listen while I speak. Headphones avoid that."
_TOLD_EVERY = count(600)


class Notices:
    def __init__(self, floor: Floor, no_signal: Failure, out: list[c.Command]) -> None:
        self.unsaid: list[str] = []
        """What a session has to say for itself, at the next chance."""
        self.rules = floor.rules
        """Those between turns."""
        self.dead_words = f"{News.DEAD.value} {no_signal[1]}"
        self.unmentioned = ""
        """What must be said even with no session."""
        self.left_out: Reason | None = None
        """Why speech was left out since the last words."""
        self._floor, self._out, self._told_at = floor, out, -_TOLD_EVERY
        self._was_half_duplex = False

    def tell(self, words: str) -> None:
        """Only a session has words of its own."""
        self.unsaid += [words] * bool(self.rules.agent_name)

    def of_voice(self, event: e.VoiceKnown) -> None:
        if event.is_first or (event.known is Known.FAILING and self._floor.scene.known is not Known.FAILING):
            self.tell(_LEARNING if event.is_first else _CANNOT_MATCH)

    def of_half_duplex(self) -> None:
        """Once, since saying it is more sound to echo."""
        if not self._was_half_duplex:
            self._was_half_duplex = True
            self.tell(_HALF_DUPLEX)

    def of_signal(self, news: News, *, has_reply: bool) -> None:
        words = self.dead_words if news is News.DEAD else news.value
        self._out.append(c.Notice(words))
        if news is News.BACK and self.dead_words in self.unsaid:
            self.unsaid.remove(self.dead_words)  # It was over before it could be said.
        elif self.rules.agent_name:
            self.unsaid.append(words)
        elif news is News.DEAD:
            self.unmentioned = words
        else:
            # With no session, words of our own over a live microphone could pass for the answer.
            self.unmentioned = ""
            self._out += [] if has_reply else [c.StopSpeaking(), c.Cue.LISTENING]

    def of_left_out(self, left_out: c.LeftOut, *, has_reply: bool, is_hearing: bool) -> None:
        """Never in silence. The way back in is said seldom, unless the voice has called the agent."""
        floor, name = self._floor, address.proper(self.rules.name)
        if floor.missed.add(left_out, (left_out.end - left_out.start) / SPEECH_RATE_HZ):
            line = f"Left out, because {missed.why(left_out.reason, name)}."
            self._out += [c.Cue.LEFT_OUT, c.Notice(f'{line} Say "send that" to deliver it.')]
            self.left_out = left_out.reason
            if left_out.reason is Reason.UNCLEAR and floor.rules.asks_permission and not has_reply:
                self.tell("I could not make that out.")  # It may have been the answer, so ask again.
        since = floor.position - self._told_at
        is_due = since >= _TOLD_EVERY // (40 if left_out.is_named else 1) and left_out.is_told
        if left_out.reason is Reason.OTHER_VOICE and is_due and not (has_reply or is_hearing):
            self._told_at = floor.position
            self.tell(_WAY_BACK.format(name=name))

    def note_on(self, unanswered: Turn) -> None:
        """The agent must not take speech that was left out for silence."""
        if self.left_out:
            unanswered.notes.append(LEFT_OUT_NOTE.format(why=missed.why(self.left_out, self.rules.name)))
        self.left_out = None
