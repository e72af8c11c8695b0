"""A closer look at the names and commands in a transcript.

The vocabulary proposes what the words may have been, and the audio decides. Most utterances raise no
question and cost no more; the others reuse the encoder's work.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from vocal.audio.samples import Samples
from vocal.providers.base import FOREIGN, UNCLEAR, Judge, Resumer, Transcriber, Transcript, give_up_if_stale
from vocal.vocabulary import Vocabulary
from vocal.vocabulary.candidates import Candidate

_CLOSE = 1.5
"""Log probabilities nearer than this are no decision."""
_PLAUSIBLE = -3.0
"""A candidate that loses by more is not worth the agent's attention."""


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
        return self._reheard(
            samples,
            terms,
            lambda hints: self._transcriber.transcribe(samples, terms=hints, timestamps=timestamps),
        )

    def resume(self, samples: Samples, before: str, *, terms: Sequence[str] = ()) -> Transcript:
        engine = self._transcriber
        if not isinstance(engine, Resumer):
            return self.transcribe(samples, terms=terms)
        return self._reheard(samples, terms, lambda hints: engine.resume(samples, before, terms=hints))

    def _reheard(
        self, samples: Samples, terms: Sequence[str], hear: Callable[[Sequence[str]], Transcript]
    ) -> Transcript:
        heard = hear(terms)
        if not heard.text or UNCLEAR in heard.text or FOREIGN in heard.text:
            return heard
        if hints := self._words.command_hints(heard.text):
            again = hear(hints)
            if self._words.is_clearer(again.text, heard.text):
                heard = again
        parts = [segment.text for segment in heard.segments] or [heard.text]
        for at, part in enumerate(parts):
            apart, groups = self._words.rivals(part)
            text = apart
            for group in groups:
                text = self._decide(samples, " ".join(parts[:at]), text, group)
            parts[at] = part if text == apart else text
        segments = tuple(
            replace(segment, text=part) for segment, part in zip(heard.segments, parts, strict=False)
        )
        return replace(heard, text=" ".join(parts), segments=segments)

    def _decide(self, samples: Samples, earlier: str, text: str, group: list[Candidate]) -> str:
        texts = [text, *(text[: one.start] + one.said + text[one.end :] for one in group)]
        # With the candidates as hints, an odd spelling does not count against them.
        hints = [one.said for one in reversed(group)]
        give_up_if_stale()
        logprobs = self._judge.weigh(samples, [f"{earlier} {one}".strip() for one in texts], terms=hints)
        if not logprobs:
            return text
        scores = [logprob - logprobs[0] + one.prior for one, logprob in zip(group, logprobs[1:], strict=True)]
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
