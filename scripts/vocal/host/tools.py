"""A tool call in words: what it would do, and whether a plain yes is enough for it."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vocal import files
from vocal.errors import VocalError
from vocal.host import commands, edits, harmless, places
from vocal.host.events import opening
from vocal.text import exact, outline
from vocal.text.secrets import redact
from vocal.text.speakable import speakable

MOST_READ_CHARS = 200
_INPUT_CHARS, _PLAN_CHARS = 60, 240
_MOST_DETAIL_CHARS, _MOST_SECTION_LINES = 100_000, 500
_ONLY_START = "This is too long to read whole. Only its start follows, and the rest is on screen.\n\n"
_MOST_FILE_BYTES = 1_000_000
_ONLY_LOOK = ("Glob", "Grep", "LS")
_FILE_TOOLS = {"Read": "read", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit", "Write": "write"}
CHANGING = ("Bash", "PowerShell", "Edit", "MultiEdit", "NotebookEdit", "Write")


@dataclass(frozen=True)
class Request:
    words: str
    """What it would do, as an order: "run the tests, with pytest."."""
    caution: str = ""
    """Why a plain yes is not enough, if it is not."""
    is_edit: bool = False
    """Its dialog offers to allow every edit for the rest of the conversation."""
    details: str = ""
    """The exact thing, as Markdown."""
    destroys: bool = False
    """It is known to delete or overwrite something."""


def _text(given: Mapping[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := given.get(key), str) and value), "")


def _details(text: str, kind: str = "") -> str:
    """Markdown, in a fence if it is of a `kind`. Nobody must take a part of it for the whole."""
    warning, text = _ONLY_START * (len(text) > _MOST_DETAIL_CHARS), text[:_MOST_DETAIL_CHARS]
    if not kind:
        return warning + text
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return warning + "\n".join([fence + kind, text.rstrip("\n"), fence])


def _place(lines: slice) -> str:
    """As a hunk's header gives it."""
    length = lines.stop - lines.start
    return f"{lines.start + 1}" if length == 1 else f"{lines.start + bool(length)},{length}"


def _diff(name: str, pairs: list[tuple[str, str]], content: str | None, *, replaces_all: bool) -> str:
    """Of the whole file where the edits fit it, so that each hunk has its true lines and its function."""
    edited = content
    for old, new in pairs:
        fits = edited is not None and old in edited and (old or not edited)
        edited = edited.replace(old, new, -1 if replaces_all else 1) if edited is not None and fits else None
    lines = [f"--- a/{name}", f"+++ b/{name}"]
    for pair in pairs if edited is None else [(content or "", edited)]:
        before, after = map(str.splitlines, pair)
        for gone, come in edits.hunks(before, after):
            above = before[max(0, gone.start - _MOST_SECTION_LINES) : gone.start + bool(before[gone])]
            header = f"@@ -{_place(gone)} +{_place(come)} @@ {outline.section(above)}".rstrip()
            lines += ["@@" if edited is None else header]
            lines += [*(f"-{line}" for line in before[gone]), *(f"+{line}" for line in after[come])]
    return _details("\n".join(lines), "diff")


def _command_request(
    name: str, given: Mapping[str, Any], cwd: Path, project: Path, pronunciations: Mapping[str, str]
) -> Request:
    command = _text(given, "command")
    found = harmless.findings(command, project, cwd)
    if name != "Bash":  # Another shell reads the same words in another way.
        found = [replace(one, reason=harmless.UNKNOWN) for one in found]
    caution = places.first(one.reason for one in found)
    if given.get("dangerouslyDisableSandbox"):
        caution = f"That is outside the sandbox. {caution}".strip()
    elif not caution and any(redact(one.step.text) != one.step.text for one in found):
        caution = places.SECRET
    words = commands.describe(found, _text(given, "description"), pronunciations)
    destroys = any(one.reason == places.REPLACES for one in found) or bool(
        caution and harmless.names_harm(command)
    )
    return Request(words, caution, details=_details(command, "sh"), destroys=destroys)


def _plan_request(plan: str, pronunciations: Mapping[str, str]) -> Request:
    """A plain yes is for a plan that has been heard to its end. Any other may hold anything."""
    words = speakable(plan[: 20 * _PLAN_CHARS], pronunciations)
    is_whole = 0 < len(plan) <= _PLAN_CHARS and not re.search(r"```|~~~|\||<|^ {4}|^\t", plan, re.MULTILINE)
    start = words if is_whole else " ".join(opening(words, _PLAN_CHARS // 2))
    caution = "" if is_whole else 'Say "read it" for the rest.'
    return Request(f"start on this plan. {start}", caution, details=_details(plan))


def _content(path: Path) -> str | None:
    """None unless it is a text file of a size to compare."""
    try:
        return files.read_text(path, limit_bytes=_MOST_FILE_BYTES) if path.is_file() else None
    except (VocalError, OSError):
        return None


def _file_request(name: str, given: Mapping[str, Any], cwd: Path, project: Path) -> Request:
    path = cwd / _text(given, "file_path", "notebook_path", "path").replace("\0", "")
    is_within = path.is_relative_to(cwd) and ".." not in path.parts
    whole = exact.path(str(path.relative_to(cwd) if is_within else path)[-2 * MOST_READ_CHARS :])
    if name == "Read":
        return Request(f"read {whole}.", places.reading(path, project), details=_details(str(path), "sh"))
    caution, shown = places.editing(path, project), str(path.relative_to(cwd)) if is_within else path.name
    place, old, new = whole if caution else edits.name(path.name), _content(path), _text(given, "content")
    pairs = [(old or "", new)] if name == "Write" else [("", _text(given, "new_source"))]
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
        details = _diff(shown, pairs, old, replaces_all=False)
        return Request(words, caution or places.REPLACES, details=details, destroys=True)
    content = None if name == "NotebookEdit" else old or ""
    details = _diff(shown, pairs, content, replaces_all=bool(given.get("replace_all")))
    return Request(words, caution, is_edit=not caution, details=details)


def _tool_name(name: str) -> str:
    return edits.name(" ".join(re.findall(r"[A-Za-z0-9]+", name.removeprefix("mcp__"))))


def _search_caution(name: str, given: Mapping[str, Any], cwd: Path, project: Path) -> str:
    folder = cwd / Path(os.path.expanduser(_text(given, "path").replace("\0", "")))  # noqa: PTH111
    if name == "Glob":
        folder /= re.sub(r"[^/]*[*?\[{].*|\0", "", _text(given, "pattern"))
    return places.reading(folder, project) or (places.searching(folder, project) if name == "Grep" else "")


def _other_request(name: str, given: Mapping[str, Any], caution: str) -> Request:
    """Its input is said if that is short."""
    whole = " ".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in given.items()
    )
    is_said = 0 < len(whole) <= _INPUT_CHARS and not exact.hides_something(whole)
    words = f"use {_tool_name(name)}" + (f" with: {exact.command(whole)}." if is_said else ".")
    return Request(words, caution, details=_details(whole or name, "sh"))


def request(
    name: str, given: Mapping[str, Any], cwd: str, pronunciations: Mapping[str, str], project: str = ""
) -> Request:
    """The agent may have gone from `project` into a folder of it."""
    folder, root = Path(cwd), Path(project or cwd)
    if name in ("Bash", "PowerShell") and _text(given, "command"):
        return _command_request(name, given, folder, root, pronunciations)
    if name in _FILE_TOOLS:
        return _file_request(name, given, folder, root)
    if name == "ExitPlanMode":
        return _plan_request(_text(given, "plan"), pronunciations)
    if name == "WebFetch" and (site := re.match(r"https?://([\w.:-]{1,80})(?:[/?#]|$)", _text(given, "url"))):
        url = _text(given, "url")
        caution = places.SECRET if exact.hides_something(url) else ""
        return Request(f"fetch a page from {exact.command(site[1])}.", caution, details=_details(url, "sh"))
    if name == "WebSearch" and (query := commands.brief(_text(given, "query"), _INPUT_CHARS, pronunciations)):
        return Request(f"search the web for {query}.", details=_details(_text(given, "query"), "sh"))
    if name in ("Agent", "Task") and (job := commands.brief(_text(given, "description"), _INPUT_CHARS, {})):
        # Each of its own tools is judged in its turn.
        return Request(f"start a subagent: {job}.", details=_details(_text(given, "prompt")))
    # A server's tool may do anything, whatever it is called.
    caution = _search_caution(name, given, folder, root) if name in _ONLY_LOOK else harmless.UNKNOWN
    return _other_request(name, given, caution)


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
