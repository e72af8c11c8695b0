"""How names in code, and numbers, fall into words."""

import re
from collections.abc import Sequence

_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+")
SMALL_NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VOWELS = re.compile(r"((?<=q)u[aeio]{1,2}|[aeiou]+|(?<=[^aeiou])y|y(?![aeiou]))")
_ONSET = r"(?:[bcfgps]l|[bcdfgptw]r|[cpstw]h|s[cp]r|s[tp]l|str|thr|sch|[cp]hr|s[cknmpqtw]|[dt]w|kn|[b-z])"
_CODA = (
    r"(?:(?:[lnr]?[cpst]h|tch|ght?|ck|ff|ll|ss|zz|dd|pp|[lr][bcdfgkmnptv]|rl|m[bnp]|mpt|n[cdfgktv]|s[kpt]|"
    r"[cfpx]t|w[dkln]|gn|ngth|rst|[b-df-hk-npr-tv-z])(?:(?<!s)s)?)"
)
_VOWEL = re.compile(r"[aeiouy]|a[iu]|e[aeiou]|i[aeou]|o[aeiou]|u[aeio]|iou|ueue?|uie")


def is_pronounceable(word: str) -> bool:
    """Whether `word`, in lower case, is made of English syllables. "build" is; "usr" and "buildd" are not."""
    if len(word) > 20 or len(pieces := _VOWELS.split(word)) < 3 or re.search("q(?!u)|^.y.$", word):
        return False
    return bool(
        re.fullmatch(f"{_ONSET}?", pieces[0])
        and re.fullmatch(f"{_CODA}?", pieces[-1])
        and all(re.fullmatch(f"{_CODA}?{_ONSET}?", between) for between in pieces[2:-1:2])
        and all(map(_VOWEL.fullmatch, pieces[1::2]))
    )


def parts(name: str) -> list[str]:
    """ "parseHTTPHeaders_v2" gives parse, HTTP, Headers, v and 2."""
    return _PART.findall(name)


def number_in_words(number: int) -> str:
    """Words below a hundred, and digits from there on."""
    if number < 20:
        return SMALL_NUMBERS[number]
    if number < 100:
        return TENS[number // 10 - 2] + (f"-{SMALL_NUMBERS[number % 10]}" if number % 10 else "")
    return str(number)


def counted(number: int, noun: str = "") -> str:
    return f"{number_in_words(number)} {noun}{'s' * (number != 1 and bool(noun))}".rstrip()


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
