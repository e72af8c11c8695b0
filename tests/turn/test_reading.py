"""Going through what was left on screen, in the real core."""

import pytest

from vocal.page.board import Board
from vocal.turn import commands as c
from vocal.turn import requests as r

DIFF = """```diff
--- a/ranges.py
+++ b/ranges.py
@@ -10,2 +10,2 @@ def clamp(x, low):
     x = int(x)
-    if x < low:
+    if x <= low:
@@ -40,1 +40,2 @@ def widen(x):
     x += 1
+    check(x)
--- a/cli.py
+++ b/cli.py
@@ -7 +7 @@
-wait = 5
+wait = 30
```"""
FIRST = "Ranges dot py. In clamp, less than becomes less than or equal."
SECOND = "In widen, adds check of x."
THIRD = "C L I dot py. For wait, 5 becomes 30. That's the end."


def reply(desk, written, words="A diff, on screen."):
    desk.agent()
    job = desk.ask(r.Converse, "main", desk.rules, words, written)
    desk.until_listening()
    return job


def heard_after(desk, words):
    before = len(desk.said)
    desk.say(words, then_s=0)
    desk.until(lambda: len(desk.said) > before)
    desk.until(lambda: not desk.speak)
    return desk.said[before]


def permission(desk, details, **more):
    desk.agent()
    question = r.Question("Edit ranges. May it?", "May it?", tail="May it?", details=details, **more)
    job = desk.ask(r.Ask, "main", question, desk.rules)
    desk.until_listening()
    return job


def test_the_user_moves_through_a_diff_with_no_word_to_the_agent(desk):
    job = reply(desk, DIFF)
    opening = heard_after(desk, "Read it.")
    assert opening.startswith("A diff of two files") and opening.endswith(f"Say next, back or skip. {FIRST}")
    moves = ["Uh, next.", "Repeat that.", "Back.", "Skip.", "Next.", "Go back.", "Okay."]
    said = [heard_after(desk, move) for move in moves]
    assert said == [SECOND, SECOND, FIRST, THIRD, "That's the end.", SECOND, THIRD]
    assert not job.done() and not desk.stored
    assert desk.of(c.Marked)[-1] == c.Marked("hunk 3 of 3, cli.py, line 7", "-wait = 5\n+wait = 30")


def test_read_it_again_gives_the_lines_of_a_hunk(desk):
    reply(desk, DIFF)
    said = [heard_after(desk, move) for move in ("Read it.", "Read it.", "Next.", "Next.")]
    assert said[1:] == ["Removed: if x less than low.", "Added: if x less than or equal low.", SECOND]


def test_next_cuts_a_step_short_and_is_answered_within_the_short_wait(desk):
    reply(desk, DIFF)
    desk.say("Read it.", then_s=2)
    assert desk.is_sounding and desk.speak
    desk.say("Next.", then_s=0, for_s=0.4)
    ended_at = desk.now
    desk.until(lambda: desk.said[-1] == SECOND and desk.is_sounding)
    assert desk.now - ended_at < 0.45


def test_a_remark_carries_the_place_and_the_reading_goes_on_after_its_answer(desk):
    job = reply(desk, DIFF)
    desk.say("Read it.", then_s=2)
    desk.say("Why is that inclusive?")
    turn = desk.result(job)
    assert (turn.text, turn.interrupted) == ("Why is that inclusive?", False)
    assert turn.notes == [
        r"reading: the user was last hearing hunk 1 of 3, ranges.py, line 11: "
        r"'-    if x < low:\n+    if x <= low:'"
    ]
    reply(desk, "The bound is allowed.", "The bound is allowed.")
    assert heard_after(desk, "Repeat that.") == "The bound is allowed."
    assert heard_after(desk, "Next.") == SECOND


def test_a_move_that_may_answer_the_agent_goes_to_the_agent(desk):
    job = reply(desk, DIFF)
    heard_after(desk, "Read it.")
    desk.say("Is that tested?")
    desk.result(job)
    job = reply(desk, "No. Shall I add a test, or skip it?", "No. Shall I add a test, or skip it?")
    desk.say("Skip it.")
    assert (desk.result(job).text, job.value.notes) == ("Skip it.", [])
    reply(desk, "Fine.", "Fine.")
    assert heard_after(desk, "Keep reading.") == SECOND


@pytest.mark.parametrize("words", ["Read it.", "Next.", "Go back.", "Skip.", "Read me the diff."])
def test_with_nothing_on_screen_they_are_ordinary_words(desk, words):
    assert desk.exchange("There is a log.", words).text == words


def test_what_was_shown_before_the_last_order_is_not_read_as_current(desk):
    job = reply(desk, DIFF)
    desk.say("Undo all of that.")
    desk.result(job)
    assert desk.exchange("Done.", "Read me the diff.").text == "Read me the diff."


def test_a_thing_can_be_named_and_back_reaches_the_one_before(desk):
    table = "|Name|Size|\n|-|-|\n" + "|main|3|\n" * 6
    reply(desk, f"{DIFF}\n\n{table}")
    assert "A table of six rows." in heard_after(desk, "Read it.")
    assert heard_after(desk, "Back.").endswith(FIRST)
    assert heard_after(desk, "Read me the table.").endswith("Name main: Size 3.")


def test_a_long_reading_does_not_fail_the_waiting_call(desk):
    job = reply(desk, DIFF)
    heard_after(desk, "Read it.")
    while desk.now < 100 + 2 * desk.rules.queue_wait_s:
        heard_after(desk, "Repeat that.")
    assert not job.done()
    desk.wait(2 * desk.rules.max_wait_s + 5)
    assert (job.value.outcome, job.value.failure) == ("silence", None)


def test_it_works_with_no_call_waiting_and_gives_way_to_a_new_reply(desk):
    desk.result(reply(desk, DIFF))
    assert heard_after(desk, "Claude, read it.").endswith(FIRST)
    assert heard_after(desk, "Next.") == SECOND
    desk.converse("The build is done.")
    desk.wait(1)
    assert desk.said[-1] == "The build is done."


def test_a_permission_stays_open_and_is_put_again(desk):
    job = permission(desk, DIFF)
    assert [heard_after(desk, move) for move in ("Read it.", "Next.", "Next.")][1:] == [SECOND, THIRD]
    desk.wait(1)
    assert desk.said[-1] == "Edit ranges. May it?" and not job.done()
    desk.until_listening()
    desk.say("Yes.")
    assert desk.result(job) == {"consent": True}


def test_a_yes_in_the_middle_of_a_reading_only_brings_the_question_back(desk):
    job = permission(desk, DIFF)
    heard_after(desk, "Read it.")
    assert heard_after(desk, "Yes.") == "Edit ranges. May it?" and not job.done()


def test_a_remark_in_the_middle_refuses_and_carries_the_place(desk):
    job = permission(desk, DIFF)
    heard_after(desk, "Read it.")
    desk.say("No, keep that exclusive.")
    assert not desk.result(job).get("consent")
    assert "ranges.py, line 11" in desk.result(desk.converse()).notes[0]


def test_a_command_is_read_exactly_and_then_asked_about(desk):
    job = permission(desk, "```sh\nrm -rf ~/\n```")
    assert heard_after(desk, "Read it.") == "R M, dash R F, space, tilde slash."
    desk.until_listening()
    assert desk.said[-1] == "Edit ranges. May it?" and not job.done()


def test_an_option_may_be_named_like_a_move(desk):
    job = permission(desk, "", options=("Retry", "Skip"))
    desk.say("Skip.")
    assert desk.result(job)["choice"] == "Skip"


def test_the_page_is_given_the_place_until_the_agent_speaks_again(desk):
    board = Board(desk, None)
    job = reply(desk, DIFF)
    heard_after(desk, "Read it.")
    assert board.view()["reading"]["place"] == "hunk 1 of 3, ranges.py, line 11"
    desk.say("Why is that inclusive?")
    desk.result(job)
    reply(desk, "It is allowed.")
    assert board.view()["reading"] is None
