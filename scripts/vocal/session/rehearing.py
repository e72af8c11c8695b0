"""A second listen to the names and commands in a transcript.

The vocabulary proposes what the words may have been, and the audio decides. Most utterances raise no
question and cost no more; the others reuse the encoder's work.
"""

import os
from collections.abc import Sequence
from dataclasses import replace

from vocal.audio.samples import Samples
from vocal.providers.base import FOREIGN, UNCLEAR, Judge, Transcriber, Transcript
from vocal.vocabulary import Vocabulary
from vocal.vocabulary.candidates import SIGNS_AS_WORDS, Candidate

_MOST_QUESTIONS = 3
_LIKENESS_WEIGHT = 10.0
_BENEFIT = 3.0
"""Log probabilities. Whisper is sure of its own words, and does not know that a candidate really exists."""
_CLOSE = 1.5
_PLAUSIBLE = -3.0


class _Rehearing:
    def __init__(self, transcriber: Transcriber, judge: Judge, words: Vocabulary) -> None:
        self._transcriber = transcriber
        self._judge = judge
        self._words = words

    @property
    def model_id(self) -> str:
        return self._transcriber.model_id

    def load(self) -> None:
        self._transcriber.load()

    def check(self) -> str:
        return self._transcriber.check()

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        heard = self._transcriber.transcribe(samples, terms=terms, timestamps=timestamps)
        if not heard.text or UNCLEAR in heard.text or FOREIGN in heard.text:
            return heard
        if self._words.may_be_command(heard.text):
            again = self._transcriber.transcribe(samples, terms=SIGNS_AS_WORDS, timestamps=timestamps)
            if self._words.has_command(again.text):
                heard = again
        parts = [segment.text for segment in heard.segments] or [heard.text]
        questions = [(at, group) for at, part in enumerate(parts) for group in self._words.candidates(part)]
        for at, group in questions[:_MOST_QUESTIONS]:
            parts[at] = self._decide(samples, " ".join(parts[:at]), parts[at], group)
        segments = tuple(
            replace(segment, text=part) for segment, part in zip(heard.segments, parts, strict=False)
        )
        return replace(heard, text=" ".join(parts), segments=segments)

    def _decide(self, samples: Samples, earlier: str, text: str, group: list[Candidate]) -> str:
        texts = [text, *(text[: one.start] + one.said + text[one.end :] for one in group)]
        # With the candidates as hints, an odd spelling does not count against them.
        hints = [one.said for one in reversed(group)]
        if os.environ.get("FAIR"):
            hints.insert(0, text[group[0].start : group[0].end])
        logprobs = self._judge.weigh(samples, [f"{earlier} {one}".strip() for one in texts], terms=hints)
        if not logprobs:
            return text
        scores = [
            logprob - logprobs[0] + _BENEFIT - _LIKENESS_WEIGHT * (1 - one.likeness)
            for one, logprob in zip(group, logprobs[1:], strict=True)
        ]
        if os.environ.get("DBG"):
            print(
                "      ",
                text[group[0].start : group[0].end],
                [
                    (one.said, round(one.likeness, 2), round(l - logprobs[0], 1))
                    for one, l in zip(group, logprobs[1:])
                ],
            )
        best = max(scores)
        close = [at for at, score in enumerate(scores) if score > best - _CLOSE]
        if best > 0 and len(close) == 1:
            return texts[1 + close[0]]
        for at, one in enumerate(group):
            is_open = at in close and best > _PLAUSIBLE
            self._words.doubt(text[one.start : one.end], [one.written] if is_open else [])
        return text


def with_names(transcriber: Transcriber, words: Vocabulary) -> Transcriber:
    """`transcriber` itself if it can't weigh one text against another."""
    return _Rehearing(transcriber, transcriber, words) if isinstance(transcriber, Judge) else transcriber
