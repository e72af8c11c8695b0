"""The words of the usual command-line tools, under the keys by which they are heard."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

from vocal.text.tables import table
from vocal.vocabulary import sounds

ORDERS = frozenset(table("shell")["orders"].split())
"""Tools whose names often open an English sentence."""


@dataclass(frozen=True)
class Tool:
    subcommands: dict[str, str]
    words: dict[str, str]
    flags: dict[str, str]


def letters(word: str) -> str:
    return sounds.key(word.replace("~", "tilde")).replace(".", "dot")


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


@functools.cache
def by_sound(name: str, kind: str) -> dict[str, list[str]]:
    """The same words, under how they sound in any accent."""
    found: dict[str, list[str]] = {}
    for word in dict.fromkeys(known(name, kind).values()):
        others = other_names(word) if kind == "tool" else table("shell")["said"].get(word, "").split(", ")
        for sound in {sounds.accented(said) for said in (word.replace("~", " tilde"), *others) if said}:
            found.setdefault(sound, []).append(word)
    return found


def called(heard: str) -> str:
    """The tool whose name is no word of English, and is said just so."""
    alike = by_sound("", "tool").get(sounds.accented(heard), [])
    same = (name for name in alike if any(sounds.is_same(heard, said) for said in (name, *other_names(name))))
    return next((name for name in same if name not in english()), "")


def written_as(said: str) -> list[str]:
    """ "source" gives "src"."""
    return [word for word, ways in table("shell")["said"].items() if said in ways.split(", ")]


@functools.cache
def phrases() -> tuple[str, ...]:
    """The openings of commands, and flags, as they are said, for a recogniser to expect.

    Expecting "git diff" would spoil "get diff", so a tool that sounds like English needs a sign after it.
    """
    listed = table("shell")
    found = ["head tilde", "origin slash"]
    for name, own in listed["tools"].items():
        for said in (name, *other_names(name)):
            sign = " dash" if name in listed["like english"].split() else ""
            found += [f"{said} {word}{sign}" for word in dict.fromkeys(tool(name).subcommands.values())]
            found.append(f"{said} dash")
            found += [f"{said} {first} {word}" for word, first in own.get("only after", {}).items()]
        found += [f"dash dash {flag[2:]}" for flag in tool(name).flags.values() if flag.startswith("--")]
    return tuple(dict.fromkeys(found))
