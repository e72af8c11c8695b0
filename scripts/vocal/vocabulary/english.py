"""Which words are ordinary English, by the word lists that come with symspellpy."""

import functools
from importlib import resources

_COMMON_RANK = 10_000


def _read(name: str) -> str:
    return resources.files("symspellpy").joinpath(name).read_text("utf-8-sig")


@functools.cache
def _ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(_read("frequency_dictionary_en_82_765.txt").split()[::2])}


def is_word(word: str) -> bool:
    return word.lower().replace("’", "'").removesuffix("'s") in _ranks()


def is_common(word: str) -> bool:
    return _ranks().get(word.lower(), _COMMON_RANK) < _COMMON_RANK
