"""A bug fix from its description to its commit in the real CLI, with no key after /vocal."""

import json
import subprocess
import time

import pytest

from support.sessions import until
from support.user import User, has
from vocal.session import wire

pytestmark = pytest.mark.live
WRONG, RIGHT = "min(value, low)", "min(value, high)"
SOURCE = f"def clamp(value, low, high):\n    return max(low, {WRONG})\n"
TEST = """import unittest
from bounds import clamp

class Top(unittest.TestCase):
    def test_top(self):
        self.assertEqual(clamp(11, 0, 10), 10)
"""
# Auto mode's check runs on the model's server, and a scripted one has none.
JUDGE = 'export function register(on) { on("tool.judge", () => ({ decision: "allow" })); }'


def git(project, *arguments):
    return subprocess.run(["git", *arguments], cwd=project, check=True, capture_output=True, text=True).stdout


def furnish(project, judge):
    files = {
        project / "bounds.py": SOURCE,
        project / "test_bounds.py": TEST,
        judge / ".claude-plugin/plugin.json": '{"name": "judge"}',
        judge / "hooks/hooks.json": '{"modules": ["./mod.js"]}',
        judge / "hooks/mod.js": JUDGE,
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    git(project, "init")
    git(project, "config", "user.name", "Test")
    git(project, "config", "user.email", "test@example.test")


@pytest.mark.parametrize("mode", [None, "default"], ids=["auto", "asked"])
def test_a_bug_fix(host, room, tmp_path, listener, mode):
    project, source = host.project, str(host.project / "bounds.py")
    furnish(project, tmp_path / "judge")
    judged = [] if mode else ["--plugin-dir", tmp_path / "judge"]
    permissions = []

    def use(tool, answer, **given):
        """Gives the tool's result."""
        user.mark()
        began = time.monotonic()
        cli.call((tool, given))
        if mode:
            sounds.append(user.answer(answer))
            user.mark()
            until(lambda: cli.is_asking() or user.cue_at())
            if not cli.is_asking():  # A lone word may be too unclear to count, and is then asked for again.
                user.answer("Yes, go ahead.")
        result = cli.asked(30)
        first = min((at for at in tap.sounding(0.1) if at > began), default=began)
        permissions.append((round(first - began, 2), round(time.monotonic() - began, 1)))
        return result

    with room.tap("speaker") as tap, host(*judged, "/vocal", mode=mode) as cli:
        user, sounds = User(room, tap), []
        cli.asked()
        cli.reply("What shall we work on?")
        sounds.append(user.answer("The upper limit is wrong. Please fix it."))
        assert has(cli.asked(), "upper limit is wrong")
        began = time.monotonic()

        cli.call(
            ("Agent", {"description": "Find it", "prompt": "ERRAND", "subagent_type": "general-purpose"})
        )
        turns = [cli.asked() and cli.request for _ in range(2)]
        main, cli.request = sorted(turns, key=lambda turn: "ERRAND" in json.dumps(turn["messages"][0]))
        command = "python3 -m unittest 2>&1 | tail -5"
        assert "FAILED" in use("Bash", "Yes.", command=command, description="Run the tests")
        report = "It compares with the lower limit twice."
        cli.reply(report) if mode else cli.call(("SubagentHandback", {"message": report}))

        cli.request = main
        options = [{"label": label, "description": ""} for label in ("Raise an error", "Keep the limit")]
        asked = {"question": "What should happen?", "header": "Fix", "options": options, "multiSelect": False}
        user.mark()
        cli.call(("AskUserQuestion", {"questions": [asked]}))
        user.answer("The second one.")
        assert "Keep the limit" in cli.asked()
        cli.call(("Read", {"file_path": source}))
        cli.asked()
        use("Edit", "Okay, go ahead.", file_path=source, old_string=WRONG, new_string=RIGHT)
        assert RIGHT in (project / "bounds.py").read_text()

        with host("/vocal", folder=host.other) as second:
            second.asked()
            user.mark()
            second.reply("Shall I build the manual?")
            sounds.append(user.answer("Not before tomorrow morning."))
            assert has(second.asked(), "tomorrow morning") and not cli.is_asking()

            commit = (
                "git add -A && git commit -qm \"$(cat <<'EOF'\nKeep the upper limit\n\nIt was lost.\nEOF\n)\""
            )
            use("Bash", "Yes, looks good.", command=commit, description="Commit the fix")
            assert git(project, "log", "--format=%s") == "Keep the upper limit\n"
            user.mark()
            cli.reply("It is done.")
            sounds.append(user.answer("Goodbye."))
            print(f"\nFirst sound and time of each tool: {permissions}, of {time.monotonic() - began:.0f} s.")
            until(lambda: not wire.running())

    heard = " ".join(map(listener.take_down, sounds))
    assert has(heard, "in Lighthouse") and (has(heard, "in Harbor") or has(heard, "in Harbour")), heard
    assert not has(heard, "only a key"), heard
    for words in (
        ("agent asks", "run the tests", "low to high", "the upper limit may it") if mode else ("auto mode",)
    ):
        assert has(heard, words), heard
