"""Tells apart two pieces of code whose everyday readings would sound alike."""

import re

from vocal.text import exact

_STYLES = {
    r"[a-z][a-z\d]*(?:[A-Z][A-Za-z\d]*)+": "in camel case",
    r"[a-z][a-z\d]*(?:_[a-z\d]+)+": "in snake case",
    r"[A-Z][a-z\d]+(?:[A-Z][A-Za-z\d]*)+": "in Pascal case",
    r"[A-Z][A-Z\d]+(?:_[A-Z\d]+)*": "in capitals",
    r"[a-z][a-z\d]*(?:-[a-z\d]+)+": "with hyphens",
    r"[A-Z][a-z\d]+": "with a capital",
    r"[a-z][a-z\d]+": "in lower case",
}
# Spellings of one sound. They err towards "alike", which only costs a longer reading.
_SAME_SOUNDS = {
    r"\b[kgp](?=n)|\bw(?=r)|(?<=w)h|gh(?=t|\b)|(?<=m)b\b": "",
    r"ph": "f",
    r"c(?=[eiy])|z": "s",
    r"ck|[cq]": "k",
    r"(?<=\w\w)e\b|(?<=[aeo])[wy]": "",
    r"\bwon\b": "one",
    r"[aeiouy]+": "a",
    r"([a-z])\1+": r"\1",
}
_DIGITS = {"one": "1", "two": "2", "to": "2", "too": "2", "four": "4", "for": "4", "eight": "8"}


def letters(said: str) -> str:
    """What is left of speech without its case and its pauses."""
    return re.sub(r"[\W_]", "", said.lower())


def may_sound_alike(one: str, other: str) -> bool:
    """Also true of "right" and "write"."""
    return letters(one) == letters(other) or _sounds(one) == _sounds(other)


def _sounds(said: str) -> str:
    said = re.sub(r"(?<=[A-Z]{2})s\b", "", said)  # A voice drops it after some words in capitals.
    said = re.sub(r"[a-z]{2,}", lambda word: _DIGITS.get(word[0], word[0]), said.lower())
    # A letter alone is said by its name, and those all differ.
    said = re.sub(r"\b[a-z]\b", lambda letter: letter[0].upper(), said)
    for spelling, sound in _SAME_SOUNDS.items():
        said = re.sub(spelling, sound, said)
    return re.sub(r"[\W_]", "", said)


def apart(readings: dict[str, str]) -> dict[str, str]:
    """New words for pieces of code, each given with its everyday reading, that say how they differ."""
    styles = {code: _style(code) for code in readings}
    if all(styles.values()) and len(set(styles.values())) == len(styles):
        return {code: f"{said} {styles[code]}" for code, said in readings.items()}
    if all(code.isalpha() and code.isascii() for code in readings) and len({*map(letters, readings)}) > 1:
        return {code: f"{said}, spelled {' '.join(code.upper())}," for code, said in readings.items()}
    return {code: exact.path(code) for code in readings}


def _style(code: str) -> str:
    return next((style for shape, style in _STYLES.items() if re.fullmatch(shape, code)), "")
