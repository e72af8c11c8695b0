"""A pronunciation drill: the share of the target's words that a recogniser understood.

That is not a judgement of accent. The recogniser is given no hint of the target, which would make it lenient.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from vocal.text.names import number_in_words
from vocal.tutor import words
from vocal.tutor.activities import Pronunciation
from vocal.tutor.answers import Score

_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not", "ok": "okay", "%": "percent"}
_CONTRACTIONS = (
    ("n't$", " not"), ("'m$", " am"), ("'re$", " are"), ("'ve$", " have"), ("'ll$", " will"),
    ("'d$", " would"), ("^(it|he|she|that|there|what|where|who|name)'s$", r"\1 is"),
)  # fmt: skip


def _number(digits: re.Match[str]) -> str:
    hundreds, rest = divmod(int(digits[0]), 100)
    said = f"{number_in_words(hundreds)} hundred" if hundreds else ""
    return f" {said} {number_in_words(rest) if rest or not hundreds else ''} "


def _written_out(word: str) -> list[str]:
    """A recogniser chooses by itself between "I'm" and "I am", or "7:30" and "seven thirty"."""
    word = _IRREGULAR.get(word, word)
    for pattern, full in _CONTRACTIONS:
        word = re.sub(pattern, full, word)
    word = re.sub(r"(?<!\d)\d{1,3}(?!\d)", _number, word.removesuffix(".00"))
    return words.plain(word.replace("%", " percent"))


def _parts(text: str, language: str, homophones: Sequence[Sequence[str]]) -> list[tuple[int, str]]:
    """Each word in the form that is compared, with the place of the written word that it came from."""

    def forms(word: str) -> list[str]:
        return _written_out(word) if language == "en" else words.plain(word)

    same = {
        "".join(forms(words.split(word)[0])): words.split(group[0])[0]
        for group in homophones
        for word in group
    }
    return [
        (place, form)
        for place, word in enumerate(words.split(text))
        for form in forms(same.get("".join(forms(word)), word))
    ]


def compare(drill: Pronunciation, heard: str, language: str) -> Score:
    """Its evidence is what was heard, and its comment names each word that was not."""
    target, got = _parts(drill.target, language, drill.homophones), _parts(heard, language, drill.homophones)
    wanted, found = [form for _, form in target], [form for _, form in got]
    target_words, heard_words = words.split(drill.target), words.split(heard)
    missed: set[int] = set()
    lines = []
    for kind, start, end, got_start, got_end in SequenceMatcher(None, wanted, found, False).get_opcodes():
        # "stand-up" for "standup" is the recogniser's spelling.
        if kind in ("replace", "delete") and "".join(wanted[start:end]) != "".join(found[got_start:got_end]):
            places = sorted({place for place, _ in target[start:end]})
            instead = " ".join(
                heard_words[place] for place in sorted({at for at, _ in got[got_start:got_end]})
            )
            said = " ".join(target_words[place] for place in places)
            lines.append(f'"{said}" was heard as "{instead}"' if instead else f'"{said}" was not heard')
            missed.update(places)
    share = (len(target_words) - len(missed)) / len(target_words)
    return Score("intelligibility", share, heard, "\n".join(lines))
