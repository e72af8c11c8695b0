"""A client's audio, through the core, on a thread of its own.

Time is counted in samples, so the same audio gives the same turns at any speed of sending.
"""

import dataclasses
import io
import logging
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Protocol

from vocal import vocabulary
from vocal.audio.microphone import Block
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, silence
from vocal.hearing.utterance import Recognizer
from vocal.providers import longform, registry
from vocal.service.pool import Pool
from vocal.service.realtime.events import RATE_HZ, EventError
from vocal.service.realtime.options import Options
from vocal.session.conversation import Conversation
from vocal.session.ear import PRE_ROLL_S
from vocal.session.links.websocket import SocketLink
from vocal.session.loop import Setup
from vocal.session.sound import LinkSound
from vocal.settings import Settings
from vocal.turn import commands, requests
from vocal.turn.result import Turn
from vocal.turn.rules import Rules

log = logging.getLogger(__name__)
MAX_BUFFER_S = 300
MAX_BACKLOG_S = 60
_SHORTEST_COMMIT = count(0.1) - count(0.02)  # The resampler holds back a little.
_ANNOUNCED_AFTER = count(0.16)
"""Clients stop their playback at `speech_started`, which a click must not cause."""
_NETWORK_SLACK_S = 0.3
_STEP_BYTES = 2 * count(0.032, RATE_HZ)
_LEAST_JOB_BYTES = 480


class Client(Protocol):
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

    def __init__(self, pool: Pool, settings: Settings, client: Client, post: Callable[..., None]) -> None:
        self._pool, self._settings, self._client, self._post = pool, settings, client, post
        self._jobs: queue.SimpleQueue[tuple[Callable[[], None], str | None, int] | None] = queue.SimpleQueue()
        self._given_bytes = self._taken_bytes = 0
        self._options = Options()
        self._known = vocabulary.gather(settings)
        self._unread = io.BytesIO()
        self._link = SocketLink(lambda: self._unread.read(_STEP_BYTES) or None, RATE_HZ, live=False)
        self._odd_byte = b""
        self._conversation: Conversation | None = None
        self._buffer: list[Samples] = []
        self._position = self._heard_from = self._speech_began = self._committed_until = 0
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
            remaining = self._conversation.floor.endpointer.remaining if self._conversation else None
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
                self._post(self._client.failed, error, event_id)
            self._taken_bytes += size_bytes
        if self._conversation:
            self._conversation.__exit__()

    def _configure(self, options: Options) -> None:
        before, self._options = self._options, options
        if options.prompt != before.prompt:
            terms = [term for hint in options.prompt.split(",") if (term := hint.strip().rstrip("."))]
            self._known = vocabulary.gather(self._settings, extra=terms)
        if len({(each.detection, each.stt_model, each.language) for each in (before, options)}) > 1:
            if self._conversation:
                self._buffer = [self._conversation.loop.ear.audio]
                self._conversation.__exit__()
            self._conversation = None

    def _listening(self) -> Conversation | None:
        """Made on first use, so that a session that only types needs no model."""
        options = self._options
        if self._conversation is None and options.detection:
            transcriber = self._pool.transcriber(options.stt_model, options.language)
            settings = options.detection.applied_to(self._settings).replace(language=options.language)
            rules = Rules.of(settings, billed=registry.provider("stt", settings).remote)
            rules = dataclasses.replace(rules, max_wait_s=None, max_duration_s=MAX_BUFFER_S, cues=False)
            recognizer = Recognizer(transcriber, lambda: self._known, keeps_lost_audio=False)
            self._sound = LinkSound(self._link)
            self._conversation = Conversation(
                self._sound, rules, Setup(recognizer), self._on_event
            ).__enter__()
            self._conversation.begin()
            waiting, self._buffer = join(self._buffer), []
            self._heard_from = self._position - len(waiting)
            self._feed(self._conversation, Block(waiting, silence(len(waiting)), 0.0))
        return self._conversation

    def _append(self, pcm: bytes) -> None:
        conversation, pcm = self._listening(), self._odd_byte + pcm
        whole = len(pcm) - len(pcm) % 2
        self._unread, self._odd_byte = io.BytesIO(pcm[:whole]), pcm[whole:]
        buffered_s = (self._position - self._committed_until) / SPEECH_RATE_HZ + whole / 2 / RATE_HZ
        if not conversation and buffered_s > MAX_BUFFER_S:
            cause = f"The audio buffer is at its limit of {MAX_BUFFER_S} s."
            raise EventError(cause, "Commit or clear it.", "input_audio_buffer_full")
        while not self._closed and (block := self._link.read()):
            self._position += len(block.samples)
            if conversation:
                self._feed(conversation, block)
            elif len(block.samples):
                self._buffer.append(block.samples)

    def _feed(self, conversation: Conversation, block: Block) -> None:
        self._sound.take(block)
        for turn in conversation.drain():
            self._commit_turn(turn, detected=True)
        if conversation.floor.endpointer.voiced >= _ANNOUNCED_AFTER:
            self._start_speech()

    def _on_event(self, event: commands.Command) -> None:
        assert self._conversation
        if isinstance(event, commands.Started):
            self._speech_began = self._heard_from + event.at
        elif isinstance(event, commands.WordsSoFar):
            self._start_speech()
        elif isinstance(event, commands.Dismissed):
            self._stop_speech()

    def _start_speech(self) -> None:
        if not self._announced:
            self._announced = True
            self._committed_until = self._speech_began - count(PRE_ROLL_S)
            self._post(self._client.speech_started, _ms(self._committed_until))

    def _stop_speech(self) -> None:
        if self._announced:
            self._post(self._client.speech_stopped, _ms(self._position))
        self._announced = False

    def _commit_on_request(self) -> None:
        if self._position - self._committed_until < _SHORTEST_COMMIT:
            code = "input_audio_buffer_commit_empty"
            raise EventError("The audio buffer holds under 100 ms.", "Append audio first.", code)
        self._commit(detected=False)

    def _commit(self, *, detected: bool) -> None:
        if not (conversation := self._conversation):
            return self._report(self._transcribe, detected)
        conversation.end_turn()
        return self._commit_turn(next(conversation.drain()), detected=detected)

    def _commit_turn(self, turn: Turn, *, detected: bool) -> None:
        assert self._conversation
        self._report(lambda: turn.checked().text, detected)
        self._conversation.begin()

    def _report(self, words: Callable[[], str], detected: bool) -> None:
        self._stop_speech()
        self._post(self._client.committed)
        duration_s = (self._position - max(0, self._committed_until)) / SPEECH_RATE_HZ
        result: str | Exception
        try:
            result = words()
        except Exception as error:
            log.warning("A realtime transcription failed: %s", error)
            result = error
        self._buffer, self._committed_until = [], self._position
        self._post(self._client.transcribed, result, duration_s, detected)

    def _transcribe(self) -> str:
        transcriber = self._pool.transcriber(self._options.stt_model, self._options.language)
        heard = longform.transcribe_blocks([join(self._buffer)], transcriber, self._known.terms)
        return self._known.restore(heard.text)

    def _clear(self) -> None:
        self._stop_speech()
        self._buffer, self._committed_until = [], self._position
        if self._conversation:
            self._conversation.loop.handle(requests.Discard(0))
