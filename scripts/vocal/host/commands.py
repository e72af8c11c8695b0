"""A shell command in one breath: what it is for, and what it runs.

The purpose is the model's claim. The programs, and each step that is not harmless, come from the parse.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from vocal.host import harmless
from vocal.host.harmless import Finding
from vocal.text import exact
from vocal.text.speakable import speakable

_PURPOSE_CHARS, _SUBJECT_CHARS = 60, 80
_SHORT_CHARS, _EXACT_CHARS = 24, 60
_MOST_EXACT = 3
_MOST_SPOKEN_CHARS = 80
"""With the closing question, that takes about seven seconds."""


def brief(text: str, most_chars: int, pronunciations: Mapping[str, str]) -> str:
    """Its first line as prose. A long one ends at a clause if it can, and else at a word."""
    said = speakable(text.strip().partition("\n")[0][: 10 * most_chars], pronunciations)
    if len(said) > most_chars:
        start = said[: most_chars + 1]
        clause = re.match(rf"(.{{{most_chars // 3},}})(?:[,;:.] | (?:and|to|so|for|with|in) )", start)
        said = clause[1] if clause else start.rpartition(" ")[0]
    return said.rstrip(" .,:;!?")


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _exactly(text: str) -> str:
    """As far as can be taken in by ear. A script that is given in the command is only called one."""
    if script := re.match(r"""(?s)(.{1,40}? -[ce]) ["'].{30}""", text):
        return f"{exact.command(script[1])}, on a script"
    if len(text) <= _EXACT_CHARS:
        return exact.command(text)
    start = re.split("[\n'\"]", text[: _EXACT_CHARS + 1])[0]
    return f"{exact.command(start.rpartition(' ')[0] or start)}, and more"


def _name(found: Finding, pronunciations: Mapping[str, str]) -> str:
    file = "".join(word.text.rpartition("/")[2] for _, word in found.step.files)
    words = (file or found.program).replace("`", "")[:_EXACT_CHARS].split()
    return "output to " * bool(file) + " ".join(speakable(f"`{word}`", pronunciations) for word in words)


def _telling(found: Sequence[Finding]) -> list[Finding]:
    """Without what only carries text from one program to another, unless that is all."""

    def is_write(one: Finding) -> bool:
        return any(sign != "<" and word.text != "/dev/null" for sign, word in one.step.files)

    steps = [one for one in found if one.step.text and (one.reason or one.program or is_write(one))]
    others = [one for one in steps if one.reason or not harmless.is_a("plumbing", one.program)]
    return others or [one for one in steps if one.program != "cd"][:1] or steps


def _parts(found: Sequence[Finding], pronunciations: Mapping[str, str], *, is_plain: bool) -> list[str]:
    """With no purpose to go by, a short step is said whole."""
    risky = [one for one in found if one.reason][:_MOST_EXACT]
    is_short = is_plain and len(found) == 1 and len(found[0].step.text) <= _SHORT_CHARS
    parts = (
        _exactly(one.step.text) if one in risky or is_short else _name(one, pronunciations) for one in found
    )
    return list(dict.fromkeys(parts))


def _commit(found: Sequence[Finding], pronunciations: Mapping[str, str]) -> str:
    """A commit is its message. Empty unless the command makes exactly one, with a message."""
    steps = _telling(found)
    commits = [at for at, one in enumerate(steps) if one.program == "git commit"]
    if len(commits) != 1:
        return ""
    at = commits[0]
    words, paragraphs = harmless.without_message(steps[at].step.words)
    message = next(filter(None, [*paragraphs, *(one.step.fed for one in found)]), "")
    message = re.sub(r"^(\w+)\((.*?)\)(!?):", r"\1, \2\3:", message)  # As in "fix(range): clamp it".
    if not (subject := brief(message, _SUBJECT_CHARS, pronunciations)):
        return ""
    before, after = (
        _listed(_parts(part, pronunciations, is_plain=False)) for part in (steps[:at], steps[at + 1 :])
    )
    verb = _exactly(" ".join(word.text for word in words)) if steps[at].reason else "commit"
    return f"{before}, then " * bool(before) + f"{verb}: {subject}." + f" Then {after}." * bool(after)


def describe(found: Sequence[Finding], description: str, pronunciations: Mapping[str, str]) -> str:
    """Such as "Run the range tests, with pytest."."""
    if commit := _commit(found, pronunciations):
        return commit
    steps = _telling(found)
    runs = _listed(_parts(steps, pronunciations, is_plain=not description)) or "a command that is on screen"
    runs += ", on a script" * any(one.step.fed and before.reason for before, one in pairwise(found))
    # What it runs is never cut short, so the claim gives way.
    is_risky = any(one.reason for one in found)
    room = _PURPOSE_CHARS if is_risky else min(_PURPOSE_CHARS, _MOST_SPOKEN_CHARS - len(runs))
    purpose = brief(description, room, pronunciations) if room > _PURPOSE_CHARS // 3 else ""
    return f"{purpose}, with {runs}." if purpose else f"run {runs}."
