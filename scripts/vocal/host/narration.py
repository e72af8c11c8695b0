"""Which sentences of a written reply are spoken. Pure."""

import re
from collections.abc import Sequence

REPLY_CHARS = 750
"""About 50 seconds of speech."""
_SPARE_CHARS = 250
"""A rest this short takes less time to say than to offer and be asked for."""
_PROGRESS_CHARS = 120
_MOST_WARNINGS = 3
_WARNS = re.compile(
    r"\b(warning|caution|careful|beware|danger(ous)?|important|note that|heads up|irreversibl[ey]|permanently"
    r"|(can't|cannot|can not) be (undone|reversed|recovered)|data loss|breaking change"
    r"|will (be )?(delete|overwrit|eras|los|drop|wip)\w*)\b",
    re.IGNORECASE,
)


def fitting(sentences: Sequence[str], most_chars: int) -> int:
    """How many of the first fit. One always does."""
    used = 0
    for count, sentence in enumerate(sentences):
        if (used := used + len(sentence) + 1) > most_chars + 1:
            return max(count, 1)
    return len(sentences)


def shortened(rest: Sequence[str], hint: str, *, keeps_last: bool = False) -> tuple[list[str], list[str]]:
    """Of sentences that there is no time for: what is said all the same, and what is left out.

    That is any warning, and the closing question. With `keeps_last` it is the last statement too, where a
    caveat most often stands.
    """
    kept = set([at for at, sentence in enumerate(rest) if _WARNS.search(sentence)][-_MOST_WARNINGS:])
    kept |= {at for at in range(len(rest))[-2:] if rest[at].rstrip("\"'”) ").endswith(("?", "？"))}
    if keeps_last:
        kept |= set([at for at, sentence in enumerate(rest) if not sentence.endswith(("?", "？"))][-1:])
    left = [sentence for at, sentence in enumerate(rest) if at not in kept]
    return [*[hint] * bool(left), *(rest[at] for at in sorted(kept))], left


class Narration:
    """The text of one step of the model, which is a reply or progress. Only its end tells which."""

    def __init__(self) -> None:
        self.sentences: list[str] = []
        self.left_out: list[str] = []
        self._given = 0

    def _up_to(self, most_chars: int) -> list[str]:
        given, self._given = self._given, max(self._given, fitting(self.sentences, most_chars))
        return self.sentences[given : self._given]

    def add(self, sentence: str) -> list[str]:
        """Gives what can be spoken already. Text that is too long for progress is taken for a reply."""
        self.sentences.append(sentence)
        is_long = fitting(self.sentences, REPLY_CHARS) < len(self.sentences)
        return self._up_to(REPLY_CHARS if is_long else _PROGRESS_CHARS)

    def end(self, *, is_final: bool) -> list[str]:
        if not is_final:
            return [sentence for sentence in self.sentences[self._given :] if _WARNS.search(sentence)][:1]
        head = self._up_to(REPLY_CHARS)
        rest = self.sentences[self._given :]
        if sum(map(len, rest)) <= _SPARE_CHARS:
            return head + rest
        said, self.left_out = shortened(
            rest, 'There is more on screen. Say "go on" to hear it.', keeps_last=True
        )
        return head + said
