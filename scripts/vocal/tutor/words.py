"""How two pieces of a learner's language are compared: without case, spacing or punctuation."""

import re
import unicodedata

_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´`", "'"))
_MEANINGFUL_MARKS = "#%&@"
_WIDE = r"\u2e80-\u9fff"
"""Scripts that are written without spaces, where each character counts as a word."""


def split(text: str) -> list[str]:
    """Words in lower case, with their accents and inner apostrophes. "7:30" and "-2.5" stay whole."""
    text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)

    def kept(index: int, character: str) -> str:
        before, after = text[max(index - 1, 0) : index], text[index + 1 : index + 2]
        if character in ".,:/" and before.isdigit() and after.isdigit():
            return "/" if character == "/" else "."
        is_sign = character == "-" and after.isdigit() and not before.strip()
        is_inner = character == "'" and before.isalnum() and after.isalpha()
        if is_sign or is_inner or character in _MEANINGFUL_MARKS:
            return character
        category = unicodedata.category(character)
        return "" if category == "Cf" else " " if category[0] in "PZC" else character

    return re.findall(rf"[{_WIDE}]|[^\s{_WIDE}]+", "".join(kept(*each) for each in enumerate(text)))


def plain(text: str) -> list[str]:
    return [word.replace("'", "") for word in split(text)]


def key(text: str) -> str:
    """Equal for answers that differ only in case, spacing and punctuation."""
    return "".join(plain(text))


def occurs(quote: str, text: str) -> bool:
    """Whether `quote` is a run of whole words of `text`."""
    wanted = " ".join(plain(quote))
    return bool(wanted) and f" {wanted} " in f" {' '.join(plain(text))} "
