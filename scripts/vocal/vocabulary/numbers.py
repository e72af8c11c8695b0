"""Numbers that are names and not amounts, in digits: "four zero zero seven", "port eighty eighty".

An amount stays in words, which mean the same to the reader.
"""

import re
from collections.abc import Sequence

from vocal.text import names

_VALUES = {word: number for number, word in enumerate(names.SMALL_NUMBERS)} | {
    word: 20 + 10 * number for number, word in enumerate(names.TENS)
}
_SCALES = {"hundred": 100, "thousand": 1000}
_REPEATS = {"double": 2, "triple": 3}
_DIGIT = "|".join(names.SMALL_NUMBERS[:10])
_NUMBER = "|".join([*_VALUES, *_SCALES])
_OPENING = rf"(?:(?:double|triple) (?:{_DIGIT}|oh)|{_NUMBER}|\d+)"
_LINK = r"(?: |(?<=ty)-|(?<=hundred) and |(?<=thousand) and | point | dot )"
_RUN = re.compile(
    rf"(?<![\w'’.,-])(?:oh (?={_OPENING} (?:{_OPENING}|oh) ))?{_OPENING}"
    rf"(?:{_LINK}(?:{_OPENING}|oh)\b){{1,30}}(?![\w'’-]|[.,]\d)",
    re.IGNORECASE,
)
_LISTED_DIGITS = re.compile(
    rf"(?<![\w'’-])(?:{_DIGIT})(?:, (?:{_DIGIT}|oh)\b){{3,30}}+"
    rf"(?![\w'’-]| (?:{_NUMBER}|point|dot|double|triple)\b)",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"\b(?:port|colon|version|code|status|error|issue|ticket|build|line|number|hash)(?: is| to)? $",
    re.IGNORECASE,
)


def read(words: Sequence[str]) -> tuple[str, int]:
    """The number that `words` open with, and how many of them it takes."""
    digits, group, used = "", None, 0
    for at, word in enumerate(words):
        value = _VALUES.get(word, 0 if word == "oh" and used else None)
        if word in _SCALES and group:
            group += group % _SCALES[word] * (_SCALES[word] - 1)
        elif value and group and (group % 100 == 0 or (group % 100 >= 20 and group % 10 == 0 and value < 10)):
            group += value
        elif value is not None:
            digits, group = digits + ("" if group is None else str(group)), value
        elif word[0].isdigit() and (not used or digits.endswith(".")) and group is None:
            digits += word
        elif word == "point" and used == at > 0:
            digits, group = digits + ("" if group is None else str(group)) + ".", None
            continue
        else:
            break
        used = at + 1
    return (digits + ("" if group is None else str(group))).rstrip("."), used


def _words(run: str) -> list[str]:
    said = re.sub(r"(double|triple) (\w+)", lambda found: f"{found[2]} " * _REPEATS[found[1]], run.lower())
    plain = {"oh": "zero", "dot": "point"} | {str(digit): names.SMALL_NUMBERS[digit] for digit in range(10)}
    return [plain.get(word, word) for word in re.findall(r"\w+", said) if word != "and"]


def _is_name(run: re.Match[str], said: list[str], digits: str) -> bool:
    is_labelled = bool(_LABEL.search(run.string[max(0, run.start() - 20) : run.start()]))
    if "." in digits:
        # Not "at one point two tests failed".
        return is_labelled or digits.count(".") > 1 or said[0] != "one"
    if re.search(r",|\d", run[0]) and digits in "0123456789 9876543210":
        return False  # A list, or a count.
    # One word three times is a stutter.
    is_string = len(digits) == len(said) >= 3 and len(set(said)) > 1
    return is_string or (is_labelled and (len(digits) >= 3 or said[0] in names.TENS))


def in_digits(text: str) -> str:
    def written(run: re.Match[str]) -> str:
        digits, used = read(said := _words(run[0]))
        return digits if used == len(said) and _is_name(run, said, digits) else run[0]

    return _RUN.sub(written, _LISTED_DIGITS.sub(written, text))
