"""The vocabulary check: a list of words with their levels, and the words in a text that are too hard."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from vocal import files
from vocal.errors import VocalError
from vocal.tutor import words
from vocal.tutor.activities import LEVELS, Level

_LONGEST_PHRASE = 6
_MOST_HEADINGS = 5
_FIX = f"Write a word and its level on each line, as in `apple,A1`. The levels are {', '.join(LEVELS)}."
_ENDINGS = (
    ("'s", ""), ("s", ""), ("es", ""), ("ies", "y"),
    ("ied", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""),
)  # fmt: skip


def _stems(phrase: str) -> Iterator[str]:
    """What a regular English form may have come from."""
    for ending, replacement in _ENDINGS:
        if phrase.endswith(ending) and len(stem := phrase.removesuffix(ending)) + len(replacement) > 2:
            yield stem + replacement
            if ending in ("ed", "ing") and stem[-1] == stem[-2]:
                yield stem[:-1]


class WordList:
    def __init__(self, levels: dict[str, Level]) -> None:
        self.levels = levels

    def _level(self, phrase: str, language: str) -> Level | None:
        if phrase in self.levels or language != "en":
            return self.levels.get(phrase)
        return min((self.levels[stem] for stem in _stems(phrase) if stem in self.levels), default=None)

    def above(self, highest: Level, text: str, language: str) -> dict[str, Level]:
        """A word that the list lacks is not judged. A listed phrase counts in place of its words."""
        found, said, start = {}, words.split(text), 0
        while start < len(said):
            for length in range(min(_LONGEST_PHRASE, len(said) - start), 0, -1):
                if level := self._level(phrase := " ".join(said[start : start + length]), language):
                    if level > highest:
                        found[phrase] = level
                    break
            start += length
        return found


def _separator(text: str) -> str:
    """Whichever stands beside most of the levels. A spreadsheet's choice depends on its country."""
    level = r"\b[A-Ca-c][12]\b"
    return max(",;\t", key=lambda mark: len(re.findall(rf'{mark}[ "]*{level}|{level}[ "]*{mark}', text)))


def load(path: Path) -> WordList:
    """A word that is listed twice, for two of its senses, has the lower level."""
    text = files.read_text(path)
    rows = csv.reader(io.StringIO(text), delimiter=_separator(text), skipinitialspace=True, strict=True)
    levels: dict[str, Level] = {}
    headings = 0
    try:
        for row in rows:
            if not (cells := [cell.strip() for cell in row if cell.strip()]) or cells[0].startswith("#"):
                continue
            if cells[0].upper() in LEVELS and cells[-1].upper() not in LEVELS:
                cells[:2] = cells[1::-1]
            level = next((one for one in LEVELS if one in map(str.upper, cells[1:2])), None)
            if level and (phrase := " ".join(words.split(cells[0]))):
                levels[phrase] = min(level, levels.get(phrase, level))
            elif levels or headings == _MOST_HEADINGS or re.fullmatch(r"\w\d\W?", "".join(cells[1:2])):
                line = ",".join(cells)[:60]
                raise VocalError(f"Line {rows.line_num} of {path} is not a word and a level: {line!r}.", _FIX)
            else:
                headings += 1
    except csv.Error as error:
        raise VocalError(f"Line {rows.line_num} of {path} can't be read: {error}.", _FIX) from error
    if not levels:
        raise VocalError(f"{path} has no words with levels.", _FIX)
    return WordList(levels)
