"""An utterance's final words as the agent gets them: what they may do, and the doubts that go with them."""

from dataclasses import replace

from vocal.hearing.heard import Heard
from vocal.hearing.who import Speaker, is_near, teaches
from vocal.providers.base import Transcript
from vocal.turn import authority, consent, meaning
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn.commands import Command
from vocal.turn.judge import Reason
from vocal.turn.result import Turn
from vocal.turn.scene import Scene

OTHERS_STOP_NOTE = (
    "other voice: someone who is not the user called a stop. Hold, and ask the user what to do."
)
VOICE_NOTE = "unsure voice: this may not be the user. Ask before you do anything that is hard to undo."
UNADDRESSED_NOTE = "unaddressed: the user said this without your name, so it may have been for someone else."
INTRUSION_NOTE = "left out: a part of this was in another voice. Ask if something seems to be missing."


def conclude(
    turn: Turn, found: e.Finished, ended: c.Ended, claimed: c.Claimed, scene: Scene, name: str
) -> list[Command]:
    """Fills `turn` in, unless its words may not be passed on. Gives what follows for the voices."""
    heard = found.heard or Heard(Transcript(found.raw_text))
    said = meaning.read(replace(heard.transcript, text=found.raw_text), name)
    speaker = scene.speaker(heard, said, is_whole=True, began=ended.began, is_faint=ended.is_faint)
    if speaker is Speaker.OTHER and claimed.is_held:  # Whoever holds the button is at the keyboard.
        speaker = Speaker.UNSURE
    out: list[Command] = [c.LeftOut(*place, Reason.OTHER_VOICE, is_told=True) for place in heard.intrusions]
    if speaker is Speaker.OTHER or heard.intrusions:
        scene.note_other(ended.at if speaker is Speaker.OTHER else heard.intrusions[-1][1])
    else:
        scene.note_voice(heard, speaker)
    given = authority.evidence(heard, speaker, scene.known, is_alone=scene.is_alone, is_faint=ended.is_faint)
    turn.may = authority.allowed(given)
    if "pass on" not in turn.may:
        if not said.is_outcry:
            left_out = c.LeftOut(ended.began, ended.at, Reason.OTHER_VOICE, is_told=True)
            return [replace(left_out, is_named=said.is_named, is_near=is_near(heard))]
        turn.text = turn.raw_text = "Stop."
        turn.notes.append(OTHERS_STOP_NOTE)
        return out
    turn.raw_text, turn.text = found.raw_text, found.text
    turn.is_matched = speaker is Speaker.USER or not scene.matches_voices
    doubted = (word.text for word in heard.transcript.words if word.confidence < authority.CLEAR_WORDS)
    turn.unsure = tuple(dict.fromkeys(word.strip(".,?!;:") for word in doubted))
    turn.notes += found.notes
    turn.notes += [f"unsure: the recogniser doubted these words: {', '.join(turn.unsure)}."] * bool(
        turn.unsure
    )
    turn.notes += [VOICE_NOTE] * (speaker is Speaker.UNSURE) + [INTRUSION_NOTE] * bool(heard.intrusions)
    turn.notes += [UNADDRESSED_NOTE] * claimed.is_unaddressed
    # Or a like voice could come nearer with each try at the phrase.
    is_failed_proof = (
        consent.of(turn.raw_text, name) is consent.Consent.CONFIRMED and "approve risk" not in turn.may
    )
    if heard.voice and heard.voice.is_guest:
        out.append(c.Remember("guest"))
    elif teaches(heard.voice) and not (ended.is_faint or claimed.continues or is_failed_proof):
        out.append(c.Remember("user"))
    return out
