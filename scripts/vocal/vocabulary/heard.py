"""A transcript as runs of words, each of which might be one name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from vocal.text import names
from vocal.text.tables import table
from vocal.vocabulary import sounds
from vocal.vocabulary.repository import is_compound

Edit = tuple[int, int, str]
"""A span of the text, and what to write in its place."""
_LONGEST_WORDS = 12
_LONGEST_CHARS = 120
_WORD = re.compile(r"(?:(?<![\w.])\.)?\w+(?:[.-]\w+|['’](?!s\b)\w+|(?<=\bl[e]t)['’]s|(?<=\bLet)['’]s)*")
_WRITTEN = {"dot": ".", "underscore": "_", "dash": "-", "hyphen": "-", "slash": "/"}
SIGNS = dict.fromkeys(_WRITTEN, "") | {"dot": "."}
"""What each leaves in a key."""
_DIGITS = {word: str(number) for number, word in enumerate(names.SMALL_NUMBERS)} | {
    word: str(20 + 10 * number) for number, word in enumerate(names.TENS)
}


@lru_cache(5000)
def extensions(heard: str) -> list[str]:
    """Those that `heard` is, or is the sound of: "pie" gives "py"."""
    listed = table("developer-terms")["extensions"]
    said = [
        own for own, sound in listed.items() if sound and sounds.is_same(listed.get(heard) or heard, sound)
    ]
    return [heard] * (heard in listed) + said


def extension(heard: str) -> str:
    return [*extensions(heard), heard][0]


def has_signs(name: str, said: Iterable[str]) -> bool:
    """Whether each sign that was said is in `name`: "tests slash unit" is not tests_unit."""
    return all(_WRITTEN[word] in name or word in name.lower() for word in said if word in _WRITTEN)


def keys(said: list[str]) -> list[str]:
    """As heard; with numbers in digits; with "dash" and its like taken as words; and with "jason" as json."""
    signed = [SIGNS.get(word, word) for word in said]
    digits = re.sub(r"(?<=[2-9])0 (?=[1-9]\b)", "", " ".join(_DIGITS.get(word, word) for word in signed))
    found: list[str] = []
    short = [extension(word) for word in signed]
    for words in (signed, re.sub(r"(?<=\d) point (?=\d)", ".", digits), said, short):
        stem, dot, ending = re.sub(r"[^\w.]|_", "", "".join(words)).rpartition(".")
        found += [stem + dot + end for end in [*(extensions(ending) if dot else []), ending]]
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
    def spoken(self) -> str:
        """Its sounds, as words: "parse config dot pie" gives "parse config.py"."""
        said = self.transcript.found[self.first : self.stop]
        text = " ".join(SIGNS.get(word[0].lower(), word[0]) for word in said)
        stem, dot, ending = re.sub(r" ?\. ?", ".", text).rpartition(".")
        return stem + dot + (extension(ending.lower()) if dot else ending)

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

    def may_be(self, name: str) -> bool:
        return has_signs(name, self.transcript.words[self.first : self.stop])

    def before(self, distance: int = 1) -> str:
        return self.transcript.beside(self.first, -distance)

    def after(self, distance: int = 1) -> str:
        return self.transcript.beside(self.stop - 1, distance)
