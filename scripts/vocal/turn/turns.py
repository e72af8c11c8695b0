"""One turn at a time: the machine, how far its reply has got, and the words that come back.

Sound never runs ahead of what is known about it. While a transcript is late, frames wait here in order.
"""

from collections import deque
from dataclasses import dataclass, replace

from vocal.audio.cues import GOT_IT_S
from vocal.audio.frame import Frame
from vocal.audio.samples import SPEECH_RATE_HZ, count
from vocal.audio.vad import FRAME
from vocal.text.fillers import words as words_in
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import following, missed, phrases, standing
from vocal.turn.commands import Command
from vocal.turn.events import Sound
from vocal.turn.floor import Floor
from vocal.turn.liveness import Liveness, News
from vocal.turn.manner import Manner
from vocal.turn.notices import Notices
from vocal.turn.requests import Enter
from vocal.turn.result import CUT_NOTE, Failure, Turn
from vocal.turn.rules import Rules
from vocal.turn.stage import Phase

_SLOW_VOICE = (
    "This machine is slow for this voice, so I pause between phrases. Run vocal doctor to choose another."
)
NO_SIGNAL_NOTE = "no sound: the microphone gave only zeros. It is muted, or it passes only speech."
_SENT_NOTE = "sent late: vocal had left this out, because {why}, and the user asked for it to be sent."
_LET_IN = "I'm listening to this voice now. Please say that again, or say: send that."
_FRESH_S = 0.12
"""Sound that is no older than this counts as the present."""


@dataclass
class _Reply:
    text: str
    reached: int = 0
    heard_until: int | None = None
    """Where the user began, after which they were no longer listening."""
    is_over: bool = False
    awaits_answer: bool = True


@dataclass(frozen=True)
class _Ending:
    """An utterance whose final words are being found."""

    ended: c.Ended
    claimed: c.Claimed
    turn: Turn
    speech_ended_at: float


class Turns:
    def __init__(self, opening: e.Opening, out: list[Command]) -> None:
        self.floor = Floor(opening.rules)
        self.manner, self.liveness = Manner(), Liveness()
        self.between = opening.rules
        self.turn: Turn | None = None
        """The open one. It is filled in as it goes."""
        self.finished: deque[Turn] = deque()
        """Turns that are over, and utterances between turns."""
        self.notices = Notices(self.floor, opening.no_signal, out)
        self.sound = Sound.OPEN
        self.failure: Failure | None = None
        self.heard_at = float("-inf")
        self.late: deque[e.Timed | Enter] = deque()
        self.to_send: deque[range] = deque()
        """The positions of left-out speech that a button has asked for."""
        self._opening, self._out = opening, out
        self._reply: _Reply | None = None
        self._ending: _Ending | None = None
        self._claimed, self._adjusted = c.Claimed(), c.Adjust(yields=False, is_shut=False)
        self._listens = True
        self._was_slow = self._is_half_duplex = False
        self._cut_at = -1
        """Where the sound last broke off in mid-speech, which may not have been judged yet."""
        self._replies = self._answers_from = 0
        self._before = ""
        self._recalled: c.LeftOut | None = None

    @property
    def no_signal(self) -> str | None:
        """What to show while the microphone is dead."""
        return self.notices.dead_words if self.liveness.is_dead else None

    @property
    def _is_finishing(self) -> bool:
        return bool(self._ending or self._recalled)

    @property
    def is_hearing(self) -> bool:
        """Whether words for the agent are on their way."""
        return self.floor.is_claimed or self._is_finishing

    @property
    def is_stalled(self) -> bool:
        return self.floor.needs_answer or self._is_finishing

    @property
    def awaits_words(self) -> bool:
        return self.floor.awaited.is_open or self._is_finishing

    def has_heard(self, at: float) -> bool:
        """Whether all sound up to that time has been judged."""
        is_fresh = self.sound is not Sound.OPEN or self.heard_at >= at - _FRESH_S
        return is_fresh and not self.late and not self.is_stalled

    def is_clear(self, at: float, since: int) -> bool:
        """Whether what has been wanted since that time and position may go ahead."""
        return self.has_heard(at) and (self.sound is not Sound.OPEN or not self.floor.holds(since))

    def hurry(self) -> None:
        """In a quiet room the sound comes in batches. Any order ends that."""
        self._out.append(self._adjusted)

    def configure(self, rules: Rules) -> None:
        """A remark ends by itself, even for someone who ends their answers with a word."""
        self.between = self.notices.rules = replace(rules, end_word=None) if rules.agent_name else rules
        if not self.turn:
            self._use(0, self.between)

    def _use(self, caller: int, rules: Rules) -> None:
        self.floor.endpointer.rules = rules
        self._out.append(c.Use(caller, rules.name))

    def begin(
        self, caller: int, rules: Rules, words: str | None, *, listens: bool = True, is_whole: bool = True
    ) -> Turn:
        """`words` is None for speech that the caller has brought."""
        self.turn = turn = Turn()
        self._listens, self._answers_from = listens, 0
        self._use(caller, rules)
        if words != "":
            self._reply, self.floor.is_at_question = _Reply(words or ""), False
            self._speak(words, is_whole=is_whole)
        self._obey(self.floor.open(rules, speaks=words != "", listens=listens))
        return turn

    def add(self, words: str, *, is_last: bool, awaits_answer: bool) -> None:
        """More of a reply that was not whole. One that awaits no answer can still be interrupted."""
        if reply := self._reply:
            reply.text, reply.awaits_answer = f"{reply.text} {words}".strip(), awaits_answer
            self._out.append(c.SpeakMore(words, is_last))

    def _speak(self, words: str | None, *, is_whole: bool = True) -> None:
        self._replies += 1
        rate_wpm = self.manner.rate_wpm(self.floor.rules.rate_wpm)
        self._out.append(c.Speak(self._replies, words, self.manner.gain, rate_wpm, is_whole))

    def mention(self, words: str) -> bool:
        """Say something while the machine stands still. False if a reply is in the way."""
        if not self._reply:
            self._speak(words)
            self._out.append(c.Volume.FULL)
        return not self._reply

    def abandon(self) -> None:
        """Nobody waits for the open turn any longer. Speech for the agent is still heard out."""
        self._stop_reply()
        self.floor.close()
        if self._ending and self._ending.turn is self.turn:
            self._ending = replace(self._ending, turn=replace(self._ending.turn, notes=[]))
        self._leave()

    def _leave(self) -> None:
        self.turn = None
        self._obey([])
        self._use(0, self.between)

    def settle(self) -> None:
        self._obey(self.floor.settle())

    def discard(self) -> None:
        self._obey(self.floor.discard())

    def hear(self, event: e.Transcribed | e.Previewed | e.Finished | e.Recalled, at: float) -> None:
        match event:
            case e.Transcribed(ticket, heard, meaning):
                self._obey(self.floor.hear(ticket, heard, meaning))
            case e.Previewed(text) if self.floor.is_claimed:
                self._out.append(c.WordsSoFar(text, at_pause=False))
            case e.Finished() if self._ending:
                self._deliver(self._ending, event, at)
            case e.Recalled(found) if self._recalled:
                self._deliver_late(self._recalled, found)

    def send_missed(self, within: range | None = None) -> bool:
        """Deliver the speech that was left out there, or else last. False if there is none."""
        if stretch := self.floor.missed.take(within):
            self._recalled = stretch[-1]
            self._out.append(c.Recall(tuple(one.start for one in stretch)))
        return bool(stretch)

    def _deliver_late(self, left_out: c.LeftOut, found: e.Finished) -> None:
        self._recalled = None
        if not found.text:
            return self.notices.tell("I could not make that out. Please say it again.")
        notes = [*found.notes, _SENT_NOTE.format(why=missed.why(left_out.reason, self.between.name))]
        notes += [standing.VOICE_NOTE] * (not left_out.is_users)
        late = Turn("speech", found.text, found.raw_text, "meanwhile", may=("hold", "pass on"), notes=notes)
        return self.finished.append(replace(late, is_late=True))

    def know_voice(self, event: e.VoiceKnown) -> None:
        self.notices.of_voice(event)
        self.floor.scene.known = event.known

    def _tell_of_signal(self, news: News | None) -> None:
        notices = self.notices
        if news:
            notices.of_signal(news, has_reply=bool(self._reply))
        if notices.unmentioned and self.mention(notices.unmentioned):
            notices.unmentioned = ""

    def _account_for_silence(self, turn: Turn) -> None:
        """A dead microphone is never passed off as a user who said nothing."""
        rules = self.floor.rules
        self._tell_of_signal(self.liveness.went_unanswered(rules.max_wait_s or 0))
        if self.liveness.is_dead and self.liveness.may_be_gated:
            turn.notes.append(NO_SIGNAL_NOTE)
        elif self.liveness.is_dead and not rules.is_reading:  # No agent waits on a reading.
            turn.failure = self._opening.no_signal

    def step(self) -> bool:
        """Act on the oldest event that is waiting, if that can be done."""
        if self.to_send and not self.is_hearing:
            self.settle()  # Or the rest of the last utterance would take the place of these words.
            self.send_missed(self.to_send.popleft())
            return True
        if not self.late or self.is_stalled:
            return False
        match self.late.popleft():
            case Frame() as frame:
                self.heard_at, self._is_half_duplex = frame.at, frame.is_half_duplex
                if frame.is_half_duplex and not self.turn:  # In a turn, it would cover the answer.
                    self.notices.of_half_duplex()
                self._tell_of_signal(self.liveness.feed(frame))
                self._obey(self.floor.feed(frame))
            case e.Played() as played if self._reply and played.number == self._replies:
                self._play(self._reply, played)
            case e.SoundChanged() as change:
                self._change(change)
            case e.Cut():
                endpointer = self.floor.endpointer
                if self.floor.claim and (not endpointer.paused or endpointer.is_unfinished):
                    self._cut_at = self.floor.position
            case e.Button(is_held):
                was_held, self.floor.endpointer.is_held = self.floor.endpointer.is_held, is_held
                if was_held and not is_held and self.floor.is_claimed:
                    self._finish()
            case Enter() if self.turn:
                self._end_reply() if self._reply else self._finish()
        if self._reply and self._reply.is_over and self.floor.phase is Phase.SPEAKING:
            self._end_reply()
        return True

    def _play(self, reply: _Reply, played: e.Played) -> None:
        assert self.turn
        reply.text = max(played.text or "", reply.text, key=len)
        reply.reached, reply.is_over, self.turn.sounded_at = played.reached, played.is_over, played.sounded_at
        self.floor.is_at_question = following.awaits_answer(
            reply.text[: reply.reached][-200:], reply.text[reply.reached :][:200]
        )
        if played.is_slow and played.is_over and not self._was_slow:
            self._was_slow = True
            self.notices.unsaid.append(_SLOW_VOICE)
        if played.failure:
            self._finish(played.failure)

    def _change(self, change: e.SoundChanged) -> None:
        was_lost, self.failure = self.sound is Sound.LOST, change.failure
        self.sound = Sound.OPEN if change.sound is Sound.NEW else change.sound
        if self.sound is Sound.OPEN:
            # The cue is ordered early, so that it sounds as the turn ends and adds nothing to the wait.
            self.floor.cue_lead = count(change.latency_s + GOT_IT_S)
        if change.sound is Sound.NEW:
            self.liveness.begin()
            self.floor.scene.forget()
            self.floor.follow_ups.close()
        elif change.sound is Sound.AWAY:  # The next page may have another microphone.
            self.liveness = Liveness()
        elif change.sound is Sound.ENDED:
            self._finish(change.failure)
        elif change.sound is Sound.LOST and not was_lost:
            self.notices.unsaid.append("The sound was lost for a moment. I'm listening again.")
            self.notices.unsaid += ["I may have missed some of your words."] * bool(self.floor.claim)
            self._cut_at = self.floor.position
            self._finish()

    def _end_reply(self) -> None:
        is_progress, turn = self._reply and not self._reply.awaits_answer, self.turn
        self._stop_reply()
        if is_progress and turn:
            self.floor.close()
            return self._hand_over(turn)
        self._answers_from = self.floor.position
        return self._obey(self.floor.played())

    def _stop_reply(self, *, where_user_began: bool = False) -> None:
        if (reply := self._reply) and self.turn:
            self._reply = None
            at = reply.heard_until if where_user_began and reply.heard_until is not None else reply.reached
            self.turn.spoken, self.turn.unspoken = reply.text[:at].strip(), reply.text[at:].strip()
            self._out.append(c.StopSpeaking())

    def _finish(self, failure: Failure | None = None) -> None:
        """End the utterance and the turn now, with the words so far."""
        if turn := self.turn:
            turn.failure = turn.failure or failure
        self._stop_reply()
        self._obey(self.floor.finish())
        if turn and self.turn is turn and not self._listens:  # An utterance has ended beside it.
            self._obey(self.floor.finish())

    def _obey(self, commands: list[Command]) -> None:
        for command in commands:
            self._out.append(command)
            match command:
                case c.Claimed():
                    self._claimed = command
                case c.Volume() if reply := self._reply:
                    began = reply.reached if reply.heard_until is None else reply.heard_until
                    reply.heard_until = None if command is c.Volume.FULL else began
                case c.Interrupted() if self.turn:
                    self.turn.interrupted = True
                    self._stop_reply(where_user_began=True)
                case c.Closed(timed_out) if self.turn:
                    self._stop_reply()
                    if timed_out:
                        self._account_for_silence(self.turn)
                    self.notices.note_on(self.turn)
                    self._hand_over(self.turn)
                case c.Ended():
                    turn = self.turn if self.turn and self._listens else Turn(arrived="meanwhile")
                    behind_s = (self.floor.position - command.at) / SPEECH_RATE_HZ
                    self._ending = _Ending(command, self._claimed, turn, self.heard_at - behind_s)
                case c.LeftOut():
                    self.notices.of_left_out(command, has_reply=bool(self._reply), is_hearing=self.is_hearing)
                case c.Remember("claimed"):
                    self.notices.tell(_LET_IN)
                case c.Unmuted():
                    self.notices.unsaid.append("I'm listening.")
        adjusted = c.Adjust(self.floor.yields, not self.floor.rules.barge_in)
        if adjusted != self._adjusted and (self.turn or adjusted.yields != self._adjusted.yields):
            self._adjusted = adjusted if self.turn else replace(self._adjusted, yields=False)
            self.hurry()

    def _hand_over(self, turn: Turn) -> None:
        turn.half_duplex = self._is_half_duplex
        if turn is self.turn:
            self._leave()
        self.finished.append(turn)

    def _deliver(self, ending: _Ending, found: e.Finished, at: float) -> None:
        ended, turn, text, claimed = ending.ended, ending.turn, found.raw_text, ending.claimed
        before, name = self._before if claimed.continues else "", self.floor.rules.name
        self.notices.left_out = None
        if text and words_in(text) != words_in(before):
            self._obey(standing.conclude(turn, found, ended, claimed, self.floor.scene, name))
        if turn.text:
            if "pass on" in turn.may:
                self.floor.follow_ups.open(ended.at, is_addressed=not claimed.is_unaddressed)
            turn.notes += [CUT_NOTE] * (ended.began < self._cut_at or self.liveness.has_cut_speech)
            is_farewell = phrases.is_farewell(turn.raw_text, name) and "goodbye" in turn.may
            turn.outcome = "truncated" if ended.reason == "limit" else "stop" if is_farewell else "speech"
            turn.arrived = "continuation" if before else "meanwhile" if claimed.remark else turn.arrived
            turn.overlapped = turn.interrupted or ended.began < self._answers_from
            turn.speech_ended_at, turn.endpointing_s = ending.speech_ended_at, ended.waited / SPEECH_RATE_HZ
            turn.stt_s = max(0.0, at - ending.speech_ended_at - turn.endpointing_s)
        turn.failure = found.failure or turn.failure
        self.floor.answered_late(FRAME * sum(isinstance(event, Frame) for event in self.late))
        self._before, self._ending, self._cut_at = turn.raw_text or before, None, -1
        self._hand_over(turn)
