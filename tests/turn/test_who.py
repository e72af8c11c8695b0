"""Who spoke and what they meant, on events."""

import pytest

from support.desk import Desk
from vocal.hearing.voice.matcher import Known
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.standing import VOICE_NOTE

COLLEAGUE = {"distance": 3.0, "for_s": 2.5}
SENTENCE = {"for_s": 2.0}
WORD = {"for_s": 0.4}
LONG_YES = "Yes, I confirm, please go ahead."
REPLY = "The first change renames the column, and the second one moves the index to the new table. " * 3


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.agent()
    desk.know_voice()
    return desk


def waiting(desk):
    return [entry.turn for entry in desk.stored.values()]


def remembered(desk):
    return [command.as_whose for command in desk.of(c.Remember)]


def listening(desk):
    job = desk.converse("Which one?")
    desk.until_listening()
    return job


def asked(desk, tool="Bash", **given):
    job = desk.hook("permission", tool, **(given or {"command": "touch notes"}))
    desk.until_listening()
    return job


def decision(desk, job):
    return desk.result(job)["hookSpecificOutput"]["decision"]


def test_a_colleague_is_left_out_with_a_cue_and_the_way_back_in_is_said_once(desk):
    job = listening(desk)
    desk.say("We should order lunch.", **COLLEAGUE)
    desk.until_said("Claude, it's me")
    desk.wait(2)
    desk.say("Or walk to the market.", **COLLEAGUE)
    desk.say("Maybe.", 2, distance=3.0, **WORD)
    assert not job.done() and desk.commands.count(c.Cue.LEFT_OUT) == 1
    desk.say("The second one.", **SENTENCE)
    turn = desk.result(job)
    assert (turn.text, turn.is_matched) == ("The second one.", True)
    assert " ".join(desk.said).count("it's me") == 1 and remembered(desk) == ["other"] * 3 + ["user"]


def test_in_company_only_local_engines_hear_a_colleague(desk):
    desk.say("We should order lunch.", 3, **COLLEAGUE)
    listening(desk)
    desk.say("Or walk to the market.", **COLLEAGUE)
    assert not desk.of(c.Claimed)


def test_a_turn_that_ends_in_silence_says_that_speech_was_left_out(desk):
    job = listening(desk)
    desk.say("We should order lunch.", **COLLEAGUE)
    assert any(note.startswith("left out:") for note in desk.result(job).notes)


def test_a_colleague_who_joins_in_is_cut_out(desk):
    job = listening(desk)
    desk.say("Rename the column to", 0.3, **SENTENCE)
    desk.say("We should order lunch.", **COLLEAGUE)
    assert desk.result(job).text == "Rename the column to" and desk.of(c.LeftOut)


def test_a_colleague_neither_interrupts_nor_continues(desk):
    job = desk.converse(REPLY)
    desk.wait(1)
    desk.say("We should order lunch, or walk to the market.", 1, distance=3.0, for_s=5)
    desk.until_listening()
    assert not desk.of(c.Interrupted)
    desk.wait(2)
    desk.say("Go on.", **SENTENCE)
    assert desk.result(job).text == "Go on."
    desk.say("The market is closed.", 5, **COLLEAGUE)
    assert not waiting(desk)


@pytest.mark.parametrize("has_company", [False, True])
def test_the_user_interrupts_without_pausing(desk, has_company):
    if has_company:
        desk.say("We should order lunch.", 3, **COLLEAGUE)
    desk.converse(REPLY)
    desk.wait(1)
    desk.say("Use the other table for that", 0, for_s=2.2)
    assert desk.of(c.Interrupted)


def test_a_colleague_gives_no_orders_by_name_and_the_user_can_always_get_back_in(desk):
    desk.say("Claude, delete the branch.", **COLLEAGUE)
    desk.until_said("Claude, it's me")
    desk.say("It's me.", 2, distance=3.0)
    assert not waiting(desk) and "claimed" not in remembered(desk)
    desk.say("Claude, it's me.", distance=3.0)
    desk.until_said("say that again")
    assert remembered(desk)[-1] == "claimed" and not waiting(desk)


def call_with_a_breath(desk, distance, rest):
    desk.say("Claude,", 0.3, for_s=0.7, distance=2.1)
    desk.say("okay,", 0.3, for_s=0.4, distance=2.1)
    if rest:
        desk.say(rest, 0, for_s=1.5, distance=distance)
    desk.wait(6)


def test_a_call_is_not_left_out_at_a_breath_before_its_order(desk):
    call_with_a_breath(desk, 1.0, "run the tests again.")
    assert [turn.text for turn in waiting(desk)] == ["Claude, okay, run the tests again."]
    assert not desk.of(c.LeftOut)


@pytest.mark.parametrize("rest", ["", "delete the branch."])
def test_a_strangers_call_is_left_out_when_it_ends(desk, rest):
    call_with_a_breath(desk, 2.1, rest)
    assert not waiting(desk) and [one.is_named for one in desk.of(c.LeftOut)] == [True]


@pytest.mark.parametrize(
    ("words", "halts"),
    [
        ("No, no, stop!", "stop"),
        ("Please stop.", "stop"),
        ("Stop that command now.", "stop"),
        ("Stop! Wrong database.", "stop"),
        ("Hang on a second.", "hold"),
        ("Don't do that!", "hold"),
        ("Whoa, wait a minute.", "hold"),
        ("Stop the server.", "hold"),
    ],
)
def test_any_way_to_say_stop_holds_the_agent(desk, words, halts):
    desk.say(words, 3)
    assert [turn.text for turn in waiting(desk)] == [words] and bool(desk.of(c.Halt)) == (halts == "stop")
    assert desk.result(desk.hook("before-tool", command="ls"))["systemMessage"]


def test_anyone_may_hold_the_agent_back_and_nothing_more(desk):
    desk.say("Stop, and drop the table.", 3, **COLLEAGUE)
    (turn,) = waiting(desk)
    assert (turn.text, turn.may) == ("Stop.", ("hold",)) and "other voice" in turn.notes[0]
    assert not desk.of(c.Halt)


def test_a_lone_stop_in_company_kills_nothing_and_the_form_that_does_is_named(desk):
    desk.post(r.Report(0, "main", "direct"), r.Report(0, "main", "typed"))
    for _ in range(5):
        desk.say("We should order lunch.", 1, **COLLEAGUE)
    desk.say("Stop!", 3, **WORD)
    assert [turn.text for turn in waiting(desk)] == ["Stop!"]
    assert not desk.of(c.Halt)
    desk.until_said("Claude, stop the command right now.")
    desk.wait(12)
    desk.say("Claude, stop the command right now.", 3, **SENTENCE)
    assert desk.of(c.Halt)


@pytest.mark.parametrize(("distance", "is_enough"), [(1.5, True), (1.7, False)])
def test_a_sentence_a_little_unlike_the_users_is_no_company(desk, distance, is_enough):
    job = listening(desk)
    desk.say("The second one.", distance=distance, **SENTENCE)
    desk.result(job)
    asked(desk)
    assert ("I confirm" not in desk.said[-1]) == is_enough


@pytest.mark.parametrize(("after_s", "arrives"), [(5, True), (30, False)])
def test_a_correction_right_after_an_order_needs_no_name(desk, after_s, arrives):
    desk.exchange("Ready?", "Delete the branch.")
    desk.wait(after_s)
    desk.say("Actually no, keep it.", 0, **SENTENCE)
    assert bool(desk.result(desk.hook("before-tool", command="ls"))) == arrives


@pytest.mark.parametrize("words", ["Go to sleep.", "Stop listening."])
def test_ways_to_mute(desk, words):
    listening(desk)
    desk.say(words)
    desk.until_said("Muted")
    assert desk.view.is_muted_by_voice and not waiting(desk)


def test_a_lone_yes_approves_while_nobody_else_is_about(desk):
    desk.say("We should order lunch.", 125, **COLLEAGUE)
    job = asked(desk)
    desk.say("Yes.", **WORD)
    assert decision(desk, job) == {"behavior": "allow"}


@pytest.mark.parametrize(
    ("words", "how"),
    [
        ("Yes.", WORD),
        ("I confirm.", {"for_s": 0.7}),
        (LONG_YES, COLLEAGUE),
        (LONG_YES, {"distance": 1.6, "for_s": 2}),
    ],
)
def test_in_company_only_a_matched_phrase_approves(desk, words, how):
    desk.say("We should order lunch.", 5, **COLLEAGUE)
    job = asked(desk)
    assert "please go ahead" in desk.said[-1]
    desk.say(words, 8, **how)
    desk.until_listening()
    assert not job.done()
    desk.say(LONG_YES, **SENTENCE)
    assert decision(desk, job) == {"behavior": "allow"}


def test_without_the_encoder_it_says_so_and_asks_for_the_stronger_form(tmp_path):
    desk = Desk(tmp_path)
    desk.agent()
    desk.post(*[e.VoiceKnown(Known.FAILING)] * 2)
    desk.until_said("can't tell your voice")
    job = asked(desk)
    desk.say("Yes.", 3)
    desk.until_listening()
    assert not job.done() and " ".join(desk.said).count("can't tell") == 1
    desk.say(LONG_YES)
    assert decision(desk, job) == {"behavior": "allow"}


EDIT = {"file_path": "app.py", "old_string": "retries = 3", "new_string": "retries = 5"}
STANDING = {"updatedPermissions": [{"type": "setMode", "mode": "acceptEdits", "destination": "session"}]}


@pytest.mark.parametrize(
    ("tool", "given", "how", "granted"),
    [("Edit", EDIT, SENTENCE, STANDING), ("Edit", EDIT, {"for_s": 0.8}, {}), ("Bash", {}, SENTENCE, {})],
    ids=["matched", "too short to match", "no edit"],
)
def test_do_not_ask_again_for_edits(desk, tool, given, how, granted):
    job = asked(desk, tool, **given)
    desk.say("Yes, and don't ask again for edits.", **how)
    assert decision(desk, job) == {"behavior": "allow", **granted}


@pytest.mark.parametrize(
    ("command", "after", "words", "approves"),
    [
        ("touch notes", "notes.", "Yes.", True),
        ("rm notes", "reversible.", LONG_YES, True),
        ("rm notes", "notes.", LONG_YES, False),
        ("rm notes", "confirm,", LONG_YES, False),
        ("echo yes", "yes.", "Yes.", False),
    ],
)
def test_an_answer_may_come_once_the_substance_is_read_unless_it_could_be_an_echo(
    desk, command, after, words, approves
):
    job = desk.hook("permission", command=command)

    def read_so_far():
        played = [event for event, *_ in desk.log if isinstance(event, e.Played)]
        return desk.said[-1][: played[-1].reached] if played else ""

    desk.until(lambda: read_so_far().endswith(after))
    desk.say(words, 4, **(SENTENCE if words == LONG_YES else WORD))
    assert job.done() == approves


def test_a_stranger_who_calls_the_agent_is_remembered_apart_from_those_who_only_talk(desk):
    desk.say("Claude, run the tests.", 3, **COLLEAGUE)
    assert not waiting(desk) and set(remembered(desk)) == {"caller"}


@pytest.mark.parametrize(("distance", "arrives"), [(1.0, True), (1.75, True), (2.2, False)])
def test_a_drawn_out_name_is_judged_by_the_words_that_follow_it(desk, distance, arrives):
    desk.say("Claude.", 0.6, distance=2.2, for_s=1.1)
    assert not desk.of(c.LeftOut)
    desk.say("Run the tests.", 4, distance=distance, **SENTENCE)
    assert [turn.text for turn in waiting(desk)] == ["Claude. Run the tests."] * arrives


@pytest.mark.parametrize(("rival_distance", "text"), [(0.6, ""), (1.3, "Let me tell you.")])
def test_a_few_words_that_are_clearly_the_colleagues_are_no_answer(desk, rival_distance, text):
    job = listening(desk)
    desk.say("I knew that you would.", 3, **COLLEAGUE)
    desk.rival_distance = rival_distance
    desk.say("Let me tell you.", distance=1.65, for_s=0.7)
    assert desk.result(job).text == text


@pytest.mark.parametrize(("rival_distance", "arrives"), [(1.1, True), (0.7, False)])
def test_a_user_who_was_once_left_out_can_still_call(desk, rival_distance, arrives):
    desk.rival_distance = rival_distance
    desk.say("Claude, run the tests.", 3, distance=1.5, **SENTENCE)
    assert bool(waiting(desk)) == arrives


def test_a_sentence_that_only_began_unlike_the_users_is_no_company(desk):
    job = listening(desk)
    desk.say("Take the second one and", 0.2, distance=1.7, **SENTENCE)
    desk.say("then run it.", distance=1.3, **SENTENCE)
    desk.result(job)
    asked(desk)
    assert "I confirm" not in desk.said[-1]


@pytest.mark.parametrize("is_permission", [False, True])
def test_a_noise_may_be_the_start_of_an_answer_but_never_of_an_approval(desk, is_permission):
    asked(desk) if is_permission else listening(desk)
    desk.say("", 0.3, **WORD)
    desk.say("Yes.", **WORD)
    assert len(desk.of(c.Started)) == 1 + is_permission and len(desk.of(c.Ended)) == 1


@pytest.mark.parametrize(("distance", "texts"), [(2.0, ["Is it ready?", ""]), (2.5, ["", ""])])
def test_one_odd_sentence_is_noted_and_a_second_or_a_far_one_is_company(desk, distance, texts):
    turns = []
    for _ in texts:
        job = desk.converse("What next?", max_wait_s=5)
        desk.until_listening()
        desk.say("Is it ready?", for_s=2, distance=distance)
        turns.append(desk.result(job))
        desk.wait(5)
    assert [turn.text for turn in turns] == texts
    assert all(VOICE_NOTE in turn.notes and "approve" not in turn.may for turn in turns if turn.text)


@pytest.mark.parametrize(("distance", "approves"), [(1.7, True), (2.0, False)])
def test_only_a_slight_doubt_ends_with_the_users_next_sentence(desk, distance, approves):
    desk.say("Claude, is it ready?", 5, for_s=2, distance=distance)
    assert not desk.core.turns.floor.scene.is_alone
    desk.say("Claude, run the tests.", 5, for_s=2)
    assert desk.core.turns.floor.scene.is_alone is approves


def test_a_sentence_that_may_be_the_users_has_its_own_cue_after_a_colleagues(desk):
    desk.converse("What next?")
    desk.until_listening()
    desk.say("We should order lunch.", 2, for_s=2, distance=3.0)
    desk.until_said("it's me")
    desk.rival_distance = 1.1
    desk.say("Is it ready?", 2, for_s=2, distance=1.7)
    assert desk.commands.count(c.Cue.LEFT_OUT) == 2
    desk.rival_distance = None
    desk.say("Claude, send that.", 2, for_s=2)
    assert [said.turn.text for said in desk.of(c.Said) if said.turn.is_late] == ["Is it ready?"]


@pytest.mark.parametrize(("words", "for_s", "cues"), [("", 1.2, 1), ("", 0.4, 0), ("Um.", 1.2, 0)])
def test_a_sentence_of_the_users_that_gives_no_words_is_not_dropped_in_silence(desk, words, for_s, cues):
    desk.converse("What next?")
    desk.until_listening()
    desk.say(words, 2, for_s=for_s)
    assert desk.commands.count(c.Cue.LEFT_OUT) == cues
