"""The first word of an utterance, which a recogniser hears once alone and then with the rest."""

from dataclasses import replace

import pytest

from support.acoustics import Reader
from support.voice import script
from vocal.text.fillers import words
from vocal.turn.rules import Rules
from vocal_bench.simulated_room import SimulatedRoom
from vocal_bench.sitting import Recorded, Sitting

VOICE = Recorded(Reader())
REST = "Use the other branch for that."


class Faulty:
    """Whisper, with one of its faults made certain."""

    def __init__(self, whisper, fault):
        self._whisper, self._fault = whisper, fault

    def transcribe(self, samples, *, terms=(), timestamps=False):
        return self._fault(self._whisper.transcribe(samples, terms=terms))


@pytest.mark.parametrize(("opening", "written"), [("Claude.", ""), ("No.", "Now"), ("Stop.", "")])
def test_a_call_that_was_clear_by_itself_outlasts_a_transcript_without_it(whisper, opening, written):
    def loses_it(heard):
        first, *rest = heard.text.split()
        is_lost = "branch" in rest and first != "Use"
        return replace(heard, text=" ".join([written, *rest]).strip()) if is_lost else heard

    with Sitting(SimulatedRoom(), Faulty(whisper, loses_it), VOICE) as sitting:
        sitting.answer(script("Run the tests."), 0.3)
        sitting.room.say(script(opening, 0.3, REST), 4)
        turn = sitting.between(9)[-1]
    assert words(turn.text) == words(f"{opening} {REST}")


@pytest.mark.parametrize(("pause_s", "heard"), [(0.25, f"Please. {REST}"), (1.2, REST)])
def test_a_sound_that_made_no_word_is_heard_again_with_speech_that_follows_at_once(whisper, pause_s, heard):
    def doubts_it(heard):
        return replace(heard, confidence=0.05) if len(heard.text.split()) == 1 else heard

    with Sitting(SimulatedRoom(), Faulty(whisper, doubts_it), VOICE, Rules(max_wait_s=5)) as sitting:
        turn = sitting.answer(script("Please.", pause_s, REST), 0.3)
    assert words(turn.text) == words(heard)


def test_a_stop_that_the_screener_heard_is_not_lost_to_an_empty_transcript(whisper):
    heard_before = []

    def hears_once(heard):
        heard_before.append(heard)
        return heard if len(heard_before) == 1 else replace(heard, text="")

    with Sitting(SimulatedRoom(), Faulty(whisper, hears_once), VOICE) as sitting:
        sitting.room.say(script("Hang on a second."), 1)
        assert [words(turn.text) for turn in sitting.between(6)] == [words("Hang on a second.")]
    assert len(heard_before) > 1
