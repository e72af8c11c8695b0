"""The plugin in the real Claude Code CLI, which .ci/run installs into .tools."""

import json
import re
import time

import pytest

from support import commands
from vocal.host import switch

pytestmark = pytest.mark.live


def heard(tap, whisper):
    """The words from the speaker, once it has sounded and fallen quiet."""
    deadline = time.monotonic() + 60
    while not (times := tap.sounding(0.05)) or time.monotonic() - times[-1] < 2:
        assert time.monotonic() < deadline, switch.last_failure()
        time.sleep(0.2)
    loud = (abs(tap.samples) > 0.05).nonzero()[0]
    return whisper.transcribe(tap.samples[max(0, loud[0] - 4000) : loud[-1] + 4000]).text.lower()


def test_with_no_session_the_skills_turn_runs_as_written(host, room):
    with (
        room.tap("speaker") as tap,
        host("--output-format", "json", "-p", "/vocal", VOCAL_MAX_WAIT="1") as cli,
    ):
        turn = next(
            code for code in re.findall(r"```bash\n(.*?)\n```", cli.asked(), re.DOTALL) if "--say" in code
        )
        assert "CLAUDE_SKILL_DIR" not in turn
        cli.bash(turn)
        assert "[voice-silence]" in cli.asked() and tap.sounding(0.05)
        cli.reply("Goodbye.")
        assert json.loads(cli.printed())["permission_denials"] == []


def test_the_skill_allows_nothing_else_and_the_reply_is_read(host, room, whisper):
    commands.vocal("read-aloud", "on")
    with room.tap("speaker") as tap, host("--output-format", "json", "-p", "/vocal") as cli:
        cli.asked()
        cli.bash("touch made")
        cli.asked()
        cli.reply("**Everything** is finished.")
        assert len(json.loads(cli.printed())["permission_denials"]) == 1
        assert "everything is finished" in heard(tap, whisper)
    assert not (host.project / "made").exists()


def test_a_permission_prompt_is_announced(host, room, whisper):
    commands.vocal("read-aloud", "on")
    with room.tap("speaker") as tap, host("Make a file") as cli:
        cli.asked()
        cli.bash("touch made")
        words = heard(tap, whisper)
    assert "lighthouse" in words.replace("light house", "lighthouse")
    assert "permission" in words
