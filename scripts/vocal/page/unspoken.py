"""Finds where a reply's speech stopped in the text as it was written."""

import re
from difflib import SequenceMatcher

_WORD = re.compile(r"[^\W_]+")


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


def as_written(written: str, spoken: str, unspoken: str) -> str:
    """The rest of `written`. Names and numbers are said in other words, so in doubt it begins earlier."""
    heard, places = _words(spoken), list(_WORD.finditer(written))
    matcher = SequenceMatcher(None, heard + _words(unspoken), _words(written))
    reached = max(
        (
            block.b + min(block.size, len(heard) - block.a)
            for block in matcher.get_matching_blocks()
            if block.size and block.a <= len(heard)
        ),
        default=0,
    )
    if reached == len(places):  # What remains was vocal's own addition.
        return unspoken
    at = places[reached].start()
    while at and written[at - 1].isascii() and not written[at - 1].isspace():
        at -= 1  # A name that was begun is given whole.
    return written[at:]
