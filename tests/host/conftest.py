import json
import os
import shutil
import subprocess

import pytest

from support import claude_host, commands, needs
from vocal import paths

CLAUDE = paths.SKILL_DIR / ".tools/node_modules/.bin/claude"


@pytest.fixture
def host(room, home, tmp_path, piper, whisper):
    """Starts the CLI in the project Lighthouse, or Harbour. It gets the caches, the room and the settings."""
    if not os.environ.get("CI") and not os.environ.get("TEST_HOST"):
        pytest.skip("set TEST_HOST=1")
    if not CLAUDE.exists():
        needs.missing("Claude Code is missing: npm install --prefix .tools @anthropic-ai/claude-code")
    if not shutil.which("ip") or subprocess.run([*claude_host.ISOLATED, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    # There is no network inside, so uv installs the launcher's packages now.
    subprocess.run([paths.SKILL_DIR / "bin/vocal", "--version"], check=True, capture_output=True)
    project, other = tmp_path / "Lighthouse", tmp_path / "Harbour"
    project.mkdir()
    other.mkdir()
    # The interactive CLI starts with questions of its own unless they are answered.
    answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [claude_host.KEY[-20:]]},
        "projects": {str(one): {"hasTrustDialogAccepted": True} for one in (project, other)},
    }
    (home / ".claude.json").write_text(json.dumps(answers))

    def start(*arguments, as_skill=False, mode="default", folder=project, **more):
        """With no `mode` it starts in the host's own, which is auto."""
        variables = commands.for_a_host() | room.environment
        variables |= {"PATH": os.environ["PATH"], "TMPDIR": tmp_path, "TERM": "xterm"}
        variables |= more
        loading = ["--plugin-dir", paths.SKILL_DIR]
        if as_skill:
            (home / ".claude/skills").mkdir(parents=True)
            (home / ".claude/skills/vocal").symlink_to(paths.SKILL_DIR)
            loading = []
        command = [CLAUDE, *loading, *(["--permission-mode", mode] if mode else []), *arguments]
        return claude_host.Host(command, variables, folder, interactive="-p" not in arguments)

    start.project, start.other = project, other
    yield start
    commands.vocal("session", "stop")
