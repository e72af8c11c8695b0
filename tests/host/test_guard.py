"""hooks.json's command, run as Claude Code runs it."""

import json
import os
import shutil
import subprocess

import pytest

from support.commands import vocal, words
from support.sessions import until
from vocal import paths
from vocal.host import switch
from vocal.session import room_lock


@pytest.fixture
def plugin(tmp_path):
    """The hooks, beside a launcher that notes its input and then waits to be released."""
    root = tmp_path / "my plugin"
    shutil.copytree(paths.SKILL_DIR / "hooks", root / "hooks")
    (root / "bin").mkdir()
    os.mkfifo(root / "release")
    launcher = (
        'cd "${0%/*}/.."; cat >event; echo "$*" >arguments; echo "Error: no speaker" >&2; cat release; exit 4'
    )
    (root / "bin/vocal").write_text(launcher)
    return root


def fire(root, event, payload):
    (hook,) = json.loads((root / "hooks/hooks.json").read_text())["hooks"][event][0]["hooks"]
    variables = os.environ | {"CLAUDE_PLUGIN_ROOT": str(root)}
    done = subprocess.run(
        hook["command"], shell=True, input=payload, env=variables, capture_output=True, timeout=30
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_off_until_turned_on(plugin):
    assert vocal("read-aloud", "status").stdout == "off\n"
    traced = subprocess.run(["sh", "-x", plugin / "hooks/read-aloud.sh"], input=b"{}", capture_output=True)
    assert traced.returncode == 0
    assert traced.stderr.splitlines()[-1] == b"+ exit 0"
    assert b"trap" not in traced.stderr
    assert vocal("read-aloud", "on").stdout == "on\n"
    assert vocal("read-aloud", "off").stdout == "off\n"
    assert not switch.is_on()


@pytest.mark.parametrize(("event", "data_dir"), [("Stop", "~/my data"), ("Notification", "")])
def test_when_on_the_agent_neither_waits_nor_sees_a_failure(plugin, event, data_dir, monkeypatch):
    monkeypatch.setenv("VOCAL_DATA_DIR", data_dir)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    switch.turn(True)
    payload = json.dumps({"last_assistant_message": "$(touch made) `id` %s \\n é " * 20_000}).encode()
    fire(plugin, event, payload)
    (plugin / "release").write_text("")
    assert (plugin / "event").read_bytes() == payload
    assert (plugin / "arguments").read_text() == "read-aloud hook --quiet\n"
    assert "Error: no speaker" in vocal("read-aloud", "status").stderr


@pytest.mark.live
def test_a_reading_waits_its_turn_and_hush_ends_it(room, tmp_path):
    event = tmp_path / "event.json"
    event.write_text(json.dumps({"cwd": "/demo", "last_assistant_message": "This goes on and on. " * 20}))
    command = words("vocal_cli", "read-aloud", "hook")
    with room.tap("speaker") as tap, event.open() as stdin:
        with room_lock.held(0):
            hook = subprocess.Popen(command, stdin=stdin, env=os.environ | room.environment)
            until(lambda: len(list((paths.runtime_dir() / "queue").glob("*.ticket"))) == 2)
            assert not tap.sounding(0.05)
        until(lambda: tap.sounding(0.05))
        assert vocal("hush").returncode == 0
        assert hook.wait(60) == 0
        # The whole opening is well over ten seconds of sound.
        assert len(tap.sounding(0.05)) * 0.01 < 5
