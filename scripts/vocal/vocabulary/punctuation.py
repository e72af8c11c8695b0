"""Punctuation that is dictated.

The name of a mark is as often spoken of, and a reader understands it either way. So it becomes the mark only
in a sentence that is plainly dictation: none of its marks is spoken of, and one of them can be nothing else.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vocal.vocabulary import grammar
from vocal.vocabulary.heard import Edit

_PAREN = r"paren(?:s|thesis|theses)?"
_MARKS = {
    rf"(?:open|left)[ -]{_PAREN}": " (",
    rf"(?:close|closed|right)[ -]{_PAREN}": ") ",
    r"(?:open|left)[ -](?:square )?bracket": " [",
    r"(?:close|closed|right)[ -](?:square )?bracket": "] ",
    r"open[ -]quotes?": ' "',
    r"(?:close|end)[ -]quotes?": '" ',
    r"new paragraph": "\n\n",
    r"new ?line": "\n",
    r"semi-?colon": "; ",
    r"colon": ": ",
    r"comma": ", ",
    r"full stop": ". ",
    r"question mark": "? ",
    r"exclamation (?:mark|point)": "! ",
}
_PAIRS = {" (": ") ", " [": "] ", ' "': '" '}
SAID = "|".join(_MARKS)
# A recogniser puts its own marks around a spoken one, where the speaker paused.
_SPOKEN = re.compile(
    rf"(?P<lead>[,.?!]?) ?(?<![\w'’/.-])(?:{'|'.join(f'({said})' for said in _MARKS)})"
    r"(?![\w'’/-]|\.\w)(?P<trail>[,.:?!]?) ?",
    re.IGNORECASE,
)
_ISSUE = re.compile(r"\b(?:closes|fixes|resolves|issue|request|PR) (hash(?:tag)? )(?=\d)", re.IGNORECASE)
_BEFORE_MENTION = (grammar.SMALL_WORDS | grammar.VERBS) - {"it", "you", "there", "again", "now", "please"}
_AFTER_MENTION = grammar.FINITE | {"or", "of", "as", "instead", "not"}


class _Mark(NamedTuple):
    found: re.Match[str]
    written: str

    @property
    def is_stop(self) -> bool:
        return self.written[0] in ",;:.?!"

    @property
    def is_spoken_of(self) -> bool:
        """As in "split on comma" and "a big question mark"."""
        text, (start, end) = self.found.string, self.found.span()
        clause = "" if self.found["lead"] else re.split(r"[,.?!]", text[max(0, start - 40) : start])[-1]
        before = clause.lower().split()
        after = [] if self.found["trail"] else text[end : end + 20].lower().split()
        is_noun = _BEFORE_MENTION.intersection(before[-1:]) or {"a", "an"}.intersection(before[-2:-1])
        return bool(is_noun or _AFTER_MENTION.intersection(after[:1]))


def _enclosing(marks: list[_Mark]) -> set[_Mark]:
    """Brackets and quotes that open and close around some words."""
    paired, opened = set(), {}
    for mark in marks:
        if mark.written in _PAIRS:
            opened[_PAIRS[mark.written]] = mark
        elif opening := opened.pop(mark.written, None):
            text, start = mark.found.string, opening.found.start()
            inside = text[opening.found.end() : mark.found.start()].lower().split()
            has_article = re.search(r"(?i)\b(?:an?|the)$", text[max(0, start - 5) : start])
            if inside and inside[-1] not in grammar.SMALL_WORDS and not has_article:
                paired |= {opening, mark}
    return paired


def _is_dictation(text: str, marks: list[_Mark], paired: set[_Mark]) -> bool:
    is_list = any(
        one.is_stop and other.is_stop and one.found.end() == other.found.start()
        for one, other in pairwise(marks)
    )
    if is_list or any(mark.is_spoken_of for mark in marks if mark not in paired):
        return False
    last = marks[-1]
    closes = last.written[0] in ".?!" and last.found.end() == len(text)
    stands_alone = any(
        mark.written == "\n\n" or (mark.written == "\n" and mark.found["lead"] == "." == mark.found["trail"])
        for mark in marks
    )
    return bool(paired or stands_alone or (closes and (len(marks) > 1 or last.found["lead"])))


def edits(text: str) -> Iterator[Edit]:
    yield from ((*found.span(1), "#") for found in _ISSUE.finditer(text))
    written = list(_MARKS.values())
    marks = [
        _Mark(one, written[[*map(bool, one.groups()[1:-1])].index(True)]) for one in _SPOKEN.finditer(text)
    ]
    if not marks or (not marks[0].found.start() and marks[0].written not in _PAIRS):
        return  # "Comma" alone is an answer, and no text opens with one.
    paired = _enclosing(marks)
    if not _is_dictation(text, marks, paired):
        marks = [mark for mark in marks if mark in paired]
    starts, ends = {one.found.start() for one in marks}, {one.found.end() for one in marks}
    for found, mark in marks:
        if mark[0] == "\n" and found["lead"] not in ",":
            mark = mark if found.start() in ends else found["lead"] + mark
        elif mark[0] in ')]"' and found.end() not in starts:
            mark = f"{mark[0]}{found['trail']} "
        mark = mark.rstrip(" ") if found.end() in starts or found.end() == len(text) else mark
        yield found.start(), found.end(), mark if found.start() else mark.lstrip(" ")
