"""The words of the usual command-line tools, under the keys by which they are heard."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

from vocal.text.tables import table
from vocal.vocabulary import sounds

JARGON = frozenset(
    [
        "rebase",
        "stash",
        "checkout",
        "diff",
        "reflog",
        "worktree",
        "bisect",
        "cherry-pick",
        "mod",
        "clippy",
        "fmt",
        "init",
        "uninstall",
    ]
)
"""Subcommands that show a command was meant, even after a word such as "get"."""
ORDERS = frozenset(
    [
        "make",
        "go",
        "find",
        "sort",
        "touch",
        "kill",
        "export",
        "code",
        "just",
        "mix",
        "which",
        "source",
        "diff",
        "head",
        "less",
        "zip",
        "ping",
        "bundle",
        "man",
    ]
)
"""Tools whose names often open an English sentence."""


@dataclass(frozen=True)
class Tool:
    subcommands: dict[str, str]
    words: dict[str, str]
    flags: dict[str, str]


def letters(word: str) -> str:
    return sounds.key(word).replace(".", "dot")


def _keyed(words: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for word in words:
        others = table("shell")["said"].get(word, "").split(", ")
        found |= {letters(said.replace(":", "colon")): word for said in (*others, word) if said}
    return found


@functools.cache
def names() -> dict[str, str]:
    tools = table("shell")["tools"]
    return {letters(said): name for name in tools for said in (*other_names(name), name)}


def other_names(name: str) -> list[str]:
    said = table("shell")["tools"].get(name, {}).get("said")
    return said.split(", ") if said else []


@functools.cache
def english() -> frozenset[str]:
    """Tools whose names are also words, or are too short to tell from part of one."""
    return frozenset(table("shell")["english"].split())


def runs_another(name: str) -> bool:
    return name in table("shell")["runners"].split()


@functools.cache
def tool(name: str) -> Tool:
    common = table("shell")
    own = common["tools"].get(name, {})
    own = common["tools"][own["like"]] if "like" in own else own
    words, flags = (_keyed(f"{common[part]} {own.get(part, '')}".split()) for part in ("words", "flags"))
    return Tool(_keyed(own.get("subcommands", "").split()), words, flags)


def known(name: str, kind: str) -> dict[str, str]:
    own = tool(name)
    return {"tool": names(), "subcommand": own.subcommands, "word": own.words, "flag": own.flags}[kind]


def may_follow(name: str, word: str, before: str) -> bool:
    """Some of a tool's words belong to one subcommand: there is no "git status pop"."""
    return bool(table("shell")["tools"].get(name, {}).get("only after", {}).get(word, before) == before)


def said(name: str) -> str:
    """How a tool's name is spelt for Whisper, where its own spelling is far from its sound."""
    return str(table("shell")["tools"][name].get("sounds", name))
