"""The terms to expect, as the letters that the model would write for them in any case and any pieces."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from vocal.providers.parakeet.tokens import Tokens, folded

_PER_LETTER, _MOST = 1.0, 10.0
"""By how much a term's log probability may trail. A long one is less likely to fit by chance."""
FOR_A_CALL = 10.5
"""The same for the agent's name, as the first or second word of an utterance."""
_LEAST_LETTERS = 3
REFUSALS = ("no", "stop")
_LONGEST_TERM = 80
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


def _spoken_forms(term: str) -> Iterator[list[str]]:
    """A file is named with its extension, with "dot" before it, or without it."""
    stem, dot, extension = term.rpartition(".")
    for form in (term, f"{stem} dot {extension}", stem) if stem and dot else (term,):
        yield [folded(part) for part in _PART.findall(form)]


class Terms:
    """A term under way is known by the letters so far."""

    def __init__(self, tokens: Tokens, terms: Sequence[str], name: str) -> None:
        self._tokens = tokens
        self.bonus: dict[str, float] = {}
        self.reach: dict[str, float] = {}
        """The greatest bonus of a term that begins so."""
        self._rests: dict[str, set[str]] = {}
        self._breaks = {""}
        """Where a new word may begin."""
        self._next: dict[str, Any] = {}
        self.name = folded(name[:_LONGEST_TERM])
        for term in terms:
            for parts in _spoken_forms(term[:_LONGEST_TERM]):
                if len(letters := "".join(parts)) >= _LEAST_LETTERS or letters in REFUSALS:
                    self._add(parts)
                    # The model may know the halves of a name that it does not know: "key cloak".
                    self._breaks.update(letters[:at] for at in range(3, len(letters) - 2))
        if self.name:
            self._add(next(_spoken_forms(name[:_LONGEST_TERM])), FOR_A_CALL)

    def _add(self, parts: list[str], reach: float = 0.0) -> None:
        letters = "".join(parts)
        self.bonus[letters] = bonus = min(_MOST, _PER_LETTER * len(letters))
        self._breaks.update("".join(parts[:at]) for at in range(len(parts)))
        for at in range(len(letters) + 1):
            self.reach[letters[:at]] = max(bonus, reach, self.reach.get(letters[:at], 0))
            self._rests.setdefault(letters[:at], set()).add(letters[at:])

    def after(self, so_far: str, token: int) -> str | None:
        """The letters with those of `token`, or None if no term goes on so."""
        piece, letters = self._tokens.pieces[token], self._tokens.letters[token]
        if piece[0] == " " or piece == "-":
            fits = so_far in self._breaks and (bool(letters) or (len(piece) == 1 and bool(so_far)))
        else:
            fits = bool(so_far and letters)
        return so_far + letters if fits and so_far + letters in self.reach else None

    def next_tokens(self, so_far: str) -> Any:
        if so_far not in self._next:
            heads = {rest[:at] for rest in self._rests.get(so_far, ()) for at in range(1, len(rest) + 1)}
            spelt = (token for head in heads for token in self._tokens.by_letters.get(head, ()))
            fitting = sorted(token for token in spelt if self.after(so_far, token))
            self._next[so_far] = np.array(fitting, np.int64)
        return self._next[so_far]
