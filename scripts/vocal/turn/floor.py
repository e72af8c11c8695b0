"""The turn machine: when a turn starts and ends, what continues or interrupts it, and who was addressed.

A turn is a reply, then the user's answer. Where the microphone stays open between turns there are two
waits. After the short one the words go out. Until the careful one has passed, `holds` keeps the agent
from acting on them, and for a while longer more speech is taken as the rest of the same utterance.
"""

from dataclasses import dataclass, replace
from enum import Enum

from vocal.audio.frame import Frame
from vocal.audio.samples import count
from vocal.turn import commands as c
from vocal.turn import meaning as phrase
from vocal.turn import pace, speaker
from vocal.turn.commands import Command
from vocal.turn.controls import Control
from vocal.turn.endpoint import Edge, Endpointer, Span
from vocal.turn.inquiry import Inquiry
from vocal.turn.judge import Evidence, Judge, Meaning, Verdict
from vocal.turn.rules import Rules

_CONTINUES_WITHIN = count(4.0)
_MORE_HEARD_AFTER = count(1.3)
"""More speech than this is no cough and no stop phrase, and has a voice to match."""
_SCREENED_AFTER = count(1.2)
_LONGEST_NOD = count(1.1)
"""More speech than this is a sentence, however little of it the recogniser makes out."""
_ADOPTED_AFTER = count(0.15)
"""Speech that goes on for this long into a turn is its answer, from its first word."""
_STRETCH_GAP = count(0.6)
_LONGEST_STRETCH = count(15)
"""The silence that ends speech for someone else, and the most of it that is held in memory."""
_LONGEST_COURTESY = count(2.0)
"""How long speech that may be for someone else holds the agent back."""
_LONGEST_UNJUDGED = count(1.2)
"""The most of a pause in claimed speech that may pass before its words are known."""
_CERTAIN_AFTER = count(1.8)
"""Longer than any echo of a voice that is being held, and than any cough."""


class Phase(Enum):
    BETWEEN = "between turns"
    HOLDING = "holding a reply back"
    SPEAKING = "speaking"
    LISTENING = "listening"


class Claim(Enum):
    """Whose the present speech is."""

    UNSCREENED = "not known yet"
    OTHERS = "for someone else"
    MORE = "the rest of the last utterance, if it is words"
    OURS = "for the agent, if it is words"


@dataclass(frozen=True)
class _Last:
    """The utterance that has ended, when it may be acted on, and until when it may be continued."""

    span: Span
    sure_at: int
    until: int
    is_unfinished: bool

    def drawn_out(self, end: int, more: int = 0) -> "_Last":
        later = end - self.span.end + more
        return _Last(
            replace(self.span, end=end), self.sure_at + later, self.until + later, self.is_unfinished
        )


class Floor:
    def __init__(self, rules: Rules) -> None:
        self.endpointer = Endpointer(rules)
        self.judge = Judge(self.endpointer)
        self.voices = self.judge.voices
        self.inquiry = Inquiry(self.endpointer)
        self.phase = Phase.BETWEEN
        self.claim: Claim | None = None
        self.muted = False
        """Nothing is for the agent until the user says "unmute"."""
        self.cue_lead = 0
        """How long before the end of a turn its cue is ordered, so that it adds nothing to the wait."""
        self.is_at_question = False
        """The reply is where anything said would answer it."""
        self._out: list[Command] = []
        self._last: _Last | None = None
        self._listens = self._has_reply = self._began_in_turn = False
        self._volume = c.Volume.FULL
        self._opened_at = self._phase_began = self._voiced_at_open = self._cued_for = 0
        self._listened_until = 0
        self._doubted: Meaning | None = None
        """Of a call that so far sounds like someone else's. It is left out unless more of it follows."""

    @property
    def rules(self) -> Rules:
        return self.endpointer.rules

    @property
    def position(self) -> int:
        return self.endpointer.position

    @property
    def needs_answer(self) -> bool:
        """Whether the next frame must wait for the transcript. A slow engine so changes no decision."""
        longest = _LONGEST_UNJUDGED if self.is_claimed else _STRETCH_GAP
        return self.inquiry.is_open and self.endpointer.silent >= longest

    @property
    def yields(self) -> bool:
        """Whether any speech would be taken for an interruption."""
        is_disturbed = self.claim is Claim.OTHERS or self.voices.has_company
        return self.phase is Phase.SPEAKING and self._takes_any_speech and not is_disturbed

    def holds(self, since: int) -> bool:
        """Whether an action that the agent has wanted since that position must still wait."""
        if self.is_claimed or (self._last and self.position < self._last.sure_at):
            return True
        may_be_call = self.claim is Claim.UNSCREENED and not self.muted and not self.judge.is_background
        return may_be_call and self.position - since < _LONGEST_COURTESY

    def open(self, rules: Rules, *, speaks: bool = False, listens: bool = True) -> list[Command]:
        """Begin a turn. Its reply is held until the machine orders another volume."""
        self.endpointer.rules, self._opened_at = rules, self.position
        self._listens, self._has_reply = listens, speaks
        if self.claim is Claim.OTHERS and self.endpointer.silent >= _STRETCH_GAP // 2:
            self._dismiss()
        self._voiced_at_open = self.endpointer.voiced
        if speaks:
            self._volume = c.Volume.HELD
            self._enter(Phase.HOLDING)
            if listens and self.claim is Claim.OURS and not self.judge.is_echo:
                self._interrupt()
        else:
            self._listen()
        return self._tick()

    def played(self) -> list[Command]:
        """The reply has ended, or was skipped. What is said after it answers it."""
        if self._listens:
            self._settle()
        self._listen()
        return self._tick()

    def answered_late(self, unheard: int) -> None:
        """These samples came in while a turn's words were found. To the user, it was still listening."""
        if self._began_in_turn:
            self._listened_until = self.position + unheard

    def close(self) -> None:
        """Nobody waits for the turn any longer. Speech for the agent is still heard out."""
        self._enter(Phase.BETWEEN)

    def settle(self) -> list[Command]:
        """The last utterance is complete: what follows it is a new one."""
        self._settle()
        return self._tick()

    def finish(self) -> list[Command]:
        """End the utterance now, or the turn if there is none."""
        if self.claim and self.judge.is_echo:
            self._dismiss()
        if self.claim and self._doubted:
            self._is_words(self._doubted)
        if self.claim is Claim.MORE:
            self._take(continues=True)
        if self.claim is Claim.OURS:
            self._end("asked")
        else:
            self._dismiss()
            self._close_turn()
        return self._tick()

    def discard(self) -> list[Command]:
        """Forget the present speech, and go on."""
        self._dismiss()
        return self._tick()

    def feed(self, frame: Frame) -> list[Command]:
        probability, level_db, was_paused = frame.probability, frame.level_db, self.endpointer.paused
        if self.is_claimed and not self.voices.admits(probability, level_db, self.endpointer.span.start):
            probability = 0.0
        edge = self.endpointer.feed(probability)
        self.voices.tick(self.position, level_db)
        self.judge.note_echo(frame.beyond_echo, is_pause=edge is Edge.PAUSED)
        if edge in (Edge.STARTED, Edge.RESUMED):
            self.voices.note_onset()
        if (self.claim or edge is Edge.STARTED) and self.endpointer.speech_end == self.position:
            self.voices.note(level_db)
            if self.claim is Claim.OTHERS and self.judge.is_stranger:
                self.judge.note_stranger()
        if edge is Edge.STARTED:
            self._start()
            if frame.is_elsewhere and self.claim in (Claim.UNSCREENED, Claim.MORE):
                self.claim, self.judge.stands_out = Claim.OTHERS, True
        elif edge is Edge.RESUMED and self.claim is not Claim.UNSCREENED:
            self._withdraw()  # How the speech opens does not go stale. How it ends does.
        elif edge is Edge.PAUSED and (
            self.is_claimed or (self.claim is Claim.UNSCREENED and not self.inquiry.is_open)
        ):
            self._withdraw()
            self._ask()
        commands = self._tick()
        if self.is_claimed and self.voices.withholds:
            return [c.Keep.OTHERS if self.voices.leaves_out else c.Keep.PAUSE, *commands]
        is_pause = was_paused and (self.claim is None or self.endpointer.paused)
        return [c.Keep.PAUSE if is_pause else c.Keep.SPEECH, *commands]

    def hear(self, ticket: int, heard: Evidence | None) -> list[Command]:
        """Answer `Transcribe`, with None if that failed. A stale answer is dropped."""
        if self.inquiry.takes(ticket, is_heard=heard is not None):
            if heard:
                self.judge.note(heard)
            if (
                heard
                and heard.meaning.says_its_me
                and self.inquiry.is_whole
                and not (self.muted or self.judge.is_echo)
            ):
                self._let_back_in()
            elif self.claim is Claim.UNSCREENED:
                self._screen(heard.meaning if heard else Meaning(is_addressed=None, is_named=None))
            elif heard and heard.voice.intrusions and self.claim is Claim.OURS and self.endpointer.paused:
                self._cut_out(heard.voice)
            elif heard and self._is_doubtful_call(heard.meaning):
                self._doubted = heard.meaning
            elif heard is None or (
                not self._is_open_question(heard.meaning) and self._is_words(heard.meaning)
            ):
                self._accept(heard)
        return self._tick()

    def _let_back_in(self) -> None:
        self._out += [c.Remember(self.inquiry.heard_ticket, "claimed"), c.Cue.LISTENING]
        self.judge.forget_strangers()
        self._dismiss()

    def _cut_out(self, voice: speaker.Voice) -> None:
        """Someone else has joined in. If they have the last word, the user has finished."""
        self._out += [c.CutOut(voice.intrusions), c.LeftOut()]
        self.judge.note_intrusion()
        is_over = len(voice.phrases) - 1 in voice.intrusions and not self.rules.end_word
        self._end("pause") if is_over and not self.endpointer.is_held else self._ask()

    def _is_open_question(self, meaning: Meaning) -> bool:
        """Whether it takes more of the speech to tell that it is the rest of the last utterance."""
        is_unsure = meaning.is_aside or self.judge.is_strangers(meaning, is_whole=False) is None
        return self.claim is Claim.MORE and not self.inquiry.is_whole and is_unsure and not meaning.calls_stop

    def _is_doubtful_call(self, meaning: Meaning) -> bool:
        """A drawn-out name and a word or two after it sound unlike anyone's talk."""
        is_short_call = self.judge.claimed.named and not self.inquiry.is_long
        return is_short_call and self._verdict(meaning) is Verdict.STRANGER

    def _leave_out(self, meaning: Meaning) -> None:
        """It is someone else's voice. The user is told where it may have been theirs, and for the agent."""
        is_new = self.judge.note_stranger()
        self._out.append(c.Remember(self.inquiry.heard_ticket, "caller" if meaning.is_named else "other"))
        if meaning.is_named or (is_new and (self._takes_user or self.is_claimed)):
            self._out.append(c.LeftOut(bool(meaning.is_named)))
        self.claim = Claim.OTHERS

    def _enter(self, phase: Phase) -> None:
        self.phase, self._phase_began = phase, self.position

    def _listen(self) -> None:
        if not self._listens:
            return self._close_turn()
        self._enter(Phase.LISTENING)
        self._out.append(c.Listening())
        if self.rules.cues and self.rules.cues_opening and self.claim is None and not self.muted:
            self._out.append(c.Cue.LISTENING)
        return None

    def _close_turn(self, *, timed_out: bool = False) -> None:
        if self.phase is not Phase.BETWEEN:
            self._enter(Phase.BETWEEN)
            self._out.append(c.Closed(timed_out))

    def _interrupt(self) -> None:
        if self.phase in (Phase.HOLDING, Phase.SPEAKING):
            self._out.append(c.Interrupted())
            self._listen()

    @property
    def _in_turn(self) -> bool:
        is_open = self._listens and self.phase is not Phase.BETWEEN
        return (is_open or self.position < self._listened_until) and not self.muted

    @property
    def is_claimed(self) -> bool:
        return self.claim in (Claim.OURS, Claim.MORE)

    @property
    def _takes_any_speech(self) -> bool:
        return self._takes_user and not self.judge.has_company

    @property
    def _takes_user(self) -> bool:
        """In company, speech is heard out by the local engines before it is taken."""
        return self._in_turn and not self.rules.required_name

    def _start(self, *, follows_others: bool = False) -> None:
        self._out.append(c.Started(self.endpointer.span.start, follows_others))
        self.judge.begin()
        self.inquiry.begin()
        self.claim, self._voiced_at_open, self._doubted = Claim.UNSCREENED, 0, None
        is_expected = (self._last or self._takes_any_speech) and not self.voices.has_company
        if self.endpointer.is_held and not self._last:
            self.judge.stands_out = True
            self._take()
        elif self.voices.usual_db is None or is_expected:
            self._stand_out()

    def _stand_out(self) -> None:
        self.judge.stands_out = True
        if self._last:
            self._withdraw()
            self.claim = Claim.MORE
        elif self._takes_any_speech and self.endpointer.span.start >= self._opened_at:
            self._take()

    def _restart(self, at: int) -> None:
        """Another speaker began there."""
        self._withdraw()
        self.voices.reject(at)
        self._out.append(c.Dismissed())
        self.endpointer.restart(at)
        self._start(follows_others=True)
        if not self.judge.stands_out and self.voices.user_onset() is not None:
            self._stand_out()
        if self.endpointer.paused:
            self._ask()

    def _take(self, *, continues: bool = False, named: bool = False) -> None:
        self._withdraw()
        if continues and self._last:
            self.endpointer.extend(self._last.span)
        is_answer = self._in_turn and self.endpointer.span.start >= self._opened_at
        self.claim, self._last, self._began_in_turn = Claim.OURS, None, self._in_turn
        self.judge.claimed = c.Claimed(continues, named and not is_answer, named)
        self._out.append(self.judge.claimed)

    def _ask(self) -> None:
        if self.is_claimed and self.judge.is_echo:
            return self._obey(Verdict.ECHO)
        self._doubted = None
        return self._out.append(self.inquiry.ask(self._listened(), screens=self.claim is not Claim.OURS))

    def _listened(self) -> phrase.Listened:
        is_call = self.claim is not Claim.OURS or self.judge.claimed.named
        phrases: tuple[str, ...] = phrase.ANSWER
        if self.rules.language not in ("en", "auto") or not self.endpointer.paused:
            phrases = ()
        elif self.muted:
            phrases = phrase.MUTED
        elif self.rules.asks_permission and self._in_turn:
            phrases = phrase.PERMISSION
        elif is_call:
            phrases = () if self.judge.is_crowded or self.judge.has_company else phrase.BETWEEN_TURNS
        elif self.phase is Phase.SPEAKING and self.endpointer.voiced <= _LONGEST_NOD:
            phrases = phrase.OVER_A_REPLY
        return phrase.Listened(phrases, self.rules.name if is_call else "")

    def _withdraw(self) -> None:
        self._out += self.inquiry.withdraw()

    def _dismiss(self, *, may_lead: bool = False) -> None:
        if self.claim:
            self._withdraw()
            if self.claim is Claim.OTHERS:
                self.voices.reject(self.position)
            self.claim = None
            self.endpointer.reset()
            self._out.append(c.Dismissed(may_lead))

    def _settle(self) -> None:
        if self.claim is Claim.MORE:
            self._take()
            if self.endpointer.paused:
                self._ask()
        elif self._last:
            self._last = None
            self._out.append(c.Settled())

    def _screen(self, meaning: Meaning) -> None:
        endpointer, is_current = self.endpointer, self.inquiry.is_current
        if self.muted:
            return self._screen_muted(meaning.control)
        is_strangers = self.judge.is_strangers(meaning, is_whole=self.inquiry.is_whole)
        may_be_user = self.judge.stands_out or self.judge.voice.speaker is speaker.Speaker.USER
        is_answer = self._takes_user and self.judge.has_company and may_be_user
        if meant := self.judge.is_for_agent(meaning, is_whole=self.inquiry.is_whole):
            self._take(named=True)
            if meaning.calls_stop or meaning.objects:
                self._out.append(c.Cue.STOPPING)
            self._interrupt()
            if endpointer.paused and is_current and meaning.is_only_name:
                endpointer.wait = count(pace.CALLED_S)
                self._out += [c.Cue.LISTENING] * self.rules.cues
            elif endpointer.paused:
                self._ask()
        elif is_strangers and not (meant is None and meaning.is_outcry):
            self._leave_out(meaning)
        elif is_answer and is_strangers is False:
            self._take()
            if endpointer.paused:
                self._ask()
        elif meant is not None and not is_answer:
            self.claim = Claim.OTHERS
        elif endpointer.paused and not is_current:
            self._ask()
        return None

    def _screen_muted(self, control: Control | None) -> None:
        if control is not Control.UNMUTE or self.judge.is_echo:
            self.claim = Claim.OTHERS
        elif self.endpointer.paused:
            self.muted = False
            self._dismiss()
            self._out.append(c.Unmuted())

    def _verdict(self, meaning: Meaning) -> Verdict:
        is_answer = self.claim is Claim.OURS and self.phase not in (Phase.HOLDING, Phase.SPEAKING)
        is_over_talk = self.phase is Phase.SPEAKING and self._listens and not self.is_at_question
        is_afterthought = self.claim is Claim.MORE and self._last is not None and not self._last.is_unfinished
        return self.judge.verdict(
            meaning, is_answer=is_answer, is_over_talk=is_over_talk, is_afterthought=is_afterthought
        )

    def _is_words(self, meaning: Meaning) -> bool:
        """Dismisses the speech if it is not. Words stop the reply."""
        verdict, last, end = self._verdict(meaning), self._last, self.endpointer.speech_end
        if last and meaning.is_hesitation:  # After "um", more is coming.
            self._last = last.drawn_out(end)
        elif last and last.is_unfinished and meaning.control is Control.MINUTE and verdict is Verdict.WORDS:
            self._last, verdict = last.drawn_out(end, count(pace.THINKING_S)), Verdict.NOTHING
        if verdict is Verdict.STRANGER:
            self._leave_out(meaning)
        self._obey(verdict)
        return verdict is Verdict.WORDS

    def _obey(self, verdict: Verdict) -> None:
        if verdict is Verdict.WORDS:
            return self._interrupt() if self._listens else None
        if verdict in (Verdict.OTHERS, Verdict.ASIDE):
            self.claim = Claim.OTHERS
        if verdict is Verdict.ASIDE:
            self._out.append(c.Cue.LEFT_OUT)
        if verdict is Verdict.ECHO and self.phase is Phase.SPEAKING and self.judge.echoes_too_often():
            self._out.append(c.Echoing())
        # A yes that came too early for a permission must not count with the next sound.
        may_lead = verdict is Verdict.NOTHING and self.claim is Claim.OURS and not self.rules.asks_permission
        return self._dismiss(may_lead=may_lead)

    @property
    def _is_apart(self) -> bool:
        """Whether the agent has taken the last utterance for a whole one, and is listening for the next."""
        last = self._last
        is_late = last is not None and not last.is_unfinished and self.endpointer.span.start >= last.sure_at
        is_listening = self.phase is Phase.LISTENING and not self._has_reply
        return is_late and (is_listening or self.endpointer.span.start < self._listened_until)

    def _accept(self, heard: Evidence | None) -> None:
        if self.claim is Claim.MORE:
            meaning = heard.meaning if heard else Meaning()
            self._take(continues=self.judge.continues(meaning, is_apart=self._is_apart))
            if meaning.calls_stop:
                self._out.append(c.Cue.STOPPING)
            return self._ask() if self.endpointer.paused else None
        if not self.endpointer.paused:
            return None
        self.endpointer.hear(heard.transcript if heard else None, self.judge.least_wait)
        return self._out.extend([c.WordsSoFar(heard.transcript.text)] if heard else [])

    def _end(self, reason: c.Reason) -> None:
        endpointer = self.endpointer
        span, sure_after = endpointer.span, endpointer.sure_after
        if self._listens:
            self._interrupt()
        self._withdraw()
        waited = min(endpointer.silent, endpointer.wait or endpointer.silent)
        is_faint = self.judge.is_in_doubt
        judge, finding = self.judge, self.judge.conclude()
        self._out.append(
            c.Ended(reason, span.start, span.end, waited, is_faint, self.rules.end_word, finding)
        )
        if speaker.teaches(judge.voice.whole) and not (is_faint or judge.claimed.continues):
            self._out.append(c.Remember(self.inquiry.heard_ticket, "user"))
        self.voices.accept(is_named=self.judge.claimed.named)
        if self.rules.agent_name and reason == "pause" and not self.rules.end_word:
            open_for = sure_after if self.rules.required_name else max(_CONTINUES_WITHIN, sure_after)
            self._last = _Last(span, span.end + sure_after, span.end + open_for, endpointer.is_unfinished)
        else:
            self._out.append(c.Settled())
        self.claim = None
        endpointer.reset()
        if self.phase is Phase.LISTENING:
            self._enter(Phase.BETWEEN)

    def _tick(self) -> list[Command]:
        """Whatever the passing of time decides, after all that has been decided already."""
        if self.claim:
            self._tick_speaker()
        if self.claim in (Claim.UNSCREENED, Claim.OTHERS):
            self._tick_unclaimed()
        if self.is_claimed:
            self._tick_claimed()
        if self._last and self.claim is not Claim.MORE and self.position >= self._last.until:
            self._settle()
        self._tick_turn()
        out, self._out = self._out, []
        return out

    def _tick_speaker(self) -> None:
        """Notice the user's voice coming in over other speech, or right after it."""
        judge = self.judge
        if not judge.stands_out and not self.is_claimed:
            if (at := self.voices.user_onset()) is not None:
                self._restart(at) if judge.follows_other_speech(at) else self._stand_out()
        elif self.is_claimed and self.phase is not Phase.LISTENING:
            return
        elif at := judge.louder_voice(is_claimed=self.is_claimed):
            self._restart(at)
        elif self.claim is Claim.OTHERS and (at := judge.next_phrase(self.inquiry.asked_at)):
            self._restart(at)
            judge.joins_talk = True

    def _tick_unclaimed(self) -> None:
        endpointer = self.endpointer
        goes_on = endpointer.voiced - self._voiced_at_open >= _ADOPTED_AFTER
        if self._takes_any_speech and self.judge.stands_out and goes_on:
            self._take()
        elif self.inquiry.is_open:
            return
        elif endpointer.silent >= _STRETCH_GAP or self.position - endpointer.span.start >= _LONGEST_STRETCH:
            self._dismiss()
        elif self.claim is Claim.UNSCREENED and self.position - self.inquiry.asked_at >= _SCREENED_AFTER:
            self._ask()

    def _tick_claimed(self) -> None:
        endpointer = self.endpointer
        over_reply = self._listens and self.phase in (Phase.HOLDING, Phase.SPEAKING)
        if self._doubted and endpointer.silent >= _STRETCH_GAP:
            self._is_words(self._doubted)
        elif over_reply and endpointer.voiced >= _CERTAIN_AFTER:
            self._check(_CERTAIN_AFTER) if self.judge.knows_voice else self._obey(self._verdict(Meaning()))
        elif self.claim is Claim.MORE:
            if endpointer.voiced >= _MORE_HEARD_AFTER and not over_reply:
                self._check(_MORE_HEARD_AFTER)
        else:
            closing = endpointer.remaining is not None and endpointer.remaining <= self.cue_lead
            if self.rules.cues and closing and self._cued_for != endpointer.speech_end:
                self._cued_for = endpointer.speech_end
                self._out.append(c.Cue.GOT_IT)
            if reason := endpointer.ending():
                self._end(reason)

    def _check(self, every: int) -> None:
        """Have speech that has not paused judged as it goes."""
        if self.inquiry.is_due(every):
            self._ask()

    def _tick_turn(self) -> None:
        waited, max_wait_s = self.position - self._phase_began, self.rules.max_wait_s
        is_overdue = max_wait_s is not None and waited >= count(max_wait_s)
        if self.phase is Phase.HOLDING and not self.holds(self._phase_began):
            # Speech for someone else that goes on would become the answer, so give it the time to show that.
            if self.claim is None or not self.judge.stands_out or waited >= _STRETCH_GAP:
                self._enter(Phase.SPEAKING)
        elif (
            self.phase is Phase.LISTENING
            and is_overdue
            and (self.claim in (None, Claim.OTHERS) or self.muted)
        ):
            self._close_turn(timed_out=True)
        if self.phase is Phase.SPEAKING:
            # A sound lowers the voice, and one that is not its echo holds it. Only words stop it.
            volume = c.Volume.HELD if self.judge.may_be_user else c.Volume.LOWERED
            volume = volume if self._listens and self.is_claimed else c.Volume.FULL
            if volume is not self._volume:
                self._volume = volume
                self._out.append(volume)
