"""Random days at a desk, held to the rules: no word lost or doubled, and no act without its evidence."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from support.desk import Desk
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.result import Turn

SECONDS = st.sampled_from([0.0, 0.1, 0.35, 0.7, 1.3, 2.0, 3.0, 5.0])
QUESTION = r.Question("May I run it now?", "Yes or no?")
RISKY = r.Question("May I push?", "Say the phrase.", needs_phrase=True)
OPTIONS = r.Question("Which one?", "Which?", options=("Keep", "Drop"))
AGENT_STEPS = st.one_of(
    st.tuples(
        st.just("converse"),
        st.sampled_from(["", "I did that for you."]),
        st.sampled_from([True, False, None]),
    ),
    st.sampled_from([("collect",), ("tool",), ("rest",), ("kill",)]),
    st.tuples(st.just("wait"), SECONDS),
    st.tuples(st.just("lag"), st.sampled_from([0.0, 0.2, 0.9, 3.0])),
)
ORDERS = st.sampled_from(["Claude, use {}.", "Claude, rename {} to"])


def play(desk, steps):
    jobs, said = [], []
    desk.agent()
    for name, *values in steps:
        match name:
            case "order":
                said.append(f"item{len(said)}")
                desk.say(values[0].format(said[-1]), max(values[1], 0.7))
            case "say":
                desk.say(values[0], values[1], for_s=0.4)
            case "voice":
                text, then_s, for_s, distance, level_db = values
                said.append(f"item{len(said)}")
                desk.say(text.format(said[-1]), then_s, for_s, distance, level_db=level_db)
            case "converse":
                jobs.append(desk.converse(values[0], confirms=values[1], max_wait_s=3))
            case "collect" | "tool" | "rest":
                jobs.append(
                    desk.ask({"collect": r.Collect, "tool": r.BeforeTool, "rest": r.BeforeRest}[name], "main")
                )
            case "ask":
                jobs.append(desk.ask(r.Ask, "main", values[0] if values else QUESTION, desk.rules))
            case "kill" if jobs:
                jobs[-1].hang_up()
            case "enter" if jobs:
                desk.post(r.Enter(jobs[-1].number))
            case "lose":
                desk.post(e.SoundChanged(e.Sound.LOST), e.SoundChanged(e.Sound.NEW))
            case "wait":
                desk.wait(values[0])
            case "lag":
                desk.lag_s = values[0]
    return jobs, said


@settings(max_examples=300)
@given(st.lists(st.one_of(AGENT_STEPS, st.tuples(st.just("order"), ORDERS, SECONDS)), max_size=20))
def test_no_word_is_lost_and_none_is_delivered_twice(steps):
    desk = Desk()
    jobs, said = play(desk, steps)
    desk.lag_s = 0.0
    desk.wait(30)
    for job in jobs:
        job.hang_up()
    desk.result(desk.converse(max_wait_s=0.1))
    offers, delivered = {}, []
    for event, _, commands in desk.log:
        if isinstance(event, r.Confirm) and (turn := offers.pop(event.caller, None)):
            taken_back = re.findall(r"item\d+", turn.replaces)
            assert delivered[len(delivered) - len(taken_back) :] == taken_back
            delivered[len(delivered) - len(taken_back) :] = re.findall(r"item\d+", turn.text)
        for told in commands:
            if isinstance(told, c.Tell) and "turn" in told.message:
                offers[told.caller] = Turn(**told.message["turn"])
    assert delivered == said and not desk.stored


WORDS = st.sampled_from(
    ["Yes.", "No.", "Okay.", "Claude.", "Claude, yes.", "Um.", "I mean no.", "Repeat that."]
)
ANSWERS = st.tuples(st.just("say"), WORDS, SECONDS)


@settings(max_examples=400)
@given(
    st.lists(
        st.one_of(AGENT_STEPS, ANSWERS, ANSWERS, st.sampled_from([("ask",), ("lose",), ("enter",)])),
        max_size=20,
    )
)
def test_nothing_is_approved_without_a_yes_after_the_whole_question(steps):
    desk = Desk()
    play(desk, [("ask",), *steps, ("lag", 0.0), ("wait", 15)])
    is_read, speaking, last_words = False, "", ""
    for event, _, commands in desk.log:
        is_read = is_read or (isinstance(event, e.Played) and event.is_over and QUESTION.words in speaking)
        for command in commands:
            speaking = command.text if isinstance(command, c.Speak) else speaking
            last_words = command.turn.text if isinstance(command, c.Said) else last_words
            if isinstance(command, c.Tell) and command.message.get("consent"):
                assert is_read and re.fullmatch(
                    r"((Claude(\.|,)|Okay\.|Yes\.|Um\.) )*([Yy]es|Okay)\.", last_words
                )
                is_read, last_words = False, ""


PHRASE = "Yes, I confirm, please go ahead."
VOICES = st.sampled_from([1.0, 1.0, 1.5, 3.0])
LEVELS = st.sampled_from([-20.0, -20.0, -20.0, -36.0])
LENGTHS = st.sampled_from([0.4, 1.0, 2.0, 4.0])
PAUSES = st.sampled_from([0.0, 0.2, 0.7, 2.0, 5.0, 20.0])


def voiced(*texts):
    return st.tuples(st.just("voice"), st.sampled_from(texts), PAUSES, LENGTHS, VOICES, LEVELS)


def known_desk():
    desk = Desk()
    desk.agent()
    desk.know_voice()
    return desk


@settings(max_examples=150)
@given(
    st.lists(
        st.one_of(AGENT_STEPS, *[voiced("Claude, use {}.", "Is {} ready?", "and {} to")] * 2), max_size=14
    )
)
def test_every_word_in_the_users_voice_is_delivered_or_accounted_for(steps):
    desk = known_desk()
    play(desk, [*steps, ("lag", 0.0), ("wait", 40)])
    passed_on = " ".join(said.turn.text for said in desk.of(c.Said))
    for voice, (start, end) in desk.places.items():
        if desk.distances[voice] < 3 and re.search(r"item\d+", voice[1])[0] not in re.findall(
            r"\w+", passed_on
        ):
            missed = [one for one in desk.of(c.LeftOut) if one.start < end and start < one.end]
            assert missed and all(one.reason.is_listed for one in missed)
    assert c.Cue.LEFT_OUT in desk.commands or not any(one.is_told for one in desk.of(c.LeftOut))


ACTS = voiced(
    "Yes.", "I confirm.", PHRASE, "Stop.", "Claude, stop the command right now.", "Goodbye.", "Two."
)
ASKS = st.tuples(st.just("ask"), st.sampled_from([QUESTION, RISKY, OPTIONS]))


@settings(max_examples=150)
@given(
    st.lists(st.one_of(AGENT_STEPS, ASKS, ACTS, ACTS, ACTS, voiced("We should order lunch.")), max_size=14)
)
def test_no_act_happens_without_the_evidence_of_its_row(steps):
    desk = known_desk()
    play(desk, [*steps, ("lag", 0.0), ("wait", 15)])
    asked, heard, other_at, is_alone = {}, None, -1000, True
    for event, at, commands in desk.log:
        if isinstance(event, e.Finished) and event.text:
            heard, is_alone = event.heard, at - other_at > 100
        if isinstance(event, r.Ask):
            asked[event.caller] = event.question
        for command in commands:
            answer = command.message if isinstance(command, c.Tell) else {}
            is_goodbye = isinstance(command, c.Said) and command.turn.outcome == "stop"
            is_choice = answer.get("choice") in OPTIONS.options
            if answer.get("consent") or is_choice or is_goodbye or isinstance(command, c.Halt):
                is_users = heard.voice.speech_s >= 0.9 and heard.voice.user <= 1.4
                is_users = is_users or any(one.speech_s >= 0.9 and one.user <= 1.4 for one in heard.phrases)
                assert is_users or (is_alone and (heard.voice.speech_s < 0.9 or heard.voice.user < 1.85))
            if answer.get("consent") and asked[command.caller].needs_phrase:
                assert "confirm" in heard.text and heard.voice.speech_s >= 1.3 and heard.voice.user <= 1.25
        other_at = at if c.Remember("other") in commands else other_at
