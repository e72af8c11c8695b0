"""What words ask of vocal, whoever says them."""

import pytest

from vocal.providers.base import Transcript
from vocal.turn import address, consent, controls, judge
from vocal.turn.consent import Consent
from vocal.turn.controls import Control


@pytest.mark.parametrize(
    "text",
    [
        "No, no, stop!",
        "Please stop.",
        "Hang on a second.",
        "Don't do that!",
        "Whoa, wait a minute.",
        "Stop! Wrong database.",
        "Can you stop for a moment?",
        "Oh no, don't delete it.",
        "Hold up.",
        "Cancel that.",
        "Abort!",
        "That's the wrong branch, stop!",
        "Stop, Claude.",
        "Okay, Claude, pause.",
    ],
)
def test_ordinary_ways_to_say_stop(text):
    assert address.is_call_to_stop(text, "Claude") and address.is_for_agent(text, "Claude")


@pytest.mark.parametrize(
    "text",
    [
        "Don't stop.",
        "I can't wait.",
        "Stop by on your way home.",
        "Wait for me downstairs.",
        "Hold on to your hat.",
        "Don't you think so?",
        "Cancel culture is a thing.",
        "We got off at the last stop.",
        "Two coffees, please.",
        "Stop listening.",
    ],
)
def test_talk_that_is_no_stop(text):
    assert not address.is_call_to_stop(text, "Claude")


def test_an_opening_that_may_become_a_stop_is_not_yet_dismissed():
    assert [address.is_for_agent(text, "Claude") for text in ("No, no,", "Whoa, hang", "Hey")] == [None] * 3


@pytest.mark.parametrize(
    ("name", "text", "rest"),
    [
        ("Hey Jarvis", "Hey Jarvis, run it.", "run it."),
        ("Hey Jarvis", "Hey, Jarvis run it", "run it"),
        ("Hey Jarvis", "Jarvis, run it.", "run it."),
        ("OK Computer", "Okay, computer. Run it.", "run it."),
        ("OK Computer", "O.K. Computer", ""),
        ("OK Computer", "Computer science is hard.", None),
        ("Mary Jane", "Hi Mary Jane!", ""),
        ("Claude", "Cloud storage is cheap.", None),
        ("Claude", "Cloud-based is cheap.", None),
        ("Claude", "Court, run it.", None),
    ],
)
def test_names(name, text, rest):
    assert address.after_name(text, name) == rest


@pytest.mark.parametrize(
    "text", ["Go to sleep.", "Stop listening.", "Claude, go to sleep, please.", "Mute, Claude."]
)
def test_ways_to_mute(text):
    assert controls.find(text, "Claude") is Control.MUTE


def test_a_control_is_a_whole_utterance():
    assert controls.find("Wake up!", "Claude") is Control.UNMUTE
    assert controls.find("Stop listening on port 80.", "Claude") is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Yes, and don't ask again for edits.", Consent.ALL_EDITS),
        ("Yeah, don't ask me about edits again.", Consent.ALL_EDITS),
        ("Allow all edits for this session.", Consent.ALL_EDITS),
        ("Yes, Claude.", Consent.YES),
        ("I confirm this command.", Consent.CONFIRMED),
        ("Don't allow all edits.", Consent.NO_BECAUSE),
        ("Yes, and don't ask again for edits?", None),
        ("Yes, and don't ask again.", None),
    ],
)
def test_consent(text, said):
    assert consent.of(text, "Claude") is said


def test_corrections():
    said = ["Actually no, keep it.", "Oh, I meant the other one.", "Use staging instead.", "Never mind."]
    assert all(map(address.is_correction, said))
    assert not any(map(address.is_correction, ["No problem.", "Nothing new.", "Don't you agree?", "Lunch?"]))
    assert address.is_objection("No, no!", "Claude") and not address.is_objection("No idea.", "Claude")


@pytest.mark.parametrize(
    ("text", "is_aside"),
    [
        ("Did you feed the cat?", True),
        ("Do you want some coffee?", True),
        ("What's for dinner?", True),
        ("Hey Sam, the build is red.", True),
        ("I'll be right there, honey.", True),
        ("Did you run the tests?", False),
        ("Can you do that for the others too?", False),
        ("Did you look at the invoices?", False),
        ("What is in setup.py?", False),
        ("Claude, did you feed the cat?", False),
        ("And make the button blue.", False),
        ("The cat sat on the mat.", False),
    ],
)
def test_asides(text, is_aside):
    assert address.is_aside(text, "Claude", "Round each invoice up.") == is_aside


@pytest.mark.parametrize(
    ("text", "is_order"),
    [
        ("Stop! Wrong database.", True),
        ("Stop wrong database.", True),
        ("Stop that's the production one", True),
        ("Stop you're deleting it", True),
        ("Stop don't run that", True),
        ("Stop the server.", False),
        ("Stop nginx.", False),
        ("Stop that container.", False),
        ("Stopwatch is wrong.", False),
    ],
)
def test_an_order_to_stop_does_not_hang_on_its_punctuation(text, is_order):
    assert address.is_order_to_stop(text, "Claude") is is_order


@pytest.mark.parametrize(
    ("text", "confidence", "is_addressed"),
    [("Oron.", 0.4, None), ("Lunch.", 0.8, False), ("We could go and get lunch.", 0.4, False)],
)
def test_an_unclear_opening_does_not_settle_whom_speech_is_for(text, confidence, is_addressed):
    assert judge.read(Transcript(text, confidence=confidence), "Claude").meaning.is_addressed is is_addressed
