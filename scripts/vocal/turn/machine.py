"""The turn machine: when a turn starts and ends, what continues or interrupts it, and who was addressed.

A turn is a reply, then the user's answer. Where the microphone stays open between turns there are two
waits. After the short one the words go out. Until the careful one has passed, `holds` keeps the agent
from acting on them, and for a while longer more speech is taken as the rest of the same utterance.
"""

from collections.abc import Callable

from vocal.audio.samples import count
from vocal.providers.base import Transcript
from vocal.turn import address, controls, interruption, pace, phrases
from vocal.turn import events as e
from vocal.turn.endpoint import Edge, Endpointer
from vocal.turn.events import Event
from vocal.turn.interruption import Verdict
from vocal.turn.origin import Origin
from vocal.turn.own_voice import BeyondEcho
from vocal.turn.rules import Rules
from vocal.turn.states import Claim, Last, Phase

_CONTINUES_WITHIN = count(4.0)
_JOINED_UNHEARD_AFTER = count(1.3)
"""More speech than this is no cough and no stop phrase, so it needs no hearing of its own."""
_SCREENED_AFTER = count(1.2)
_ADOPTED_AFTER = count(0.15)
"""Speech that goes on for this long into a turn is its answer, from its first word."""
_STRETCH_GAP = count(0.6)
_LONGEST_STRETCH = count(15)
"""The silence that ends speech for someone else, and the most of it that is held in memory."""
_LONGEST_COURTESY = count(2.0)
"""How long speech that may be for someone else holds the agent back."""
_ANSWER_LIMIT = count(30)
"""A transcription that takes longer counts as failed."""
Progress = Callable[[], tuple[str, str]]
"""The words of the reply that have been played, and those that have not."""


class TurnMachine:
    def __init__(self, rules: Rules, beyond_echo: BeyondEcho = lambda start, end: None) -> None:
        self.endpointer = Endpointer(rules)
        self.origin = Origin(self.endpointer, beyond_echo)
        self.voices = self.origin.voices
        self.phase = Phase.BETWEEN
        self.claim: Claim | None = None
        self.muted = False
        """Nothing is for the agent until the user says "unmute"."""
        self.cue_lead = 0
        """How long before the end of a turn its cue is ordered, so that it adds nothing to the wait."""
        self._out: list[Event] = []
        self._progress: Progress = lambda: ("", "")
        self._last: Last | None = None
        self._listens = False
        self._volume = e.Volume.FULL
        self._opened_at = self._phase_began = self._voiced_at_open = self._cued_for = 0
        self._ticket = self._asked_at = 0
        self._is_asking = False

    @property
    def rules(self) -> Rules:
        return self.endpointer.rules

    @property
    def position(self) -> int:
        return self.endpointer.position

    def holds(self, since: int) -> bool:
        """Whether an action that the agent has wanted since that position must still wait."""
        if self._is_claimed or (self._last and self.position < self._last.sure_at):
            return True
        may_be_call = self.claim is Claim.UNSCREENED and not self.muted and not self.origin.is_background
        return may_be_call and self.position - since < _LONGEST_COURTESY

    def open(self, rules: Rules, reply: Progress | None = None, *, listens: bool = True) -> list[Event]:
        """Begin a turn. Its reply is held until the machine orders another volume."""
        self.endpointer.rules, self._listens, self._opened_at = rules, listens, self.position
        if self.claim is Claim.OTHERS and self.endpointer.silent >= _STRETCH_GAP // 2:
            self._dismiss()
        self._voiced_at_open = self.endpointer.voiced
        if reply:
            self._progress, self._volume = reply, e.Volume.HELD
            self._enter(Phase.HOLDING)
            if listens and self.claim is Claim.OURS and not self.origin.is_echo:
                self._interrupt()
        else:
            self._listen()
        return self._tick()

    def played(self) -> list[Event]:
        """The reply has ended, or was skipped. What is said after it answers it."""
        if self._listens:
            self._settle()
        self._listen()
        return self._tick()

    def close(self) -> None:
        """Nobody waits for the turn any longer. Speech for the agent is still heard out."""
        self._enter(Phase.BETWEEN)

    def settle(self) -> list[Event]:
        """The last utterance is complete: what follows it is a new one."""
        self._settle()
        return self._tick()

    def finish(self) -> list[Event]:
        """End the utterance now, or the turn if there is none."""
        if self.claim and self.origin.is_echo:
            self._dismiss()
        if self.claim is Claim.MORE:
            self._take(continues=True)
        if self.claim is Claim.OURS:
            self._end("asked")
        else:
            self._dismiss()
            self._close_turn()
        return self._tick()

    def discard(self) -> list[Event]:
        """Forget the present speech, and go on."""
        self._dismiss()
        return self._tick()

    def ignore(self) -> None:
        """The speech that has just started belongs to another program."""
        if self.claim in (Claim.UNSCREENED, Claim.MORE):
            self.claim, self.origin.stands_out = Claim.OTHERS, True

    def feed(self, probability: float, level_db: float = 0.0) -> list[Event]:
        """Advance by one frame, which is speech with this probability."""
        if self._is_claimed and not self.voices.admits(probability, level_db):
            probability = 0.0
        edge = self.endpointer.feed(probability)
        self.voices.tick(self.position, level_db)
        if edge in (Edge.STARTED, Edge.RESUMED):
            self.voices.note_onset()
        if (self.claim or edge is Edge.STARTED) and self.endpointer.speech_end == self.position:
            self.voices.note(level_db)
        if edge is Edge.STARTED:
            self._start()
        elif edge is Edge.RESUMED and self.claim is not Claim.UNSCREENED:
            self._withdraw()  # How the speech opens does not go stale. How it ends does.
        elif edge is Edge.PAUSED and self.claim is not Claim.OTHERS and not self._is_asking:
            self._ask()
        if self._is_asking and self.position - self._asked_at > _ANSWER_LIMIT:
            return self.hear(self._ticket, None)
        return self._tick()

    def hear(self, ticket: int, heard: Transcript | None) -> list[Event]:
        """Answer `Transcribe`, with None if that failed. A stale answer is dropped."""
        if self._is_asking and ticket == self._ticket:
            self._is_asking = False
            if self.claim is Claim.UNSCREENED:
                self._screen(heard.text if heard else "")
            elif heard is None or self._is_words(heard.text):
                self._accept(heard)
        return self._tick()

    def _enter(self, phase: Phase) -> None:
        self.phase, self._phase_began = phase, self.position

    def _listen(self) -> None:
        if not self._listens:
            return self._close_turn()
        self._enter(Phase.LISTENING)
        self._out.append(e.Listening())
        if self.rules.cues and self.claim is None and not self.muted:
            self._out.append(e.Cue.LISTENING)
        return None

    def _close_turn(self, *, timed_out: bool = False) -> None:
        if self.phase is not Phase.BETWEEN:
            self._enter(Phase.BETWEEN)
            self._out.append(e.Closed(timed_out))

    def _interrupt(self) -> None:
        if self.phase in (Phase.HOLDING, Phase.SPEAKING):
            self._out.append(e.Interrupted())
            self._listen()

    @property
    def _in_turn(self) -> bool:
        return self._listens and self.phase is not Phase.BETWEEN and not self.muted

    @property
    def _is_claimed(self) -> bool:
        return self.claim in (Claim.OURS, Claim.MORE)

    @property
    def _takes_any_speech(self) -> bool:
        return self._in_turn and not self.rules.required_name

    def _start(self, *, follows_others: bool = False) -> None:
        self._out.append(e.Started(self.endpointer.span.start, follows_others))
        self.origin.begin()
        self.claim, self._voiced_at_open, self._asked_at = Claim.UNSCREENED, 0, self.position
        is_expected = (self._last or self._takes_any_speech) and not self.voices.has_company
        if self.endpointer.is_held and not self._last:
            self.origin.stands_out = True
            self._take()
        elif self.voices.usual_db is None or is_expected:
            self._stand_out()

    def _stand_out(self) -> None:
        self.origin.stands_out = True
        if self._last:
            self._withdraw()
            self.claim = Claim.MORE
        elif self._takes_any_speech and self.endpointer.span.start >= self._opened_at:
            self._take()

    def _restart(self, at: int) -> None:
        """Another speaker began there."""
        self._withdraw()
        self.voices.reject(at)
        self._out.append(e.Dismissed())
        self.endpointer.restart(at)
        self._start(follows_others=True)
        if not self.origin.stands_out and self.voices.user_onset() is not None:
            self._stand_out()
        if self.endpointer.paused:
            self._ask()

    def _take(self, *, continues: bool = False, named: bool = False) -> None:
        self._withdraw()
        if continues and self._last:
            self.endpointer.extend(self._last.span)
        is_answer = self._in_turn and self.endpointer.span.start >= self._opened_at
        self.claim, self._last = Claim.OURS, None
        self.origin.claimed = e.Claimed(continues, named and not is_answer, named)
        self._out.append(self.origin.claimed)

    def _ask(self) -> None:
        if self._is_claimed and self.origin.is_echo:
            return self._obey(Verdict.ECHO)
        self._ticket, self._asked_at, self._is_asking = self._ticket + 1, self.position, True
        return self._out.append(e.Transcribe(self._ticket, screens=self.claim is not Claim.OURS))

    def _withdraw(self) -> None:
        if self._is_asking:
            self._is_asking = False
            self._out.append(e.Withdrawn())

    def _dismiss(self) -> None:
        if self.claim:
            self._withdraw()
            if self.claim is Claim.OTHERS:
                self.voices.reject(self.position)
            self.claim = None
            self.endpointer.reset()
            self._out.append(e.Dismissed())

    def _settle(self) -> None:
        if self.claim is Claim.MORE:
            self._take()
            if self.endpointer.paused:
                self._ask()
        elif self._last:
            self._last = None
            self._out.append(e.Settled())

    def _screen(self, text: str) -> None:
        name = self.rules.name
        if self.muted:
            return self._screen_muted(controls.find(text, name))
        if meant := self.origin.is_for_agent(text):
            self._take(named=True)
            if address.is_call_to_stop(text, name):
                self._out.append(e.Cue.STOPPING)
            self._interrupt()
            if self.endpointer.paused:
                self._ask()
        elif meant is not None:
            self.claim = Claim.OTHERS
        elif self.endpointer.paused and self.endpointer.speech_end > self._asked_at:
            self._ask()
        return None

    def _screen_muted(self, control: controls.Control | None) -> None:
        if control is not controls.Control.UNMUTE or self.origin.is_echo:
            self.claim = Claim.OTHERS
        elif self.endpointer.paused:
            self.muted = False
            self._dismiss()
            self._out.append(e.Unmuted())

    def _objection(self, text: str = "") -> Verdict | None:
        is_answer = self.claim is Claim.OURS and self.phase not in (Phase.HOLDING, Phase.SPEAKING)
        return self.origin.objection(text, is_answer=is_answer)

    def _is_words(self, text: str) -> bool:
        """Dismisses the speech if it is not. Words stop the reply."""
        if pace.is_noise(text):
            verdict = Verdict.RESUME
        elif objection := self._objection(text):
            verdict = objection
        elif self.phase is Phase.SPEAKING and self._listens:
            verdict = interruption.judge(text, *self._progress())
        else:
            verdict = Verdict.STOP
        if verdict is Verdict.RESUME and self._last and pace.is_hesitation(text):
            self._last = self._last.drawn_out(self.endpointer.speech_end)  # After "um", more is coming.
        self._obey(verdict)
        return verdict is Verdict.STOP

    def _obey(self, verdict: Verdict) -> None:
        if verdict is Verdict.STOP:
            return self._interrupt() if self._listens else None
        if verdict is Verdict.OTHERS:
            self.claim = Claim.OTHERS
        disturbs = verdict is Verdict.ECHO and self.phase is Phase.SPEAKING
        if disturbs and self.origin.own_voice.is_too_often(self.endpointer.span):
            self._out.append(e.Echoing())
        return self._dismiss()

    def _accept(self, heard: Transcript | None) -> None:
        if self.claim is Claim.MORE:
            name, text = self.rules.agent_name, heard.text if heard else ""
            self._take(continues=not (phrases.is_stop(text, name) or controls.find(text, name)))
            if name and address.is_call_to_stop(text, name):
                self._out.append(e.Cue.STOPPING)
            return self._ask()
        self.endpointer.hear(heard, self.origin.least_wait)
        return self._out.extend([e.Heard(heard.text)] if heard else [])

    def _end(self, reason: e.Reason) -> None:
        endpointer = self.endpointer
        span, sure_after = endpointer.span, endpointer.sure_after
        if self._listens:
            self._interrupt()
        self._withdraw()
        waited = min(endpointer.silent, endpointer.wait or endpointer.silent)
        self._out.append(e.Ended(reason, span.start, span.end, waited, self.origin.is_in_doubt))
        self.voices.accept(is_named=self.origin.claimed.named)
        if self.rules.agent_name and reason == "pause" and not self.rules.end_word:
            open_for = sure_after if self.rules.required_name else max(_CONTINUES_WITHIN, sure_after)
            self._last = Last(span, span.end + sure_after, span.end + open_for)
        else:
            self._out.append(e.Settled())
        self.claim = None
        endpointer.reset()
        if self.phase is Phase.LISTENING:
            self._enter(Phase.BETWEEN)

    def _tick(self) -> list[Event]:
        """Whatever the passing of time decides, after all that has been decided already."""
        if self.claim:
            self._tick_speaker()
        if self.claim in (Claim.UNSCREENED, Claim.OTHERS):
            self._tick_unclaimed()
        if self._is_claimed:
            self._tick_claimed()
        if self._last and self.claim is not Claim.MORE and self.position >= self._last.until:
            self._settle()
        self._tick_turn()
        out, self._out = self._out, []
        return out

    def _tick_speaker(self) -> None:
        """Notice the user's voice coming in over other speech, or right after it."""
        origin = self.origin
        if not origin.stands_out and not self._is_claimed:
            if (at := self.voices.user_onset()) is not None:
                self._restart(at) if origin.follows_other_speech(at) else self._stand_out()
        elif self._is_claimed and self.phase is not Phase.LISTENING:
            return
        elif at := origin.louder_voice(is_claimed=self._is_claimed):
            self._restart(at)
        elif self.claim is Claim.OTHERS and (at := origin.next_phrase(self._asked_at)):
            self._restart(at)
            origin.joins_talk = True

    def _tick_unclaimed(self) -> None:
        endpointer = self.endpointer
        goes_on = endpointer.voiced - self._voiced_at_open >= _ADOPTED_AFTER
        if self._takes_any_speech and self.origin.stands_out and goes_on:
            self._take()
        elif self._is_asking:
            return
        elif endpointer.silent >= _STRETCH_GAP or self.position - endpointer.span.start >= _LONGEST_STRETCH:
            self._dismiss()
        elif self.claim is Claim.UNSCREENED and self.position - self._asked_at >= _SCREENED_AFTER:
            self._ask()

    def _tick_claimed(self) -> None:
        endpointer = self.endpointer
        over_reply = self._listens and self.phase in (Phase.HOLDING, Phase.SPEAKING)
        if over_reply and endpointer.voiced >= interruption.CERTAIN_AFTER:
            self._obey(self._objection() or Verdict.STOP)
        elif self.claim is Claim.MORE:
            if endpointer.voiced >= _JOINED_UNHEARD_AFTER and not endpointer.paused and not over_reply:
                verdict = self._objection() or Verdict.STOP
                self._take(continues=True) if verdict is Verdict.STOP else self._obey(verdict)
        else:
            closing = endpointer.remaining is not None and endpointer.remaining <= self.cue_lead
            if self.rules.cues and closing and self._cued_for != endpointer.speech_end:
                self._cued_for = endpointer.speech_end
                self._out.append(e.Cue.GOT_IT)
            if reason := endpointer.ending():
                self._end(reason)

    def _tick_turn(self) -> None:
        waited, max_wait_s = self.position - self._phase_began, self.rules.max_wait_s
        is_overdue = max_wait_s is not None and waited >= count(max_wait_s)
        if self.phase is Phase.HOLDING and not self.holds(self._phase_began):
            # Speech for someone else that goes on would become the answer, so give it the time to show that.
            if self.claim is None or not self.origin.stands_out or waited >= _STRETCH_GAP:
                self._enter(Phase.SPEAKING)
        elif (
            self.phase is Phase.LISTENING
            and is_overdue
            and (self.claim in (None, Claim.OTHERS) or self.muted)
        ):
            self._close_turn(timed_out=True)
        if self.phase is Phase.SPEAKING:
            voiced = self.endpointer.voiced if self._listens and self._is_claimed else 0
            volume = interruption.volume(voiced, self.origin.may_be_user)
            if volume is not self._volume:
                self._volume = volume
                self._out.append(volume)
