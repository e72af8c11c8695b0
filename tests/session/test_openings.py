"""Calls, stops and remarks between turns, through the real detector, recogniser and voice encoder."""

import pytest

from support.acoustics import Reader
from support.voice import script
from vocal.text.fillers import words
from vocal.turn import commands as c
from vocal.turn.rules import Rules
from vocal_bench.simulated_room import SimulatedRoom
from vocal_bench.sitting import Recorded, Sitting

VOICE = Recorded(Reader())
REST = "Use the other branch for that."
REMARK = "Oh, and when you're done, push it."


@pytest.fixture
def sitting(recognizer):
    with Sitting(
        SimulatedRoom(), recognizer, VOICE, Rules(agent_name="Claude", max_wait_s=3, cues=True)
    ) as one:
        one.seen = []
        one.loop.subscribers.append(one.seen.append)
        yield one


def between(sitting, *parts):
    sitting.room.say(sound := script(*parts), 0.5)
    return sitting.between(len(sound) / 16_000 + 3)


@pytest.mark.parametrize(
    "parts",
    [
        ["Claude, please try that again."],
        ["Please stop."],
        ["Hang on a second."],
        ["Claude.", 0.3, REST],
        ["Stop.", 0.3, REST],
    ],
)
def test_a_call_or_a_stop_arrives_whole(sitting, parts):
    said = " ".join(part for part in parts if isinstance(part, str))
    assert words(between(sitting, *parts)[-1].text) == words(said)


def test_a_sentence_after_some_thought_needs_no_name(sitting):
    sitting.answer(script("Run the tests."), 0.3)
    assert words(between(sitting, 5, REST)[-1].text) == words(REST)


def test_a_remark_with_no_name_is_cued_listed_sent_on_request_and_then_forgotten(sitting):
    assert between(sitting, REMARK) == [] and sitting.seen.count(c.Cue.LEFT_OUT) == 1
    (listed,) = sitting.loop.ear.ledger.listing()
    assert (listed["outcome"], listed["reason"]) == ("left_out", "not addressed")
    assert words(listed["text"]) == words(REMARK)
    (turn,) = between(sitting, "Send that.")
    assert words(turn.text) == words(REMARK)
    assert [one["outcome"] for one in sitting.loop.ear.ledger.listing()] == ["control", "delivered"]
    sitting.loop.ear.tick(10_000)
    assert sitting.loop.ear.ledger.listing() == []
