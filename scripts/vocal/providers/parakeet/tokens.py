"""The model's pieces of words: which a language may use, and how they join into words."""

import functools
import math
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vocal.providers.base import Word
from vocal.providers.parakeet.network import FRAME_S

BLANK = 8192
SCRIPTS = dict.fromkeys("cs da de en es et fi fr hr hu it lt lv mt nl pl pt ro sk sl sv".split(), "LATIN")  # noqa: SIM905
SCRIPTS |= {"bg": "CYRILLIC", "ru": "CYRILLIC", "uk": "CYRILLIC", "el": "GREEK"}
"""The model's 25 languages."""


class Token(NamedTuple):
    id: int
    frame: int
    frames: int
    logprob: float
    is_forced: bool = False
    """The model would rather have written in a script that is barred."""


def folded(text: str) -> str:
    """Only the letters and digits, in lower case."""
    return "".join(filter(str.isalnum, text.lower()))


class Tokens:
    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(file))
        self.pieces: list[str] = [
            str(self._tokenizer.id_to_token(at)).replace("▁", " ") for at in range(BLANK)
        ]
        self.letters = [folded(piece) if piece[0] != "<" else "" for piece in self.pieces]
        self.by_letters: dict[str, list[int]] = {}
        self.alike: dict[str, list[int]] = {}
        """The tokens of each `sound`."""
        for token, letters in enumerate(self.letters):
            self.alike.setdefault(self.sound(token), []).append(token)
            self.by_letters.setdefault(letters, []).append(token)
        self.barred = functools.cache(self._barred)

    def sound(self, token: int) -> str:
        """Equal for tokens that differ only in case."""
        return self.pieces[token].lower()

    def of(self, text: str) -> list[int]:
        return [
            token for token in self._tokenizer.encode(text, add_special_tokens=False).ids if token < BLANK
        ]

    def _barred(self, language: str) -> Any:
        """Whether each token is out of place. Latin letters never are: any language spells names in them."""
        scripts = tuple({"LATIN", SCRIPTS[language]} if language in SCRIPTS else SCRIPTS.values())

        def is_barred(piece: str) -> bool:
            names = (unicodedata.name(letter) for letter in piece if letter.isalpha())
            return piece[0] == "<" or not all(name.startswith(scripts) for name in names)

        return np.array([*map(is_barred, self.pieces), False])

    def by_word(self, tokens: Sequence[Token]) -> list[list[Token]]:
        groups: list[list[Token]] = []
        for token in tokens:
            if not groups or self.pieces[token.id][0] == " ":
                groups.append([])
            groups[-1].append(token)
        return [group for group in groups if any(self.letters[token.id] for token in group)]

    def word(self, tokens: Sequence[Token]) -> Word:
        """Marks count for neither its time nor its confidence, which is that of all its letters together."""
        spoken = [token for token in tokens if self.letters[token.id]]
        return Word(
            "".join(self.pieces[token.id] for token in tokens).strip(),
            spoken[0].frame * FRAME_S,
            (spoken[-1].frame + max(1, spoken[-1].frames)) * FRAME_S,
            math.exp(sum(token.logprob for token in spoken)),
        )
