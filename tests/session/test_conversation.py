"""Whole turns with the real VAD, echo canceller and recogniser, in a simulated room."""

import shlex
from pathlib import Path

import numpy as np
import pytest

from support.acoustics import Reader, click, cough
from support.voice import script
from vocal import paths
from vocal.audio import files
from vocal.audio.samples import count, join, silence
from vocal.errors import UnavailableError
from vocal.hearing.utterance import Recognizer
from vocal.providers.base import Transcript
from vocal.session.conversation import Conversation
from vocal.session.links.file import FileLink
from vocal.session.speaking import Speech
from vocal.settings import Settings
from vocal.text.clauses import clauses
from vocal.text.fillers import words
from vocal.turn import consent
from vocal.turn.result import TurnError
from vocal.turn.rules import Rules
from vocal_bench.acoustics import Acoustics
from vocal_bench.simulated_room import SimulatedRoom

REPLY = (
    "I found the cause of the failing test. The parser drops the last line of the file. "
    "I can fix that in the reader, or in the writer. Which would you like?"
)


def hear(engine, samples, **rules):
    with Conversation.over(
        FileLink(samples), Rules.of(Settings(**rules)), Recognizer(engine)
    ) as conversation:
        return conversation.turn()


def room_with(user, at_s, echo_db=None):
    room = SimulatedRoom(None if echo_db is None else Acoustics(echo_db))
    room.say(user, at_s)
    return room


def talk_in(room, engine, reply=REPLY, **rules):
    with Conversation.over(
        room, Rules.of(Settings(max_wait_s=2, **rules)), Recognizer(engine)
    ) as conversation:
        turn = conversation.turn(Speech(list(clauses(reply)), Reader, room.speaker))
        return turn, turn.half_duplex


def test_a_short_yes_is_heard(recognizer, speech_dir):
    takes = sorted(speech_dir.glob("answers/yes-*.flac"))[:5]
    assert [consent.of(hear(recognizer, files.read(take)).text, "") for take in takes] == [
        consent.Consent.YES
    ] * 5


@pytest.mark.parametrize("noise", [click(), cough(), silence(1)], ids=["click", "cough", "nothing"])
def test_a_noise_alone_is_silence(recognizer, noise):
    turn = hear(recognizer, join([silence(8000), noise, silence(count(3))]))
    assert (turn.outcome, turn.text) == ("silence", "")


def test_a_pause_in_mid_sentence_is_one_turn_and_a_later_sentence_is_not(recognizer):
    turn = hear(recognizer, script("Rename the function to", 1.8, "something shorter.", 3, "Banana."))
    assert words(turn.text)[-5:] == words("the function to something shorter")


def test_outcomes(recognizer):
    assert hear(recognizer, script("Goodbye.", 2)).outcome == "stop"
    assert hear(recognizer, script(3, "Hello there."), max_wait_s=2).outcome == "silence"
    turn = hear(
        recognizer,
        script("Please run the tests again and then show me all of the results."),
        max_duration_s=1.6,
    )
    assert turn.outcome == "truncated" and turn.text.startswith("Please run the")


def test_the_end_word_is_waited_for_and_stripped(recognizer):
    turn = hear(
        recognizer, script("Run the tests.", 6, "Show me the results. Over.", 1, "Banana."), end_word="over"
    )
    assert words(turn.text) == words("Run the tests. Show me the results.")


class Counting:
    def __init__(self):
        self.lengths = []

    def transcribe(self, samples, **_):
        self.lengths.append(len(samples))
        return Transcript(f"Part {len(self.lengths)} ends here.")


@pytest.mark.parametrize("gap_s", [0.5, None], ids=["with pauses", "without"])
def test_five_minutes_of_dictation_is_transcribed_as_it_goes(spoken, gap_s):
    sentence = spoken("Please run the tests again and show me the results.")
    sentence = (
        join([sentence, silence(count(gap_s))]) if gap_s else np.trim_zeros(sentence * (abs(sentence) > 0.01))
    )
    engine, samples = Counting(), np.tile(sentence, count(290) // len(sentence))
    turn = hear(engine, join([samples, silence(count(4))]))
    assert turn.outcome == "speech" and turn.text.endswith(f"Part {len(engine.lengths)} ends here.")
    assert max(engine.lengths) < count(27) and sum(engine.lengths) >= 0.95 * len(samples)


def test_dictation_keeps_its_first_and_last_sentence(recognizer):
    middle = [0.5, "Please run the tests again and show me the results."] * 5
    text = hear(
        recognizer, script("The first thing is the parser.", *middle, 0.5, "The last thing is the window.", 4)
    ).text
    assert text.startswith("The first thing") and text.endswith("the window.")
    assert text.lower().count("the results") == 5
    assert not paths.data_dir().exists()


def test_audio_is_kept_when_transcription_fails(recognizer):
    class Broken:
        def transcribe(self, samples, **_):
            raise UnavailableError("The engine died.", "Restart it.")

    with pytest.raises(TurnError, match="engine died") as caught:
        hear(Broken(), script("Show me", 1, "the results.", 4))
    assert caught.value.exit_code == 4
    *_, kept = shlex.split(caught.value.fix.split("`")[1])
    assert words(recognizer.transcribe(files.read(Path(kept))).text) == words("Show me the results")


@pytest.mark.parametrize("echo_db", [None, -6])
def test_an_interruption_is_whole_and_says_what_was_left(recognizer, spoken, echo_db):
    sentence = "Stop, use the other branch instead."
    room = room_with(spoken(sentence), 2, echo_db=echo_db)
    turn, half_duplex = talk_in(room, recognizer)
    assert turn.interrupted and not half_duplex
    assert words(turn.text) == words(sentence)
    assert room.sounding[-1] < count(2.6)
    assert turn.spoken.startswith("I found the cause") and "last line" in turn.unspoken
    assert f"{turn.spoken} {turn.unspoken}" == REPLY


@pytest.mark.parametrize("echo_db", [None, -6])
@pytest.mark.parametrize("sound", ["cough", "Okay."])
def test_the_reply_goes_on_after_a_noise_or_an_okay(recognizer, spoken, echo_db, sound):
    turn, _ = talk_in(
        room_with(cough() if sound == "cough" else spoken(sound), 2, echo_db=echo_db), recognizer
    )
    assert (turn.outcome, turn.interrupted, turn.spoken, turn.unspoken) == ("silence", False, REPLY, "")


@pytest.mark.parametrize("reply", [REPLY, "The tests all pass."], ids=["long", "short"])
def test_a_late_echo_is_not_answered(recognizer, reply):
    turn, half_duplex = talk_in(SimulatedRoom(Acoustics(), delay_s=0.8), recognizer, reply)
    assert (turn.outcome, turn.unspoken, half_duplex) == ("silence", "", False)


def test_a_distorting_speaker_is_not_answered(recognizer):
    turn, _ = talk_in(SimulatedRoom(Acoustics(echo_db=1, drive=5, drift_ppm=500)), recognizer)
    assert (turn.outcome, turn.unspoken) == ("silence", "")


@pytest.mark.parametrize("barge_in", [True, False])
def test_an_answer_at_the_cue_keeps_its_first_word_even_if_it_repeats_the_prompt(
    recognizer, spoken, barge_in
):
    prompt = "Shall I fix the reader or the writer?"
    ends_s = next(Reader().stream(prompt)).duration_s
    room = room_with(spoken("Fix the writer."), ends_s + 0.2, echo_db=-6)
    turn, _ = talk_in(room, recognizer, prompt, barge_in=barge_in)
    assert words(turn.text) == words("Fix the writer") and not turn.interrupted


def test_without_barge_in_the_reply_is_not_interrupted(recognizer, spoken):
    turn, _ = talk_in(room_with(spoken("Stop talking now."), 2), recognizer, barge_in=False)
    assert (turn.outcome, turn.unspoken) == ("silence", "")
