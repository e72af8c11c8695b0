"""From timed words to a transcript."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vocal.providers.base import FOREIGN, UNCLEAR, Segment, Transcript, Word

_SENTENCE_END = re.compile(r"[.!?]$")
_PHRASE_PAUSE_S = 1.0
_MARKS = (UNCLEAR, FOREIGN)


def _segments(words: Sequence[Word]) -> Iterator[Segment]:
    """A sentence, or what stands between pauses. A mark is one of its own."""
    first = 0
    for at, word in enumerate(words, 1):
        if (
            at == len(words)
            or _SENTENCE_END.search(word.text)
            or words[at].start_s - word.end_s >= _PHRASE_PAUSE_S
            or word.text in _MARKS
            or words[at].text in _MARKS
        ):
            yield Segment(words[first].start_s, word.end_s, " ".join(one.text for one in words[first:at]))
            first = at


def transcript(words: Sequence[Word], language: str, *, timestamps: bool) -> Transcript:
    """The model does not say which language it heard."""
    if not words:
        return Transcript("")
    ends_s = [*(later.start_s for later in words[1:]), math.inf]
    words = [
        replace(word, start_s=round(word.start_s, 3), end_s=round(min(word.end_s, end_s), 3))
        for word, end_s in zip(words, ends_s, strict=True)
    ]
    is_marked = any(word.text in _MARKS for word in words)
    return Transcript(
        " ".join(word.text for word in words),
        tuple(_segments(words)) if timestamps or is_marked else (),
        None if language == "auto" else language,
        math.exp(sum(math.log(max(word.confidence, 1e-6)) for word in words) / len(words)),
        words[-1].confidence,
        tuple(words),
    )
