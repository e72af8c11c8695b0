"""Digits and words that are said several times in a row.

Whisper knows which ones were said, and in what order, but it can't count them: 4007 comes out as 40007,
and a run of eights may never end. So it is made to write digits as words, the vowels in their place are
counted, and repeats are dropped until the two agree.
"""

import re
from collections.abc import Iterable
from itertools import combinations, groupby, pairwise

import jellyfish
import numpy as np

from vocal.audio.samples import Samples
from vocal.providers.whisper.vowels import Vowels
from vocal.providers.whisper.window import Request, Stretch, words, words_only
from vocal.text.names import SMALL_NUMBERS

_VALUES = {name: str(value) for value, name in enumerate(SMALL_NUMBERS[:10])} | {"oh": "0"}
_DIGIT = rf"\b(?:{'|'.join(_VALUES)})\b"
_SAID = re.compile(rf"{_DIGIT}(?:[ ,.-]+{_DIGIT}){{3,}}", re.IGNORECASE)
_WRITTEN = re.compile(r"\d(?:[ ,.-]{0,2}\d){3,}")
_THOUSANDS = re.compile(r"[1-9]\d?,?000")
_THRICE = re.compile(r"\b(\w+)(?:[,.!]? \1\b){2,}", re.IGNORECASE)
_AS_WORDS = " Eight, one, five. Two, nine, six."
_SLACK_S = 0.05
_MOST_EXTRA = 3
"""More words than this beyond the vowels are a run that never ended."""
_MOST_FITTED = 25
_SURE_LOGPROB = 4.0


def _is_long(word: str) -> bool:
    return len(re.findall(r"[aeiouy]+", "".join(words(word)).removesuffix("e"))) > 1


def _fitted(run: list[str], changes_db: Samples) -> list[str]:
    """A word for each vowel: repeats or the end are dropped so that the word changes with the sound."""
    size = len(changes_db) + 1
    keys = ["".join(words(word)) for word in run[: size + _MOST_EXTRA]]
    order, best, kept = _order(keys), -np.inf, tuple(range(size))
    for chosen in combinations(range(len(keys)), size):
        said = [keys[at] for at in chosen]
        changes = np.array([one != other for one, other in pairwise(said)])
        merit = float(((changes_db - changes_db.max() / 2) * changes).sum())
        is_whole = _order(said) == order or (len(run) > len(keys) and order.startswith(_order(said)))
        if is_whole and merit > best:
            best, kept = merit, chosen
    ending = run[-1][len(run[-1].rstrip(",.!?")) :]
    fitted = [run[at] for at in kept]
    return run if best == -np.inf else [*fitted[:-1], fitted[-1].rstrip(",.!?") + ending]


def _recounted(stretch: Stretch, text: str, pattern: re.Pattern[str]) -> str:
    """`text`, with no match of `pattern` longer than the vowels in its place allow."""
    text = re.sub(rf"(?i)({_DIGIT})-(?={_DIGIT})", r"\1 ", text)
    if not (followed := stretch.follow("en", "", [text])):
        return text
    starts_s, vowels, said = followed[0].starts_s, Vowels(stretch.samples), text.split()

    def time_s(at: int) -> float:
        return starts_s[min(stretch.model.count_tokens(f" {text[:at].strip()}"), len(starts_s) - 1)]

    for found in reversed(list(pattern.finditer(text))):
        first = len(text[: found.start()].split())
        run = said[first : first + len(found[0].split())]
        start_s = time_s(found.start()) - _SLACK_S if first else 0
        end_s = time_s(found.end()) + _SLACK_S if words(text[found.end() :]) else np.inf
        steps = vowels.of_words(start_s, end_s, sum(map(_is_long, run)))
        if not 1 < len(steps) < min(len(run), _MOST_FITTED):
            continue
        fewer = [*said[:first], *_fitted(run, vowels.changes_db(steps)), *said[first + len(run) :]]
        whole, shorter = (
            sum(one.logprobs) for one in stretch.follow("en", "", [" ".join(said), " ".join(fewer)])
        )
        # Where Whisper is sure, two vowels ran together.
        said = fewer if shorter > whole - _SURE_LOGPROB else said
    return " ".join(said)


def _numeral(said: str) -> str:
    return "".join(_VALUES[word] for word in words(said))


def is_counted(stretch: Stretch, text: str) -> bool:
    """Whether `text` is one numeral, with a digit for each vowel."""
    digits = text.rstrip(".")
    long_words = digits.count("0") + digits.count("7")
    return digits.isdigit() and len(Vowels(stretch.samples).of_words(0, np.inf, long_words)) == len(digits)


def as_words(text: str) -> str:
    """With long numerals digit by digit, for laying against the audio: one token of them may take seconds."""
    return re.sub(r"\b[0-9]{4,}\b", lambda found: " ".join(SMALL_NUMBERS[int(one)] for one in found[0]), text)


def _order(said: Iterable[str]) -> str:
    return "".join(one for one, _ in groupby(said))


def _has_digits_to_count(text: str) -> bool:
    written = [re.sub(r"\D", "", one) for one in _WRITTEN.findall(text) if not _THOUSANDS.fullmatch(one)]
    return any(re.search(r"(\d\d?)\1", one) for one in [*written, *map(_numeral, _SAID.findall(text))])


def counted(stretch: Stretch, text: str, *, loops: bool) -> str:
    """English `text`, with each run as long as it was said."""
    if not _has_digits_to_count(text):
        return _recounted(stretch, text, _THRICE) if _THRICE.search(text) else text
    request = Request("en", _AS_WORDS, 16 + round(10 * stretch.duration_s), barred=stretch.model.numerals)
    spelt = _recounted(stretch, words_only(stretch.decode(request).text), _SAID)
    numerals = [_numeral(one) for one in _SAID.findall(spelt)]
    if numerals and (loops or not _WRITTEN.search(text)):
        return _SAID.sub(lambda said: _numeral(said[0]), spelt)

    def mended(written: re.Match[str]) -> str:
        digits = re.sub(r"\D", "", written[0])
        for numeral in numerals:
            order = _order(numeral)
            if (
                jellyfish.levenshtein_distance(order, _order(digits)) <= len(order) // 3
                or digits == 2 * numeral
            ):
                numerals.remove(numeral)
                # The points of a version or an address were said. Whisper's own groups were not.
                return written[0] if numeral == digits and re.search(r"\d\.\d", written[0]) else numeral
        return written[0]

    return _WRITTEN.sub(mended, text)
