"""Who has the floor: which speech is taken for the agent, when it ends, and what it continues or interrupts.

A turn is a reply, then the user's answer. Where the microphone stays open between turns there are two
waits. After the short one the words go out. Until the careful one has passed, `holds` keeps the agent
from acting on them, and for a while longer more speech is taken as the rest of the same utterance.

What speech means and whose it is, the floor leaves to `judge`, and how far the turn has got to `stage`.
"""

from dataclasses import replace

from vocal.audio.frame import Frame
from vocal.audio.samples import count
from vocal.hearing.heard import Heard
from vocal.hearing.who import Speaker
from vocal.providers.base import Transcript
from vocal.turn import commands as c
from vocal.turn import pace
from vocal.turn.awaited import AwaitedWords
from vocal.turn.commands import Command
from vocal.turn.controls import Control
from vocal.turn.endpoint import Edge, EndedBy, Endpointer
from vocal.turn.judge import Reason, Situation, Verdict, judge, may_change
from vocal.turn.meaning import Meaning
from vocal.turn.missed import Missed
from vocal.turn.rules import Rules
from vocal.turn.scene import Scene
from vocal.turn.sequel import CONTINUES_WITHIN, FollowUps, LastUtterance
from vocal.turn.speech import Claim, Speech
from vocal.turn.stage import Phase, Stage

_HEARD_EVERY = count(1.2)
"""In speech that has not been taken yet. No more of a pause than this passes before words are known."""
_ONSET = count(0.16)
"""The soft start of a word. Speech that goes on for this long into a turn is its answer."""
_STRETCH_GAP = count(0.6)
"""The silence that ends speech which is not for the agent."""
_LONGEST_STRETCH = count(15)
_CERTAIN_AFTER = count(1.8)
"""Longer than any echo of a held voice, and than any cough. Other talk holds the agent no longer."""


class Floor:
    def __init__(self, rules: Rules) -> None:
        self.endpointer = Endpointer(rules)
        self.scene = Scene(self.endpointer)
        self.awaited = AwaitedWords(self.endpointer)
        self.missed, self.follow_ups = Missed(), FollowUps()
        self.muted = False
        """Nothing is for the agent until the user says "unmute"."""
        self.cue_lead = 0
        """How long before the end of a turn its cue is ordered, so that it adds nothing to the wait."""
        self.is_at_question = False
        """The reply is where anything said would answer it."""
        self._out: list[Command] = []
        self._stage = Stage(self.endpointer, self._out)
        self._speech = Speech()
        self._last: LastUtterance | None = None
        self._began_in_turn = False
        self._voiced_at_open = self._cued_for = 0
        self._withheld_from: int | None = None

    @property
    def rules(self) -> Rules:
        return self.endpointer.rules

    @property
    def phase(self) -> Phase:
        return self._stage.phase

    @property
    def position(self) -> int:
        return self.endpointer.position

    @property
    def claim(self) -> Claim | None:
        """None while nobody speaks."""
        return None if self.endpointer.start is None else self._speech.claim

    @property
    def is_claimed(self) -> bool:
        return self.claim in (Claim.TAKEN, Claim.AFTERTHOUGHT)

    @property
    def needs_answer(self) -> bool:
        """Whether the next frame must wait for the transcript. A slow engine so changes no decision."""
        longest = _HEARD_EVERY if self.is_claimed else _STRETCH_GAP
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
        return may_be_call and (self._follows_up or self.position - since < _CERTAIN_AFTER)

    def open(self, rules: Rules, *, speaks: bool = False, listens: bool = True) -> list[Command]:
        """Begin a turn. Its reply is held until the floor orders another volume."""
        self.endpointer.rules = rules
        self._stage.open(speaks=speaks, listens=listens)
        if self.claim and self._speech.reason and self.endpointer.silent >= _STRETCH_GAP // 2:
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

    def _note_withheld(self, *, is_over: bool) -> None:
        """Account for faint speech beside the user's own, which no engine hears."""
        levels = self.scene.levels
        if not is_over and levels.leaves_out and self._withheld_from is None:
            self._withheld_from = levels.soft_from
            self._out.append(c.OthersFrom(levels.faded_at))
        elif is_over and self._withheld_from is not None:
            is_users = not levels.has_company
            self._out.append(c.LeftOut(self._withheld_from, self.position, Reason.FAINT, is_users, is_users))
            self._withheld_from = None

    def hear(self, ticket: int, heard: Heard | None, meaning: Meaning) -> list[Command]:
        """Answer `Transcribe`, with None if that failed. A stale answer is dropped."""
        if self.awaited.takes(ticket):
            self._judge(heard, meaning)
        return self._tick()

    def _judge(self, heard: Heard | None, meaning: Meaning) -> None:
        speech, endpointer, last = self._speech, self.endpointer, self._last
        now, known = self._situation(), heard or Heard(Transcript(""))
        speech.speaker = self.scene.speaker(
            known, meaning, is_whole=now.is_whole, began=endpointer.span.start, is_faint=now.is_faint
        )
        speech.meaning, speech.heard, speech.reason = meaning, heard, None
        verdict = judge(meaning, speech.speaker, now)
        if last and meaning.is_hesitation:  # After "um", more is coming.
            self._last = last.drawn_out(endpointer.speech_end)
        elif last and last.is_unfinished and meaning.control is Control.MINUTE and verdict is Verdict.TAKE:
            self._last, verdict = last.drawn_out(endpointer.speech_end, count(pace.THINKING_S)), Reason.NOISE
        if isinstance(verdict, Reason):
            self._leave_out(verdict)
        elif verdict is Verdict.TAKE:
            self._accept(heard)
        elif verdict is Verdict.UNMUTE:
            self.muted = False
            self._out.append(c.Unmuted())
            self._dismiss()
        elif verdict is Verdict.LET_IN:
            self._let_in()
        if self.claim is Claim.UNJUDGED and endpointer.paused and not self.awaited.is_current:
            self._ask()

    def _let_in(self) -> None:
        if self._speech.speaker is not Speaker.USER:
            self.scene.note_doubt(was_other=True)
            self._speech.speaker = Speaker.UNSURE
        self._out += [c.Remember("claimed"), c.Cue.LISTENING]
        self.follow_ups.open(self.endpointer.speech_end)
        self._dismiss()

    def _situation(self) -> Situation:
        speech, levels, began = self._speech, self.scene.levels, self.endpointer.span.start
        is_over_reply, is_taken = self._stage.has_reply_in_way, speech.claim is Claim.TAKEN
        return Situation(
            is_whole=self.awaited.is_whole,
            is_taken=is_taken,
            is_called=speech.is_vouched_for,
            is_awaited=self._takes_user and began >= self._stage.opened_at - _STRETCH_GAP,
            is_answer=is_taken and not is_over_reply,
            is_over_talk=is_over_reply and self.phase is Phase.SPEAKING and not self.is_at_question,
            follows_up=self._follows_up or speech.claim is Claim.AFTERTHOUGHT,
            can_send=self.missed.was_just_told and not self.rules.required_name,
            has_missed=self.missed.has_any and not self.rules.required_name,
            needs_name=bool(self.rules.required_name) and not self.is_claimed,
            is_muted=self.muted and not speech.claimed.is_held,
            is_held=speech.claimed.is_held or self.endpointer.is_held,
            is_echo=self.scene.is_echo,
            is_faint=levels.is_faint,
            has_faint_company=levels.has_company,
            is_crowded=not self.is_claimed and (speech.joins_talk or levels.is_conversation),
        )

    def _leave_out(self, reason: Reason) -> None:
        speech = self._speech
        speech.reason = reason
        # A yes that came too early for a permission must not count with the next sound.
        is_final = speech.claim is Claim.AFTERTHOUGHT or self.rules.asks_permission
        if may_change(reason, speech.meaning) and not is_final and self.endpointer.paused:
            return
        if reason is Reason.ECHO and self.phase is Phase.SPEAKING and self.scene.echoes_too_often():
            self._out.append(c.Echoing())
        if reason in (Reason.NOISE, Reason.UNCLEAR, Reason.FOLLOWING, Reason.ECHO) and self.is_claimed:
            self._dismiss()
        else:
            speech.claim = Claim.LEFT_OUT

    def _accept(self, heard: Heard | None) -> None:
        speech, endpointer = self._speech, self.endpointer
        meaning, is_new = speech.meaning, speech.claim is not Claim.TAKEN
        if is_new:
            self._take(continues=self._continues(), is_called=meaning.is_named or meaning.stop is not None)
            self._out += [c.Cue.STOPPING] * (meaning.stop is not None)
        self._stage.interrupt()
        if not endpointer.paused:
            return
        if is_new and meaning.is_only_name and self.awaited.is_current:
            endpointer.wait = count(pace.CALLED_S)
            self._out += [c.Cue.LISTENING] * self.rules.cues
        elif not self.awaited.is_current or (is_new and (self.rules.billed or speech.claimed.continues)):
            self._ask()
        elif heard and heard.intrusions and self._is_broken_into(heard):
            self._end("pause")
        else:
            # Faint words may be someone else's, so the user gets longer to speak up.
            is_in_doubt = self.scene.levels.is_faint and not speech.claimed.is_called
            endpointer.hear(heard.transcript if heard else None, _CERTAIN_AFTER * is_in_doubt)
            self._out += [c.WordsSoFar(heard.text)] if heard else []

    def _is_broken_into(self, heard: Heard) -> bool:
        """If someone else has the last word, the user has finished."""
        has_last_word = heard.intrusions[-1][1] >= self.endpointer.speech_end
        return has_last_word and not (self.rules.end_word or self.endpointer.is_held)

    def _continues(self) -> bool:
        """Whether the present words are the rest of the utterance before."""
        speech, last, began = self._speech, self._last, self.endpointer.span.start
        meaning = speech.meaning
        if speech.claim is not Claim.AFTERTHOUGHT or not last or speech.speaker is Speaker.OTHER:
            return False
        # An agent that only listens has taken the last utterance for a whole one.
        only_listens = self.phase is Phase.LISTENING and not self._stage.has_reply
        is_listening = only_listens or began < self._stage.listened_until
        return not last.is_apart_from(meaning) and (last.leads_to(meaning, began) or not is_listening)

    def _listen(self) -> None:
        self._stage.listen(is_quiet=self.claim is None and not self.muted)

    @property
    def _in_turn(self) -> bool:
        return self._stage.is_open and not self.muted

    @property
    def _takes_user(self) -> bool:
        return self._in_turn and not self.rules.required_name

    @property
    def _takes_any_speech(self) -> bool:
        """In company, speech is heard out by the local engine before it is taken."""
        return self._takes_user and not self.scene.has_company

    @property
    def _follows_up(self) -> bool:
        needs_no_name = bool(self.rules.agent_name) and not self.rules.required_name
        return needs_no_name and self.follow_ups.takes(self.endpointer.span.start)

    def _start(self, *, follows_others: bool = False) -> None:
        self._out.append(c.Started(self.endpointer.span.start, follows_others))
        self.scene.begin()
        self.awaited.begin()
        self._speech = Speech(was_expected=self._takes_user or self._follows_up or bool(self._last))
        self._voiced_at_open, levels = 0, self.scene.levels
        if self.endpointer.is_held and not self._last:
            self._speech.stands_out = True
            self._take()
        elif levels.usual_db is None or ((self._last or self._takes_any_speech) and not levels.has_company):
            self._stand_out()

    def _stand_out(self) -> None:
        self._speech.stands_out = True
        if self._last:
            self._withdraw()
            self._speech.claim = Claim.AFTERTHOUGHT
        elif self._takes_any_speech and self.endpointer.span.start >= self._stage.opened_at:
            self._take()

    def _restart(self, at: int) -> None:
        """Another speaker may have begun there."""
        self._speech.reason = self._speech.reason or Reason.FAINT
        self._forget(at)
        self.scene.levels.reject(at)
        self.endpointer.restart(at)
        self._start(follows_others=True)
        if not self._speech.stands_out and self.scene.levels.user_onset(since=at) is not None:
            self._stand_out()
        if self.endpointer.paused:
            self._ask()

    def _take(self, *, continues: bool = False, is_called: bool = False) -> None:
        self._withdraw()
        began, last = self.endpointer.span.start, self._last
        if continues and last:
            self.endpointer.extend(last.span)
        is_answer = self._in_turn and began >= self._stage.opened_at
        is_rest = last is not None and last.leads_to(self._speech.meaning, began)
        is_held = self.endpointer.is_held
        claimed = c.Claimed(
            continues,
            remark=not (continues or is_answer or (self._in_turn and not is_called)),
            is_called=is_called,
            is_held=is_held,
            is_unaddressed=not (is_called or is_held or is_rest or self._takes_user),
        )
        self._speech = replace(self._speech, claim=Claim.TAKEN, claimed=claimed, reason=None)
        self._last, self._began_in_turn = None, self._in_turn
        self._out.append(claimed)

    def _ask(self) -> None:
        self._withdraw()
        if self.is_claimed and self.scene.is_echo:
            return self._leave_out(Reason.ECHO)
        return self._out.append(self.awaited.ask(screens=self.claim is not Claim.TAKEN))

    def _withdraw(self) -> None:
        self._out += self.awaited.withdraw()

    def _forget(self, until: int) -> None:
        self._withdraw()
        self._note_withheld(is_over=True)
        self._out += self._speech.account(self.scene, self.endpointer.span.start, until)
        self._out.append(c.Dismissed())

    def _dismiss(self) -> None:
        if self.claim:
            self._forget(self.endpointer.speech_end)
            if self._speech.reason in (Reason.OTHER_VOICE, Reason.FAINT, Reason.UNADDRESSED, Reason.MUTED):
                self.scene.levels.reject(self.position)
            self.endpointer.reset()

    def _settle(self) -> None:
        if self.claim is Claim.AFTERTHOUGHT:
            self._take()
            if self.endpointer.paused:
                self._ask()
        elif self._last:
            self._last = None
            self._out.append(c.Settled())

    def _end(self, reason: EndedBy) -> None:
        endpointer, rules, claimed = self.endpointer, self.rules, self._speech.claimed
        span, sure_after, levels = endpointer.span, endpointer.sure_after, self.scene.levels
        self._stage.interrupt()
        self._withdraw()
        self._note_withheld(is_over=True)
        waited = min(endpointer.silent, endpointer.wait or endpointer.silent)
        is_faint = levels.is_faint and not claimed.is_called
        self._out.append(c.Ended(reason, span.start, span.end, waited, is_faint, rules.end_word))
        levels.accept(is_named=claimed.is_called)
        has_lapsed = claimed.is_unaddressed and self.follow_ups.has_lapsed(span.end)
        if rules.agent_name and reason == "pause" and not (rules.end_word or has_lapsed):
            open_for = sure_after if rules.required_name else max(CONTINUES_WITHIN, sure_after)
            self._last = LastUtterance(
                span, span.end + sure_after, span.end + open_for, endpointer.is_unfinished
            )
        else:
            self._out.append(c.Settled())
        endpointer.reset()
        if self.phase is Phase.LISTENING:
            self._stage.enter(Phase.BETWEEN)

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
        elif endpointer.silent >= _STRETCH_GAP or self.position - endpointer.span.start >= _LONGEST_STRETCH:
            self._dismiss()
        elif self.claim is Claim.UNJUDGED:
            self._check(_HEARD_EVERY)

    def _tick_claimed(self) -> None:
        endpointer = self.endpointer
        if self._speech.reason:
            if endpointer.silent >= _STRETCH_GAP:
                self._dismiss()
        elif self._stage.has_reply_in_way and endpointer.voiced >= _CERTAIN_AFTER and not endpointer.paused:
            self._check(_CERTAIN_AFTER)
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
            if self.claim is None or not self._speech.stands_out or stage.waited >= _STRETCH_GAP:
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
