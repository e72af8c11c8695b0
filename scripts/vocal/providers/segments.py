"""From timed words to segments that suit a subtitle."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vocal.providers.base import FOREIGN, UNCLEAR, Segment, Transcript, Word

_SENTENCE_END = re.compile(r"[.!?。！？][\"”’)]?$")
_PHRASE_PAUSE_S = 1.0
_LONGEST_S = 7.0
_COMMA_S = 0.3
"""A comma counts as a pause this long."""
_MARKS = (UNCLEAR, FOREIGN)


def _phrases(words: Sequence[Word]) -> Iterator[Segment]:
    """A long sentence is cut at the best pause in its middle half, until each part is short enough."""
    if words[-1].end_s - words[0].start_s <= _LONGEST_S or len(words) < 4:
        yield Segment(words[0].start_s, words[-1].end_s, " ".join(word.text for word in words))
        return
    cut = max(
        range(len(words) // 4, len(words) - len(words) // 4),
        key=lambda at: words[at].start_s - words[at - 1].end_s + _COMMA_S * (words[at - 1].text[-1] in ",;:"),
    )
    yield from _phrases(words[:cut])
    yield from _phrases(words[cut:])


def sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Or what stands between pauses. A mark is one of its own."""
    first = 0
    for at, word in enumerate(words, 1):
        if (
            at == len(words)
            or _SENTENCE_END.search(word.text)
            or words[at].start_s - word.end_s >= _PHRASE_PAUSE_S
            or word.text in _MARKS
            or words[at].text in _MARKS
        ):
            yield words[first:at]
            first = at


def added(heard: Transcript, *, timestamps: bool) -> Transcript:
    """`heard` with segments, if they were asked for or it holds a mark."""
    if not timestamps and not any(word.text in _MARKS for word in heard.words):
        return heard
    return replace(heard, segments=tuple(part for one in sentences(heard.words) for part in _phrases(one)))
