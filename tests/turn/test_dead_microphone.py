"""Exact zeros, from a microphone that is dead and from a headset that passes only speech."""

import dataclasses

import pytest

from vocal.host.window import Window
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.liveness import News
from vocal.turn.result import CUT_NOTE
from vocal.turn.turns import NO_SIGNAL_NOTE

DEAD, BACK = f"{News.DEAD.value} Unmute it.", News.BACK.value


def zeros(desk, seconds):
    desk.wait(seconds, has_signal=False)


def told(desk):
    return [words for said in desk.said for words in (DEAD, BACK) if words in said]


def unanswered(desk, reply="Shall I go on?"):
    job = desk.converse(reply)
    for _ in range(100):
        zeros(desk, 0 if job.done() else 1)
    return job.value


def gated_exchange(desk, hold_s=0.5):
    job = desk.converse("What next?")
    zeros(desk, 2)
    desk.say("Run the tests.", then_s=hold_s)
    zeros(desk, 6)
    return job.value


def test_zeros_after_a_good_turn_are_said_once_shown_and_fail_the_turn(desk):
    desk.wait(3)
    assert desk.exchange("What next?", "Run the tests.").text
    zeros(desk, 2.5)
    assert not told(desk)
    zeros(desk, 1)
    assert told(desk) == [DEAD]
    assert (desk.view.state, desk.view.problem, desk.view.microphone_is_open) == ("no signal", DEAD, True)
    for _ in range(2):
        turn = unanswered(desk)
        assert turn.failure[0] == "No signal." and not any("rest" in note for note in turn.notes)
    desk.wait(3)
    assert told(desk) == [DEAD, BACK] == [one.text for one in desk.of(c.Notice)]
    assert desk.view.problem is None and desk.exchange("Again?", "Yes, again.").text == "Yes, again."
    desk.wait(5)
    zeros(desk, 4)
    assert told(desk) == [DEAD, BACK, DEAD]


def test_zeros_from_the_start_are_said_with_no_turn_open(desk):
    zeros(desk, 11)
    assert told(desk) == [DEAD] and desk.view.state == "no signal"
    assert unanswered(desk).failure and told(desk) == [DEAD]


def test_a_turn_outlasts_a_lid_that_is_closed_and_opened(desk):
    desk.wait(3)
    job = desk.converse("What next?")
    desk.until_listening()
    zeros(desk, 12)
    desk.wait(4)
    desk.say("Run the tests.")
    assert (desk.result(job).text, job.value.failure, told(desk)) == ("Run the tests.", None, [DEAD, BACK])


def test_a_quiet_room_is_a_silent_user(desk):
    turn = desk.result(desk.converse("Shall I go on?"))
    assert (turn.outcome, turn.failure, told(desk)) == (
        "silence",
        None,
        [],
    ) and NO_SIGNAL_NOTE not in turn.notes


@pytest.mark.parametrize("hold_s", [0.1, 0.5, 1.5])
def test_a_gated_headset_is_not_spoken_of_while_its_user_answers(desk, hold_s):
    for _ in range(5):
        turn = gated_exchange(desk, hold_s)
        assert turn.text == "Run the tests." and CUT_NOTE not in turn.notes
        zeros(desk, 60)
    assert not told(desk) and desk.view.problem is None


def test_a_gated_headset_that_leaves_turns_unanswered_is_spoken_of_once_and_always_noted(desk):
    for _ in range(3):
        assert gated_exchange(desk).text
        turn = unanswered(desk)
        assert (turn.outcome, turn.failure) == ("silence", None) and NO_SIGNAL_NOTE in turn.notes
        assert desk.view.state == "no signal"
    assert told(desk) == [DEAD, BACK]


def test_a_gate_that_typing_keeps_opening_does_not_nag(desk):
    for _ in range(30):
        desk.wait(4)
        zeros(desk, 8)
    assert told(desk).count(DEAD) <= 2


def test_clicks_do_not_hide_a_dead_microphone_or_bring_it_back(desk):
    desk.wait(3)
    for _ in range(10):
        zeros(desk, 1)
        desk.wait(0.06)
    assert told(desk) == [DEAD]


def test_words_that_the_microphone_died_in_are_marked_as_cut_off(desk):
    desk.wait(3)
    job = desk.converse("What next?")
    desk.until_listening()
    desk.say("Delete the folder.", then_s=0)
    zeros(desk, 2)
    assert CUT_NOTE in job.value.notes


def test_a_microphone_that_is_closed_on_purpose_is_not_dead(desk):
    desk.wait(3)
    zeros(desk, 8)
    desk.ask(r.Microphone, False)
    desk.wait(60, has_signal=None)
    assert (desk.view.state, desk.view.problem, told(desk)) == ("muted", None, [DEAD])


def test_another_microphone_is_judged_by_itself(desk):
    desk.wait(3)
    zeros(desk, 8)
    desk.post(e.SoundChanged(e.Sound.NEW))
    desk.wait(0.5)
    zeros(desk, 60)
    assert told(desk) == [DEAD, BACK] and desk.view.problem is None


def test_what_is_over_before_it_can_be_said_is_not_said(desk):
    desk.wait(3)
    desk.converse("This reply goes on. " * 10)
    zeros(desk, 4)
    desk.wait(20)
    assert not told(desk)


@pytest.mark.parametrize("noise_s", [0, 3])
def test_with_no_session_it_is_said_once_and_the_turn_fails(desk, noise_s):
    desk.rules = dataclasses.replace(desk.rules, agent_name=None)
    desk.post(r.Configure(0, desk.rules))
    desk.wait(noise_s)
    turn = unanswered(desk, "This reply goes on. " * 6)
    assert turn.failure and not turn.unspoken and desk.said[1:] == [DEAD]


def test_with_no_session_the_cue_tells_that_sound_is_back(desk):
    desk.rules = dataclasses.replace(desk.rules, agent_name=None)
    desk.post(r.Configure(0, desk.rules))
    job = desk.converse()
    zeros(desk, 11)
    desk.commands.clear()
    desk.wait(1)
    assert c.Cue.LISTENING in desk.commands and not desk.speak
    desk.say("Run the tests.", then_s=3)
    assert (job.value.text, job.value.failure) == ("Run the tests.", None)


def test_the_hosts_status_line_shows_it(desk, tmp_path):
    shown, desk.caller = [], lambda: next(desk.numbers)
    desk.subscribers.append(Window("main", desk, shown.append, tmp_path).news)
    zeros(desk, 20)
    assert {"event": "status", "text": "no sound from the microphone"} in shown
    assert {"event": "log", "text": DEAD} in shown


def test_a_page_that_has_gone_takes_its_dead_microphone_along(desk):
    zeros(desk, 20)
    desk.post(e.SoundChanged(e.Sound.AWAY))
    assert (desk.view.state, desk.view.problem) == ("away", None)


def test_a_session_says_once_that_it_cannot_listen_while_it_speaks(desk):
    for _ in range(2):
        desk.wait(10, is_half_duplex=True)
        desk.wait(10)
    assert sum("won't listen while I speak" in words for words in desk.said) == 1
