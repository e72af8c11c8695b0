"""Scribe's realtime protocol, spoken directly: a turn can't wait for the SDK to import."""

import base64
import json
import re
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from socket import SHUT_RDWR
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, from_pcm16, peak, to_pcm16
from vocal.errors import RemoteError
from vocal.providers import remote
from vocal.providers.base import IsStale, Transcript, give_up_if_stale, never, until_stale
from vocal.providers.elevenlabs import account, refusals
from vocal.providers.elevenlabs.refusals import NAME


def _bytes(seconds: float) -> int:
    return 2 * count(seconds)


_SMALLEST_CHUNK = _bytes(0.1)
_LARGEST_CHUNK = _bytes(1)
_SHORTEST_SEGMENT = _bytes(0.5)
"""The service hangs up on a commit of under 0.3 s."""
_LONG_SEGMENT = _bytes(20)
_LONGEST_SEGMENT = _bytes(30)
"""The service commits by itself at about 36 s, which could cut a word and would pass for our answer."""
_PAUSE_STEPS, _PAUSE_STEP_S = 10, 0.02
"""What a pause must last beyond the call for a guess, to be as long as the shortest that ends a turn."""
_BROKEN_OFF = re.compile(r"\s*(\.\.\.|…|-+|—)$")


class _Unredirected(ClientConnection):
    """websockets follows a redirect that it sees as InvalidStatus, and takes our key along."""

    def handshake(self, *args: Any, **kwargs: Any) -> None:
        try:
            super().handshake(*args, **kwargs)
        except InvalidStatus as error:
            response = error.response
            body: Any = bytes(response.body or b"").decode(errors="replace")
            with suppress(ValueError):
                body = json.loads(body)
            key = self.request.headers["xi-api-key"] if self.request else ""
            wait = response.headers.get("Retry-After")
            raise refusals.from_response(response.status_code, body, wait, key) from None


class Session:
    """One utterance. Audio is kept until its words are back, so a lost connection loses nothing."""

    def __init__(self, owner: account.Account, model: str, language: str | None, terms: list[str]) -> None:
        query = [("model_id", model), ("audio_format", "pcm_16000"), ("commit_strategy", "manual")]
        query += [("language_code", language)] if language else []
        query += [("keyterms", term) for term in terms]
        route = f"/v1/speech-to-text/realtime?{urlencode(query, quote_via=quote)}"
        self._url = re.sub("^http", "ws", urlsplit(owner.base_url).geturl()) + route
        self._account = owner
        self._key = owner.key()
        self._open = ExitStack()
        self._socket: ClientConnection | None = None
        self._segments = deque([bytearray()])
        """Audio whose words are not back yet. The last one is still growing."""
        self._sent_bytes = 0
        self._loudest = 0.0
        self._texts: list[str] = []
        self._is_offline = False

    def feed(self, samples: Samples) -> None:
        """After a failure this only collects, and the next pause tries again and reports it."""
        pcm = to_pcm16(samples)
        for start in range(0, len(pcm), _SMALLEST_CHUNK):
            segment = self._segments[-1]
            segment += pcm[start : start + _SMALLEST_CHUNK]
            level = peak(from_pcm16(bytes(segment[-2 * _SMALLEST_CHUNK :])))
            self._loudest = max(self._loudest, level)
            is_pause = level <= 0.1 * self._loudest
            if len(segment) >= (_LONG_SEGMENT if is_pause else _LONGEST_SEGMENT):
                self._end_segment()
        if not self._is_offline:
            with suppress(RemoteError):
                self._catch_up()

    def guess(self, is_stale: IsStale = never) -> Transcript:
        """Partial transcripts lag too far behind to judge the end of a turn by, and frequent commits are
        throttled. So this commits, but only once the pause is long enough to be that end."""
        with until_stale(is_stale):
            for _ in range(_PAUSE_STEPS if self._segments[-1] else 0):
                time.sleep(_PAUSE_STEP_S)
                give_up_if_stale()
            return self.finish()

    def partial(self, is_stale: IsStale = never) -> Transcript | None:
        return None

    def finish(self) -> Transcript:
        if self._segments[-1]:
            self._end_segment()
        self._catch_up()
        # A pause in mid-sentence comes back as a sentence that breaks off.
        texts = [*(_BROKEN_OFF.sub("", text) for text in self._texts[:-1]), *self._texts[-1:]]
        return Transcript(" ".join(texts).strip())

    def close(self) -> None:
        self._socket, self._sent_bytes = None, 0
        self._open.close()

    def _end_segment(self) -> None:
        self._segments[-1] += bytes(max(0, _SHORTEST_SEGMENT - len(self._segments[-1])))
        self._segments.append(bytearray())
        self._loudest = 0.0

    def _catch_up(self) -> None:
        self._is_offline = True
        while len(self._segments) > 1:
            if text := " ".join(self._exchange(commit=True).split()):
                self._texts.append(text)
            self._segments.popleft()
            self._sent_bytes = 0
        if len(self._segments[0]) - self._sent_bytes >= _SMALLEST_CHUNK:
            self._exchange(commit=False)
        self._is_offline = False

    def _exchange(self, *, commit: bool) -> str:
        """Send what is unsent, and for a commit wait for its words."""

        def attempt() -> str:
            try:
                return self._try_exchange(commit)
            except RemoteError:
                self.close()
                raise

        return remote.retrying(attempt)

    def _try_exchange(self, commit: bool) -> str:
        socket = self._socket = self._socket or self._connect()
        try:
            with _deadline(socket):
                # If the server has hung up, the messages that it left say why.
                with suppress(ConnectionClosed):
                    while chunk := self._segments[0][self._sent_bytes : self._sent_bytes + _LARGEST_CHUNK]:
                        socket.send(_frame(chunk, commit=False))
                        self._sent_bytes += len(chunk)
                    if commit:
                        socket.send(_frame(bytearray(), commit=True))
                while True:
                    event = json.loads(socket.recv(None if commit else 0))
                    if failure := refusals.from_event(event, self._key):
                        raise failure
                    if commit and event.get("message_type") == "committed_transcript":
                        return str(event["text"])
        except TimeoutError:
            return ""
        except ConnectionClosed:
            raise remote.broken(NAME, retryable=True) from None
        except (ValueError, AttributeError, KeyError):
            raise self._account.unexpected() from None

    def _connect(self) -> ClientConnection:
        try:
            opening = connect(
                self._url,
                additional_headers={"xi-api-key": self._key},
                create_connection=_Unredirected,
                proxy=None if self._account.is_loopback else True,
                ssl=remote.tls() if self._url.startswith("wss") else None,
                compression=None,
                open_timeout=2 * remote.CONNECT_TIMEOUT_S,
                close_timeout=0,  # The transcript must not wait for a goodbye.
                max_queue=None,
            )
            return self._open.enter_context(opening)
        except (OSError, WebSocketException) as error:
            raise remote.unreachable(f"{NAME} at {self._account.base_url}", error) from None


@contextmanager
def _deadline(socket: ClientConnection) -> Iterator[None]:
    """Cuts the connection if the block takes too long. A send has no timeout of its own."""
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        with suppress(OSError):
            socket.socket.shutdown(SHUT_RDWR)

    timer = threading.Timer(account.STALL_S, cut)
    timer.daemon = True
    timer.start()
    try:
        yield
    except ConnectionClosed:
        if expired.is_set():
            raise remote.stalled(NAME) from None
        raise
    finally:
        timer.cancel()


def _frame(pcm: bytearray, *, commit: bool) -> str:
    frame = {"message_type": "input_audio_chunk", "audio_base_64": base64.b64encode(pcm).decode()}
    return json.dumps(frame | {"commit": commit, "sample_rate": SPEECH_RATE_HZ})
