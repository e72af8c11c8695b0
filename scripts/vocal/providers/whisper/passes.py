"""Decodes a stretch until its text accounts for its speech: again without hints, at full length, or in
smaller pieces. What still gives no words is marked."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vocal.audio.samples import SPEECH_RATE_HZ, count
from vocal.providers.base import FOREIGN, UNCLEAR, Segment, Transcript
from vocal.providers.whisper import answers, coverage, hinted, languages, prompt, repeats
from vocal.providers.whisper.coverage import Gap
from vocal.providers.whisper.window import STEP_S, Decoded, Request, Stretch, words_only

_SMALLEST_CUT_S = 2.5
_LEAST_DOUBLED_WORDS = 4
_MOST_CUTS = 3
"""One within another."""
_DOUBTFUL_LOGPROB = -0.8
_MARKED_EXCESS_S = 0.4
"""A smaller gap that outlasts every try is a drawn-out word or a hesitation."""


@dataclass(frozen=True)
class _Heard:
    segments: list[Segment]
    last: Decoded
    """The decoding of its end."""

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)

    @property
    def is_marked(self) -> bool:
        return any(segment.text in (UNCLEAR, FOREIGN) for segment in self.segments)

    @property
    def is_doubtful(self) -> bool:
        return self.last.loops or self.last.logprob < _DOUBTFUL_LOGPROB or not self.text

    def saying(self, text: str) -> "_Heard":
        return _Heard([Segment(self.segments[0].start_s, self.segments[-1].end_s, text)], self.last)

    def then(self, rest: "_Heard", offset_s: float) -> "_Heard":
        moved = [Segment(part.start_s + offset_s, part.end_s + offset_s, part.text) for part in rest.segments]
        if self.segments and moved and self.segments[-1].text == moved[0].text == UNCLEAR:
            return _Heard(
                [*self.segments[:-1], replace(moved[0], start_s=self.segments[-1].start_s), *moved[1:]],
                rest.last,
            )
        return _Heard(self.segments + moved, rest.last if moved else self.last)


def _overruns(stretch: Stretch, heard: _Heard) -> bool:
    """People repeat themselves too, but they take the time to, and seldom say all of it twice."""
    said = heard.text.split()
    is_twice = len(said) >= 2 * _LEAST_DOUBLED_WORDS and said == 2 * said[: len(said) // 2]
    return heard.last.loops or is_twice or (heard.last.repeats and coverage.is_crowded(stretch, heard.text))


@dataclass(frozen=True)
class Passes:
    language: str
    terms: Sequence[str]
    timestamps: bool
    before: str = ""
    """The words that lead up to the stretch."""

    def transcribe(self, stretch: Stretch, *, may_be_foreign: bool) -> Transcript:
        heard = self._first(stretch)
        seems_foreign = (
            may_be_foreign
            and heard.is_doubtful
            and stretch.duration_s > answers.LONGEST_S
            and languages.is_another(stretch, self.language)
        )
        if _overruns(stretch, heard) and stretch.widen():
            heard = self._first(stretch)
        is_whole = coverage.is_plainly_whole(stretch, heard.text) or repeats.is_counted(stretch, heard.text)
        if heard.last.loops or not is_whole:
            mended = self._mended(stretch, heard, _MOST_CUTS)
            heard = heard if mended is heard else self._counted(stretch, mended)
        # A strong accent can seem foreign too, and the mark would take the place of its words.
        if seems_foreign and heard.is_doubtful:
            heard = _Heard([Segment(0, stretch.duration_s, FOREIGN)], heard.last)
        segments = tuple(heard.segments) if self.timestamps or heard.is_marked else ()
        confidences = math.exp(heard.last.logprob), heard.last.last_word_probability
        return Transcript(heard.text, segments, self.language, *confidences)

    def _first(self, stretch: Stretch) -> _Heard:
        heard = self._decode(stretch)
        is_copy = prompt.may_be_copy(heard.text, self.terms) and not answers.is_known(heard.text)
        if is_copy or (self.before and (not heard.text or prompt.echoes(heard.text, self.before))):
            plain = replace(self, terms=(), before="")._decode(stretch)
            if not hinted.sound_alike(heard.text, plain.text):
                return plain
        elif self._may_be_swayed(stretch, heard.text):
            plain = replace(self, terms=())._decode(stretch)
            text = hinted.reconciled(stretch, self.language, heard.text, plain.text, self.terms)
            if text != heard.text and not plain.last.loops:
                heard = heard.saying(text) if len(heard.segments) == 1 else plain
        return self._counted(stretch, heard)

    def _may_be_swayed(self, stretch: Stretch, text: str) -> bool:
        if prompt.says_signs(self.terms) or answers.is_known(text):
            return False  # These hints are meant to change the words, and `answers` has weighed its own.
        return hinted.may_be_swayed(stretch, self.language, text, self.terms)

    def _counted(self, stretch: Stretch, heard: _Heard) -> _Heard:
        if self.language != "en" or heard.is_marked or (self.timestamps and len(heard.segments) != 1):
            return heard
        text = repeats.counted(stretch, heard.text, loops=heard.last.loops)
        if text == heard.text:
            return heard
        # The count is the audio's own, so what repeats in it is no fault to mend.
        return _Heard(heard.saying(text).segments, replace(heard.last, text="", ran_on=False))

    def _mended(self, stretch: Stretch, heard: _Heard, cuts_left: int) -> _Heard:
        unhinted = replace(self, terms=(), before="")
        if heard.last.loops:
            heard = unhinted._decode(stretch, avoid_loops=True)
        if not (gap := self._gap(stretch, heard)):
            return heard
        if self.terms or self.before:
            heard, gap = self._better(stretch, heard, gap, unhinted._decode(stretch))
        if gap and cuts_left and stretch.duration_s > _SMALLEST_CUT_S:
            cut = coverage.cut_beside(stretch, gap)
            parts = [Stretch(stretch.model, part) for part in (stretch.samples[:cut], stretch.samples[cut:])]
            before, after = found = [unhinted._piece(part, cuts_left - 1) for part in parts]
            pieces = before.then(after, cut / SPEECH_RATE_HZ)
            if pieces.is_marked or len(pieces.text) > len(heard.text) + 4:
                return pieces
            wordless = [part for part, piece in zip(parts, found, strict=True) if not piece.text]
            if sum(map(coverage.speech_s, wordless)) < _MARKED_EXCESS_S:
                return heard  # The gap was a slow word, and the whole had more context than its pieces.
        if gap and gap.excess_s > _MARKED_EXCESS_S and stretch.widen():
            heard, gap = self._better(stretch, heard, gap, unhinted._decode(stretch))
        return self._marked(stretch, heard, gap) if gap and gap.excess_s > _MARKED_EXCESS_S else heard

    def _gap(self, stretch: Stretch, heard: _Heard) -> Gap | None:
        return coverage.widest_gap(stretch, self.language, repeats.as_words(heard.text))

    def _better(self, stretch: Stretch, heard: _Heard, gap: Gap, other: _Heard) -> tuple[_Heard, Gap | None]:
        if other.last.loops or other.last.repeats or len(other.text) <= len(heard.text) + 4:
            return heard, gap
        return other, self._gap(stretch, other)

    def _piece(self, stretch: Stretch, cuts_left: int) -> _Heard:
        heard = self._decode(stretch)
        if _overruns(stretch, heard) and stretch.widen():
            heard = self._decode(stretch)
        return self._mended(stretch, heard, cuts_left)

    def _marked(self, stretch: Stretch, heard: _Heard, gap: Gap) -> _Heard:
        tokenizer = stretch.model.tokenizer(self.language)
        text = heard.text
        ends = [0, *(word.end() for word in re.finditer(r"\S+", text))]
        sizes = (len(tokenizer.encode(f" {repeats.as_words(text[:end])}".rstrip())) for end in ends)
        at = next(
            (end for end, size in zip(ends, sizes, strict=True) if size >= gap.tokens_before), len(text)
        )
        segments = [
            Segment(0, gap.start_s, text[:at].strip()),
            Segment(gap.start_s, gap.end_s, UNCLEAR),
            Segment(gap.end_s, stretch.duration_s, text[at:].strip()),
        ]
        return _Heard([segment for segment in segments if segment.text], heard.last)

    def _decode(self, stretch: Stretch, *, avoid_loops: bool = False) -> _Heard:
        is_brief = stretch.duration_s < answers.LONGEST_S and self.language == "en" and not self.before
        terms = [
            term for term in self.terms if not (answers.is_consent(term) and (is_brief or term.isalpha()))
        ]
        count_tokens = stretch.model.count_tokens
        lead_in = answers.hint() if is_brief else prompt.for_words_before(self.before, count_tokens)
        request = Request(
            self.language,
            prompt.for_terms(terms, count_tokens) + lead_in,
            most_tokens=(8 if is_brief else 16)
            + round(stretch.duration_s * (10 if self.language == "en" else 24)),
            timestamps=self.timestamps and not is_brief,
            barred=stretch.model.hyphens if prompt.says_signs(terms) else (),
            avoid_loops=avoid_loops,
            with_opening=is_brief,
        )
        decoded = stretch.decode(request)
        if is_brief and decoded.logprob < _DOUBTFUL_LOGPROB and answers.may_be_copy(decoded.text):
            # The usual answers may settle how a word is written, but must not put one in its place.
            plain = stretch.decode(replace(request, hint=prompt.for_terms(terms, count_tokens)))
            if plain.logprob > decoded.logprob and not hinted.sound_alike(decoded.text, plain.text):
                decoded = plain
        decoded = answers.choose(stretch, decoded, terms) or decoded
        if decoded.is_noise:
            return _Heard([], decoded)
        if request.timestamps:
            return self._timed(stretch, decoded)
        text = words_only(decoded.text)
        return _Heard([Segment(0, stretch.duration_s, text)] if text else [], decoded)

    def _timed(self, stretch: Stretch, decoded: Decoded) -> _Heard:
        tokenizer, end_s = stretch.model.tokenizer(self.language), stretch.duration_s
        segments: list[Segment] = []
        mark_s, said = 0.0, []
        for token in [*decoded.tokens, None]:
            if token is not None and token < tokenizer.timestamp_begin:
                said.append(token)
                continue
            at_s = end_s if token is None else min((token - tokenizer.timestamp_begin) * STEP_S, end_s)
            if text := words_only(tokenizer.decode(said)):
                segments.append(Segment(mark_s, max(mark_s, at_s), text))
            if token is not None:
                mark_s, said = at_s, []
        heard = _Heard(segments, decoded)
        # Ending on a pair of timestamps is Whisper's way to say that more speech starts there.
        more = len(decoded.tokens) > 2 and min(decoded.tokens[-2:]) >= tokenizer.timestamp_begin
        if more and 1 < mark_s < end_s - 1 and not decoded.loops:
            return heard.then(self._first(Stretch(stretch.model, stretch.samples[count(mark_s) :])), mark_s)
        return heard
