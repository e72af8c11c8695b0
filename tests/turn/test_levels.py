"""Other voices and a listener's words, on made-up levels."""

import pytest

from support.talk import Talk
from vocal.audio.samples import count
from vocal.turn import commands as e
from vocal.turn import following

FAR = -36
REPLY = ("The parser drops the last line,", "so the count comes out one short every time.")


def known_user(*, company=False, **rules):
    talk = Talk(agent_name="Claude", **rules)
    talk.say("Claude, run the tests.")
    talk.wait(6)
    if company:
        talk.say("And now the weather.", 3, FAR)
        talk.wait(1)
    talk.events.clear()
    return talk


def test_faint_talk_is_no_answer_and_is_heard_only_locally_and_the_turn_times_out():
    talk = known_user(company=True, max_wait_s=3)
    talk.open()
    talk.say("Yes.", 0.4, FAR)
    talk.wait(1)
    talk.say("It will rain tomorrow.", 4, FAR)
    assert talk.of(e.Closed) and not talk.of(e.Claimed)
    assert all(asked.screens for asked in talk.of(e.Transcribe))


@pytest.mark.parametrize("company", [True, False])
def test_an_answer_amid_faint_talk_starts_and_ends_with_the_user(company):
    talk = known_user(company=company)
    talk.open()
    talk.say("It will rain", 1.5, FAR)
    began = talk.floor.position
    talk.say("Run it again.")
    ended = talk.floor.position
    talk.say("Run it again.", 6, FAR)
    (utterance,) = talk.ended
    assert (
        utterance.began == began
        and utterance.at - ended < count(0.4 if company else 1.1)
        and not utterance.is_faint
    )


@pytest.mark.parametrize("lowest_db", [-30.5, -34])
def test_a_users_own_murmur_is_not_taken_for_company(lowest_db):
    talk = known_user()
    talk.open()
    talk.say("Run it again", 1.5)
    for seconds, level_db in [(1.1, lowest_db), (0.5, -20), (0.8, -30.5)]:
        talk.say("Run it again and", seconds, level_db)
    assert not talk.floor.scene.levels.leaves_out and not talk.ended


def test_a_lowered_voice_is_heard_alone_and_learnt_but_its_first_yes_is_in_doubt():
    talk = known_user()
    for words, seconds in (("Yes.", 0.4), ("Yes.", 0.4), ("Use the other branch.", 1.5), ("Yes.", 0.4)):
        talk.open()
        talk.say(words, seconds, -40)
        talk.wait(6)
    assert [ended.is_faint for ended in talk.ended] == [True, True, True, False]


def test_a_faint_user_in_company_gets_through_by_name_and_not_by_wait():
    talk = known_user(company=True)
    for words in ("Wait, I'm coming.", "Claude, go on."):
        talk.say(words, 1, FAR)
        talk.wait(3)
    assert [heard.text for heard in talk.of(e.WordsSoFar)] == ["Claude, go on."]


def test_faint_talk_neither_continues_an_utterance_nor_stops_a_reply():
    talk = known_user()
    talk.open()
    talk.say("Delete the old branch.")
    talk.wait(1)
    talk.say("Dinner is ready.", 1, FAR)
    talk.wait(5)
    talk.open(REPLY)
    talk.say("Is anyone coming?", 1, FAR)
    talk.wait(1)
    assert len(talk.ended) == 1 and not talk.of(e.Interrupted) and talk.of(e.Volume)[-1] is e.Volume.FULL


@pytest.mark.parametrize(("level_db", "gap_s"), [(FAR, 0), (-20, 0.3)], ids=["over it", "right after it"])
def test_the_name_is_heard_beside_other_talk(level_db, gap_s):
    talk = known_user()
    talk.say("And now the weather.", 3, level_db)
    talk.wait(gap_s)
    began = talk.floor.position
    talk.say("Claude, use the other file.", 1.5)
    talk.wait(3)
    assert [ended.began for ended in talk.ended] == [began]


def test_wait_in_a_long_conversation_is_not_for_the_agent():
    talk = known_user()
    for words in ["So we moved the meeting."] * 4 + ["Wait, which day?"]:
        talk.say(words, 2.5)
        talk.wait(1)
    assert not talk.of(e.Claimed)


def test_in_a_shared_office_even_an_answer_needs_the_name():
    talk = known_user(required_name="Claude")
    talk.open(REPLY)
    for words in ("Stop.", "Yes.", "Claude, yes."):
        assert not talk.of(e.Claimed) and talk.of(e.Volume) == [e.Volume.FULL]
        talk.say(words, 0.6)
        talk.wait(2.5)
    talk.say("And a coffee.")
    talk.wait(3)
    assert talk.of(e.Claimed) == [e.Claimed(is_called=True)] and len(talk.ended) == 1


@pytest.mark.parametrize("words", ["No.", "Stop.", "Yes."])
def test_no_word_makes_an_echo_a_turn_and_it_never_holds_the_reply(words):
    talk = known_user()
    talk.is_echo = True
    talk.open(REPLY)
    for _ in ("during the reply", "after it"):
        talk.say(words, 0.6)
        talk.wait(2)
        talk.played()
    assert not talk.ended and not talk.of(e.Transcribe) and e.Volume.HELD not in talk.events


@pytest.mark.parametrize(
    "words", ["Makes sense.", "I see.", "Got it.", "Oh, okay, that sounds good.", "Mm-hmm.", "Ja, genau."]
)
@pytest.mark.parametrize(
    ("reply", "counts"),
    [
        (REPLY, False),
        (("Does that work for you? If", "not, I can try the other way."), True),
        (("Shall I go ahead with", "this plan? It takes a few minutes to run."), True),
    ],
)
def test_following_along_counts_only_as_an_answer(words, reply, counts):
    talk = Talk()
    talk.open(reply)
    talk.say(words, 0.7)
    talk.wait(3)
    assert bool(talk.ended) == bool(talk.of(e.Interrupted)) == counts


@pytest.mark.parametrize(
    "words",
    ["No.", "I see a problem.", "That makes no sense.", "Okay, stop.", "Not good.", "What?", "Right file?"],
)
def test_an_objection_is_not_following_along(words):
    assert not following.is_following(words)


def test_faint_talk_that_passed_for_a_follow_up_gives_way_to_the_users_call(desk):
    desk.know_voice()
    desk.exchange("What next?", "Run the tests.")
    desk.wait(6)
    desk.say("And now the weather.", 0, 2, level_db=FAR)
    began = desk.core.turns.floor.position
    desk.say("Claude,", 0, 0.25)
    desk.say("and now", 0, 0.45, level_db=FAR)
    desk.say("use the other branch.", 3, 1.5)
    assert desk.of(e.Ended)[-1].began == began and "weather" not in desk.of(e.Said)[-1].turn.text
