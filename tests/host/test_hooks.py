"""The session's answers to the host's hooks."""

import json
import shutil
import socket
import subprocess
import sys

import pytest

from vocal import paths
from vocal.host import own_command
from vocal.host.own_command import Kind
from vocal.session import wire
from vocal.turn import commands, consent
from vocal.turn.consent import Consent

VOCAL = f'"{paths.SKILL_DIR}/bin/vocal"'
SAY = f"{VOCAL} converse --say - <<'VOCAL_END'\n"


def verdict(output):
    found = (output or {}).get("hookSpecificOutput", {})
    return found.get("permissionDecision") or found.get("decision", {}).get("behavior")


def asked(desk, command="touch notes", **options):
    desk.agent()
    job = desk.hook("permission", command=command, **options)
    desk.until_listening()
    return job


def test_a_tool_waits_out_the_careful_time_and_is_refused_if_the_user_goes_on(desk):
    desk.exchange("Ready?", "Delete the branch.")
    main, helper = desk.hook("before-tool", command="ls"), desk.hook("before-tool", "Read", agent_id="x")
    desk.wait(0.5)
    assert not main.done()
    desk.say("But keep its tags.")
    outputs = desk.result(main), desk.result(helper)
    assert list(map(verdict, outputs)) == ["deny", "deny"] and "tags" not in json.dumps(outputs)
    assert "converse" in json.dumps(outputs[0]) and "main agent" in json.dumps(outputs[1])
    assert verdict(desk.result(desk.hook("before-tool", command=f"{VOCAL} converse"))) == "allow"


def test_a_tool_waits_for_the_sound_that_a_quiet_room_has_gathered(desk):
    desk.agent()
    desk.wait(6)
    desk.now += 0.16
    desk.commands.clear()
    job = desk.hook("before-tool", command="ls")
    assert desk.of(commands.Adjust) and not job.done()
    desk.frame()
    assert job.done() and job.value is None


def test_other_talk_only_delays_a_tool_and_the_latest_tool_can_be_asked_about(desk):
    desk.agent()
    desk.say("Did you feed the cat?", 0)
    assert desk.result(desk.hook("before-tool", "Edit", file_path="/src/parser.py")) is None
    desk.wait(1)
    desk.say("Claude, what are you doing?")
    desk.until_said("editing parser")
    assert not desk.stored


@pytest.mark.parametrize("hook", ["before-tool", "permission", "stop", "wake"])
def test_another_window_is_never_held_asked_or_woken(desk, hook):
    desk.agent()
    desk.say("Stop.")
    assert desk.result(desk.hook(hook, key="other", command="ls")) is None and not desk.said


@pytest.mark.parametrize("desk", [{"max_wait_s": 1}], indirect=True)
def test_an_agent_is_brought_back_once_then_rests_until_called(desk):
    desk.result(desk.hook("before-tool", command="ls"))
    desk.say("Claude, go on.")
    assert "waiting" in desk.result(desk.hook("stop"))["reason"]
    desk.result(desk.converse())
    assert "your reply" in desk.result(desk.hook("stop"))["reason"]
    assert desk.result(desk.converse("Done.")).notes[0].startswith("rest:")
    waking = desk.hook("wake")
    assert desk.result(desk.hook("stop")) is None
    desk.wait(15)
    desk.say("Did you feed the cat?", 3)
    assert not waking.done()
    desk.say("Claude.", 3)
    assert "converse" in desk.result(waking)["reason"]


def test_a_yes_approves_that_one_request_and_nothing_standing(desk):
    job = asked(desk)
    desk.say("Yes.")
    assert desk.result(job)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}
    assert "touch notes" in " ".join(desk.said) and not desk.stored


@pytest.mark.parametrize(
    "words", ["Yes, I mean no.", "Okay, well, I think we're ready to begin.", "Ahem.", ""]
)
@pytest.mark.parametrize("desk", [{"max_wait_s": 2}], indirect=True)
def test_doubt_leaves_the_dialog_until_the_user_calls(desk, words):
    job = asked(desk)
    desk.say(words)
    desk.until(lambda: commands.Cue.RESTING in desk.commands)
    desk.wait(4)
    desk.said.clear()
    desk.say("Claude, yes.")
    desk.until_said("touch notes")
    assert not job.done()
    desk.say("No.")
    assert verdict(desk.result(job)) == "deny"


def test_a_yes_that_is_taken_back_after_a_pause_approves_nothing(desk):
    job = asked(desk)
    desk.say("Yes.", 1.2)
    desk.say("I mean no.")
    desk.until_said("yes or a no")
    assert not job.done()


@pytest.mark.parametrize(("words", "readings"), [("Yes.", 1), ("Yes, allow it.", 2)])
def test_a_yes_before_the_request_was_read_approves_nothing_and_it_is_read_whole(desk, words, readings):
    desk.agent()
    job = desk.hook("permission", command="touch notes", description="Keep a rather long list of notes")
    desk.until(lambda: desk.is_sounding)
    desk.wait(0.1)
    desk.say(words)
    desk.until(lambda: " ".join(desk.said).count("Keep a") == readings)
    desk.until_listening()
    desk.wait(5)
    assert not job.done()
    desk.say("Yes.")
    assert verdict(desk.result(job)) == "allow"


def test_what_destroys_needs_its_own_phrase(desk):
    job = asked(desk, "rm -rf build")
    desk.said.clear()
    desk.say("Yes.")
    desk.until_said("I confirm")
    assert not job.done()
    desk.say("Yes, I confirm, please go ahead.")
    assert verdict(desk.result(job)) == "allow"


def test_a_refusals_reason_waits_for_the_agent_and_is_not_in_the_hook(desk):
    job = asked(desk)
    desk.say("No, use the other folder.")
    output = desk.result(job)
    assert verdict(output) == "deny" and "folder" not in json.dumps(output)
    assert desk.result(desk.converse()).text == "No, use the other folder."


def test_after_an_answer_by_keyboard_a_yes_approves_nothing(desk):
    job = asked(desk)
    desk.result(desk.hook("after-tool", command="touch notes"))
    desk.say("Yes.", 3)
    assert desk.result(job) is None and not desk.stored


@pytest.mark.parametrize("desk", [{"voice_approval": False}], indirect=True)
def test_it_can_be_turned_off(desk):
    job = desk.hook("permission", command="ls")
    desk.say("Claude, yes.", 5)
    assert desk.said == ["Claude needs an answer. Only a key will do."]
    assert not job.done() and not desk.view.questions[0].is_aloud
    desk.hook("after-tool", command="ls")
    assert desk.result(job) is None and not desk.view.questions


@pytest.mark.parametrize("desk", [{"stt_provider": "openai", "tts_provider": "local"}], indirect=True)
def test_no_remote_recogniser_can_approve(desk):
    job = asked(desk)
    desk.say("Yes.")
    assert commands.Use(job.number, "Claude") in desk.commands
    assert (
        verdict(desk.result(job)) == "allow"
        and desk.setups[job.number].recognizer.transcriber.provider == "local"
    )


@pytest.mark.parametrize(
    ("words", "answer"),
    [("Two.", "Green tea"), ("Coffee, please.", "Coffee"), ("Just bring me water.", "Just bring me water.")],
)
def test_an_option_is_chosen_by_number_label_or_free_words(desk, words, answer):
    options = [{"label": "Coffee"}, {"label": "Green tea", "description": "Mild"}]
    desk.agent()
    job = desk.hook("permission", "AskUserQuestion", questions=[{"question": "Drink?", "options": options}])
    desk.until_listening()
    desk.say(words)
    assert desk.result(job)["hookSpecificOutput"]["decision"]["updatedInput"]["answers"] == {"Drink?": answer}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("Yes, please.", Consent.YES),
        ("Claude, go ahead.", Consent.YES),
        ("Yes, I confirm.", Consent.CONFIRMED),
        ("No, thanks.", Consent.NO),
        ("No, don't do it.", Consent.NO),
        ("Don't, it is shared.", Consent.NO_BECAUSE),
        *[
            (doubt, None)
            for doubt in ("Right.", "Yes?", "Yes, but...", "Yeah, I saw him.", "Not sure.", "Thank you.")
        ],
    ],
)
def test_what_counts_as_consent(words, said):
    assert consent.of(words, "Claude") is said


def test_no_name_makes_a_yes():
    assert consent.of("Never approve.", "Never") is None


def test_several_options():
    labels = ["Lint", "Unit tests (Recommended)", "Docs"]
    assert consent.choices("One and three.", "Claude", labels, several=True) == [0, 2]
    assert consent.choices("The unit tests.", "Claude", labels) == [1]
    assert consent.choices("Not the docs.", "Claude", labels) == []


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        (f"{VOCAL} converse --pace quick", Kind.OWN),
        (f"{SAY}It is `$(rm x)`; done.\nVOCAL_END", Kind.OWN),
        (f"{VOCAL} session stop", Kind.OWN),
        (f"{VOCAL} converse --say 'It’s `$(rm x)`;\ndone.'", Kind.OWN),
        (f"{VOCAL} converse --say 'It'\\''s done.'", Kind.OWN),
        (f"{VOCAL} converse --say 'It's'; touch x; echo 'done.'", Kind.OTHER),
        (f"{VOCAL} converse --say 'a' && touch 'x'", Kind.OTHER),
        (f"{SAY}Done.\nVOCAL_END\ntouch x\nVOCAL_END", Kind.BROKEN_OUT),
        (f"{SAY}Done.\nVOCAL_END\ntouch x", Kind.BROKEN_OUT),
        (f"{VOCAL} converse; touch x", Kind.OTHER),
        (f"{VOCAL} converse\ntouch x", Kind.OTHER),
        (f"{VOCAL} converse --output notes.wav", Kind.OTHER),
        (f"{VOCAL} converse --say - <<VOCAL_END\n$(touch x)\nVOCAL_END", Kind.OTHER),
        (f"{VOCAL} converse --say - <<'VOCAL_END' | sh\nhi\nVOCAL_END", Kind.OTHER),
        (f"X=1 {VOCAL} converse", Kind.OTHER),
        ('"/elsewhere/bin/vocal" converse', Kind.OTHER),
    ],
)
def test_exactly_vocals_own_command_is_allowed(command, kind):
    assert own_command.kind(command) is kind


@pytest.mark.parametrize("fault", ["no session", "no python", "no relay", "dead", "frozen"])
def test_a_broken_vocal_never_blocks_a_tool_or_wakes_an_agent(fault, tmp_path):
    hooks = shutil.copytree(paths.SKILL_DIR / "hooks", tmp_path / "hooks")
    if fault != "no session":
        wire.path("python").write_text("/missing\n" if fault == "no python" else f"{sys.executable}\n")
    if fault == "no relay":
        (hooks / "relay.py").unlink()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(wire.path("socket")))
        if fault == "frozen":
            listener.listen()
        for name in ("before-tool", "wake"):
            done = subprocess.run(["sh", hooks / "session.sh", name], input=b"{}", capture_output=True)
            assert (done.returncode, done.stdout) == (0, b"")


def test_by_command_a_reply_is_shown_and_an_api_error_is_spoken(desk):
    assert (
        desk.result(desk.hook("before-tool", command=f"{SAY}It is **done**.\nVOCAL_END"))["systemMessage"]
        == "It is **done**."
    )
    waking = desk.hook("wake")
    desk.result(desk.hook("failed"))
    desk.until_said("try again")
    desk.say("Claude, try again.")
    assert "converse" in desk.result(waking)["reason"]


def test_the_agent_learns_that_an_option_came_in_an_unmatched_voice(desk):
    desk.agent()
    desk.know_voice()
    asked = {"question": "Drink?", "options": [{"label": "Coffee"}, {"label": "Tea"}]}
    job = desk.hook("permission", "AskUserQuestion", questions=[asked])
    desk.until_listening()
    desk.say("Two.", for_s=0.4)
    given = desk.result(job)["hookSpecificOutput"]["decision"]["updatedInput"]
    assert given["answers"] == {"Drink?": "Tea"} and "not match" in given["annotations"]["Drink?"]["notes"]
