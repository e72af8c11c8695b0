"""What is said of the host's permission mode, and of what happens in it with no dialog."""

import pytest


def in_mode(desk, mode, hook="before-tool", tool="Bash", **given):
    output = desk.result(desk.hook(hook, tool, more={"permission_mode": mode}, **given))
    desk.wait(15)
    return output


@pytest.mark.parametrize(
    ("mode", "words"), [("auto", "Auto mode is on"), ("bypassPermissions", "Warning"), ("default", "")]
)
def test_a_mode_that_matters_is_said_once(desk, mode, words):
    for _ in range(2):
        in_mode(desk, mode, "typed")
    assert [words in said for said in desk.said] == [True] * bool(words)


@pytest.mark.parametrize(("mode", "is_said"), [("auto", True), ("acceptEdits", True), ("default", False)])
def test_an_unasked_change_is_said_in_a_few_words(desk, mode, is_said):
    edit = {"file_path": "app.py", "old_string": "wait = 30", "new_string": "wait = 60"}
    assert in_mode(desk, mode, tool="Edit", **edit) is None
    assert in_mode(desk, mode, command="rm notes", description="Tidy up") is None
    in_mode(desk, mode, command="pytest", description="Run the tests")
    said = " ".join(desk.said)
    assert ("change wait from 30 to 60" in said, "Tidy up, with R M" in said) == (is_said, is_said)
    assert "Run the tests" not in said


def test_a_refusal_is_spoken_with_what_to_do_and_is_not_overruled(desk):
    assert in_mode(desk, "auto", "denied", command="git push --force") is None
    said = " ".join(desk.said)
    assert "Auto mode refused this: run git push, dash dash force." in said and "type the order" in said


def test_a_dialog_that_is_no_permission_needs_a_key(desk):
    told = {"notification_type": "elicitation_dialog", "message": "Tracker needs your input"}
    desk.result(desk.hook("dialog", more=told))
    desk.until_said("Tracker needs your input. Only a key will do.")


def test_the_hosts_reminder_of_a_permission_that_is_being_asked_adds_nothing(desk):
    desk.hook("permission", command="touch notes")
    desk.result(desk.hook("dialog", more={"notification_type": "permission_prompt", "message": "Hello"}))
    desk.wait(10)
    assert "key" not in " ".join(desk.said)


def ordered(desk, confidence):
    desk.confidence = confidence
    desk.exchange("Ready?", "Delete the docs folder.")
    desk.confidence = 1.0
    desk.wait(5)


@pytest.mark.parametrize("objects", [True, False])
def test_a_deletion_on_an_unsure_word_is_said_first_with_time_to_stop_it(desk, objects):
    ordered(desk, 0.3)
    job = desk.hook("before-tool", more={"permission_mode": "auto"}, command="rm -r docs")
    desk.until_said("I may have misheard")
    desk.wait(1.5)
    assert "docs" in desk.said[-1] and not job.done()
    if objects:
        desk.say("Stop.")
    output = desk.result(job)
    assert output["hookSpecificOutput"]["permissionDecision"] == "deny" if objects else output is None


@pytest.mark.parametrize(
    ("confidence", "mode", "command"),
    [(1.0, "auto", "rm -r docs"), (0.3, "auto", "python count.py"), (0.3, "default", "rm -r docs")],
)
def test_nothing_else_is_held_for_that(desk, confidence, mode, command):
    ordered(desk, confidence)
    assert in_mode(desk, mode, command=command) is None and "misheard" not in " ".join(desk.said)


def test_a_subagent_that_is_told_to_end_can_hand_back(desk):
    desk.agent()
    desk.say("Claude, use the other branch.", 3)
    assert desk.result(desk.hook("before-tool", "Read", agent_id="x"))
    assert desk.result(desk.hook("before-tool", "SubagentHandback", agent_id="x")) is None
