"""Speech on its way out: synthesised a little ahead of the speaker, and stoppable at any word."""

import queue
import threading
import time
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain

import numpy as np

from vocal.audio.samples import Audio, Resampler, Samples, resampled, silence
from vocal.audio.speaker import DeviceSpeaker, Speaker
from vocal.providers.base import Synthesizer
from vocal.session import room_lock
from vocal.settings import Settings
from vocal.text.clauses import clauses, has_words

_AHEAD_S = 6.0
"""Enough to hide the next clause's synthesis. More is wasted when the user interrupts."""
_USUAL_CHARS_PER_S = 15
_BRIEF_CHARS, _SLOW_S, _ENOUGH_S = 12, 0.12, 1.5
"""An opening this short, which took this long to make, is held until there is that much sound."""


def spoken_form(reply: str, settings: Settings) -> str:
    """The words of a reply in Markdown. Empty if it has none."""
    from vocal.providers import local
    from vocal.text.speakable import speakable

    words = speakable(reply, settings.pronunciations) if reply.strip() else ""
    return local.readable(settings, words) if has_words(words) else ""


def _amplified(samples: Samples, gain: float) -> Samples:
    """A voice already peaks near full scale, so more gain rounds the peaks off."""
    return np.tanh(samples * np.float32(gain)) if gain > 1.01 else samples * np.float32(gain)


def _opens_briefly(text: str) -> bool:
    return len(next(clauses(text), "")) < min(_BRIEF_CHARS, len(text.strip()))


def _unbroken(chunks: Iterator[Audio]) -> Iterator[Audio]:
    """On a busy machine "Okay." waits for what follows it. A gap there would sound like the reply's end."""
    began, held = time.monotonic(), []
    for chunk in chunks:
        held.append(chunk)
        if time.monotonic() - began < _SLOW_S or sum(one.duration_s for one in held) >= _ENOUGH_S:
            break
    yield from held
    yield from chunks


class Script:
    """Clauses that may still grow. Reading them waits for more until it is closed."""

    def __init__(self) -> None:
        self.known: list[str] = []
        self._queue: queue.SimpleQueue[str | None] = queue.SimpleQueue()

    def add(self, text: str, *, is_last: bool) -> None:
        found = list(clauses(text))
        if found and not self.known and _opens_briefly(text):
            found[:2] = [" ".join(found[:2])]
        for clause in found:
            self.known.append(clause)
            self._queue.put(clause)
        if is_last:
            self._queue.put(None)

    def __iter__(self) -> Iterator[str]:
        return iter(self._queue.get, None)


class Speech:
    """Starts at once. Its arguments are used on another thread, so the reply may still be arriving."""

    def __init__(
        self, clauses: Iterable[str], voice: Callable[[], Synthesizer], speaker: Speaker, gain: float = 1.0
    ) -> None:
        self.synthesised_at: float | None = None
        """When the first audio was ready, on the monotonic clock."""
        self._speaker, self._gain = speaker, gain
        self._texts: list[str] = []
        self._ends = [speaker.written]
        """Where the speech starts on the speaker's count, then where each finished clause ends."""
        self._stopped = threading.Event()
        self._stopped_at: int | None = None
        self._writing = threading.Lock()
        self._error: Exception | None = None
        self._unsaid = (
            clauses.known if isinstance(clauses, Script) else clauses if isinstance(clauses, list) else None
        )
        self.late_s = 0.0
        """How long the speaker has been silent for a clause that was still being made."""
        speaker.sounded_at = None
        self._thread = threading.Thread(target=self._run, args=(clauses, voice), daemon=True)
        self._thread.start()

    def _run(self, clauses: Iterable[str], voice: Callable[[], Synthesizer]) -> None:
        try:
            synthesizer = voice()
            for clause in clauses:
                if self._stopped.is_set():
                    return
                self._texts.append(clause)
                while self._speaker.pending_s > _AHEAD_S and not self._stopped.wait(0.05):
                    pass
                if self._stopped.is_set() or not self._say(clause, synthesizer):
                    return
                self._ends.append(self._speaker.written)
        except Exception as error:
            self._error = error

    def _say(self, clause: str, synthesizer: Synthesizer) -> bool:
        due_at = time.monotonic() + self._speaker.pending_s if self.synthesised_at else float("inf")
        with closing(synthesizer.stream(clause)) as chunks:
            sound = _unbroken(chunks) if not self.synthesised_at and _opens_briefly(clause) else chunks
            for samples in resampled(sound, self._speaker.rate_hz):
                with self._writing:
                    if self._stopped.is_set():
                        return False
                    self.synthesised_at = self.synthesised_at or time.monotonic()
                    self.late_s, due_at = self.late_s + max(0.0, time.monotonic() - due_at), float("inf")
                    self._speaker.write(_amplified(samples, self._gain))
        return True

    def wait_for_sound(self) -> None:
        """Leave the processor to the first clause until it is on its way."""
        while self.synthesised_at is None and self._thread.is_alive():
            self._thread.join(0.005)

    def wait_for_more(self) -> None:
        """For a listener that is faster than real time, and must not hear gaps where synthesis lags."""
        while self._speaker.pending_s < 0.2 and self._thread.is_alive():
            self._thread.join(0.002)

    def is_over(self) -> bool:
        """Whether it has been stopped or played out. Raises if it can't go on."""
        if self._stopped.is_set():
            return True
        if self._error:
            raise self._error
        self._speaker.check()
        return not self._thread.is_alive() and not self._error and self._speaker.pending_s <= 0

    def stop(self) -> None:
        with self._writing:
            if not self._stopped.is_set():
                self._stopped.set()
                self._stopped_at = self._speaker.played
                self._speaker.drop()

    @property
    def text(self) -> str:
        """All of it that is known."""
        return " ".join(self._unsaid or self._texts)

    def reached(self, played: int | None = None) -> int:
        """How much of `text` has been spoken, now or at a count of the speaker's.

        Within a clause the place is estimated from its share of the time.
        """
        if played is None:
            played = self._speaker.played if self._stopped_at is None else self._stopped_at
        texts, ends = list(self._unsaid or self._texts), list(self._ends)
        whole = bisect_right(ends, played, 1) - 1
        before = sum(map(len, texts[:whole])) + whole
        if whole == len(texts):
            return before
        text = texts[whole]
        guessed = len(text) / _USUAL_CHARS_PER_S * self._speaker.rate_hz
        length = ends[whole + 1] - ends[whole] if whole + 1 < len(ends) else guessed
        reached = int(len(text) * min(max(played - ends[whole], 0) / length, 1))
        return before + (max(text.rfind(" ", 0, reached + 1), 0) if " " in text else reached)

    def spoken(self, played: int | None = None) -> str:
        reached = self.reached(played)
        return self.text[:reached].strip()


def let_finish(speaker: Speaker) -> None:
    """The last word is still in the device's buffer when the speaker's queue is empty."""
    time.sleep(speaker.latency_s + 0.05)


def played(chunks: Iterable[Audio], settings: Settings) -> Generator[Audio, None, None]:
    """Play `chunks` while passing them on, once the room is free. After a hush they pass in silence."""
    hushed = room_lock.HushWatch()
    chunks = iter(chunks)
    # The first chunk comes before the device opens: loading an engine would starve its callback.
    if (first := next(chunks, None)) is None:
        return
    with room_lock.held(settings.queue_wait_s), DeviceSpeaker(settings.output_device) as speaker:
        resampler = Resampler(first.rate_hz, speaker.rate_hz)
        for chunk in chain([first], chunks):
            if not hushed():
                speaker.write(resampler.feed(chunk.samples))
            yield chunk
            _drain(speaker, _AHEAD_S, hushed)
        speaker.write(resampler.feed(silence(0), last=True))
        _drain(speaker, 0, hushed)
        let_finish(speaker)


def _drain(speaker: Speaker, until_s: float, hushed: Callable[[], bool]) -> None:
    while speaker.pending_s > until_s:
        speaker.check()
        if hushed():
            speaker.drop()
        time.sleep(0.02)


def play(chunks: Iterable[Audio], settings: Settings) -> None:
    """Play `chunks` to the end, or until a hush."""
    hushed = room_lock.HushWatch()
    with closing(played(chunks, settings)) as passing:
        for _ in passing:
            if hushed():
                return
