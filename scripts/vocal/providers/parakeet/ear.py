"""Hears one clip, and guards against the model's two faults: it invents words for a short clip, and it
skips speech that it takes for background."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, peak
from vocal.providers.base import FOREIGN, UNCLEAR, Word
from vocal.providers.parakeet import clips
from vocal.providers.parakeet.network import FRAME, FRAME_S, Network
from vocal.providers.parakeet.search import Search
from vocal.providers.parakeet.terms import REFUSALS, Terms
from vocal.providers.parakeet.tokens import Token, Tokens, folded

_SHORT, _FEW_WORDS = count(1.2), 3
"""With no more speech than this, the model invents words, or takes them for another language."""
_MARGIN, _QUICKEST_WORD, _LONGEST_WORD = count(0.25), count(0.1), count(0.75)
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_ANSWERS = ("yes", *REFUSALS)
_SURE, _CLEAR, _INVENTED = 0.8, 0.6, 0.3
_LEAST_SPEECH_S, _LEAST_SKIPPED_S, _LEAST_FOREIGN_S = 0.15, 0.5, 1.2
_LEAST_FORCED = 3
_GAP_S = 0.8
_SEAM_FRAMES = 2
"""A word's end is known only roughly, and the next is lost if the search starts after its first token."""
_DOUBTED = 0.5
"""The share of its confidence that is left to a word on which the evidence disagrees."""


@dataclass(frozen=True)
class Expected:
    language: str = "en"
    terms: tuple[str, ...] = ()
    name: str = ""
    before: str = ""
    from_s: float = 0.0


def _fitted(word: Word, latest_s: float, samples: Samples) -> Word:
    """After silence, the model writes a word's first token before the word begins."""
    end_s = min(word.end_s, latest_s)
    levels = np.abs(samples[count(word.start_s) : count(end_s)])
    quiet = int(np.argmax(levels >= 0.05 * levels.max())) if len(levels) else 0
    return replace(word, start_s=min(end_s, word.start_s + quiet / SPEECH_RATE_HZ), end_s=end_s)


def _mark(text: str, speech: clips.Speech) -> list[Word]:
    return [Word(text, speech.start / SPEECH_RATE_HZ, speech.end / SPEECH_RATE_HZ, 0.0)]


def _in_todays_spelling(words: Sequence[Word]) -> list[Word]:
    """The model learnt from old books, which write "to day". "From day to day" stays."""
    kept: list[Word] = []
    for word in words:
        *earlier, last = ["", *(folded(one.text) for one in kept[-3:])]
        is_time = folded(word.text) in ("day", "night", "morrow") and {"day", "night", "from"}.isdisjoint(
            earlier
        )
        if last == "to" and is_time and kept[-1].confidence < _SURE:
            to = kept.pop()
            word = replace(word, text=to.text + word.text, start_s=to.start_s)
        kept.append(word)
    return kept


def _with_foreign_marked(heard: list[Word], found: Sequence[Token]) -> list[Word]:
    """Where most tokens stand in for those of a barred script, the speech is in another language.

    Tokens are counted, because the stand-ins fall into words by chance.
    """
    forced = [at for at, token in enumerate(found) if token.is_forced]
    if len(forced) < _LEAST_FORCED or 2 * len(forced) <= forced[-1] - forced[0]:
        return heard
    first, last = found[forced[0]], found[forced[-1]]
    start_s, end_s = first.frame * FRAME_S, (last.frame + max(1, last.frames)) * FRAME_S
    if end_s - start_s < _LEAST_FOREIGN_S:
        return heard
    before = [word for word in heard if word.end_s <= start_s]
    after = [word for word in heard if word.start_s >= end_s]
    return [*before, Word(FOREIGN, start_s, end_s, 0.0), *after]


def _said(words: Sequence[Word]) -> str:
    return folded("".join(word.text for word in words))


def _sureness(words: Sequence[Word]) -> float:
    return min((word.confidence for word in words), default=0.0)


def _mean(words: Sequence[Word]) -> float:
    return sum(word.confidence for word in words) / len(words)


def _is_expected(words: Sequence[Word], expected: Expected) -> bool:
    """The model has habits for a short sound, such as "Yeah" and words of other languages, but not these."""
    return bool(words) and _said(words) in (*_ANSWERS, *_DIGITS, folded(expected.name))


def _doubted(words: Sequence[Word]) -> list[Word]:
    return [replace(word, confidence=_DOUBTED * word.confidence) for word in words]


def _reconciled(first: list[Word], second: list[Word], expected: Expected) -> list[Word]:
    if _said(first) == _said(second):
        return max(first, second, key=_sureness)
    best = max(second, first, key=lambda words: (_is_expected(words, expected), bool(words)))
    # One word that is expected must not displace a phrase that is clear, as "stop" would "stop the tests".
    if phrases := [one for one in (second, first) if len(one) > 1 and _mean(one) >= _CLEAR]:
        best = max(phrases, key=_mean)
    return best if _said(best) in _DIGITS else _doubted(best)


class Ear:
    def __init__(self, folder: Path) -> None:
        self._network = Network(folder)
        self._tokens = Tokens(folder / "tokenizer.json")
        self._terms = functools.lru_cache(4)(functools.partial(Terms, self._tokens))

    def hear(self, samples: Samples, expected: Expected) -> list[Word]:
        if len(samples) < FRAME or not peak(samples[count(expected.from_s) :]):
            return []
        heard = self.plainly(samples, expected) if len(samples) > 2 * _SHORT else None
        clear_words = sum(word.confidence >= _CLEAR for word in heard or ())
        if clear_words <= _FEW_WORDS and not expected.before and not expected.from_s:
            speech = clips.speech_in(samples, peak(samples))
            if not speech and heard is not None:
                return heard if _sureness(heard) >= _SURE else []
            if not speech or speech.end - speech.start < _SHORT:
                return self._short(samples, speech, expected)
        heard = self.plainly(samples, expected) if heard is None else heard
        return list(self._with_skipped(heard, samples, expected))

    def plainly(self, samples: Samples, expected: Expected) -> list[Word]:
        frames = self._network.encode(samples)
        heard = self._words(self._search(frames, expected), samples)
        said = [*expected.before.split(), *(word.text for word in heard)]
        digits = sum(folded(text) in _DIGITS for text in said)
        if digits >= max(3, len(said) / 2) and _sureness(heard) < _SURE:
            # Among digits, a word that the model is unsure of is most likely another.
            return self._words(
                self._search(frames, replace(expected, terms=(*expected.terms, *_DIGITS))), samples
            )
        return heard

    def _short(self, samples: Samples, speech: clips.Speech | None, expected: Expected) -> list[Word]:
        """A word or two. Unless they are clear and expected, they are heard a second way."""
        start, end = (
            (max(0, speech.start - 2 * _MARGIN), speech.end + _MARGIN) if speech else (0, len(samples))
        )
        clip, is_speech = samples[start:end], speech and speech.sure_s >= _LEAST_SPEECH_S
        heard = self._lone(self._network.encode(clip), clip, expected)
        is_clear = _sureness(heard) >= (_SURE if len(heard) > 1 else _CLEAR)
        is_one_word = speech and speech.end - speech.start <= _LONGEST_WORD and _is_expected(heard, expected)
        if not (speech and is_clear and (len(heard) > 1 or is_one_word)):
            again = self._after_lead_in(clip, expected) if expected.language == "en" else []
            is_disputed = _is_expected(heard, expected) and _said(again) != _said(heard)
            if (not again or is_disputed) and speech and (is_speech or expected.language != "en"):
                framed = self._framed(clip, expected)
                again = framed if not again or _said(framed) == _said(heard) else again
            heard = _reconciled(heard, again, expected)
        if not speech:
            return heard if _sureness(heard) >= _SURE else []
        if not heard and is_speech:
            return _mark(UNCLEAR, speech)
        if not is_speech:
            heard = heard if _is_expected(heard, expected) else _doubted(heard)
            heard = heard if _sureness(heard) >= _DOUBTED * _INVENTED else []
        return [word.later(start / SPEECH_RATE_HZ) for word in heard]

    def _lone(self, frames: Samples, clip: Samples, expected: Expected) -> list[Word]:
        heard = self._words(self._search(frames, expected), clip)
        if len(heard) == 1 and heard[0].confidence < _SURE and expected.language == "en":
            # Said alone, "for" is far less likely than "four", and "now" than "no". A yes gets no help.
            likely = (*_DIGITS, *REFUSALS)
            again = self._words(self._search(frames, replace(expected, terms=likely)), clip)
            return again if _said(again) in likely and not _is_expected(heard, expected) else heard
        return heard

    def _after_lead_in(self, clip: Samples, expected: Expected) -> list[Word]:
        """After English speech, the model takes a word for English, and noise for nothing.

        The predictor is not shown the lead-in's words, as it would expect no more after them.
        """
        lead_in, cut = (
            clips.lead_in(clip),
            _MARGIN * (len(clip) > 3 * _MARGIN and peak(clip[:_MARGIN]) < 0.3 * peak(clip)),
        )
        frames = self._network.encode(join([lead_in, clip[cut:]]))[len(lead_in) // FRAME :]
        return [word.later(cut / SPEECH_RATE_HZ) for word in self._lone(frames, clip[cut:], expected)]

    def _framed(self, clip: Samples, expected: Expected) -> list[Word]:
        """The model may hear nothing at all in speech that starts or ends abruptly."""
        quiet = clips.room_tone(clip, 3 * FRAME) * np.float32(0.3)
        frames = self._network.encode(join([quiet, clip, quiet]))
        found = self._search(frames, expected)
        return self._words([token._replace(frame=max(0, token.frame - 3)) for token in found], clip)

    def _with_skipped(self, heard: list[Word], samples: Samples, expected: Expected) -> Iterator[Word]:
        """Speech between the words is heard again by itself."""
        starts_s = [expected.from_s, *(word.end_s for word in heard)]
        for start_s, word in zip(starts_s, [*heard, None], strict=True):
            gap = samples[count(start_s) : count(word.start_s) if word else None]
            speech = clips.speech_in(gap, peak(samples)) if len(gap) >= count(_GAP_S) else None
            alone, found = replace(expected, before="", from_s=0), []
            if speech and speech.sure_s >= _LEAST_SKIPPED_S:
                is_short = speech.end - speech.start < _SHORT
                found = self._short(gap, speech, alone) if is_short else self._framed(gap, alone)
                found = found or _mark(UNCLEAR, speech)
            elif speech and speech.likely_s >= _GAP_S:
                # The detector is unsure of a muffled voice that it joins late, so the words must decide.
                found = self._framed(gap, alone)
                found = found if found and _mean(found) >= _CLEAR else []
            elif speech and speech.sure_s >= _LEAST_SPEECH_S and speech.start >= _MARGIN and not word:
                # A last word after a pause, such as "stop". If it is unsure, it was a breath or a hum.
                found = self._short(gap, speech, alone)
                found = [one for one in found if one.confidence >= _DOUBTED]
            yield from (one.later(start_s) for one in found)
            if word:
                yield word

    def _search(self, frames: Samples, expected: Expected) -> Sequence[Token]:
        terms, barred = self._terms(expected.terms, expected.name), self._tokens.barred(expected.language)
        search = Search(self._network, self._tokens, terms, barred, self._tokens.of(expected.before))
        first = round(expected.from_s / FRAME_S)
        if not expected.before.strip():
            return search.run(frames, first)
        found = search.run(frames, max(0, first - _SEAM_FRAMES))
        if not (groups := self._tokens.by_word(found)) or groups[0][0].frame >= first:
            return found
        # What begins in the seam may be the last words over again, or the tail of one.
        before = list(map(folded, expected.before.split()))
        heard = [folded(self._tokens.word(group).text) for group in groups[: len(before)]]
        is_tail = self._tokens.pieces[groups[0][0].id][0] != " "
        known = max((n for n in range(1, len(heard) + 1) if heard[:n] == before[-n:]), default=int(is_tail))
        return found[found.index(groups[known - 1][-1]) + 1 :] if known else found

    def _words(self, found: Sequence[Token], samples: Samples) -> list[Word]:
        heard = [self._tokens.word(group) for group in self._tokens.by_word(found)]
        heard = _with_foreign_marked(heard, found)
        ends_s = [*(word.start_s for word in heard[1:]), len(samples) / SPEECH_RATE_HZ]
        heard = [_fitted(word, end_s, samples) for word, end_s in zip(heard, ends_s, strict=False)]
        # The model likes to finish a sentence that is cut off, with words that there was no time to say.
        for at, word in enumerate(heard):
            needed = _MARGIN + _QUICKEST_WORD * (len(heard) - at - 1)
            if word.confidence < _INVENTED and len(samples) - count(word.start_s) < needed:
                del heard[at:]
        return _in_todays_spelling(heard)
