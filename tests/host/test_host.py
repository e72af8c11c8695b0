"""The plugin in the real Claude Code CLI, which .ci/run installs into .tools."""

import json
import os
import shutil
import subprocess
import time

import pytest

from support import claude_host, commands, needs
from vocal import paths
from vocal.host import switch

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(
        not os.environ.get("CI") and not os.environ.get("TEST_HOST"), reason="set TEST_HOST=1"
    ),
]
CLAUDE = paths.SKILL_DIR / ".tools/node_modules/.bin/claude"


@pytest.fixture
def host(room, home, tmp_path):
    """Runs the CLI in a project named Lighthouse. Of our environment it gets only the caches and the room."""
    if not CLAUDE.exists():
        needs.missing("Claude Code is missing: npm install --prefix .tools @anthropic-ai/claude-code")
    if not shutil.which("ip") or subprocess.run([*claude_host.ISOLATED, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    # There is no network inside, so uv installs the launcher's packages now.
    subprocess.run([paths.SKILL_DIR / "bin/vocal", "--version"], check=True, capture_output=True)
    project = tmp_path / "Lighthouse"
    project.mkdir()
    kept = (
        "PATH",
        "HOME",
        "XDG_CACHE_HOME",
        "UV_CACHE_DIR",
        "VOCAL_DATA_DIR",
        "VOCAL_RUNTIME_DIR",
        "VOCAL_USE_SERVICE",
        "VOCAL_LOCAL_REPEATABLE",
    )
    variables = {name: os.environ[name] for name in kept} | room.environment
    variables |= {"UV_OFFLINE": "1", "TMPDIR": tmp_path, "TERM": "xterm", "VOCAL_MAX_WAIT": "1"}

    def run(*arguments, **script):
        command = [CLAUDE, "--plugin-dir", paths.SKILL_DIR, "--permission-mode", "default", *arguments]
        return claude_host.run(command, variables, project, **script)

    run.project = project
    return run


def heard(tap, whisper):
    """The words from the speaker, once it has sounded and fallen quiet."""
    deadline = time.monotonic() + 60
    while not (times := tap.sounding(0.05)) or time.monotonic() - times[-1] < 2:
        assert time.monotonic() < deadline, switch.last_failure()
        time.sleep(0.2)
    loud = (abs(tap.samples) > 0.05).nonzero()[0]
    return whisper.transcribe(tap.samples[max(0, loud[0] - 4000) : loud[-1] + 4000]).text.lower()


def test_the_skill_loads_and_its_command_runs_as_written(host, room, piper, whisper):
    with room.tap("speaker") as tap:
        seen = host("--output-format", "json", "-p", "/vocal", reply="Goodbye.")
        assert tap.sounding(0.05)
    assert "CLAUDE_SKILL_DIR" not in seen["bash"]
    assert json.loads(seen["stdout"])["permission_denials"] == []
    assert "[voice-silence]" in str(seen["result"]["content"])


def test_the_skill_allows_nothing_else_and_the_reply_is_read(host, room, piper, whisper):
    commands.vocal("read-aloud", "on")
    with room.tap("speaker") as tap:
        seen = host(
            "--output-format", "json", "-p", "/vocal", bash="touch made", reply="**Everything** is finished."
        )
        assert "everything is finished" in heard(tap, whisper)
    assert len(json.loads(seen["stdout"])["permission_denials"]) == 1
    assert not (host.project / "made").exists()


def test_a_permission_prompt_is_announced(host, room, home, piper, whisper):
    """Only the interactive CLI asks, and it starts with questions of its own unless they are answered."""
    answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [claude_host.KEY[-20:]]},
        "projects": {str(host.project): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude.json").write_text(json.dumps(answers))
    commands.vocal("read-aloud", "on")
    with room.tap("speaker") as tap:
        host("Make a file", bash="touch made", reply="", until=paths.data_dir() / "read-aloud.log")
        words = heard(tap, whisper)
    assert "lighthouse" in words.replace("light house", "lighthouse")
    assert "permission" in words
