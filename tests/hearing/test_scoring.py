"""The real Whisper, asked about words that it might have written wrongly."""

import pytest

from support.voice import script
from vocal.providers.base import Transcript
from vocal.session import weighing
from vocal.turn import meaning
from vocal.turn.meaning import Listened

ASKED, WORKING = Listened(meaning.PERMISSION), Listened(meaning.BETWEEN_TURNS, "Claude")


@pytest.mark.parametrize(
    ("said", "written", "listened", "taken"),
    [
        ("Yes.", "Guess.", ASKED, "Yes."),
        ("This.", "This.", ASKED, "This."),
        ("Less.", "Less.", ASKED, "Less."),
        ("Yes.", "This.", Listened(meaning.ANSWER), "Yes."),
        ("Yes, but no.", "Yes, but no.", ASKED, "Yes, but no."),
        ("Wait.", "Wheat.", WORKING, "Wait."),
        ("Hold on.", "Oron.", WORKING, "Hold on."),
        ("Jarvis.", "Chop this.", Listened(name="Jarvis"), "Jarvis."),
        ("Chop this.", "Chop this.", Listened(name="Jarvis"), "Chop this."),
        ("Cloud storage.", "Cloud storage.", WORKING, "Cloud storage."),
        ("Thank you.", "Thank you.", WORKING, "Thank you."),
        ("Lunch.", "Lunch.", WORKING, "Lunch."),
        ("Claude, run the tests.", "Quad, run the tests.", WORKING, "Claude, run the tests."),
        ("Paul, run the tests.", "Paul, run the tests.", WORKING, "Paul, run the tests."),
        ("Mute.", "Newt.", Listened(meaning.ANSWER), "Mute."),
        ("Stop vocal mode.", "Stop local mode.", Listened(meaning.ANSWER), "Stop vocal mode."),
        ("Got it.", "Dot it.", Listened(meaning.OVER_A_REPLY), "Got it."),
    ],
)
def test_the_sound_decides(whisper, said, written, listened, taken):
    margins = weighing.margins(whisper, script(0.5, said, 0.2), Transcript(written, confidence=0.6), listened)
    assert meaning.resolved(written, margins, listened.name or "Claude") == taken


def test_unclear_words_over_a_reply_are_not_dropped_as_an_okay():
    assert meaning.resolved("But she said.", {"Okay": 0.0}, "Claude") == "But she said."


@pytest.mark.parametrize(
    "heard",
    [
        Transcript("Yeah.", confidence=0.6),
        Transcript("Lunch."),
        Transcript("I think that it is fine.", confidence=0.5),
    ],
)
def test_no_time_is_spent_without_doubt(heard):
    class Unasked:
        def weigh(self, samples, texts, *, terms=()):
            raise AssertionError(texts)

    assert weighing.margins(Unasked(), script(1), heard, ASKED) == {}
