"""Keys under which a written name and the words that were heard for it meet."""

import functools
import re
from collections.abc import Iterable

import jellyfish

# Metaphone keeps apart consonants that recognisers confuse, and keeps some that they drop.
_ALIKE = str.maketrans("BJ0M", "PXTN", "AEIOUHWY ")


def key(name: str) -> str:
    """ "parse_config.py" and "ParseConfig.py" both give "parseconfig.py"."""
    return re.sub(r"[^\w.]|_", "", name.lower())


@functools.lru_cache(20_000)
def outline(key: str) -> str:
    """The consonants alone, as they sound."""
    return re.sub(r"(.)\1+", r"\1", jellyfish.metaphone(key.replace(".", "")).translate(_ALIKE))


def _agreement(first: str, second: str) -> float:
    return 1 - jellyfish.levenshtein_distance(first, second) / max(len(first), len(second), 1)


def likeness(first: str, second: str) -> float:
    """How alike two keys sound, from 0 to 1. The letters stand in for the vowels."""
    return (_agreement(first, second) + _agreement(outline(first), outline(second))) / 2


def like(key: str, others: Iterable[str], least: float) -> list[tuple[float, str]]:
    """Those of `others` that have this likeness to `key` without being it, the likest first."""
    sound, slack = outline(key), 2 * (1 - least)
    # Most can be dismissed by their length, or by their consonants alone.
    near = (
        one
        for one in others
        if abs(len(one) - len(key)) <= 3 and _agreement(sound, outline(one)) >= 1 - 0.6 * slack
    )
    return sorted(((rate, one) for one in near if least <= (rate := likeness(key, one)) < 1), reverse=True)
