"""Random days at a desk, held to three rules: no word lost, none twice, and no approval without a yes."""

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
            case "converse":
                jobs.append(desk.converse(values[0], confirms=values[1], max_wait_s=3))
            case "collect" | "tool" | "rest":
                jobs.append(
                    desk.ask({"collect": r.Collect, "tool": r.BeforeTool, "rest": r.BeforeRest}[name], "main")
                )
            case "ask":
                jobs.append(desk.ask(r.Ask, "main", QUESTION, desk.rules))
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
                assert is_read and re.fullmatch(r"((Claude(\.|,)|Okay\.|Yes\.) )*[Yy]es\.", last_words)
                is_read, last_words = False, ""
