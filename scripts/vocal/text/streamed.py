"""Markdown that is still arriving, as clauses that can be spoken already. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping

from vocal.text.clauses import clauses, sentence_end
from vocal.text.commands import LONGEST_CHARS
from vocal.text.folders import Folders
from vocal.text.speakable import speakable

_LONGEST_CHARS = 300
"""A line that runs this long with no full stop is cut at a space."""
_WRAPPED_CHARS = 50
_OPENS = re.compile(r"^[ \t>]*(`{3,}|~{3,})[^`\n]*$|-----BEGIN ")
_ITEM = re.compile(r"\s*(?:[-*+]|#{1,6}|\d{1,9}[.)])\s+")
_KEPT_WHOLE = re.compile(r"\s*(?:\||```|~~~)|.*-----BEGIN ")


def _closes(line: str, opening: str) -> bool:
    return "-----END " in line if opening.startswith("-") else line.lstrip(" \t>").startswith(opening)


def _cut(line: str) -> int | None:
    """The end of the line's first sentence, unless that is inside code, a link or a table."""
    if _KEPT_WHOLE.match(line):
        return None
    if line.count("`") % 2 and len(line) - line.rfind("`") <= LONGEST_CHARS and not line.endswith("\n"):
        # A command is only exact when it is read whole.
        line = line[: line.rfind("`")]
    start = item.end() if (item := _ITEM.match(line)) else 0
    while end := sentence_end(line, start):
        head = line[:end]
        if end > _LONGEST_CHARS + LONGEST_CHARS or (
            head.count("`") % 2 == 0 and head.count("[") <= head.count("]")
        ):
            return end
        start = end
    if len(line) <= _LONGEST_CHARS:
        return None
    return (
        max(line.rfind(" ", _LONGEST_CHARS // 2), line.rfind("`") if line.count("`") % 2 == 0 else -1) + 1
        or None
    )


def sentences(pieces: Iterable[str]) -> Iterator[str]:
    """The same text, regrouped so that each part makes sense alone. Code blocks and keys stay whole."""
    held, line, opening = "", "", ""
    for piece in pieces:
        for part in re.findall(r"[^\n]{1,200}\n?|\n", piece):
            line += part
            if not opening and held and _ITEM.match(line):
                yield held
                held = ""
            while not opening and (end := _cut(line)) and (end < len(line) or not line.endswith("\n")):
                yield held + line[:end]
                held, line = "", line[end:]
            if not line.endswith("\n"):
                continue
            if opening:
                is_whole = _closes(line, opening)
                opening = "" if is_whole else opening
            elif (opened := _OPENS.search(line)) and "-----END " not in line:
                opening, is_whole = opened[1] or "-", False
            else:
                is_whole = not line.strip() or bool(_cut(line))
            held, line = held + line, ""
            if is_whole:
                yield held
                held = ""
    if held + line:
        yield held + line


def spoken_clauses(pieces: Iterable[str], pronunciations: Mapping[str, str]) -> Iterator[str]:
    first, folders, column = True, Folders(), 0
    for whole in sentences(pieces):
        # The end of a wrapped line would pass for a short line of its own.
        line, newline, rest = whole.partition("\n")
        is_wrapped = column and line.strip() and column + len(line) > _WRAPPED_CHARS and rest[:1].isalnum()
        sentence = f"{line} {rest}" if is_wrapped and not _ITEM.match(rest) else whole
        column = len(whole.rpartition("\n")[2]) + (0 if newline else column)
        if sentence.strip():
            parts = list(clauses(speakable(sentence.lstrip(), pronunciations, folders=folders)))
            # Only the very first clause is worth cutting short, for the sake of the first sound.
            yield from parts if first or len(parts) < 2 else [" ".join(parts[:2]), *parts[2:]]
            first = first and not parts
