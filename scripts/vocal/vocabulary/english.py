"""Which words are ordinary English, by the lists of words and of pairs that come with symspellpy."""

import functools
from collections.abc import Sequence
from importlib import resources
from itertools import pairwise

_COMMON_RANK = 10_000


def _read(name: str) -> bytes:
    return resources.files("symspellpy").joinpath(name).read_bytes()


@functools.cache
def _ranks() -> dict[str, int]:
    words = _read("frequency_dictionary_en_82_765.txt").decode("utf-8-sig").split()[::2]
    return {word: rank for rank, word in enumerate(words)}


@functools.cache
def _pairs() -> bytes:
    """Searched as it is: few sentences need it, and a set would take ten times the memory."""
    return b"\n" + _read("frequency_bigramdictionary_en_243_342.txt")


def is_word(word: str) -> bool:
    return word.lower().replace("’", "'").removesuffix("'s") in _ranks()


def is_common(word: str) -> bool:
    return _ranks().get(word.lower(), _COMMON_RANK) < _COMMON_RANK


def is_phrase(words: Sequence[str]) -> bool:
    """Whether each word often follows the one before it, as in "progress bar"."""
    return all(map(is_word, words)) and all(
        f"\n{one} {other} ".lower().encode(errors="replace") in _pairs() for one, other in pairwise(words)
    )
