"""A transcript as one run of letters, since a recogniser puts a command's spaces anywhere."""

import re
from bisect import bisect_right
from dataclasses import dataclass

# A word that is already typed, or was spelt out and is held by a private character, is left as it is.
_WORD = re.compile(
    r"(?P<typed>(?<!\S)(?:--?[A-Za-z]|\S*[/~_=@$|*\"`\ue000-\uf8ff]|\S*\w:\w)\S*?(?=[.,?!]?(?:\s|$)))"
    r"|(?:[A-Z]{2,}(?=[A-Z][a-z]{2})|[A-Z]?[a-z]{2,}(?=[A-Z])|[^\W\d_]+)(?:['’][a-z]+)?"
    r"|\d+(?:\.\d+)*|[-–]+|\.(?=\w)|(?<= )\.(?= |$)|(?P<stop>[.?!;:](?!\w)|[\[\]()])"
)
TYPED, STOP = "\0", "\n"


@dataclass(frozen=True)
class Word:
    text: str
    """In lower case. A hyphen is "-", and a dot inside a word is "dot"."""
    written: str
    start: int
    """Among the letters."""
    place: int
    """In the transcript."""
    is_apart: bool
    follows_comma: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Stream:
    def __init__(self, text: str) -> None:
        self.words: list[Word] = []
        done = 0
        for found in _WORD.finditer(text):
            plain = "-" if found[0][0] in "-–" else "dot" if found[0] == "." else found[0].lower()
            plain = TYPED if found["typed"] else STOP if found["stop"] else plain
            gap, start = text[done : found.start()], self.words[-1].end if self.words else 0
            self.words.append(Word(plain, found[0], start, found.start(), bool(gap) or not done, "," in gap))
            done = found.end()
        self.letters = "".join(word.text for word in self.words)
        self.ends = {word.end for word in self.words}
        self._starts = [word.start for word in self.words]

    def index(self, position: int) -> int:
        """Of the word that holds this letter."""
        return bisect_right(self._starts, position) - 1 if position < len(self.letters) else len(self.words)

    def word_at(self, position: int) -> str:
        """What is left of the word from this letter on. Nothing at the end of a sentence."""
        if position >= len(self.letters):
            return ""
        return self.letters[position : self.words[self.index(position)].end].strip(STOP)

    def next_ends(self, position: int, most: int) -> list[int]:
        ends = []
        for word in self.words[self.index(position) :][:most]:
            if word.text in (STOP, TYPED):
                break
            ends.append(word.end)
        return ends

    def between(self, start: int, end: int) -> list[str]:
        return [word.text for word in self.words[self.index(start) : self.index(end - 1) + 1]]

    def before(self, at: int) -> str:
        return "" if not at or self.words[at].follows_comma else self.words[at - 1].text.strip(STOP)

    def place(self, end: int) -> int:
        word = self.words[self.index(end - 1)]
        return word.place + len(word.written)
