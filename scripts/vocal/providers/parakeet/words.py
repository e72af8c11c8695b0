"""From timed words to segments."""

import re
from collections.abc import Iterator, Sequence

from vocal.providers.base import FOREIGN, UNCLEAR, Segment, Word

_SENTENCE_END = re.compile(r"[.!?]$")
_PHRASE_PAUSE_S = 1.0
MARKS = (UNCLEAR, FOREIGN)


def segments(words: Sequence[Word]) -> Iterator[Segment]:
    """A sentence, or what stands between pauses. A mark is one of its own."""
    first = 0
    for at, word in enumerate(words, 1):
        if (
            at == len(words)
            or _SENTENCE_END.search(word.text)
            or words[at].start_s - word.end_s >= _PHRASE_PAUSE_S
            or word.text in MARKS
            or words[at].text in MARKS
        ):
            yield Segment(words[first].start_s, word.end_s, " ".join(one.text for one in words[first:at]))
            first = at
