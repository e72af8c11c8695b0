"""The present speech, and the steps by which it is begun, taken, left out and ended.

`rulings` takes those steps on what is said, and `floor` on sound and the passing of time.
"""

from vocal.turn import commands as c
from vocal.turn.awaited import AwaitedWords
from vocal.turn.commands import Command
from vocal.turn.endpoint import EndedBy, Endpointer
from vocal.turn.judge import Reason, may_change
from vocal.turn.missed import Missed
from vocal.turn.rules import Rules
from vocal.turn.scene import Scene
from vocal.turn.sequel import CONTINUES_WITHIN, FollowUps, LastUtterance
from vocal.turn.speech import Claim, Speech
from vocal.turn.stage import Phase, Stage


class Claims:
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
        self._speech.claim, self._speech.claimed, self._speech.reason = Claim.TAKEN, claimed, None
        self._last, self._began_in_turn = None, self._in_turn
        self._out.append(claimed)

    def _ask(self) -> None:
        self._withdraw()
        if self.is_claimed and self.scene.is_echo:
            return self._leave_out(Reason.ECHO)
        return self._out.append(self.awaited.ask(screens=self.claim is not Claim.TAKEN))

    def _withdraw(self) -> None:
        self._out += self.awaited.withdraw()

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
