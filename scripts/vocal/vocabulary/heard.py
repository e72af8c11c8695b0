"""A transcript as runs of words, each of which might be one name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from vocal.text import names
from vocal.text.tables import table
from vocal.vocabulary.repository import is_compound

Edit = tuple[int, int, str]
"""A span of the text, and what to write in its place."""
_LONGEST_WORDS = 12
_LONGEST_CHARS = 120
_WORD = re.compile(r"(?:(?<![\w.])\.)?\w+(?:[.-]\w+|['’](?!s\b)\w+|(?<=\bl[e]t)['’]s|(?<=\bLet)['’]s)*")
SIGNS = {"dot": ".", "underscore": "", "dash": "", "hyphen": "", "slash": ""}
_DIGITS = {word: str(number) for number, word in enumerate(names.SMALL_NUMBERS)} | {
    word: str(20 + 10 * number) for number, word in enumerate(names.TENS)
}


def _extensions(heard: str) -> list[str]:
    return str(table("developer-terms")["extensions"].get(heard, "")).split()


def extension(heard: str) -> str:
    """ "pie" gives "py"."""
    return [*_extensions(heard), heard][0]


def keys(said: list[str]) -> list[str]:
    """As heard; with numbers in digits; and with "dash" and its like taken as words."""
    signed = [SIGNS.get(word, word) for word in said]
    digits = re.sub(r"(?<=[2-9])0 (?=[1-9]\b)", "", " ".join(_DIGITS.get(word, word) for word in signed))
    found: list[str] = []
    for words in (signed, re.sub(r"(?<=\d) point (?=\d)", ".", digits), said):
        stem, dot, ending = re.sub(r"[^\w.]|_", "", "".join(words)).rpartition(".")
        stems = [stem, re.sub(r"^pie?", "py", stem)]
        found += [one + dot + end for one in stems for end in [*(_extensions(ending) if dot else []), ending]]
    return list(dict.fromkeys(found))


class Transcript:
    def __init__(self, text: str) -> None:
        self.text = text
        self.found = list(_WORD.finditer(text))
        self.words = [word[0].lower().replace("’", "'") for word in self.found]
        self._clauses = list(accumulate(int(self.gap(at) != " ") for at in range(len(self.words))))

    def beside(self, at: int, offset: int) -> str:
        """The word `offset` places from word `at` if it is in the same clause, or nothing."""
        other = at + offset
        joined = 0 <= other < len(self.words) and self._clauses[other] == self._clauses[at]
        return self.words[other] if joined else ""

    def gap(self, at: int) -> str:
        """What stands between word `at` and the one before it."""
        if not 0 < at < len(self.words):
            return "."
        gap = self.text[self.found[at - 1].end() : self.found[at].start()]
        return " " if gap in ("' ", "’ ") else gap

    def phrases(self) -> Iterator["Phrase"]:
        for first, word in enumerate(self.words):
            if word in ("slash", "dash", "hyphen") or (self.gap(first) in ("'", "’") and word == "s"):
                continue
            for stop in range(first + 1, min(first + _LONGEST_WORDS, len(self.words)) + 1):
                too_long = self.found[stop - 1].end() - self.found[first].start() > _LONGEST_CHARS
                # "Expand tab's" is a way to write expand_tabs, and a pause in a name becomes a comma.
                if too_long or (stop > first + 1 and self.gap(stop - 1) not in (" ", ", ", "'", "’")):
                    break
                if self.words[stop - 1] not in SIGNS:
                    yield Phrase(self, first, stop)


@dataclass(frozen=True)
class Phrase:
    transcript: Transcript
    first: int
    stop: int

    @property
    def span(self) -> tuple[int, int]:
        return self.transcript.found[self.first].start(), self.transcript.found[self.stop - 1].end()

    @property
    def written(self) -> str:
        return self.transcript.text[slice(*self.span)]

    @cached_property
    def words(self) -> list[str]:
        """In lower case, without the signs that were said."""
        return [word for word in self.transcript.words[self.first : self.stop] if word not in SIGNS]

    @cached_property
    def keys(self) -> list[str]:
        return keys(self.transcript.words[self.first : self.stop])

    @property
    def key(self) -> str:
        return self.keys[0]

    @cached_property
    def is_code(self) -> bool:
        """Whether it was said or written in a way that only code is."""
        said = self.transcript.words[self.first : self.stop]
        return "underscore" in said or is_compound(self.written)

    def before(self, distance: int = 1) -> str:
        return self.transcript.beside(self.first, -distance)

    def after(self, distance: int = 1) -> str:
        return self.transcript.beside(self.stop - 1, distance)
