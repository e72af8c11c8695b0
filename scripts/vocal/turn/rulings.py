"""Puts the present speech before `judge`, and carries out the verdict."""

from vocal.audio.samples import count
from vocal.hearing.heard import Heard
from vocal.hearing.who import Speaker
from vocal.providers.base import Transcript
from vocal.turn import commands as c
from vocal.turn import pace
from vocal.turn.claims import Claims
from vocal.turn.controls import Control
from vocal.turn.judge import Reason, Situation, Verdict, judge
from vocal.turn.meaning import Meaning
from vocal.turn.speech import Claim
from vocal.turn.stage import Phase

STRETCH_GAP = count(0.6)
"""The silence that ends speech which is not for the agent."""
CERTAIN_AFTER = count(1.8)
"""Longer than any echo of a held voice, and than any cough. Other talk holds the agent no longer."""


class Rulings(Claims):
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

    def _situation(self) -> Situation:
        speech, levels, began = self._speech, self.scene.levels, self.endpointer.span.start
        is_over_reply, is_taken = self._stage.has_reply_in_way, speech.claim is Claim.TAKEN
        return Situation(
            is_whole=self.awaited.is_whole,
            is_taken=is_taken,
            is_called=speech.is_vouched_for,
            is_awaited=self._takes_user and began >= self._stage.opened_at - STRETCH_GAP,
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

    def _let_in(self) -> None:
        if self._speech.speaker is not Speaker.USER:
            self.scene.note_doubt(was_other=True)
            self._speech.speaker = Speaker.UNSURE
        self._out += [c.Remember("claimed"), c.Cue.LISTENING]
        self.follow_ups.open(self.endpointer.speech_end)
        self._dismiss()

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
            endpointer.hear(heard.transcript if heard else None, CERTAIN_AFTER * is_in_doubt)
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
