"""Compares what a clip should say with what a transcriber heard in it."""

import re
import unicodedata
from difflib import SequenceMatcher

from vocal.studio.quality import Fault
from vocal.text.names import number_in_words

_MOST_WRONG = 0.25
"""Recognition itself gets some words wrong, above all names."""
_LONGEST_GAP = 8
"""Words in a row. In a chapter, a skipped sentence is far under any share of the whole."""
_SOUNDS_ALIKE = 0.7
_WORD = re.compile(r"[\u2e80-\u9fff]|\d+|[^\W\d_\u2e80-\u9fff]+")
_SCALES = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))


def _spelt(number: int) -> str:
    for size, name in _SCALES:
        if number >= size:
            return f"{_spelt(number // size)} {name} {_spelt(number % size) if number % size else ''}"
    return number_in_words(number).replace("-", " ")


def _words(text: str, in_english: bool) -> list[str]:
    """Without case, accents or punctuation, and in English with numbers spelt out."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    text = "".join(letter for letter in letters if unicodedata.category(letter)[0] != "M")
    text = re.sub(r"(?<=\w)['’](?=\w)|(?<=\d),(?=\d{3})", "", text)
    if in_english:
        text = re.sub(r"\d{1,12}", lambda digits: f" {_spelt(int(digits[0]))} ", text)
        text = text.replace("%", " percent ").replace("&", " and ")
    return _WORD.findall(text)


def faults(text: str, heard: str, language: str = "en") -> list[Fault]:
    said, got = (_words(one, language in ("en", "auto")) for one in (text, heard))
    wrong, worst = 0, (0, "", "")
    for kind, start, end, got_start, got_end in SequenceMatcher(None, said, got).get_opcodes():
        wanted, found = said[start:end], got[got_start:got_end]
        if kind != "equal" and (errors := _errors(wanted, found)):
            wrong += errors
            worst = max(worst, (errors, _excerpt(wanted), _excerpt(found)))
    if wrong <= _MOST_WRONG * len(said) and worst[0] < _LONGEST_GAP:
        return []
    share = f"{min(wrong, len(said))} of its {len(said)} words differ"
    return [Fault("words", f"{share}: where the text has {worst[1]}, {worst[2]} was heard")]


def _errors(wanted: list[str], found: list[str]) -> int:
    """ "check out" for "checkout", or "Jon" for "John", is the transcriber's spelling and no fault."""
    if abs(len(wanted) - len(found)) < _LONGEST_GAP and len(wanted) < 100:
        likeness = SequenceMatcher(None, "".join(wanted), "".join(found), autojunk=False).ratio()
        if likeness >= _SOUNDS_ALIKE:
            return 0
    return max(len(wanted), len(found))


def _excerpt(words: list[str]) -> str:
    return f'"{" ".join(words[:12])}{"…" if len(words) > 12 else ""}"' if words else "nothing"
