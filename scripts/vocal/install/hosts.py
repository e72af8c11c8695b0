"""What each host needs. A function gives the changes that are still to be made, so a second run has none."""

import os
import re
import shutil
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vocal import files, paths
from vocal.errors import VocalError
from vocal.install import changes
from vocal.install.changes import Change

NAME = "vocal"
LAUNCHER = paths.SKILL_DIR / "bin/vocal"
_CODEX_START = "startup_timeout_sec = 300"
"""Its own 10 s are too few for a first start, which installs packages. Its command has no flag for this."""
_EXEMPT = ("sandbox", "excludedCommands")
_EXEMPT_COMMANDS = ("converse", "session")


def _folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser()


def server_command() -> list[str]:
    """With its whole path, since a host that was started from the desktop has another PATH."""
    if LAUNCHER.exists():
        return [str(LAUNCHER), "mcp"]
    return [str(Path(sys.executable).with_name("vocal")), "mcp"]


def _is_ours(entry: Any) -> bool:
    """The user may have added flags or variables to it, which are then kept."""
    if not isinstance(entry, dict):
        return False
    program = entry.get("command")
    words = program if isinstance(program, list) else [program, *entry.get("args", [])]
    return words[:2] == server_command()


def _by_command(entry: Any, is_wanted: bool, add: list[str], remove: list[str]) -> list[Change]:
    if is_wanted and _is_ours(entry):
        return []
    return (changes.command(*remove, NAME) if entry else []) + (changes.command(*add) if is_wanted else [])


def _by_file(path: Path, section: str, is_wanted: bool, entry: dict[str, Any]) -> list[Change]:
    if is_wanted and _is_ours(changes.value_in(path, (section, NAME))):
        return []
    return changes.json_value(path, (section, NAME), entry if is_wanted else None)


def _claude_folder() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", ".claude")


def _claude_server(is_wanted: bool) -> list[Change]:
    file = _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    add = ["claude", "mcp", "add", "--scope", "user", NAME, "--", *server_command()]
    remove = ["claude", "mcp", "remove", "--scope", "user"]
    return _by_command(changes.value_in(file, ("mcpServers", NAME)), is_wanted, add, remove)


def _exemptions() -> list[str]:
    """The skill calls the launcher through its link, in quotes."""
    launcher = _claude_folder() / "skills" / NAME / "bin/vocal"
    return [f'"{launcher}" {command} *' for command in _EXEMPT_COMMANDS]


def claude_sandbox(is_wanted: bool) -> list[Change]:
    file = _claude_folder() / "settings.json"
    listed = changes.value_in(file, _EXEMPT) or []
    others = [pattern for pattern in listed if pattern not in _exemptions()]
    if len(listed) - len(others) == (len(_EXEMPT_COMMANDS) if is_wanted else 0):
        return []
    return changes.json_value(file, _EXEMPT, others + _exemptions() if is_wanted else others or None)


def claude(is_wanted: bool) -> list[Change]:
    """A link loads a clone as a plugin, hooks and all, and follows `git pull`. A package has only MCP."""
    place = _claude_folder() / "skills" / NAME
    if not is_wanted:
        unlink = [Change(f"Remove the link {place}", place.unlink)] if place.is_symlink() else []
        return unlink + claude_sandbox(False) + _claude_server(False)
    if not LAUNCHER.exists():
        return _claude_server(True)
    if place.resolve() == paths.SKILL_DIR:
        return []
    if place.exists() and not place.is_symlink():
        raise VocalError(f"{place} exists, and is not this vocal.", "Move it away, then run this again.")
    return changes.link(place, paths.SKILL_DIR)


def codex(is_wanted: bool) -> list[Change]:
    file = _folder("CODEX_HOME", ".codex") / "config.toml"
    try:
        entry = tomllib.loads(changes.text_of(file).removeprefix("\ufeff")).get("mcp_servers", {}).get(NAME)
    except tomllib.TOMLDecodeError as error:
        raise VocalError(f"{file} can't be read: {error}.", "Mend it, then run this again.") from None
    add = ["codex", "mcp", "add", NAME, "--", *server_command()]
    found = _by_command(entry, is_wanted, add, ["codex", "mcp", "remove"])
    if not is_wanted or (not found and "startup_timeout_sec" in entry):
        return found

    def lengthen() -> None:
        table = re.compile(rf"^\[mcp_servers\.\"?{NAME}\"?\][^\n]*\n", re.MULTILINE)
        files.write_text(file, table.sub(rf"\g<0>{_CODEX_START}\n", changes.text_of(file), count=1))

    return [*found, Change(f"Set {_CODEX_START} for {NAME} in {file}", lengthen)]


def cursor(is_wanted: bool) -> list[Change]:
    program, *arguments = server_command()
    entry = {"command": program, "args": arguments}
    return _by_file(Path.home() / ".cursor/mcp.json", "mcpServers", is_wanted, entry)


def gemini(is_wanted: bool) -> list[Change]:
    file = _folder("GEMINI_CLI_HOME", "") / ".gemini/settings.json"
    if not shutil.which("gemini"):  # It is often run through npx.
        program, *arguments = server_command()
        return _by_file(file, "mcpServers", is_wanted, {"command": program, "args": arguments})
    add = ["gemini", "mcp", "add", "--scope", "user", NAME, *server_command()]
    remove = ["gemini", "mcp", "remove", "--scope", "user"]
    return _by_command(changes.value_in(file, ("mcpServers", NAME)), is_wanted, add, remove)


def opencode(is_wanted: bool) -> list[Change]:
    """Its own command can add a server, but not remove one."""
    folder = _folder("XDG_CONFIG_HOME", ".config") / "opencode"
    present = [file for name in ("opencode.jsonc", "opencode.json") if (file := folder / name).exists()]
    holding = [file for file in present if changes.value_in(file, ("mcp", NAME))]
    entry = {"type": "local", "command": server_command()}
    chosen = holding or present[:1] or [folder / "opencode.json"]
    return [change for file in chosen for change in _by_file(file, "mcp", is_wanted, entry)]


HOSTS: dict[str, Callable[[bool], list[Change]]] = {
    host.__name__: host for host in (claude, codex, cursor, gemini, opencode)
}
