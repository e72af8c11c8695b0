"""Each act in the user's name, with and without the evidence that its row asks for."""

import pytest

from support.desk import Desk
from vocal.hearing.voice.matcher import Known
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.standing import VOICE_NOTE

PHRASE = "Yes, I confirm, please go ahead."
SENTENCE = {"for_s": 2.0}
WORD = {"for_s": 0.5}
HARMLESS = r.Question("May I run the tests?", "Yes or no?")
RISKY = r.Question("May I force a push?", "Say the phrase.", needs_phrase=True)
OPTIONS = r.Question("Which will it be?", "Which?", options=("Keep", "Drop"))


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.agent()
    desk.know_voice()
    return desk


def with_company(desk):
    desk.say("We should order lunch.", 5, distance=3.0, for_s=2.5)


def answer(desk, question, words, **how):
    job = desk.ask(r.Ask, "main", question, desk.rules)
    desk.until_listening()
    desk.say(words, 3, **how)
    return job.value


@pytest.mark.parametrize("has_company", [False, True])
@pytest.mark.parametrize(
    ("words", "how", "approves"),
    [
        (PHRASE, SENTENCE, True),
        ("I confirm that you may go ahead.", SENTENCE, True),
        ("I confirm.", WORD, False),
        ("I confirm.", {"distance": 3.0, **WORD}, False),
        ("Yes, sure, please go ahead.", SENTENCE, False),
        (PHRASE, {"for_s": 0.8}, False),
        (PHRASE, {"distance": 1.5, **SENTENCE}, False),
        (PHRASE, {"distance": 3.0, **SENTENCE}, False),
    ],
)
def test_a_risk_needs_the_phrase_in_the_users_voice_alone_as_in_company(
    desk, has_company, words, how, approves
):
    if has_company:
        with_company(desk)
    assert answer(desk, RISKY, words, **how) == ({"consent": True} if approves else None)


@pytest.mark.parametrize("known", [Known.FAILING, Known.NOBODY])
def test_with_no_voice_to_match_no_risk_is_approved_and_the_user_is_told_what_to_do(desk, known):
    desk.post(e.VoiceKnown(known))
    assert answer(desk, RISKY, PHRASE, **SENTENCE) is None
    assert "only the keyboard can allow this" in " ".join(desk.said)


@pytest.mark.parametrize(
    ("words", "confidence", "approves"),
    [
        ("Okay.", 0.9, True),
        ("Yep, looks good.", 0.9, True),
        ("Yes.", 0.3, False),
        ("Yeah.", 0.41, False),
        ("Guess.", 0.3, False),
    ],
)
def test_clear_agreement_approves_what_is_harmless(desk, words, confidence, approves):
    desk.confidence = confidence
    assert answer(desk, HARMLESS, words, **WORD) == ({"consent": True} if approves else None)


def test_a_yes_counts_with_the_button_let_go_at_its_last_sound(desk):
    job = desk.ask(r.Ask, "main", HARMLESS, desk.rules)
    desk.until_listening()
    desk.post(e.Button(True))
    desk.say("Yes.", 0, **WORD)
    desk.post(e.Button(False))
    assert desk.result(job) == {"consent": True}


def test_an_option_in_an_unmatched_voice_is_read_back_and_marked(desk):
    assert answer(desk, OPTIONS, "Two.", **WORD) == {"choice": "Drop", "is_unmatched": True}
    desk.until_said("You chose Drop.")


def test_in_company_an_option_needs_the_users_matched_voice(desk):
    with_company(desk)
    job = desk.ask(r.Ask, "main", OPTIONS, desk.rules)
    for words, how in (("Two.", WORD), ("I would like option two, please.", SENTENCE)):
        desk.until_listening()
        assert not job.done() and "say it in full" in desk.said[-1]
        desk.say(words, 3, **how)
    assert job.value == {"choice": "Drop"}


def test_in_company_only_the_user_says_goodbye(desk):
    with_company(desk)
    job = desk.converse("Anything else?")
    desk.until_listening()
    desk.say("Goodbye.", **WORD)
    desk.until_said("please stop vocal mode now")
    assert not job.done()
    desk.say("Claude, please stop vocal mode now.", **SENTENCE)
    assert desk.result(job).outcome == "stop"


def test_a_guest_is_heard_and_marked_and_approves_nothing_until_a_key(desk):
    desk.say("Claude, this is me.", 8, distance=3.0)
    desk.is_guest = True
    desk.say("Claude, delete the branch.", 5, distance=3.0, **SENTENCE)
    assert VOICE_NOTE in desk.result(desk.converse()).notes
    assert answer(desk, HARMLESS, "Yes.", **WORD) is None
    assert [one.as_whose for one in desk.of(c.Remember)][:2] == ["claimed", "guest"]
    desk.post(r.Report(0, "main", "typed"))
    assert c.Remember("vouched for") not in desk.commands
    desk.post(r.Report(0, "main", "key"))
    assert c.Remember("vouched for") in desk.commands
