"""What a session does with the words that it hears."""

import pytest

from support.desk import Desk
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn import waiting
from vocal.turn.result import CUT_NOTE


def remark(desk, words):
    desk.wait(4.1)
    desk.say(words, 2.6)


def test_a_number_with_a_pause_in_it_is_one_utterance(desk):
    assert desk.exchange("Which port?", "Use port 80.").text == "Use port 80."
    job = desk.converse("Port 80 it is.")
    desk.wait(0.3)
    desk.say("80.")
    turn = desk.result(job)
    assert (turn.text, turn.arrived, turn.replaces) == ("Use port 80. 80.", "continuation", "Use port 80.")
    assert (turn.interrupted, turn.spoken, turn.unspoken) == (True, "", "Port 80 it is.")


def test_a_continuation_would_be_reported_lost_from_its_first_word(desk):
    desk.exchange("Which port?", "Use port 80.")
    desk.say("80.", then_s=0, for_s=0.3)
    assert desk.of(c.MarkHearing)[-1].is_hearing
    desk.wait(2)
    assert desk.stored and not desk.of(c.MarkHearing)[-1].is_hearing


def test_remarks_arrive_in_order_and_once_and_an_unfetched_start_is_not_mentioned(desk):
    desk.say("Claude, use red.")
    desk.say("Or blue.")
    remark(desk, "Wait, use green.")
    assert desk.result(desk.converse(confirms=False)).text
    turn = desk.result(desk.converse("Done."))
    assert (turn.text, turn.arrived) == ("Claude, use red. Or blue. Wait, use green.", "meanwhile")
    assert not turn.replaces and not desk.said and not desk.core.waiting.entries and not desk.stored


def test_waiting_speech_is_bounded_and_the_loss_is_reported(desk, monkeypatch):
    monkeypatch.setattr(waiting, "MOST_WAITING", 2)
    for colour in ("red", "green", "blue"):
        remark(desk, f"Claude, use {colour}.")
    turn = desk.result(desk.converse())
    assert turn.text == "Claude, use green. Claude, use blue." and turn.notes[0].startswith("lost: 1 ")


def test_words_go_to_the_agent_that_had_the_floor_or_whose_project_is_named(desk):
    desk.agent("a", "lighthouse"), desk.agent("b", "harbour")
    desk.exchange("Ready?", "Go on.", "a")
    desk.exchange("Ready too?", "Go on.", "b")
    remark(desk, "Claude, use red.")
    remark(desk, "Claude, in Lighthouse, use blue.")
    assert desk.result(desk.converse(agent="a")).text == "Claude, in Lighthouse, use blue."
    assert desk.result(desk.converse(agent="b")).text == "Claude, use red."


def test_an_interruption_goes_to_the_agent_that_was_speaking(desk):
    desk.agent("a", "lighthouse"), desk.agent("b", "harbour")
    desk.exchange("Ready?", "Go on.", "a")
    desk.wait(5)
    job = desk.converse("I have a rather long story to tell you about the harbour today.", "b")
    desk.wait(0.5)
    desk.say("Skip the story.")
    assert desk.result(job).text == "Skip the story."


def test_a_listener_makes_way_for_the_agents_voice(desk):
    listener = desk.converse()
    desk.until_listening()
    speaker = desk.converse("Which one?")
    desk.until_said("Which one?")
    desk.say("Use the first.")
    assert desk.result(speaker).text == "Use the first." and not listener.done()
    desk.wait(4)
    desk.say("Now run it.")
    assert desk.result(listener).text == "Now run it."


def test_what_another_vocal_plays_is_not_a_remark(desk):
    desk.say("Claude, delete everything.", 3, is_elsewhere=True)
    assert not desk.stored and not desk.of(c.Transcribe)


def test_controls_are_obeyed_within_the_turn(desk):
    job = desk.converse("Which one?")
    for words, heard_back in [
        ("Slower.", "Like this."),
        ("Repeat that.", "Which one?"),
        ("Quieter.", "Like"),
    ]:
        desk.until_listening()
        desk.said.clear()
        desk.say(words, 0.45)
        desk.until_said(heard_back)
    assert (desk.of(c.Speak)[-1].rate_wpm, desk.of(c.Speak)[-1].gain) == (150, pytest.approx(1 / 1.6))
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
    assert not desk.stored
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
def test_work_can_be_heard(desk, ticks):
    desk.wait(10)
    assert c.Cue.WORKING not in desk.commands
    desk.exchange("Ready?", "Go on.")
    desk.wait(7)
    assert (c.Cue.WORKING in desk.commands) == ticks


@pytest.mark.parametrize("lag_s", [0, 2.5], ids=["idle", "overloaded"])
def test_twenty_remarks_to_an_agent_that_only_listens_arrive_once_each(lag_s):
    desk, said, turns = Desk(lag_s=lag_s), [f"Look at file {number}." for number in range(20)], []
    job = desk.converse()

    def listen(seconds):
        nonlocal job
        for _ in range(round(seconds * 10)):
            desk.wait(0.1)
            if job.done():
                turns.append(job.value)
                job = desk.converse()

    for words in said:
        desk.say(words, 0)
        listen(3)
    listen(150)
    assert [turn.text for turn in turns if turn.text] == said


def test_a_slow_machine_says_so_once():
    desk = Desk(lag_s=12)
    job = desk.converse()
    desk.say("Run the tests.")
    assert desk.result(job).text == "Run the tests."
    assert ["busy" in words for words in desk.said] == [True]


def test_thinking_aloud_in_mid_sentence_loses_nothing(desk):
    desk.converse()
    desk.say("Rename max redirects to", 2.5)
    job = desk.converse("Rename it to what?")
    desk.say("Hmm.", 2, for_s=0.4)
    desk.say("Let me think.", 3)
    desk.say("redirect limit.", 3)
    turn = desk.result(job)
    assert (turn.text, turn.arrived, turn.spoken) == (
        "Rename max redirects to redirect limit.",
        "continuation",
        "",
    )


def test_the_name_alone_opens_a_turn_with_a_cue(desk):
    desk.say("Hey Claude.", 2)
    assert c.Cue.LISTENING in desk.commands
    desk.say("Use the mock transport for that.", 2)
    assert desk.result(desk.converse()).text == "Hey Claude. Use the mock transport for that."


def test_a_turns_rules_end_with_the_turn(desk):
    assert desk.result(desk.converse(max_wait_s=0.3)).outcome == "silence"
    job = desk.hook("permission", command="touch notes")
    desk.until_listening()
    desk.wait(3)
    desk.say("Yes.")
    assert desk.result(job)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}


def test_old_sound_does_not_use_up_a_turns_wait_and_its_words_arrive(desk):
    desk.now += 60
    job = desk.converse(max_wait_s=1)
    desk.wait(20, age_s=40)
    assert not job.done()
    desk.say("Claude, use red.", 5, age_s=20)
    assert desk.result(job).text == "Claude, use red."


def test_a_remark_that_begins_while_earlier_words_are_returned_is_delivered():
    desk = Desk(lag_s=1.5)
    remark(desk, "Claude, use red.")
    desk.wait(8)
    voice = 0, "Claude, use blue."
    desk.frame(voice)
    first = desk.converse("Done.")
    for _ in range(30):
        desk.frame(voice)
    desk.wait(3)
    assert [desk.result(job).text for job in (first, desk.converse())] == ["Claude, use red.", voice[1]]


def test_words_that_lose_their_sound_come_with_a_note_and_the_user_is_told(desk):
    job = desk.converse()
    desk.say("Delete every branch", 0)
    desk.post(e.SoundChanged(e.Sound.LOST), e.SoundChanged(e.Sound.NEW))
    assert (desk.result(job).text, job.value.notes) == ("Delete every branch", [CUT_NOTE])
    desk.until_said("I may have missed some of your words.")


def test_time_asleep_counts_towards_the_idle_limit(desk):
    desk.slept_s = 8 * 3600
    desk.until(lambda: c.Exit() in desk.commands, limit_s=6)
    assert "closing the microphone" in desk.said[0]


def test_goodbye_reaches_the_agent_and_is_answered_before_the_end(desk):
    assert desk.exchange("Anything else?", "Goodbye.").outcome == "stop"
    desk.until(lambda: c.Exit() in desk.commands)
    assert desk.said[-1] == "Vocal mode off." and not desk.speak


def test_a_turn_fails_when_the_devices_stay_away_or_the_room_stays_taken(desk):
    desk.agent("other", "harbour")
    desk.converse("Well?", "other", max_wait_s=300)
    assert "queueWait" in desk.result(desk.converse("Done.", queue_wait_s=5)).failure[1]
    job = desk.converse("Done.")
    desk.post(e.SoundChanged(e.Sound.LOST), e.SoundChanged(e.Sound.LOST, ("Gone.", "Plug it in.", 4)))
    assert desk.result(job).failure[0] == "Gone."


def test_a_yes_is_not_enough_if_the_sound_is_lost_before_it_could_be_taken_back(desk):
    desk.agent()
    job = desk.ask(r.Ask, "main", r.Question("May I?", "Yes or no?"), desk.rules)
    desk.until_listening()
    desk.say("Yes.", 0.5)
    desk.post(e.SoundChanged(e.Sound.LOST), e.SoundChanged(e.Sound.NEW))
    desk.until_said("Yes or no?")
    assert not job.done()
