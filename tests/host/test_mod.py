"""Conversations with messages in the real Claude Code CLI. The test plays both the model and the user."""

import json
import subprocess
import time

import pytest

from support.sessions import is_sleeping, until
from support.user import User, has
from support.voice import script
from vocal import paths
from vocal.session import client, wire

pytestmark = pytest.mark.live
ON = "Vocal mode is on already, with messages"


def test_a_task_with_no_key_pressed(host, room, listener):
    notes = host.project / "notes.txt"
    with room.tap("speaker") as tap, host("/vocal") as cli:
        user = User(room, tap)
        assert ON in cli.asked()
        cli.reply("What shall we work on?", word_s=0.03)
        assert has(listener.take_down(user.answer("Please make a new file.")[-80_000:]), "work on")
        assert has(cli.asked(), "Please make a new file")

        cli.call(("Write", {"file_path": str(notes), "content": "one\n"}))
        user.answer("Yes, please.")
        assert "created" in cli.asked() and notes.exists()

        cli.bash("sleep 61")
        until(lambda: is_sleeping("61"))
        time.sleep(4)  # Speech any sooner would continue the last answer.
        user.mark()
        room.say(script("Stop! Wrong database."))
        until(lambda: not is_sleeping("61"), 15)
        assert has(cli.asked(), "wrong database")

        cli.fail(529)
        said = listener.take_down(user.answer("Try again."))
        assert has(said, "I stopped") and has(said, "try again")
        assert has(cli.asked(), "Try again")
        cli.reply("It works now.")

        user.answer("Compact the conversation.")
        assert "summary" in cli.asked()
        cli.reply("<summary>We made a file.</summary>")
        user.answer("Show me the results.")
        assert has(cli.asked(), "Show me the results") and ON in json.dumps(cli.request["messages"])
        cli.reply("Here they are.")

        user.answer("Goodbye.")
        until(lambda: not wire.running())
        assert not cli.is_asking() and "listening" in cli.screen


def test_a_continuation_an_interruption_a_remark_escape_and_clear(host, room):
    """Installed as the README says, in place of through --plugin-dir."""
    story = "The parser drops the last line of the file. " * 4 + "The very end is about penguins."
    with room.tap("speaker") as tap, host("/vocal", as_skill=True) as cli:
        user = User(room, tap)
        assert ON in cli.asked()
        cli.reply("Ready?")
        user.wait_for_cue()
        with room.playing(script("Delete the old folder.", 1.5, "But keep the notes.")):
            assert has(cli.asked(), "Delete the old folder")
            cli.reply("Deleting " * 200, word_s=0.05)
            assert has(cli.asked(), "Delete the old folder but keep the notes")

        began_at = time.monotonic()
        cli.reply(story)
        until(lambda: len([at for at in tap.sounding(0.15) if at > began_at]) > 30)
        room.say(script("Use the other branch instead."))
        told = cli.asked()
        assert has(told, "the other branch instead") and "penguins" in told

        cli.bash("sleep 9")
        until(lambda: is_sleeping("9"))
        time.sleep(4)
        room.say(script("Claude, show me the results too."))
        assert has(cli.asked(), "show me the results too") and not is_sleeping("9")

        cli.reply("Thinking " * 200, word_s=0.1)
        time.sleep(1)
        cli.press("\x1b")
        time.sleep(4)
        room.say(script("Claude, run the tests again."))
        until(lambda: "runthetestsagain" in cli.screen.lower() and not client.request("status")["waiting"])
        time.sleep(2)
        assert not cli.is_asking()  # After Esc, the host waits for a key.
        cli.press("\r")
        assert has(cli.asked(), "run the tests again")
        user.mark()
        cli.reply("They pass.")

        user.answer("Clear the conversation.")
        user.answer("Yes, I confirm, please go ahead.")
        user.answer("What is next?")
        fresh = cli.asked()
        assert has(fresh, "What is next") and ON in fresh and "penguins" not in json.dumps(cli.request)
        assert len(client.request("status")["projects"]) == 1


def test_a_window_that_is_not_in_vocal_mode_is_untouched_and_the_mod_has_its_types(host):
    with host("Hello") as cli:
        assert ON not in cli.asked()
        cli.reply("Hi.")
        until(lambda: "Hi." in cli.screen)
    assert not wire.running()
    # Loading the mod has written the declarations of this very version of the host.
    checker = paths.SKILL_DIR / ".tools/node_modules/.bin/tsc"
    done = subprocess.run([checker, "-p", paths.SKILL_DIR], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_dialogs_by_keyboard_edits_for_good_and_plan_mode(host, room):
    def questions():
        views = []
        with client.Connection(wire.running()) as connection, pytest.raises(client.GoneError):
            connection.ask({"op": "subscribe"}, lambda view: (views.append(view), connection.hang_up()))
        return views[0]["questions"]

    with room.tap("speaker") as tap, host("/vocal") as cli:
        user = User(room, tap)
        cli.asked()
        cli.reply("What shall we work on?")  # A standing permission needs a voice that has been learnt.
        user.answer("Please make two new files for me, and then tell me what is in them.")
        if not has(cli.asked(), "what is in them"):
            # The turn ended at the comma. The rest of the sentence then holds back the first tool.
            cli.bash("touch first")
            assert has(cli.asked(), "what is in them")
        cli.bash("touch first")
        until(lambda: "Doyouwanttoproceed" in cli.screen and questions())
        time.sleep(0.5)  # The dialog ignores keys for a moment.
        cli.press("\x1b")
        until(lambda: not questions(), 5)
        cli.press("Write two files.")
        until(lambda: "Writetwofiles." in cli.screen)
        cli.press("\r")
        cli.asked()

        user.mark()
        cli.call(("Write", {"file_path": str(host.project / "one"), "content": "1"}))
        user.answer("Yes, and allow all edits for this session.")
        cli.asked()
        cli.call(("Write", {"file_path": str(host.project / "two"), "content": "2"}))
        assert "created" in cli.asked(10) and not (host.project / ".claude").exists()
        cli.reply("Both are there.")

        user.answer("Enter plan mode.")
        user.answer("Yes, I confirm, please go ahead.")
        user.answer("What is next?")
        assert "plan mode" in cli.asked().lower()
