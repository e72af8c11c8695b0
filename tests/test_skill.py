import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import needs
from vocal import paths
from vocal.cli import runner

ROOT = paths.SKILL_DIR
SKILL = (ROOT / "SKILL.md").read_text()


def test_the_skill_is_short_and_never_starts_unasked():
    assert len(SKILL.splitlines()) < 100
    assert len(SKILL) < 1500 * 3, "text like this has over three characters to a token"
    assert "\ndisable-model-invocation: true\n" in SKILL


@pytest.mark.parametrize("name", ["SKILL.md", "agents/vocal-listener.md"])
def test_its_commands_parse(name):
    commands = re.findall(
        r'^"\$\{\w+\}/bin/vocal" converse([^<\n]*)', (ROOT / name).read_text(), re.MULTILINE
    )
    assert commands
    for command in commands:
        runner.parser_for("vocal.cli.talk.converse").parse_args(shlex.split(command))


def test_the_agent_skills_validator(tmp_path):
    (tmp_path / "vocal").mkdir()
    portable = re.sub(r"^(disable-model-invocation|argument-hint):.*\n", "", SKILL, flags=re.MULTILINE)
    (tmp_path / "vocal/SKILL.md").write_text(portable)
    done = subprocess.run(
        [Path(sys.executable).with_name("agentskills"), "validate", tmp_path / "vocal"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_claude_codes_validator(tmp_path, home):
    claude = ROOT / ".tools/node_modules/.bin/claude"
    if not claude.exists():
        needs.missing("Claude Code is not in .tools: run tests/run")
    offline = ["unshare", "--map-root-user", "--net"] if sys.platform == "linux" else []
    if offline and subprocess.run([*offline, "true"], capture_output=True).returncode:
        needs.missing("this user may not make a network namespace")
    # It only reads a SKILL.md that is under skills/.
    plugin = tmp_path / "vocal"
    for name in (".claude-plugin", "agents", "hooks"):
        shutil.copytree(ROOT / name, plugin / name)
    (plugin / "skills/vocal").mkdir(parents=True)
    (plugin / "skills/vocal/SKILL.md").write_text(SKILL)
    for manifest in ("plugin.json", "marketplace.json"):
        command = [*offline, claude, "plugin", "validate", plugin / ".claude-plugin" / manifest]
        done = subprocess.run(
            command, env={"HOME": str(home), "PATH": os.environ["PATH"]}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        # The version is left out on purpose, and that is the one warning allowed.
        assert "Found 1 warning" in done.stdout and "No version specified" in done.stdout, done.stdout
