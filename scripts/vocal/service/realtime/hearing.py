"""A client's audio, through the turn engine's listener, on a thread of its own.

Time is counted in samples, so the same audio gives the same turns at any speed of sending.
"""

import logging
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Protocol

from vocal import vocabulary
from vocal.audio.samples import SPEECH_RATE_HZ, Resampler, Samples, count, from_pcm16, join
from vocal.providers import longform
from vocal.service.pool import Pool
from vocal.service.realtime.events import RATE_HZ, EventError
from vocal.service.realtime.options import Options
from vocal.session.listener import PRE_ROLL_S, Listener
from vocal.settings import Settings
from vocal.turn.endpoint import Dismissed, Ended, Heard

log = logging.getLogger(__name__)
MAX_BUFFER_S = 300
MAX_BACKLOG_S = 60
_SHORTEST_COMMIT = count(0.1) - count(0.02)  # The resampler holds back a little.
_ANNOUNCED_AFTER = count(0.16)
"""Clients stop their playback at `speech_started`, which a click must not cause."""
_NETWORK_SLACK_S = 0.3
_STEP = count(0.032, RATE_HZ)
_LEAST_JOB_BYTES = 480


class Ears(Protocol):
    """Called in order, on the event loop."""

    def speech_started(self, at_ms: int) -> None: ...

    def speech_stopped(self, at_ms: int) -> None: ...

    def committed(self) -> None: ...

    def transcribed(self, result: str | Exception, duration_s: float, detected: bool) -> None: ...

    def failed(self, error: Exception, event_id: str | None = None) -> None: ...


def _ms(position: int) -> int:
    return max(0, position) * 1000 // SPEECH_RATE_HZ


class Hearing:
    """Its methods return at once, and take effect in the order of their calls."""

    def __init__(self, pool: Pool, settings: Settings, ears: Ears, post: Callable[..., None]) -> None:
        self._pool, self._settings, self._ears, self._post = pool, settings, ears, post
        self._jobs: queue.SimpleQueue[tuple[Callable[[], None], str | None, int] | None] = queue.SimpleQueue()
        self._given_bytes = self._taken_bytes = 0
        self._options = Options()
        self._known = vocabulary.gather(settings)
        self._resampler = Resampler(RATE_HZ, SPEECH_RATE_HZ, live=True)
        self._odd_byte = b""
        self._listener: Listener | None = None
        self._buffer: list[Samples] = []
        self._position = self._listener_began = self._committed_until = 0
        self._announced = self._closed = False
        threading.Thread(target=self._run, name="realtime", daemon=True).start()

    @property
    def is_behind(self) -> bool:
        return self._given_bytes - self._taken_bytes > 2 * RATE_HZ * MAX_BACKLOG_S

    def _put(self, job: Callable[[], None], event_id: str | None = None, size_bytes: int = 0) -> None:
        size_bytes = max(size_bytes, _LEAST_JOB_BYTES)
        self._given_bytes += size_bytes
        self._jobs.put((job, event_id, size_bytes))

    def configure(self, options: Options) -> None:
        self._put(partial(self._configure, options))

    def append(self, pcm: bytes, event_id: str | None) -> None:
        self._put(partial(self._append, pcm), event_id, len(pcm))

    def commit(self, event_id: str | None) -> None:
        self._put(self._commit_on_request, event_id)

    def clear(self) -> None:
        self._put(self._clear)

    def then(self, callback: Callable[[], None]) -> None:
        """Call back on the event loop, once everything before has been heard."""
        self._put(partial(self._post, callback))

    def close(self) -> None:
        self._closed = True
        self._jobs.put(None)

    def _run(self) -> None:
        while not self._closed:
            # Some clients stop sending in a pause. The clock then finishes what the samples began.
            remaining = self._listener.endpointer.remaining if self._listener else None
            try:
                entry = self._jobs.get(timeout=remaining and remaining / SPEECH_RATE_HZ + _NETWORK_SLACK_S)
            except queue.Empty:
                entry = (partial(self._commit, detected=True), None, 0)
            if entry is None:
                break
            job, event_id, size_bytes = entry
            try:
                job()
            except Exception as error:
                self._post(self._ears.failed, error, event_id)
            self._taken_bytes += size_bytes
        if self._listener:
            self._listener.__exit__()

    def _configure(self, options: Options) -> None:
        before, self._options = self._options, options
        if options.prompt != before.prompt:
            terms = [term for hint in options.prompt.split(",") if (term := hint.strip().rstrip("."))]
            self._known = vocabulary.gather(self._settings, extra=terms)
        if len({(each.detection, each.stt_model, each.language) for each in (before, options)}) > 1:
            if self._listener:
                self._buffer = [self._listener.audio]
                self._listener.__exit__()
            self._listener = None

    def _listening(self) -> Listener | None:
        """Made on first use, so that a session that only types needs no model."""
        options = self._options
        if self._listener is None and options.detection:
            transcriber = self._pool.transcriber(options.stt_model, options.language)
            settings = options.detection.applied_to(self._settings)
            settings = settings.replace(language=options.language, max_duration_s=MAX_BUFFER_S)
            self._listener = Listener(transcriber, settings, lambda: self._known.terms, live=False)
            waiting, self._buffer = join(self._buffer), []
            self._listener_began = self._position - len(waiting)
            self._feed(self._listener, waiting)
        return self._listener

    def _append(self, pcm: bytes) -> None:
        listener, pcm = self._listening(), self._odd_byte + pcm
        whole = len(pcm) - len(pcm) % 2
        samples, self._odd_byte = from_pcm16(pcm[:whole]), pcm[whole:]
        buffered_s = (self._position - self._committed_until) / SPEECH_RATE_HZ + len(samples) / RATE_HZ
        if not listener and buffered_s > MAX_BUFFER_S:
            cause = f"The audio buffer is at its limit of {MAX_BUFFER_S} s."
            raise EventError(cause, "Commit or clear it.", "input_audio_buffer_full")
        for start in range(0, len(samples), _STEP):
            if self._closed:
                return
            block = self._resampler.feed(samples[start : start + _STEP])
            self._position += len(block)
            if listener:
                self._feed(listener, block)
            elif len(block):
                self._buffer.append(block)

    def _feed(self, listener: Listener, samples: Samples) -> None:
        events, endpointer = listener.feed(samples), listener.endpointer
        is_speech = endpointer.voiced >= _ANNOUNCED_AFTER or any(isinstance(event, Heard) for event in events)
        if not self._announced and is_speech and endpointer.start is not None:
            self._announced = True
            self._committed_until = self._listener_began + endpointer.start - count(PRE_ROLL_S)
            self._post(self._ears.speech_started, _ms(self._committed_until))
        if any(isinstance(event, Ended) for event in events):
            self._commit(detected=True)
        elif any(isinstance(event, Dismissed) for event in events):
            self._stop_speech()

    def _stop_speech(self) -> None:
        if self._announced:
            self._post(self._ears.speech_stopped, _ms(self._position))
        self._announced = False

    def _commit_on_request(self) -> None:
        if self._position - self._committed_until < _SHORTEST_COMMIT:
            code = "input_audio_buffer_commit_empty"
            raise EventError("The audio buffer holds under 100 ms.", "Append audio first.", code)
        self._commit(detected=False)

    def _commit(self, *, detected: bool) -> None:
        self._stop_speech()
        self._post(self._ears.committed)
        duration_s = (self._position - max(0, self._committed_until)) / SPEECH_RATE_HZ
        result: str | Exception
        try:
            result = self._known.restore(self._listener.finish() if self._listener else self._transcribe())
        except Exception as error:
            log.warning("A realtime transcription failed: %s", error)
            result = error
        self._clear()
        self._post(self._ears.transcribed, result, duration_s, detected)

    def _transcribe(self) -> str:
        transcriber = self._pool.transcriber(self._options.stt_model, self._options.language)
        return longform.transcribe_blocks([join(self._buffer)], transcriber, self._known.terms).text

    def _clear(self) -> None:
        self._stop_speech()
        self._buffer, self._committed_until = [], self._position
        if self._listener:
            self._listener.reset()
