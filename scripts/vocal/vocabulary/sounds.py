"""The one measure of how alike two spellings sound.

`phones` reads English spelling by rule. `is_same`, `is_alike` and `likeness` compare what it gives, each
less strictly than the last.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable

import jellyfish

from vocal.text import names

# In order. A capital is a sound that is settled: a long vowel, or the sound of ch, sh, th, "cow" or "boy".
_RULES = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        (r"^[kg](?=n)|^w(?=r)|^p(?=s[eyi])|(?<=^w)h|(?<=m)[bn]$|(?<=...in)g(?=s?$)", ""),
        (r"(?<=[rtn])ough$", "uf"),
        (r"(?<=[cwh])ould$", "Ud"),
        (r"[ao]ugh(?=t)|a[uw]|a(?=ll(?:s|ed)?$)", "o"),
        (r"(?<=...)our(?=s?$)", "or"),
        (r"eigh?", "A"),
        (r"igh|ig(?=n(?:s|ed)?$)|(?<=^.)(?:ie|ye|uy|[iy])$|^eye$", "I"),
        (r"ph", "f"),
        (r"(?<=.)[ts]i(?=on)|sh", "S"),
        (r"t?ch", "C"),
        (r"th", "T"),
        (r"dg(?=e)|g(?=e[dsn]?$)", "j"),
        (r"s?c(?=[eiyI])", "s"),
        (r"qu", "kw"),
        (r"[cq]", "k"),
        (r"x", "ks"),
        (r"e[ea]|ie(?=[^s].|[^sd])", "E"),
        (r"(?<=..)y$|ey|(?<=^.)e$", "E"),
        (r"a[iyE]|a(?=[^\Waeiouy]e[sd]?$)", "A"),
        (r"[iy](?=[^\Waeiouy]e[sd]?$)", "I"),
        (r"oa|o[ew]$|o$|o(?=[^\Waeiouy]e[sd]?$)", "O"),
        (r"oo|ew|ue$|ui|u(?=[^\Waeiouy]e[sd]?$)", "U"),
        (r"o[uw]", "W"),
        (r"o[iy]", "Y"),
        (r"(?<=[^\Waeiouyl])le$|[aeu]l+$(?<=...l)", "el"),
        (r"(?<=..)(?:e$|(?<![td])e(?=d$)|(?<![szjSC])e(?=s$))|(?<=[aeiouAEIOU])h(?![aeiou])", ""),
        (r"(?<=[^\Waeiou])y", "i"),
        (r"[iu](?=r(?![aeiouE]))", "e"),
        (r"z", "s"),
    )
]
_BROAD = str.maketrans("aiAEIuOUWY", "eeeeeooooo")
# Recognisers confuse these consonants, and drop the faint ones.
_OUTLINE = str.maketrans("bdgvjCTm", "ptkfSStn", "aeiouAEIOUWYhwy")


def key(name: str) -> str:
    """ "parse_config.py" and "ParseConfig.py" both give "parseconfig.py"."""
    return re.sub(r"[^\w.]|_", "", name.lower())


def _single(sounds: str) -> str:
    return re.sub(r"([^\daeiouAEIOUWY])\1+", r"\1", sounds)


@functools.lru_cache(20_000)
def _of_word(word: str) -> str:
    for spelling, sound in _RULES:
        word = spelling.sub(sound, word)
    return word


@functools.lru_cache(20_000)
def phones(text: str) -> str:
    """One character for each sound: "write" and "right" both give "rIt"."""
    plain = re.sub(r"['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return _single("".join(_of_word(part.lower()) for part in names.parts(plain)))


@functools.lru_cache(20_000)
def outline(text: str) -> str:
    """The consonants alone, under which a misheard name is looked up."""
    return phones(text).translate(_OUTLINE)


def is_same(first: str, second: str) -> bool:
    """Whether they are two spellings of the same sounds, as "sink" and "sync" are."""
    return key(first) == key(second) or phones(first) == phones(second)


@functools.lru_cache(20_000)
def accented(text: str) -> str:
    """In any accent: a vowel is only front or back, and an r after one may be silent."""
    return _single(re.sub(r"(?<=[eo])r(?![eo])", "", phones(text).translate(_BROAD)))


def is_alike(first: str, second: str) -> bool:
    """Whether they differ at most as accents do, in the shade of a vowel: "Claude", "cloud" and "clod"."""
    return accented(first) == accented(second) or key(first) == key(second)


def _agreement(first: str, second: str) -> float:
    return 1 - jellyfish.levenshtein_distance(first, second) / max(len(first), len(second), 1)


def likeness(first: str, second: str) -> float:
    """From 0 to 1. The letters count too, since a rare name is seldom said as the rules have it."""
    whole = max(_agreement(key(first), key(second)), _agreement(phones(first), phones(second)))
    return 1.0 if whole == 1 else (whole + _agreement(outline(first), outline(second))) / 2


def like(text: str, others: Iterable[str], least: float) -> list[tuple[float, str]]:
    """Those of `others` that have this likeness to `text`, the likest first."""
    sound, slack = outline(text), 2 * (1 - least)
    # Most can be dismissed by their length, or by their consonants alone.
    near = (
        one
        for one in others
        if abs(len(other := outline(one)) - len(sound)) <= 2 and _agreement(sound, other) >= 1 - 0.6 * slack
    )
    return sorted(((rate, one) for one in near if (rate := likeness(text, one)) >= least), reverse=True)
