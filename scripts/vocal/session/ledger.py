"""The last minute's utterances and what became of each. It is kept in memory alone."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from vocal.audio.samples import Samples
from vocal.session.wire import Json
from vocal.turn import commands as c
from vocal.turn.events import Finished
from vocal.turn.missed import KEPT_S
from vocal.turn.result import Turn


@dataclass(eq=False)
class Entry:
    at_s: float
    fate: str
    text: str | None = None
    left_out: c.LeftOut | None = None
    frames: list[Samples] = field(default_factory=list)


class Ledger:
    """The loop writes it, and any thread may read it."""

    def __init__(self, words_of: Callable[[list[Samples]], Finished]) -> None:
        self._words_of, self._now_s = words_of, 0.0
        self._entries: deque[Entry] = deque()

    def tick(self, elapsed_s: float) -> None:
        self._now_s = elapsed_s
        while self._entries and elapsed_s - self._entries[0].at_s > KEPT_S:
            self._entries.popleft()

    def said(self, turn: Turn, fate: str) -> None:
        if turn.arrived == "continuation" and (start := [one for one in self._entries if not one.left_out]):
            self._entries.remove(start[-1])
        self._entries.append(Entry(self._now_s, fate, turn.text))

    def left_out(self, left_out: c.LeftOut, sound_of: Callable[[int, int], list[Samples]]) -> None:
        """The floor judges each phrase by itself. Those that follow without a gap are one utterance."""
        last = self._entries[-1].left_out if self._entries else None
        if last and replace(left_out, start=last.start, end=last.end) == last and left_out.start <= last.end:
            self._entries.pop()
            left_out = replace(left_out, start=last.start)
        self._entries.append(
            Entry(self._now_s, "left_out", None, left_out, sound_of(left_out.start, left_out.end))
        )

    def take(self, starts: Collection[int]) -> list[Samples]:
        """The sound of those that hold these positions, which are delivered after all."""
        taken = [
            one
            for one in self._entries
            if one.left_out and any(one.left_out.start <= at < one.left_out.end for at in starts)
        ]
        self._entries = deque(one for one in self._entries if one not in taken)
        return [frame for one in taken for frame in one.frames]

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries)

    def find_words(self, entry: Entry) -> None:
        """It takes time. Other people's words are never recognised for this."""
        if entry.text is None and entry.left_out and entry.left_out.is_users:
            entry.text = self._words_of(entry.frames).text

    def listing(self) -> list[Json]:
        now_s, rows = self._now_s, []
        for entry in self.entries:
            self.find_words(entry)
            is_users = not entry.left_out or entry.left_out.is_users
            rows.append(
                {
                    "ago_s": round(now_s - entry.at_s),
                    "speaker": "user" if is_users else "other",
                    "outcome": entry.fate,
                    "reason": entry.left_out and entry.left_out.reason.value,
                    "text": entry.text,
                }
            )
        return rows
