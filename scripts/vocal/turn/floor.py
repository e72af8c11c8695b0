"""Who has the floor: which speech is taken for the agent, when it ends, and what it continues or interrupts.

A turn is a reply, then the user's answer. Where the microphone stays open between turns there are two
waits. After the short one the words go out. Until the careful one has passed, `holds` keeps the agent
from acting on them, and for a while longer more speech is taken as the rest of the same utterance.

What speech means and whose it is, the floor leaves to `rulings`, and how far the turn has got to `stage`.
"""

from vocal.audio.frame import Frame
from vocal.audio.samples import count
from vocal.hearing.heard import Heard
from vocal.hearing.who import Speaker
from vocal.turn import commands as c
from vocal.turn.commands import Command
from vocal.turn.endpoint import Edge
from vocal.turn.judge import Reason
from vocal.turn.meaning import Meaning
from vocal.turn.rules import Rules
from vocal.turn.rulings import CERTAIN_AFTER, STRETCH_GAP, Rulings
from vocal.turn.speech import Claim, Speech
from vocal.turn.stage import Phase

_HEARD_EVERY = count(1.2)
"""In speech that has not been taken yet. No more of a pause than this passes before words are known."""
_ONSET = count(0.16)
"""The soft start of a word. Speech that goes on for this long into a turn is its answer."""
_LONGEST_STRETCH = count(15)


class Floor(Rulings):
    @property
    def needs_answer(self) -> bool:
        """Whether the next frame must wait for the transcript. A slow engine so changes no decision."""
        longest = _HEARD_EVERY if self.is_claimed else STRETCH_GAP
        return self.awaited.is_open and self.endpointer.silent >= longest

    @property
    def yields(self) -> bool:
        """Whether any speech would be taken for an interruption."""
        is_disturbed = self.claim is Claim.LEFT_OUT or self.scene.levels.has_company
        return self.phase is Phase.SPEAKING and self._takes_any_speech and not is_disturbed

    def holds(self, since: int) -> bool:
        """Whether an action that the agent has wanted since that position must still wait."""
        if self.is_claimed or (self._last and self.position < self._last.sure_at):
            return True
        is_background = not self._speech.stands_out and self.endpointer.voiced > _ONSET
        may_be_call = self.claim is Claim.UNJUDGED and not self.muted and not is_background
        return may_be_call and (self._follows_up or self.position - since < CERTAIN_AFTER)

    def open(self, rules: Rules, *, speaks: bool = False, listens: bool = True) -> list[Command]:
        """Begin a turn. Its reply is held until the floor orders another volume."""
        self.endpointer.rules = rules
        self._stage.open(speaks=speaks, listens=listens)
        if self.claim and self._speech.reason and self.endpointer.silent >= STRETCH_GAP // 2:
            self._dismiss()
        self._voiced_at_open = self.endpointer.voiced
        if not speaks:
            self._listen()
        elif self.claim is Claim.TAKEN and not (self.scene.is_echo or self._speech.reason):
            self._stage.interrupt()
        return self._tick()

    def played(self) -> list[Command]:
        """The reply has ended, or was skipped. What is said after it answers it."""
        if self._stage.listens:
            self._settle()
        self._listen()
        return self._tick()

    def answered_late(self, unheard: int) -> None:
        """These samples came in while a turn's words were found. To the user, it was still listening."""
        if self._began_in_turn:
            self._stage.listened_until = self.position + unheard

    def close(self) -> None:
        """Nobody waits for the turn any longer. Speech for the agent is still heard out."""
        self._stage.enter(Phase.BETWEEN)

    def settle(self) -> list[Command]:
        """The last utterance is complete: what follows it is a new one."""
        self._settle()
        return self._tick()

    def finish(self) -> list[Command]:
        """End the utterance now, or the turn if there is none."""
        if self.claim and self.scene.is_echo:
            self._speech.reason = Reason.ECHO
        if self.claim and self._speech.reason and self.awaited.is_current:
            self._dismiss()
        if self.claim is Claim.AFTERTHOUGHT:
            self._take(continues=True)
        if self.claim is Claim.TAKEN:
            self._end("asked")
        else:
            self._dismiss()
            self._stage.close()
        return self._tick()

    def discard(self) -> list[Command]:
        """Forget the present speech, and go on."""
        self._speech.reason = None
        self._dismiss()
        return self._tick()

    def feed(self, frame: Frame) -> list[Command]:
        endpointer, levels = self.endpointer, self.scene.levels
        probability, was_paused = frame.probability, endpointer.paused
        if self.is_claimed and not levels.admits(probability, frame.level_db, endpointer.span.start):
            probability = 0.0
        self._note_withheld(is_over=not (self.is_claimed and levels.withholds))
        edge = endpointer.feed(probability)
        levels.tick(self.position, frame.level_db)
        self.scene.note_echo(frame.beyond_echo, is_pause=edge is Edge.PAUSED)
        if edge in (Edge.STARTED, Edge.RESUMED):
            levels.note_onset()
        if self.claim and endpointer.speech_end == self.position:
            levels.note(frame.level_db)
        if edge is Edge.STARTED:
            self._start()
            if frame.is_elsewhere and self.claim is not Claim.TAKEN:
                self._speech = Speech(Claim.LEFT_OUT, stands_out=True, reason=Reason.ECHO)
        elif edge is Edge.RESUMED and self.is_claimed:
            self._withdraw()  # How the speech opens does not go stale. How it ends does.
            self._speech.reason = None
        elif edge is Edge.PAUSED and (
            self.is_claimed or (self.claim is Claim.UNJUDGED and not self.awaited.is_open)
        ):
            self._ask()
        commands = self._tick()
        if self.is_claimed and levels.withholds:
            return [c.Keep.OTHERS if levels.leaves_out else c.Keep.PAUSE, *commands]
        is_pause = was_paused and (self.claim is None or endpointer.paused)
        return [c.Keep.PAUSE if is_pause else c.Keep.SPEECH, *commands]

    def hear(self, ticket: int, heard: Heard | None, meaning: Meaning) -> list[Command]:
        """Answer `Transcribe`, with None if that failed. A stale answer is dropped."""
        if self.awaited.takes(ticket):
            self._judge(heard, meaning)
        return self._tick()

    def _listen(self) -> None:
        self._stage.listen(is_quiet=self.claim is None and not self.muted)

    def _tick(self) -> list[Command]:
        """Whatever the passing of time decides, after all that has been decided already."""
        if self.claim:
            self._tick_speaker()
        if self.claim in (Claim.UNJUDGED, Claim.LEFT_OUT):
            self._tick_unclaimed()
        if self.is_claimed:
            self._tick_claimed()
        if self._last and self.claim is not Claim.AFTERTHOUGHT and self.position >= self._last.until:
            self._settle()
        self._tick_turn()
        out = self._out.copy()
        self._out.clear()
        return out

    def _tick_speaker(self) -> None:
        """Notice the user's voice coming in over other speech, or right after it."""
        speech, endpointer, levels = self._speech, self.endpointer, self.scene.levels
        if not speech.stands_out and not self.is_claimed:
            if (at := levels.user_onset()) is not None:
                self._restart(at) if at - endpointer.span.start > _ONSET else self._stand_out()
        elif self.is_claimed and self.phase is not Phase.LISTENING and not speech.claimed.is_unaddressed:
            return
        elif not speech.is_vouched_for and (at := levels.takeover(surely=self.is_claimed)):
            self._restart(at)
        elif self.claim is Claim.LEFT_OUT and endpointer.resumed_at > self.awaited.asked_at:
            self._restart(max(endpointer.resumed_at, endpointer.speech_end - 2 * _HEARD_EVERY))
            self._speech.joins_talk = True

    def _tick_unclaimed(self) -> None:
        endpointer, speech = self.endpointer, self._speech
        goes_on = endpointer.voiced - self._voiced_at_open >= _ONSET
        if self._takes_any_speech and speech.stands_out and goes_on and speech.speaker is not Speaker.OTHER:
            self._take()
        elif self.awaited.is_open:
            return
        elif endpointer.silent >= STRETCH_GAP or self.position - endpointer.span.start >= _LONGEST_STRETCH:
            self._dismiss()
        elif self.claim is Claim.UNJUDGED:
            self._check(_HEARD_EVERY)

    def _tick_claimed(self) -> None:
        endpointer = self.endpointer
        if self._speech.reason:
            if endpointer.silent >= STRETCH_GAP:
                self._dismiss()
        elif self._stage.has_reply_in_way and endpointer.voiced >= CERTAIN_AFTER and not endpointer.paused:
            self._check(CERTAIN_AFTER)
        elif self.claim is Claim.AFTERTHOUGHT:
            self._check(_HEARD_EVERY)
        else:
            closing = endpointer.remaining is not None and endpointer.remaining <= self.cue_lead
            if self.rules.cues and closing and self._cued_for != endpointer.speech_end:
                self._cued_for = endpointer.speech_end
                self._out.append(c.Cue.GOT_IT)
            if reason := endpointer.ending():
                self._end(reason)

    def _check(self, every: int) -> None:
        """Have speech that has not paused judged as it goes."""
        if self.awaited.is_due(every):
            self._ask()

    def _tick_turn(self) -> None:
        stage = self._stage
        if stage.phase is Phase.HOLDING and not self.holds(stage.phase_began):
            # Speech for someone else that goes on would become the answer, so give it the time to show that.
            if self.claim is None or not self._speech.stands_out or stage.waited >= STRETCH_GAP:
                stage.enter(Phase.SPEAKING)
        elif stage.is_overdue and (self.claim in (None, Claim.LEFT_OUT) or self.muted):
            stage.close(timed_out=True)
        # A sound lowers the voice, and one that is not its echo holds it. Only words stop it.
        if self.endpointer.is_held:
            stage.set_volume(c.Volume.HELD)
        elif stage.listens and self.is_claimed and not self._speech.reason:
            stage.set_volume(c.Volume.HELD if self.scene.may_be_voice else c.Volume.LOWERED)
        else:
            stage.set_volume(c.Volume.FULL)
