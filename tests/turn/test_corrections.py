"""Words that are put right after they have gone out."""

import pytest

from support.desk import Desk
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r


@pytest.fixture
def heard_twice():
    desk = Desk(relistens=True)
    assert desk.exchange("Ready?", "Delete the cash folder.").text == "Delete the cash folder."
    return desk, desk.of(c.Relisten)[0].name


def test_the_agent_gets_better_words_before_it_acts_or_speaks(heard_twice):
    desk, name = heard_twice
    tool, reply = desk.ask(r.BeforeTool, "main"), desk.converse("Deleting it.")
    desk.wait(1.8)
    assert not tool.done() and desk.said == ["Ready?"]
    desk.post(e.Relistened(name, "Delete the cache folder.", "Delete the cache folder."))
    turn = desk.result(reply)
    assert (turn.text, turn.replaces, turn.spoken) == (
        "Delete the cache folder.",
        "Delete the cash folder.",
        "",
    )
    assert desk.result(tool)["waiting"]


def test_a_second_listen_that_is_late_holds_nothing_and_changes_nothing(heard_twice):
    desk, name = heard_twice
    tool = desk.ask(r.BeforeTool, "main")
    desk.wait(2.5)
    assert tool.done()
    desk.post(e.Relistened(name, "Delete the cache folder.", "Delete the cache folder."))
    assert not desk.stored


@pytest.mark.parametrize("pause_s", [0.5, 6], ids=["at once", "after the reply"])
def test_a_spelling_is_passed_on_and_learnt(desk, pause_s):
    desk.exchange("Ready?", "Restart Citadel now.")
    job = desk.converse("Restarting Citadel.")
    desk.wait(pause_s)
    desk.say("It's spelled Z, I, T, A, D, E, L.", 2)
    assert desk.result(job).text.endswith("It's spelled Z, I, T, A, D, E, L.")
    assert desk.of(c.Learn) == [c.Learn("main", ("Zitadel",))]
    desk.until_said("Learnt Zitadel.")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Delete the logs and keep the backups.", "No, I said the logs, not the backups."),
        ("Copy the production data to staging.", "I said staging, not production."),
    ],
)
def test_a_correction_reaches_the_agent_as_it_was_said(desk, first, second):
    desk.exchange("Ready?", first)
    turn = desk.exchange("Doing that.", second)
    assert (turn.text, turn.replaces, desk.of(c.Learn)) == (second, "", [])
