"""A unified diff as files, hunks and numbered lines. One that a model wrote from memory is mended first."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from vocal.text.secrets import INVISIBLE

_RANGES = re.compile(r"@@+ *(?:-(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? *|[. ]*)(?:@@+)? ?(.*)")
_ENDS_HUNK = re.compile(r"diff |commit [0-9a-f]{7}|From [0-9a-f]{40}|Index: |Only in |Binary files ")
_OPENING = re.compile(r"\s*(?:diff -|commit [0-9a-f]{7}|From [0-9a-f]{40}|Index: |--- \S|@@ -\d)")
_CHANGE = re.compile(r"^(?:diff --git |@@ -\d+(?:,\d+)? \+\d)", re.MULTILINE)
_NAMELESS = "?"
_UNNUMBERED = 1_000_000_000
"""The parser needs a first line for each hunk, and this stands for one that the diff does not give."""


class Line(NamedTuple):
    sign: Literal[" ", "-", "+"]
    text: str
    number: int
    """In the new file, where a removed line has the number of the next. 0 if the diff does not say."""


@dataclass(frozen=True)
class Hunk:
    lines: tuple[Line, ...]
    section: str = ""
    """The line that git found above it, often a definition."""


@dataclass(frozen=True)
class File:
    path: str
    hunks: tuple[Hunk, ...]
    state: Literal["changed", "new", "deleted"] = "changed"
    old_path: str = ""
    """If it was renamed."""
    mode: str = ""
    """If that has changed."""
    is_binary: bool = False

    def count(self, sign: str) -> int:
        return sum(line.sign == sign for hunk in self.hunks for line in hunk.lines)


def is_patch(text: str) -> bool:
    """Whether all of it is what `git diff`, `git show` or `diff -u` prints."""
    return bool(_OPENING.match(text) and _CHANGE.search(text))


def parse(diff: str) -> list[File]:
    """Empty if it is not a diff after all."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        patched = PatchSet(f"{line}\n" for line in _recounted(INVISIBLE.sub("", diff)))
    except UnidiffParseError:
        return []
    files = []
    for one in patched:
        hunks = []
        for hunk in one:
            lines, number = [], hunk.target_start
            for line in hunk:
                sign: Literal[" ", "-", "+"] = "+" if line.is_added else "-" if line.is_removed else " "
                lines.append(Line(sign, line.value.rstrip("\n"), number * (number < _UNNUMBERED)))
                number += sign != "-"
            hunks.append(Hunk(tuple(lines), hunk.section_header))
        is_renamed = any(line.startswith("rename from ") for line in one.patch_info or ())
        ends = one.source_file, one.target_file
        files.append(
            File(
                "" if one.path == _NAMELESS else _unquoted(one.path),
                tuple(hunk for hunk in hunks if any(line.sign != " " for line in hunk.lines)),
                "new" if ends[0] == "/dev/null" else "deleted" if ends[1] == "/dev/null" else "changed",
                _unquoted(one.source_file).removeprefix("a/") if is_renamed else "",
                one.target_mode if one.source_mode and one.target_mode not in (None, one.source_mode) else "",
                one.is_binary_file,
            )
        )
    return [one for one in files if one.path or one.hunks]


def _unquoted(path: str) -> str:
    """git writes the bytes of "é" in octal, between quotes."""
    if not path.startswith('"'):
        return path
    return codecs.escape_decode(path.strip('"').encode(), "replace")[0].decode(errors="replace")


def _recounted(diff: str) -> Iterator[str]:
    """With a header for each file and hunk, and true counts. The parser drops lines beyond a low count."""
    lines = re.split(r"\r?\n", diff.strip("\r\n"))
    at, is_named = 0, False
    is_bare = not any(line.startswith(("@@", "diff ", "+++ ")) for line in lines)

    def names_file(at: int, *, in_hunk: bool = False) -> bool:
        # In a hunk, these may be a removed "-- comment" and an added "++ count".
        is_pair = [line[:4] for line in lines[at : at + 2]] == ["--- ", "+++ "]
        is_git = is_pair and lines[at + 1].startswith(("+++ b/", "+++ /dev/null"))
        return is_pair and (is_git or not in_hunk or "".join(lines[at + 2 : at + 3]).startswith("@@"))

    while at < len(lines):
        header = _RANGES.fullmatch(lines[at])
        if names_file(at):
            yield from lines[at : at + 2]
            at, is_named = at + 2, True
            continue
        if not (header or is_bare or (is_named and lines[at][:1] in tuple("-+ "))):
            yield lines[at]
            is_named = lines[at].startswith("diff --git ") or (is_named and not _ENDS_HUNK.match(lines[at]))
            at += 1
            continue
        start = at = at + bool(header)
        while at < len(lines) and not (
            lines[at].startswith("@@")
            or (not is_bare and _ENDS_HUNK.match(lines[at]))
            or names_file(at, in_hunk=True)
        ):
            at += 1
        body = [
            line if line[:1] in tuple("-+ ") else f" {line}" for line in lines[start:at] if line[:1] != "\\"
        ]
        while body[-1:] == [" "]:
            body.pop()
        if body[-2:-1] == ["-- "] and re.match(
            r" \d+\.\d+", body[-1]
        ):  # git's signature under a mailed patch.
            body = body[:-2]
        if body:
            yield from [f"--- {_NAMELESS}", f"+++ {_NAMELESS}"] * (not is_named)
            old, new, section = header.groups("") if header else ("", "", "")
            counts = [sum(line[0] != other for line in body) for other in "+-"]
            yield f"@@ -{old or 1},{counts[0]} +{new or _UNNUMBERED},{counts[1]} @@ {section}"
            yield from body
            is_named = True
