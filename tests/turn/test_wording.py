"""What words ask of vocal, whoever says them."""

import pytest

from vocal.turn import address, consent, controls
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
    assert address.stop_in(text, "Claude")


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
    assert not address.stop_in(text, "Claude")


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
        ("Okay.", Consent.YES),
        ("Yep, looks good.", Consent.YES),
        ("Okay, and", None),
        ("Okay, so what does it do.", None),
        ("Guess.", None),
        ("Tess.", None),
        ("Kiss.", None),
        ("I confirm that you may go ahead.", Consent.CONFIRMED),
        ("Yes, Claude.", Consent.YES),
        ("I confirm this command.", Consent.CONFIRMED),
        ("Don't allow all edits.", Consent.NO_BECAUSE),
        ("Yes, and don't ask again for edits?", None),
        ("Yes, and don't ask again.", Consent.ALWAYS),
    ],
)
def test_consent(text, said):
    assert consent.of(text, "Claude") is said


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
    assert (address.stop_in(text, "Claude") is address.Stop.KILL) is is_order
