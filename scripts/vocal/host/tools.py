"""A tool call in words: what it would do, and whether a plain yes is enough for it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vocal.host.events import opening
from vocal.text import exact
from vocal.text.speakable import speakable

MOST_READ_CHARS = 200
"""Of a command or of other input. Read exactly, that is about half a minute."""
_PLAN_CHARS = 1200
# These words count anywhere in a command, as one can be wrapped in xargs, ssh, find or another shell.
_DESTROYS = re.compile(
    r"""(?<![a-z])(rm|rmdir|unlink|shred|dd|mkfs|wipefs|fdisk|parted|truncate|mv|kill|pkill|killall|sudo|doas
        |shutdown|reboot|eval|rimraf|rmtree|rmi|del|delete|remove|destroy|drop|dropdb|purge|prune|erase|wipe
        |uninstall|flush(all|db)|publish|unpublish|deploy|force|overwrite|chown|chmod|crontab|tee|filter-branch)(?![a-z])
    | \bgit\b.*\b(reset|clean|restore|rebase|stash\s+clear|update-ref|reflog\s+expire|gc)\b
    | \bgit\b.*\bcheckout\b.*\s(--|\.|-\w*f\w*)(\s|$) | \bgit\b.*\bswitch\b.*(discard|\s-f)
    | \bgit\b.*\b(branch|tag)\b.*\s-\w*[dmf] | \bgit\b.*\bpush\b.*\s(-\w*[fd]|[+:]|--mirror) | --amend
    | \b(terraform|tofu|pulumi|kubectl|helm)\b.*\b(apply|up|replace|upgrade)\b | \bdocker\b.*\bdown\b
    | \b(sed|perl)\b.*\s-\w*i | \b(cp|ln|rsync|scp)\s | \|\s*(\S*/)?(ba|z|da)?sh\b | \$\( | ` | <\(
    | (?<![>=-])>(?![>&]|\s*/dev/null)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_FILE_TOOLS = {"Read": "read", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit", "Write": "write"}


@dataclass(frozen=True)
class Request:
    words: str
    """They follow "Claude wants to"."""
    caution: str = ""
    """Why a plain yes is not enough, if it is not."""


def _text(given: Mapping[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := given.get(key), str) and value), "")


def _lines(text: str) -> str:
    number = len(text.splitlines())
    return f"{number} line{'' if number == 1 else 's'}"


def _place(given: Mapping[str, Any], cwd: str) -> tuple[str, Path]:
    path = Path(cwd, _text(given, "file_path", "notebook_path", "path"))
    is_within = path.is_relative_to(cwd) and ".." not in path.parts
    return exact.path(str(path.relative_to(cwd) if is_within else path)[-2 * MOST_READ_CHARS :]), path


def _exactly(verb: str, text: str, *, destroys: bool) -> Request:
    if len(text) > MOST_READ_CHARS:
        start = exact.command(text[: MOST_READ_CHARS // 3].rpartition(" ")[0])
        return Request(
            f"{verb} something too long to read out. It starts: {start}.", "The rest is on screen."
        )
    caution = "Part of it is only on screen." if exact.hides_something(text) else ""
    return Request(f"{verb}: {exact.command(text)}.", "That may not be reversible." if destroys else caution)


def _file_request(name: str, given: Mapping[str, Any], cwd: str) -> Request:
    place, path = _place(given, cwd)
    if name == "Write" and path.exists():
        return Request(
            f"overwrite {place} with {_lines(_text(given, 'content'))}.", "That replaces the file."
        )
    if name == "Write":
        return Request(f"create {place} with {_lines(_text(given, 'content'))}.")
    if name == "Edit":
        old, new = _lines(_text(given, "old_string")), _lines(_text(given, "new_string"))
        where = " everywhere" if given.get("replace_all") else ""
        return Request(f"edit {place}, replacing {old} with {new}{where}.")
    return Request(f"{_FILE_TOOLS[name]} {place}.")


def _tool_name(name: str) -> str:
    return speakable(f"`{' '.join(re.findall(r'[A-Za-z0-9]+', name.removeprefix('mcp__')))[:80]}`", {}).strip(
        " ."
    )


def request(name: str, given: Mapping[str, Any], cwd: str, pronunciations: Mapping[str, str]) -> Request:
    if command := _text(given, "command") if name in ("Bash", "PowerShell") else "":
        verb = "run, outside the sandbox" if given.get("dangerouslyDisableSandbox") else "run"
        return _exactly(verb, command, destroys=bool(_DESTROYS.search(command[: MOST_READ_CHARS + 1])))
    if name in _FILE_TOOLS:
        return _file_request(name, given, cwd)
    if name == "ExitPlanMode":
        plan = speakable(_text(given, "plan")[: 20 * _PLAN_CHARS], pronunciations)
        start = " ".join(opening(plan, _PLAN_CHARS))
        rest = " The rest is on screen." if len(plan) > _PLAN_CHARS or not plan else ""
        return Request(f"start on this plan. {start}{rest}")
    if name == "WebFetch":
        return _exactly("fetch", _text(given, "url"), destroys=False)
    details = " ".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in given.items()
    )
    if not details:
        return Request(
            f"use {_tool_name(name)}.", "That may not be reversible." if _DESTROYS.search(name) else ""
        )
    destroys = bool(
        _DESTROYS.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) + " " + details[:MOST_READ_CHARS])
    )
    return _exactly(f"use {_tool_name(name)} with", details, destroys=destroys)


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
