"""Nothing waits in silence: several dialogs and windows, a user who comes back, and "don't ask again"."""

import pytest

from vocal.turn import commands as c
from vocal.turn import requests as r


def decided(desk, job):
    return desk.result(job)["hookSpecificOutput"]["decision"]


def spoken(desk):
    return " ".join(desk.said)


def left_unanswered(desk, command, **options):
    job = desk.hook("permission", command=command, **options)
    desk.until_said(command)
    desk.wait(desk.rules.max_wait_s + 5)
    return job


def first_sound_s(desk, words):
    began = desk.now
    desk.until(lambda: words in desk.said[-1] and desk.is_sounding)
    return desk.now - began


def test_an_unanswered_request_silences_no_other_and_is_asked_again_in_its_turn(desk):
    helpers = left_unanswered(desk, "touch notes", agent_id="x")
    main = desk.hook("permission", command="touch other")
    assert first_sound_s(desk, "touch other") < 1
    desk.until_listening()
    desk.say("Yes.")
    assert decided(desk, main)["behavior"] == "allow" and not helpers.done()
    desk.until_listening()
    assert desk.said[-1].startswith("A subagent asks: run touch notes")
    desk.say("No.")
    assert decided(desk, helpers)["behavior"] == "deny"


@pytest.mark.parametrize("words", ["Claude.", "Claude, how is it going?"])
def test_a_user_who_comes_back_is_asked_each_again_and_cancels_none_unheard(desk, words):
    jobs = left_unanswered(desk, "touch notes", agent_id="x"), left_unanswered(desk, "touch other")
    desk.say(words)
    for job, command in zip(jobs, ("touch notes", "touch other"), strict=True):
        desk.until_listening()
        assert command in desk.said[-1] and not job.done()
        desk.say("Yes.")
        assert decided(desk, job)["behavior"] == "allow"
    assert bool(desk.stored) == ("going" in words)


@pytest.mark.parametrize("words", ["Claude, stop.", "Claude, no, use the other file."])
def test_one_who_comes_back_to_object_ends_it(desk, words):
    job = left_unanswered(desk, "touch notes")
    desk.say(words)
    assert decided(desk, job)["behavior"] == "deny" and spoken(desk).count("touch notes") == 1


def test_another_windows_request_is_asked_again_once_for_each_absence(desk):
    desk.agent(), desk.agent("other", "harbour")
    left_unanswered(desk, "touch notes", key="other")
    for silent_s, readings in ((0, 2), (0, 2), (200, 3)):
        desk.wait(silent_s)
        desk.say("Claude, in lighthouse, run the tests.")
        desk.wait(desk.rules.max_wait_s + 10)
        assert spoken(desk).count("touch notes") == readings


def test_a_request_is_asked_at_once_while_a_reply_listens_to_silence_and_that_listens_on_after(desk):
    reply = desk.converse("Which database?")
    desk.until_listening()
    desk.wait(1)
    job = desk.hook("permission", command="touch notes", agent_id="x")
    assert first_sound_s(desk, "touch notes") < 1
    desk.until_listening()
    desk.say("Yes.")
    assert decided(desk, job)["behavior"] == "allow"
    desk.until_listening()
    desk.say("The one for staging.")
    assert desk.result(reply).text == "The one for staging."


def test_a_request_that_opens_during_a_reply_leaves_a_moment_to_answer_that(desk):
    desk.converse("Which database?")
    desk.until(lambda: desk.is_sounding)
    desk.hook("permission", command="touch notes", agent_id="x")
    desk.until_listening()
    assert 2 < first_sound_s(desk, "touch notes") < 4


def test_a_second_request_is_announced_at_once_and_a_yes_is_for_the_first_alone(desk):
    first = desk.hook("permission", command="touch notes")
    desk.until_listening()
    desk.wait(2)
    second = desk.hook("permission", command="touch other", agent_id="x")
    assert first_sound_s(desk, "Another request is waiting. First: Run touch notes") < 1
    desk.until_listening()
    desk.say("Yes.")
    assert decided(desk, first)["behavior"] == "allow"
    desk.until_said("touch other")
    assert not second.done()


def test_a_change_of_speaker_is_announced_and_the_answer_goes_to_who_asked(desk):
    desk.agent(), desk.agent("other", "billing_api")
    for agent in ("main", "main", "other", "main"):
        assert desk.exchange("Which one?", "The first file.", agent).text == "The first file."
        desk.wait(5)
    asked = "Which one?"
    assert desk.said == [
        f"In lighthouse: {asked}",
        asked,
        f"In billing api: {asked}",
        f"In lighthouse: {asked}",
    ]
    assert desk.of(c.Replied)[-1].spoken == asked


def test_a_window_whose_question_was_put_aside_says_when_it_listens_again(desk):
    desk.agent(), desk.agent("other", "lighthouse")
    reply = desk.converse("Which database?")
    desk.until_listening()
    job = desk.hook("permission", key="other", command="touch notes")
    desk.until_said("In lighthouse, window 2: Run touch notes")
    desk.say("Yes.")
    assert decided(desk, job)["behavior"] == "allow"
    desk.until_said("Back in lighthouse, window 1.")
    desk.say("The one for staging.")
    assert desk.result(reply).text == "The one for staging."


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("Claude, in Lighthouse, run the tests.", "main"),
        ("Claude, in Lighthouse, window two, run the tests.", "other"),
        ("Claude, window 2, run the tests.", "other"),
        ("Claude, in billing API, window two, run the tests.", "fourth"),
        ("Claude, close window two.", "main"),
    ],
)
def test_each_window_of_a_project_can_be_addressed(desk, words, key):
    desk.agent(), desk.agent("other", "lighthouse")
    desk.agent("third", "billing-api"), desk.agent("fourth", "billing-api")
    desk.exchange("Which database?", "The one for staging.")
    desk.wait(20)
    desk.say(words)
    assert desk.result(desk.ask(r.Collect, key)).text == words


def suggesting(desk, command, *rules):
    listed = [{"toolName": "Bash", "ruleContent": rule} for rule in rules]
    update = {"type": "addRules", "rules": listed, "behavior": "allow", "destination": "localSettings"}
    job = desk.hook("permission", more={"permission_suggestions": [update]}, command=command)
    desk.until_listening()
    return job


def test_dont_ask_again_is_offered_when_a_kind_recurs_and_covers_only_what_is_harmless(desk):
    (desk.folder / "src").mkdir()
    job = suggesting(desk, "uv run pytest -q | tail", "uv run *")
    desk.say("Yes.")
    assert decided(desk, job) == {"behavior": "allow"} and "ask again" not in spoken(desk)
    job = suggesting(desk, "uv run pytest -x", "uv run *")
    assert "ask again" in desk.said[-1]
    desk.say("Yes, and don't ask again.", for_s=2)
    (update,) = decided(desk, job)["updatedPermissions"]
    assert (update["destination"], update["rules"][0]["ruleContent"]) == ("session", "uv run pytest *")
    assert desk.result(desk.hook("before-tool", command="uv run pytest src")) is None
    output = desk.result(desk.hook("before-tool", command="uv run pytest --basetemp=src"))
    assert output["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.parametrize(
    ("command", "rule", "words"),
    [
        ("pytest", "pytest *", "Yes, and don't ask again for edits."),
        ("pytest", "python *", "Yes, and don't ask again."),
        ("git checkout -b fix", "git *", "Yes, and don't ask again for edits."),
    ],
)
def test_where_no_rule_fits_it_is_a_yes_for_this_once_and_that_is_said(desk, command, rule, words):
    job = suggesting(desk, command, rule)
    desk.say(words, for_s=2)
    assert decided(desk, job) == {"behavior": "allow"}
    desk.until_said("only this once")


def test_dont_ask_again_approves_no_risk(desk):
    job = suggesting(desk, "git push", "git push *")
    desk.say("Yes, and don't ask again.", 10, for_s=2)
    assert not job.done()


def test_what_can_i_say_fits_the_moment_and_answers_nothing(desk):
    desk.agent()
    desk.say("Claude, what can I say?")
    desk.until_said("scratch that")
    desk.post(r.Report(0, "main", "typed"))
    desk.say("Claude, what can I say?")
    desk.until_said('Say "stop"')
    job = desk.hook("permission", command="touch notes")
    desk.until_listening()
    desk.say("What can I say?")
    desk.until_said("the exact text")
    assert not job.done() and not desk.stored
    desk.say("Yes.")
    assert decided(desk, job)["behavior"] == "allow"


def test_an_answer_that_is_too_unclear_to_count_is_asked_for_again(desk):
    job = desk.hook("permission", command="touch notes")
    desk.until_listening()
    desk.confidence = 0.05
    desk.say("Yes.", 2)
    desk.confidence = 1.0
    assert desk.said[-1].startswith("I could not make that out.") and not job.done()
    desk.until_listening()
    desk.say("Yes.")
    assert decided(desk, job)["behavior"] == "allow"
