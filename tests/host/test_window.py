"""A window in vocal mode, over the real core. The test plays the mod."""

from pathlib import Path

import pytest

from support.desk import Job
from vocal.host import asks, narration
from vocal.host.window import Window
from vocal.turn import commands as c
from vocal.turn import requests as r

LONG = [f"This is sentence number {number} of a very long reply." for number in range(30)]
LISTED = dict.fromkeys(["precheck", "fix", "fix-issue", "tools:sync", "vocal:vocal"], "user")
LISTED |= dict.fromkeys(["code-review", "logout"], "builtin")


class Mod:
    def __init__(self, desk):
        self.desk, self.rules, self.post, self.orders = desk, desk.rules, desk.post, []
        desk.agent()
        desk.subscribers.append(lambda command: self.window.news(command))
        self.window = Window("main", self, self.orders.append, Path(desk.folder))
        desk.post(r.Report(0, "main", "direct"))

    def caller(self, is_guarded=False):
        job = Job(self.desk)

        def told(message):
            if "event" not in message and not job.is_done:
                job.is_done = True
                self.window.answered(job.number, message)

        job.told = told
        return job.number

    def of(self, event):
        return [order for order in self.orders if order["event"] == event]

    def host(self, event, **details):
        self.window.host({"event": event, **details})

    def write(self, *sentences, is_final=True):
        for sentence in sentences:
            self.window.sentence(sentence, sentence)
        self.window.step(" ".join(sentences), is_final=is_final)
        if is_final:
            self.host("complete", reason="answer")

    def hear(self, words):
        self.desk.say(words)
        self.host("turn")
        self.host("submitted", ok=True)

    @property
    def spoken(self):
        return " ".join(one.text for one in self.desk.of((c.Speak, c.SpeakMore)) if one.text)


@pytest.fixture
def mod(desk):
    return Mod(desk)


def test_words_go_out_after_the_short_wait_and_the_voice_after_the_careful_one(mod, desk):
    mod.hear("Claude, run the tests.")
    assert mod.of("submit") == [
        {"event": "submit", "text": "Claude, run the tests.", "note": "", "waits": True}
    ]
    mod.window.sentence("They pass.", "They pass.")
    desk.wait(0.5)
    assert not desk.is_sounding and not desk.stored
    desk.wait(0.8)
    assert desk.is_sounding


def test_a_continuation_ends_a_hasty_turn_but_not_one_that_has_acted(mod, desk):
    mod.hear("Claude, delete the branch.")
    mod.hear("But keep the tags.")
    assert [order["kills"] for order in mod.of("abort")] == [False]
    assert mod.of("submit")[1]["text"] == "Claude, delete the branch. But keep the tags."
    mod.write(is_final=False)
    desk.wait(1.3)
    desk.say("And the notes.", 2)
    assert len(mod.of("abort")) == 1 and not mod.of("submit")[2]["waits"]


def test_a_remark_holds_tools_until_it_has_entered_the_turn(mod, desk):
    mod.hear("Claude, run the tests.")
    desk.wait(5)
    desk.say("Claude, skip the docs.", 3)
    assert not mod.of("submit")[1]["waits"] and desk.result(desk.ask(r.BeforeTool, "main"))["waiting"]
    mod.host("submitted", ok=True)
    assert not desk.result(desk.ask(r.BeforeTool, "main"))["waiting"]


@pytest.mark.parametrize(
    ("words", "kills"), [("Stop! Wrong database.", True), ("Wait.", False), ("Hold on.", False)]
)
def test_only_a_stop_ends_what_is_running(mod, desk, words, kills):
    mod.hear("Claude, run the tests.")
    mod.write(is_final=False)
    desk.wait(5)
    desk.say(words, 3)
    assert bool(mod.of("abort")) == kills and mod.of("submit")[-1]["text"] == words
    mod.host("killed", command="sleep 16", ok=True)
    mod.host("halted")
    desk.until_said("I stopped sleep")


def test_progress_is_short_opens_no_turn_and_is_dropped_when_stale(mod, desk):
    mod.hear("Claude, run the tests.")
    desk.wait(5)
    mod.write(*LONG[:6], is_final=False)
    desk.until(lambda: not desk.speak)
    assert mod.spoken == " ".join(LONG[:2]) and not desk.of(c.Listening)
    mod.write("Now the linter.", is_final=False)
    mod.write("All is well.")
    desk.until_listening()
    assert desk.of(c.Replied)[-1].unspoken == "Now the linter."


def test_a_long_reply_keeps_its_warning_and_question_and_go_on_reads_the_rest(mod, desk):
    mod.hear("Claude, explain it.")
    mod.write(*LONG, "Warning: this drops the table.", "That is all.", "Shall I go ahead?")
    desk.until_listening()
    assert mod.spoken.endswith("to hear it. Warning: this drops the table. That is all. Shall I go ahead?")
    assert LONG[20] not in mod.spoken
    desk.say("Go on.")
    desk.until_said(LONG[20])
    assert len(mod.of("submit")) == 1


def test_a_reply_that_is_a_little_too_long_is_heard_to_its_end(mod, desk):
    caveat = "Clients that send the old header are no longer understood."
    mod.hear("Claude, sum it up.")
    mod.write(*LONG[:17], caveat)
    desk.until_listening()
    assert mod.spoken.endswith(f"{LONG[16]} {caveat}")


def test_a_written_reply_can_be_read_through_and_a_remark_names_the_place(mod, desk):
    mod.hear("Claude, show me the change.")
    mod.window.sentence(
        "A diff, on screen.", "```diff\n--- a/x.py\n+++ b/x.py\n@@ -3 +3 @@\n-n = 1\n+n = 2\n```"
    )
    mod.window.step("", is_final=True)
    mod.host("complete", reason="answer")
    desk.until_listening()
    desk.say("Read it.")
    desk.until_said("For n, 1 becomes 2.")
    desk.say("Make that three instead.")
    assert [order["text"] for order in mod.of("submit")[1:]] == ["Make that three instead."]
    assert "x.py, line 3" in mod.of("submit")[1]["note"]


def test_after_an_interruption_the_model_learns_what_was_not_heard(mod, desk):
    mod.hear("Claude, explain it.")
    mod.write(*LONG[:5])
    desk.wait(5)
    desk.say("Use the other branch.")
    note = mod.of("submit")[1]["note"]
    assert LONG[4] in note and LONG[0] not in note


def test_an_error_is_spoken_and_answered_without_the_name(mod, desk):
    mod.hear("Claude, run the tests.")
    mod.host("failed", kind="rate_limit")
    mod.host("complete", reason="error")
    desk.until_said("rate limit")
    desk.say("Try again.")
    assert mod.of("submit")[1]["text"] == "Try again."


@pytest.mark.parametrize(
    ("answer", "commands"), [("Yes, I confirm, please go ahead.", ["clear"]), ("Yes.", []), ("No.", [])]
)
def test_clearing_needs_the_phrase(mod, desk, answer, commands):
    desk.say("Claude, clear the conversation.")
    desk.until_listening()
    assert not mod.of("run")
    desk.say(answer, 3)
    assert [order["command"] for order in mod.of("run")] == commands and not mod.of("submit")


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("Claude, compact.", ("compact", "")),
        ("Switch to Opus, please.", ("model", "opus")),
        ("Enter plan mode.", ("plan", "")),
        ("Compact the log format.", None),
        ("Clear the cache.", None),
        ("Switch to main.", None),
        ("Slash precheck.", ("precheck", "")),
        ("Claude, run slash pre-check.", ("precheck", "")),
        ("/precheck", ("precheck", "")),
        ("Slash fix issue 42, quickly.", ("fix-issue", "42, quickly")),
        ("Slash sink.", ("tools:sync", "")),
        ("Slash code review.", ("code-review", "")),
        ("Rewind.", ("rewind", "")),
        ("Slash logout.", ("", "")),
        ("Switch to auto mode.", ("", "")),
        ("Slash vocal.", None),
        ("Slash dev slash null is fine.", None),
        ("Add a slash precheck command.", None),
    ],
)
def test_only_a_whole_utterance_is_for_the_host(words, command):
    found = asks.slash_command(words, "Claude", LISTED)
    assert (found and (found.name, found.arguments)) == command


def test_words_go_to_a_command_that_the_model_has_chosen_to_run(mod, desk):
    mod.hear("Claude, run the tests.")
    desk.wait(5)
    assert desk.exchange("Which ones?", "Run the fast ones.").text == "Run the fast ones."
    desk.wait(5)
    desk.say("Claude, and the linter.", 3)
    assert len(mod.of("submit")) == 1
    mod.host("complete", reason="answer")
    assert mod.of("submit")[1]["text"] == "Claude, and the linter."


def test_nothing_is_hinted_at_where_nothing_is_left_out():
    assert narration.shortened(["Be careful.", "Go on?"], "More.") == (["Be careful.", "Go on?"], [])


def test_the_projects_own_command_is_run_and_the_model_answers_for_it(mod, desk):
    mod.host("commands", listed=LISTED)
    desk.say("Claude, slash precheck.", 3)
    mod.host("ran", ok=True)
    assert mod.of("run") == [{"event": "run", "command": "precheck", "args": ""}]
    assert not mod.of("submit") and mod.spoken == "Slash precheck."
    assert mod.window.submitted.strip() == "/precheck"  # So its prompt is not taken for a key.


def test_what_the_host_lets_no_plugin_do_is_said(mod, desk):
    desk.say("Claude, switch to auto mode.")
    desk.until_said("shift tab")
    assert not mod.of("run") and not mod.of("submit")


def test_a_file_after_at_sign_is_context_if_it_exists(mod, desk):
    (desk.folder / "types.py").touch()
    mod.hear("Claude, look at at sign types.py, and put an at sign there.")
    (sent,) = mod.of("submit")
    assert sent["text"] == "Claude, look at @types.py, and put an at sign there."
    assert sent["note"].endswith("read it first: types.py")


def test_a_dialog_that_needs_a_key_is_announced_once_and_again_when_the_user_is_back(mod, desk):
    mod.host("dialog")
    mod.host("dialog", what="Auto mode needs your choice")
    desk.wait(60)
    assert mod.spoken.count("Only a key will do") == 1
    mod.hear("Claude, how is it going?")
    desk.wait(10)
    mod.host("dialog", is_open=False)
    mod.hear("Claude, go on.")
    desk.wait(10)
    assert mod.spoken.count("Only a key will do") == 2


def test_vocals_own_progress_follows_the_models_and_only_the_newest_is_said(mod, desk):
    mod.hear("Claude, mend it.")
    desk.wait(5)
    mod.write("I see the fault.", is_final=False)
    for words in ("Next, the first edit.", "Next, the second edit."):
        mod.host("progress", words=words)
    desk.wait(8)
    assert mod.spoken == "I see the fault. Next, the second edit."


def test_a_remark_from_a_user_who_is_back_is_sent_once_and_the_request_is_still_asked(mod, desk):
    mod.hear("Claude, mend it.")
    job = desk.hook("permission", command="touch notes")
    desk.wait(desk.rules.max_wait_s + 15)
    desk.say("Claude, add a test too.")
    desk.until_listening()
    desk.say("Yes.")
    assert desk.result(job)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}
    assert [order["text"] for order in mod.of("submit")][1:] == ["Claude, add a test too."]


def test_a_subagents_request_does_not_cost_the_reply_its_answer(mod, desk):
    mod.hear("Claude, mend it.")
    mod.write("Which database?")
    desk.until_listening()
    desk.wait(1)
    job = desk.hook("permission", command="touch notes", agent_id="x")
    desk.until_said("May it?")
    desk.say("Yes.")
    desk.result(job)
    desk.until_listening()
    desk.say("The one for staging.")
    assert mod.of("submit")[-1]["text"] == "The one for staging."
