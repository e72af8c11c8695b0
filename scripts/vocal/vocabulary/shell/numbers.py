"""Numbers as they are said in a command: "twenty", "eighty eighty", "three thousand", "one point two"."""

from collections.abc import Sequence

from vocal.text import names

_VALUES = {word: number for number, word in enumerate(names.SMALL_NUMBERS)} | {
    word: 20 + 10 * number for number, word in enumerate(names.TENS)
}
_SCALES = {"hundred": 100, "thousand": 1000}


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
