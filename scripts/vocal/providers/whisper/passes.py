"""Decodes a stretch until its words account for its speech: again without hints, at full length, or in
smaller pieces. What still gives no words is marked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vocal.audio.samples import SPEECH_RATE_HZ
from vocal.providers.base import FOREIGN, UNCLEAR, Word
from vocal.providers.whisper import coverage, languages, prompt
from vocal.providers.whisper.window import Decoded, Request, Stretch, words, words_only

_BRIEF_S = 1.8
"""A recording that may be one word, with the silence around it."""
_ONE_WORD_S = 0.9
_LOOP_RATE = 1.3
"""Of the usual pace of speech. Repeats that come no faster were said."""
_SMALLEST_CUT_S = 2.5
_MOST_CUTS = 3
"""One within another."""
_SURE_LOGPROB, _DOUBTFUL_LOGPROB = -0.2, -0.8
_REFUSAL_LOGPROB = 1.2
"""A refusal wins with a third of the chance of what was written."""
_MARKED_EXCESS_S = 0.4
"""A smaller gap that outlasts every try is a drawn-out word or a hesitation."""


def _overruns(stretch: Stretch, decoded: Decoded) -> bool:
    """People repeat themselves too, but they take the time to, and seldom say all of it twice."""
    said = words(decoded.text)
    is_twice = len(said) >= 8 and said == 2 * said[: len(said) // 2]
    return decoded.loops or is_twice or (decoded.repeats and coverage.is_crowded(stretch, decoded.text))


def _refusal_if_close(stretch: Stretch, decoded: Decoded) -> Decoded:
    """A lone "no" comes out as "now". Nothing becomes a "yes" so, since that can approve a command."""
    odds = {
        text: followed.logprobs[0] + (text != decoded.text) * _REFUSAL_LOGPROB
        for text in (decoded.text, "No.", "Stop.", "Wait.")
        if (followed := stretch.follow("en", decoded.hint, text))
    }
    return replace(decoded, text=max(odds, key=odds.__getitem__, default=decoded.text))


@dataclass(frozen=True)
class Passes:
    language: str
    terms: Sequence[str] = ()
    before: str = ""
    """The words that lead up to the stretch."""

    def transcribe(self, stretch: Stretch, *, may_be_foreign: bool) -> list[Word]:
        decoded = self._decode(stretch)
        is_doubtful = decoded.logprob < _DOUBTFUL_LOGPROB or not decoded.text
        if may_be_foreign and is_doubtful and languages.is_another(stretch, self.language):
            return [Word(FOREIGN, 0, stretch.duration_s, 0)]
        return self._whole(stretch, decoded, _MOST_CUTS)

    def _decode(self, stretch: Stretch) -> Decoded:
        count_tokens, is_english = stretch.model.count_tokens, self.language == "en"
        is_brief = stretch.duration_s < _BRIEF_S and is_english and not self.before
        # A hint of consent would put a "yes" to a sound that was none.
        terms = [term for term in self.terms if term.lower() not in ("yes", "yeah", "okay", "confirm")]
        hint = prompt.for_terms(terms, count_tokens) + prompt.for_name(terms) * is_english
        hint += prompt.LONE_WORDS if is_brief else prompt.for_words_before(self.before, count_tokens)
        most_tokens = (8 if is_brief else 16) + round(stretch.duration_s * (10 if is_english else 24))
        decoded = stretch.decode(request := Request(self.language, hint, most_tokens))
        said = words(decoded.text)
        # A short window makes Whisper say a lone word again and again.
        if is_brief and said[1:2] == said[:1] != [] and coverage.speech_s(stretch) < _ONE_WORD_S:
            decoded = replace(decoded, text=f"{said[0].capitalize()}.", ran_on=False)
        if prompt.may_be_copy(decoded.text, terms, self.before):
            decoded = stretch.decode(request := replace(request, hint=""))
        elif is_brief and decoded.logprob < _DOUBTFUL_LOGPROB and set(said) & set(words(hint)):
            # A hint may settle how a word is written, but must not put one in its place.
            plain = stretch.decode(replace(request, hint=""))
            decoded = plain if plain.logprob > decoded.logprob else decoded
        if is_brief and len(words(decoded.text)) == 1 and decoded.logprob < _SURE_LOGPROB:
            decoded = _refusal_if_close(stretch, decoded)
        if _overruns(stretch, decoded) and stretch.widen():
            decoded = stretch.decode(request)
        if decoded.ran_on or (decoded.loops and coverage.is_crowded(stretch, decoded.text, _LOOP_RATE)):
            decoded = stretch.decode(replace(request, hint="", avoid_loops=True))
        is_noise = decoded.is_noise or (decoded.logprob < _SURE_LOGPROB and not coverage.speech_s(stretch))
        return replace(decoded, text="" if is_noise else words_only(decoded.text))

    def _whole(self, stretch: Stretch, decoded: Decoded, cuts_left: int) -> list[Word]:
        heard = stretch.timed(self.language, decoded)
        if not (gap := coverage.widest_gap(stretch, heard)):
            return heard
        if cuts_left and stretch.duration_s > _SMALLEST_CUT_S:
            cut, plain = coverage.cut_beside(stretch, gap), Passes(self.language)
            parts = [Stretch(stretch.model, part) for part in (stretch.samples[:cut], stretch.samples[cut:])]
            first, rest = found = [plain._whole(part, plain._decode(part), cuts_left - 1) for part in parts]
            pieces = [*first, *(word.later(cut / SPEECH_RATE_HZ) for word in rest)]
            if len(pieces) > len(heard) + 1 or any(word.text == UNCLEAR for word in pieces):
                return [
                    word
                    for at, word in enumerate(pieces)
                    if not at or {word.text, pieces[at - 1].text} != {UNCLEAR}
                ]
            wordless = [part for part, piece in zip(parts, found, strict=True) if not piece]
            if sum(map(coverage.speech_s, wordless)) < _MARKED_EXCESS_S:
                return heard  # The gap was a slow word, and the whole had more context than its pieces.
        if gap.excess_s <= _MARKED_EXCESS_S:
            return heard
        middle_s = (gap.start_s + gap.end_s) / 2
        at = sum(word.start_s < middle_s for word in heard)
        start_s = max(gap.start_s, heard[at - 1].start_s + coverage.USUAL_WORD_S) if at else gap.start_s
        end_s = heard[at].start_s if heard[at:] else gap.end_s
        return [*heard[:at], Word(UNCLEAR, min(start_s, end_s), end_s, 0), *heard[at:]]
