"""The dialog's own "don't ask again", for a harmless kind of command and for this conversation only."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

_ANY = " *"


def _narrowed(rule: str, command: str, is_harmless: Callable[[str], bool]) -> str:
    """The host offers `uv run *` for `uv run pytest -q`. Only `uv run pytest *` is a harmless kind."""
    start = rule.removesuffix(_ANY).removesuffix(":*")
    if start == rule:
        return rule if is_harmless(rule) and "*" not in rule else ""
    following = command.partition(f"{start} ")[2].split()
    kinds = (" ".join([start, *following[:count]]) for count in range(4))
    return next((kind + _ANY for kind in kinds if "*" not in kind and is_harmless(kind)), "")


def offered(event: Mapping[str, Any], is_harmless: Callable[[str], bool]) -> list[str]:
    """The rules that would cover a permission's command. None unless each can be made harmless."""
    command = str(event["tool_input"].get("command", ""))
    rules = [
        _narrowed(str(rule.get("ruleContent", "")), command, is_harmless) * (rule.get("toolName") == "Bash")
        for update in event.get("permission_suggestions") or ()
        if (update.get("type"), update.get("behavior")) == ("addRules", "allow")
        for rule in update["rules"]
    ]
    return rules if all(rules) else []


def update(rules: Iterable[str]) -> dict[str, Any]:
    """No file records it."""
    listed = [{"toolName": "Bash", "ruleContent": rule} for rule in rules]
    return {"type": "addRules", "rules": listed, "behavior": "allow", "destination": "session"}


def may_cover(rules: Iterable[str], command: str) -> bool:
    """To the host, `pytest *` is also `pytest --basetemp=src`, which the user never meant to allow."""
    return any(_letters(rule) in _letters(command) for rule in rules)


def _letters(text: str) -> str:
    """No quoting or spacing changes them."""
    return re.sub(r"\W", "", text)
