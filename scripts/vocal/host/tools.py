"""A tool call in words: what it would do, and whether a plain yes is enough for it."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vocal import files
from vocal.errors import VocalError
from vocal.host import edits, harmless
from vocal.host.events import opening
from vocal.text import exact
from vocal.text.speakable import speakable

MOST_READ_CHARS = 200
"""Of a command or of other input. Read exactly, that is about half a minute."""
_PLAN_CHARS = 1200
_MOST_FILE_BYTES = 1_000_000
_ONLY_LOOK = ("Glob", "Grep", "LS", "WebSearch")
_FILE_TOOLS = {"Read": "read", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit", "Write": "write"}


@dataclass(frozen=True)
class Request:
    words: str
    """They follow "Claude wants to"."""
    caution: str = ""
    """Why a plain yes is not enough, if it is not."""
    is_edit: bool = False
    """Its dialog offers to allow every edit for the rest of the conversation."""


def _text(given: Mapping[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := given.get(key), str) and value), "")


def _exactly(verb: str, text: str, caution: str) -> Request:
    if len(text) > MOST_READ_CHARS:
        start = exact.command(text[: MOST_READ_CHARS // 3].rpartition(" ")[0])
        return Request(
            f"{verb} something too long to read out. It starts: {start}.", "The rest is on screen."
        )
    hidden = "Part of it is only on screen." if exact.hides_something(text) else ""
    return Request(f"{verb}: {exact.command(text)}.", caution or hidden)


def _command_request(name: str, command: str, given: Mapping[str, Any], cwd: str) -> Request:
    if given.get("dangerouslyDisableSandbox"):
        return _exactly("run, outside the sandbox", command, harmless.UNKNOWN)
    is_parsed = name == "Bash" and len(command) <= MOST_READ_CHARS
    return _exactly("run", command, harmless.running(command, Path(cwd)) if is_parsed else harmless.UNKNOWN)


def _content(path: Path) -> str | None:
    """None unless it is a text file of a size to compare."""
    try:
        return files.read_text(path, limit_bytes=_MOST_FILE_BYTES) if path.is_file() else None
    except (VocalError, OSError):
        return None


def _file_request(name: str, given: Mapping[str, Any], cwd: str) -> Request:
    path = Path(cwd, _text(given, "file_path", "notebook_path", "path").replace("\0", ""))
    is_within = path.is_relative_to(cwd) and ".." not in path.parts
    whole = exact.path(str(path.relative_to(cwd) if is_within else path)[-2 * MOST_READ_CHARS :])
    if name == "Read":
        return Request(f"read {whole}.", harmless.reading(path))
    caution = harmless.editing(path, Path(cwd))
    place, old, new = whole if caution else edits.name(path.name), _content(path), _text(given, "content")
    if name == "NotebookEdit":
        verb = {"insert": "add", "delete": "remove"}.get(_text(given, "edit_mode"), "rewrite")
        words = f"{verb} a cell in {place}."
    elif name != "Write":
        parts = given["edits"] if isinstance(given.get("edits"), list) else [given]
        pairs = [
            (_text(one, "old_string"), _text(one, "new_string")) for one in parts if isinstance(one, dict)
        ]
        where = "throughout" if given.get("replace_all") else "in"
        words = f"{edits.describe(pairs, old or '')}, {where} {place}."
    elif not os.path.lexists(path):
        words = f"create {place}, with {edits.lines(len(new.splitlines()))}."
    elif old is not None and edits.keeps_most(old, new):
        words = f"{edits.describe([(old, new)], old)}, in {place}."
    else:
        words = f"overwrite {place} with {edits.lines(len(new.splitlines()))}."
        caution = caution or harmless.REPLACES
    return Request(words, caution, is_edit=not caution)


def _tool_name(name: str) -> str:
    return edits.name(" ".join(re.findall(r"[A-Za-z0-9]+", name.removeprefix("mcp__"))))


def request(name: str, given: Mapping[str, Any], cwd: str, pronunciations: Mapping[str, str]) -> Request:
    if command := _text(given, "command") if name in ("Bash", "PowerShell") else "":
        return _command_request(name, command, given, cwd)
    if name in _FILE_TOOLS:
        return _file_request(name, given, cwd)
    if name == "ExitPlanMode":
        plan = speakable(_text(given, "plan")[: 20 * _PLAN_CHARS], pronunciations)
        start = " ".join(opening(plan, _PLAN_CHARS))
        rest = " The rest is on screen." if len(plan) > _PLAN_CHARS or not plan else ""
        return Request(f"start on this plan. {start}{rest}")
    if name == "WebFetch":
        return _exactly("fetch", _text(given, "url"), "")
    details = " ".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in given.items()
    )
    # A server's tool may do anything, whatever it is called.
    looked_at = Path(cwd, _text(given, "path").replace("\0", ""))
    caution = harmless.reading(looked_at) if name in _ONLY_LOOK else harmless.UNKNOWN
    if not details:
        return Request(f"use {_tool_name(name)}.", caution)
    return _exactly(f"use {_tool_name(name)} with", details, caution)


def in_full(name: str, given: Mapping[str, Any]) -> str:
    """For the screen: the tool's name, then all of its input."""
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in given.items()}
    return "\n\n".join([name, *(f"{key}:\n{text}" for key, text in texts.items())])


def activity(name: str, given: Mapping[str, Any], pronunciations: Mapping[str, str]) -> str:
    """A short answer to "what are you doing?"."""
    if name in _FILE_TOOLS:
        file = Path(_text(given, "file_path", "notebook_path")).name.replace("`", "")
        verb = {"read": "reading", "edit": "editing", "write": "writing"}[_FILE_TOOLS[name]]
        return speakable(f"I'm {verb} `{file[:80]}`.", pronunciations)
    command = _text(given, "command")
    if description := _text(given, "description"):
        return speakable(f"My latest step is: {description[:MOST_READ_CHARS]}.", pronunciations)
    if 0 < len(command) <= MOST_READ_CHARS // 2:
        return f"I'm running {exact.command(command)}."
    if pattern := _text(given, "pattern", "query"):
        return speakable(f"I'm searching for {pattern[:80]}.", pronunciations)
    return "I'm running a long command." if command else f"I'm using {_tool_name(name)}."
