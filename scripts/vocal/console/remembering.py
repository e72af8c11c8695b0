"""A recogniser that hears each stretch once, so that another pace or a redraw costs no time or credit."""

import functools
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from vocal.audio.samples import Samples, join
from vocal.providers.base import IsStale, LiveTranscriber, LiveTranscription, Transcriber, Transcript, never

_MOST = 2000
_transcripts: OrderedDict[object, Transcript] = OrderedDict()
_lock = threading.Lock()


class Remembering:
    """It has the methods that its engine has and no others, since those decide how a turn hears with it."""

    def __init__(self, engine: Transcriber, key: str) -> None:
        """`key` is equal for engines that hear alike."""
        self._engine, self._key = engine, key
        self.model_id, self.load, self.check = engine.model_id, engine.load, engine.check
        self.failure: Exception | None = None
        """The core carries on after a failure, which would draw a wait that is not the pace's own."""
        for method in ("follow", "resume"):
            if hasattr(engine, method):
                setattr(self, method, functools.partial(self._call, method))
        if isinstance(engine, LiveTranscriber):
            self.live = lambda terms: _Listening(self, lambda: engine.live(terms), terms)

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        return self._call("transcribe", samples, terms=terms, timestamps=timestamps)

    def _call(self, method: str, samples: Samples, *arguments: Any, **options: Any) -> Transcript:
        hear = getattr(self._engine, method)
        return self.once((method, arguments, options), samples, lambda: hear(samples, *arguments, **options))

    def once(self, asked: object, samples: Samples, hear: Callable[[], Transcript]) -> Transcript:
        key = self._key, hashlib.sha256(repr(asked).encode() + samples.tobytes()).digest()
        with _lock:
            heard = _transcripts.get(key)
        # Outside the lock, or a server that hangs would hold up every other replay.
        try:
            heard = heard or hear()
        except CancelledError:
            raise
        except Exception as error:
            self.failure = error
            raise
        with _lock:
            _transcripts[key] = heard
            if len(_transcripts) > _MOST:
                _transcripts.popitem(last=False)
        return heard


class _Listening:
    """For an engine that listens along. It is sent nothing until words are wanted that are not known."""

    def __init__(
        self, memory: Remembering, begin: Callable[[], LiveTranscription], terms: Sequence[str]
    ) -> None:
        self._memory, self._begin, self._terms = memory, begin, terms
        self._live: LiveTranscription | None = None
        self._blocks: list[Samples] = []
        self._sent = 0

    def feed(self, samples: Samples) -> None:
        self._blocks.append(samples)

    def _caught_up(self) -> LiveTranscription:
        self._live = self._live or self._begin()
        for block in self._blocks[self._sent :]:
            self._live.feed(block)
        self._sent = len(self._blocks)
        return self._live

    def guess(self, is_stale: IsStale = never) -> Transcript:
        asked = "guess", self._terms
        return self._memory.once(asked, join(self._blocks), lambda: self._caught_up().guess(is_stale))

    def partial(self, is_stale: IsStale = never) -> Transcript | None:
        """Words in mid-speech are only shown, and end no turn."""
        return None

    def finish(self) -> Transcript:
        asked = "finish", self._terms
        return self._memory.once(asked, join(self._blocks), lambda: self._caught_up().finish())

    def close(self) -> None:
        if self._live:
            self._live.close()
