"""What a session does with the words that it hears."""

import errno

import numpy as np
import pytest

from support import commands
from vocal import files
from vocal.audio import cues
from vocal.session import choices, floor, inbox, wire
from vocal.turn.controls import Control, find


def remark(desk, words):
    desk.wait(4.1)
    desk.say(words, 2.6)


def test_a_number_with_a_pause_in_it_is_one_number(desk):
    assert desk.exchange("Which port?", "Use port 80.").text == "Use port 80."
    job = desk.converse("Port 80 it is.")
    desk.wait(0.3)
    desk.say("Use port 8080.")
    turn = desk.result(job)
    assert (turn.text, turn.arrived, turn.replaces) == ("Use port 8080.", "continuation", "Use port 80.")
    assert (turn.interrupted, turn.spoken, turn.unspoken) == (True, "", "Port 80 it is.")


def test_a_continuation_would_be_reported_lost_from_its_first_word(desk):
    desk.exchange("Which port?", "Use port 80.")
    desk.say("Use port 8080.", then_s=0, until_s=0.5)
    assert wire.path("hearing").exists()
    desk.wait(2)
    assert inbox.stored() and not wire.path("hearing").exists()


def test_remarks_arrive_in_order_and_once_and_an_unfetched_start_is_not_mentioned(desk):
    desk.say("Claude, use red.")
    desk.say("Claude, use red or blue.")
    remark(desk, "Wait, use green.")
    assert desk.result(desk.converse(confirms=False)).text
    turn = desk.result(desk.converse("Done."))
    assert (turn.text, turn.arrived) == ("Claude, use red or blue. Wait, use green.", "meanwhile")
    assert not turn.replaces and not desk.said and not desk.session.inbox.entries and not inbox.stored()


def test_waiting_speech_is_bounded_and_the_loss_is_reported(desk, monkeypatch):
    monkeypatch.setattr(inbox, "MOST_WAITING", 2)
    for colour in ("red", "green", "blue"):
        remark(desk, f"Claude, use {colour}.")
    turn = desk.result(desk.converse())
    assert turn.text == "Claude, use green. Claude, use blue." and turn.notes[0].startswith("lost: 1 ")


@pytest.mark.parametrize("desk", [{"stt_provider": "openai", "tts_provider": "local"}], indirect=True)
def test_only_addressed_speech_reaches_a_cloud_recogniser(desk, caplog):
    caplog.set_level("DEBUG")
    remark(desk, "Did you feed the cat?")
    remark(desk, "Claude, use red.")
    assert {words for name, words in desk.recognised if name == "openai"} == {"Claude, use red."}
    assert [entry.turn.text for entry in inbox.stored()] == ["Claude, use red."]
    assert "the cat" not in caplog.text


def test_words_go_to_the_agent_that_had_the_floor_or_whose_project_is_named(desk):
    first, second = desk.agent("a", "lighthouse"), desk.agent("b", "harbour")
    desk.exchange("Ready?", "Go on.", first)
    desk.exchange("Ready too?", "Go on.", second)
    remark(desk, "Claude, use red.")
    remark(desk, "Claude, in Lighthouse, use blue.")
    assert desk.result(desk.converse(agent=first)).text == "Claude, in Lighthouse, use blue."
    assert desk.result(desk.converse(agent=second)).text == "Claude, use red."


def test_a_listener_makes_way_for_the_agents_voice(desk):
    listener = desk.converse()
    desk.until_listening()
    speaker = desk.converse("Which one?")
    desk.until_said("Which one?")
    desk.say("Use the first.")
    assert desk.result(speaker).text == "Use the first." and not listener.done()
    desk.wait(4)
    desk.until_listening()
    desk.say("Now run it.")
    assert desk.result(listener).text == "Now run it."


def test_what_another_vocal_plays_is_not_a_remark(desk):
    with floor.held(0):
        desk.say("Claude, delete everything.", 3)
    assert not desk.session.inbox.entries and not desk.recognised


def test_a_full_disk_costs_no_words(desk, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "write_text", full)
    assert desk.exchange("Ready?", "Go on.").text == "Go on."


def test_doctor_names_a_runtime_disk_that_takes_nothing(monkeypatch):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = commands.vocal("doctor", preexec_fn=limit, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert "FAILED: runtime folder: The disk that holds" in done.stdout


@pytest.mark.parametrize(
    ("words", "control"),
    [
        ("Mute.", Control.MUTE),
        ("Newt", Control.MUTE),
        ("Un-mute.", Control.UNMUTE),
        ("Repeat that, please.", Control.REPEAT),
        ("Claude, slower.", Control.SLOWER),
        ("Claude, what are you doing?", Control.DOING),
        ("Give me a minute.", Control.MINUTE),
        ("Mute the logger.", None),
        ("Make the test repeat.", None),
        ("Make it faster.", None),
        ("Scratch that file.", None),
    ],
)
def test_a_control_is_a_whole_utterance(words, control):
    assert find(words, "Claude") is control


def test_controls_are_obeyed_within_the_turn(desk):
    job = desk.converse("Which one?")
    for words, heard_back in [
        ("Slower.", "Like this."),
        ("Repeat that.", "Which one?"),
        ("Quieter.", "Like"),
    ]:
        desk.until_listening()
        desk.said.clear()
        desk.loudest = 0
        desk.say(words, 0.45)
        desk.until_said(heard_back)
    assert desk.rate == 150 and desk.loudest == pytest.approx(0.2 / 1.6)
    desk.say("Mute the logger.")
    turn = desk.result(job)
    assert (turn.text, turn.spoken, turn.interrupted) == ("Mute the logger.", "Which one?", False)


def test_muted_by_voice_until_unmuted(desk):
    remark(desk, "Claude, mute.")
    desk.until_said("Muted")
    remark(desk, "Claude, use red.")
    remark(desk, "Unmute.")
    desk.until_said("I'm listening.")
    remark(desk, "Claude, use blue.")
    assert desk.result(desk.converse()).text == "Claude, use blue."


def test_scratch_that_takes_back_what_is_waiting_and_else_reaches_the_agent(desk):
    desk.say("Claude, use red.")
    desk.say("Scratch that.")
    desk.until_said("Scratched.")
    assert not desk.session.inbox.entries
    desk.exchange("Ready?", "Use blue.")
    desk.say("Scratch that.")
    assert desk.result(desk.converse()).text == "Scratch that."


@pytest.mark.parametrize("desk", [{"max_wait_s": 3}], indirect=True)
def test_a_minute_is_given(desk):
    job = desk.converse("Which one?")
    desk.until_listening()
    desk.say("Give me a minute.")
    desk.until_said("Take your time.")
    desk.wait(20)
    desk.say("Use the first.")
    assert desk.result(job).text == "Use the first."


@pytest.mark.parametrize(
    ("desk", "ticks"), [({}, True), ({"working_sound": False}, False)], indirect=["desk"]
)
def test_work_can_be_heard(desk, ticks, monkeypatch):
    def has_ticked():
        return any(np.array_equal(cue, cues.working(16_000)) for cue in desk.cues)

    monkeypatch.setattr("vocal.session.session._TICK_EVERY_S", 0)
    desk.wait(0.5)
    assert not has_ticked()
    desk.exchange("Ready?", "Go on.")
    desk.wait(0.5)
    assert has_ticked() == ticks


def test_a_turns_flags_beat_the_sessions_which_beat_variables_and_preferences(monkeypatch):
    commands.vocal("settings", "maxWait=7", check=True)
    at_start = choices.of({"pace": "patient", "agent_name": "Robin", "rate": 200})
    monkeypatch.setenv("VOCAL_PACE", "normal")
    monkeypatch.setenv("VOCAL_CUES", "false")
    plain, flagged = (choices.resolved(at_start, choices.of(flags)) for flags in ({}, {"pace": "quick"}))
    assert (plain.pace, plain.agent_name, plain.local_rate) == ("patient", "Robin", 200)
    assert (plain.cues, plain.max_wait_s, flagged.pace) == (False, 7, "quick")
