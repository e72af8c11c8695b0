"""Words that are put right after they have gone out."""

import pytest

from vocal.turn import commands as c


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
