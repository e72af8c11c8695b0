import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import commands
from vocal import paths
from vocal.install import jsonc

KEYS, ENTRY = ("mcp", "vocal"), {"command": ["/a b/é", "mcp"]}
AS_PEOPLE_SAVE_THEM = [
    '{\n  "theme": "dark"\n}\n',
    '{\n\t// "mcp": {},\n\t"url": "http://a//b", /* } */\n\t"mcp": {\n\t\t"other": [1, 2,],\n\t},\n}',
    '\ufeff{\r\n    "mcp": { // Mine.\r\n        "other": {"vocal": ",}"}\r\n    }\r\n}\r\n',
    '{"mcp":{"other":1}}',
    "{}\n",
]


@pytest.mark.parametrize("text", AS_PEOPLE_SAVE_THEM)
def test_a_file_comes_back_as_it_was(text):
    changed = jsonc.put(text, KEYS, ENTRY)
    assert jsonc.get(changed, KEYS) == ENTRY and jsonc.put(changed, KEYS, ENTRY) == changed
    assert jsonc.remove(changed, KEYS) == text


_names = st.sampled_from(["mcp", "vocal", "a", '"//'])
_values = st.recursive(st.integers() | st.text('/*,}"\\'), lambda inner: st.dictionaries(_names, inner))


@given(st.dictionaries(_names, _values), st.dictionaries(_names, _values), st.sampled_from([None, 2]))
def test_nothing_else_changes(outer, servers, indent):
    text = json.dumps(outer | {"mcp": servers}, indent=indent)
    assert json.loads(jsonc.put(text, KEYS, ENTRY)) == outer | {"mcp": servers | {"vocal": ENTRY}}
    left = json.loads(jsonc.remove(text, KEYS))
    assert left.pop("mcp", {}) == {name: value for name, value in servers.items() if name != "vocal"}
    assert left == {name: value for name, value in outer.items() if name != "mcp"}


def test_cursor_twice_with_a_dry_run_first(home):
    file, text = home / ".cursor/mcp.json", '{\n  "mcpServers": {\n    "other": {"key": "hunter2"}\n  }\n}\n'
    file.parent.mkdir()
    file.write_text(text)
    shown = commands.vocal("install", "cursor", "--dry-run").stdout
    assert "bin/vocal" in shown and "hunter2" not in shown and file.read_text() == text
    commands.vocal("install", "cursor")
    assert json.loads(file.read_text())["mcpServers"]["vocal"]["args"] == ["mcp"]
    assert "already" in commands.vocal("install", "cursor").stdout
    commands.vocal("uninstall")
    assert file.read_text() == text and "not installed" in commands.vocal("uninstall").stdout


@pytest.mark.parametrize("broken", [b"{", b"[]", b'{"mcpServers": 3}', b'{"\xe9": 1}'])
def test_a_broken_file_is_named_and_left(home, broken):
    (home / ".cursor").mkdir()
    (file := home / ".cursor/mcp.json").write_bytes(broken)
    done = commands.vocal("install", "cursor")
    assert done.returncode == 1 and str(file) in done.stderr and file.read_bytes() == broken


def test_claude_gets_a_link_and_leaves_its_sandbox_only_on_request(home, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    link, settings = home / ".claude/skills/vocal", home / ".claude/settings.json"
    commands.vocal("install", "claude")
    assert link.resolve() == paths.SKILL_DIR and not settings.exists()
    settings.write_text(json.dumps(mine := {"sandbox": {"enabled": True, "excludedCommands": ["docker *"]}}))
    for _ in range(2):
        commands.vocal("install", "claude", "--outside-sandbox")
    assert len(json.loads(settings.read_text())["sandbox"]["excludedCommands"]) == 3
    commands.vocal("uninstall", "claude")
    assert not link.is_symlink() and json.loads(settings.read_text()) == mine
    link.mkdir()
    assert "Move it away" in commands.vocal("install", "claude").stderr
    commands.vocal("uninstall", "claude")
    assert link.is_dir()
