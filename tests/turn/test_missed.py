"""Thinking aloud reaches the agent, and what does not is accounted for."""

import pytest

from support.desk import Desk
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.result import CUT_NOTE
from vocal.turn.standing import UNADDRESSED_NOTE, VOICE_NOTE

SENTENCE = {"for_s": 2.0}
COLLEAGUE = {"distance": 3.0, "for_s": 2.5}
WORD = {"for_s": 0.5}
REMARK = "Oh, and when you're done, push it."


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.agent()
    desk.know_voice()
    desk.exchange("Ready?", "Run the tests.")
    return desk


def waiting(desk):
    return [entry.turn for entry in desk.stored.values()]


def cues(desk):
    return desk.commands.count(c.Cue.LEFT_OUT)


@pytest.mark.parametrize("after_s", [0.5, 2, 5, 13])
@pytest.mark.parametrize(
    "words",
    [
        "Can you make the button blue?",
        "Do we support Safari?",
        "Can you restart Postgres?",
        "It should default to off, because most people never need it.",
        REMARK,
    ],
)
def test_for_fifteen_seconds_the_user_needs_no_name(desk, words, after_s):
    desk.wait(after_s)
    desk.say(words, 3, **SENTENCE)
    (turn,) = waiting(desk)
    assert turn.text.endswith(words) and (UNADDRESSED_NOTE in turn.notes) == (after_s > 1) and not cues(desk)


def test_a_tool_waits_for_a_follow_up_that_is_still_being_spoken(desk):
    desk.wait(6)
    desk.say("But leave the slow ones", 0, for_s=0.3, distance=1.5)
    tool = desk.ask(r.BeforeTool, "main")
    desk.say("out for today.", 1, for_s=4, distance=1.5)
    assert desk.result(tool) == {"waiting": True} and VOICE_NOTE in waiting(desk)[0].notes


def test_a_colleague_does_not_follow_up(desk):
    desk.wait(5)
    desk.say("Can you restart Postgres?", 3, **COLLEAGUE)
    assert not waiting(desk)


@pytest.mark.parametrize("gap_s", [2, 8])
def test_a_phone_call_that_began_as_a_follow_up_stops_reaching_the_agent(desk, gap_s):
    began = desk.now
    while desk.now - began < 70:
        desk.say("How was the weekend?", gap_s, **SENTENCE)
    desk.say("The results are in.", gap_s, **SENTENCE)
    assert "results" not in " ".join(turn.text for turn in waiting(desk)) and cues(desk) == 1


def test_later_speech_gets_one_cue_and_a_line_and_can_be_asked_about_and_sent(desk):
    desk.wait(20)
    desk.say(REMARK, 2, **SENTENCE)
    desk.say("And tag it.", 2, **SENTENCE)
    (line,) = desk.of(c.Notice)
    assert not waiting(desk) and cues(desk) == 1 and "push" not in line.text and '"Claude"' in line.text
    desk.wait(20)
    desk.say("What did you miss?", **SENTENCE)
    desk.until_said('did not begin with "Claude"')
    desk.say("Send that.", 2, **WORD)
    (turn,) = waiting(desk)
    assert turn.text == f"{REMARK} And tag it." and turn.notes[0].startswith("sent late")


@pytest.mark.parametrize(
    ("after_s", "words", "arrives"),
    [(3, "Send that.", REMARK), (30, "Send that.", ""), (30, "Claude, send that.", REMARK)],
)
def test_send_that_needs_the_name_unless_the_cue_has_just_sounded(desk, after_s, words, arrives):
    desk.wait(20)
    desk.say(REMARK, after_s, **SENTENCE)
    desk.say(words, 3, **WORD)
    assert "".join(turn.text for turn in waiting(desk)) == arrives


@pytest.mark.parametrize("is_old", [True, False], ids=["a minute later", "after other words"])
def test_send_that_is_for_the_agent_when_it_cannot_mean_missed_speech(desk, is_old):
    desk.wait(20)
    desk.say(REMARK, 62 if is_old else 2, **SENTENCE)
    if not is_old:
        desk.exchange("Shall I draft the mail?", "Yes, draft it.")
    assert desk.exchange("Here it is.", "Send that.").text == "Send that."


def test_what_is_sent_late_approves_nothing(desk):
    desk.wait(20)
    desk.say("Yes, I confirm, please go ahead.", 2, **SENTENCE)
    job = desk.hook("permission", command="git push --force")
    desk.until_listening()
    desk.say("Send that.", 3, **WORD)
    assert desk.result(job)["hookSpecificOutput"]["decision"]["behavior"] == "deny"


def test_nothing_is_kept_or_cued_while_muted_or_for_a_colleagues_own_talk(desk):
    desk.wait(20)
    desk.say("We should order lunch.", 3, **COLLEAGUE)
    desk.say("Claude, mute.", 4, **SENTENCE)
    desk.say(REMARK, 2, **SENTENCE)
    assert not cues(desk) and [one.reason.is_listed for one in desk.of(c.LeftOut)] == [True, False]


def test_a_mute_in_mid_sentence_cuts_it_off_with_a_note(desk):
    job = desk.converse("Which ones?")
    desk.until_listening()
    desk.say("Delete every branch", 0)
    desk.post(r.Microphone(0, False))
    assert CUT_NOTE in desk.result(job).notes


def test_unmute_with_the_button_held_unmutes(desk):
    desk.say("Claude, mute.", 4)
    desk.post(e.Button(True))
    desk.say("Unmute.", 0, **WORD)
    desk.post(e.Button(False))
    desk.until_said("I'm listening.")
    assert not desk.view.is_muted_by_voice


def test_a_session_that_ends_in_mid_speech_has_that_speech_kept(desk):
    desk.say("Claude, first of all", 0, **SENTENCE)
    desk.post(r.Quit(0))
    assert desk.of(c.Exit) == [c.Exit(cuts_speech=True)]


def test_a_button_sends_left_out_speech_only_after_the_words_that_are_under_way(desk):
    desk.wait(20)
    desk.say(REMARK, 2, **SENTENCE)
    (left_out,) = desk.of(c.LeftOut)
    desk.say("Claude, delete the old folder.", 1.2, **SENTENCE)
    desk.say("But keep the notes.", 0, **SENTENCE)
    desk.post(*[r.SendLeftOut(0, left_out.start, left_out.end)] * 2)
    desk.wait(3)
    assert [turn.text for turn in waiting(desk)] == [
        "Claude, delete the old folder. But keep the notes.",
        REMARK,
    ]
