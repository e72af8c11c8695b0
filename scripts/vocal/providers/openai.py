"""Any server with OpenAI's speech routes, our own service among them."""

import functools
import http.client
import io
import json
import logging
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any
from urllib.parse import unquote, urlsplit

from vocal import environment
from vocal.audio import files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples, count, from_pcm16_stream, resampled, silence
from vocal.errors import RemoteError, VocalError
from vocal.providers import remote
from vocal.providers.base import Segment, Style, Transcript, Voice, Word, give_up_if_stale
from vocal.providers.onnx_voice import NATURAL_WPM
from vocal.settings import Settings
from vocal.text.clauses import clauses

PCM_RATE_HZ = 24_000
NOTICE_HEADER = "Vocal-Notice"
"""A percent-encoded line from our own service that the user should see."""
_MAX_JSON_BYTES = 8_000_000
_MAX_PROMPT_CHARS = 600
"""Whisper keeps only the last 224 tokens of a prompt, and our most important terms come first."""
_RETIRED, _SUCCESSOR = "whisper-1", "gpt-transcribe"
"""OpenAI's own server drops the first on 26 February 2027. Compatible servers know only that name."""
_CONTAINERS = (b"RIFF", b"ID3", b"OggS", b"fLaC")


@dataclass(frozen=True)
class Server:
    base_url: str
    key: str | None = field(repr=False)
    attempts: int = remote.ATTEMPTS
    timeout_s: float = remote.READ_TIMEOUT_S
    is_working: Callable[[], bool] | None = None

    @property
    def is_openais(self) -> bool:
        return f".{urlsplit(self.base_url).hostname}".endswith(".api.openai.com")

    @contextmanager
    def request(
        self, route: str, content_type: str = "", body: bytes | None = None
    ) -> Iterator[http.client.HTTPResponse]:
        """A successful response, after any retries that can help."""
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        headers |= {"Content-Type": content_type} if content_type else {}
        method = "GET" if body is None else "POST"

        def attempt() -> tuple[ExitStack, http.client.HTTPResponse]:
            with ExitStack() as stack:
                opening = remote.request(
                    method,
                    self.base_url + route,
                    headers,
                    body,
                    timeout_s=self.timeout_s,
                    is_working=self.is_working,
                )
                response = stack.enter_context(opening)
                if response.status != 200:
                    raise self._refusal(route, response)
                return stack.pop_all(), response

        stack, response = remote.retrying(attempt, self.attempts)
        with stack:
            yield response

    def reply(self, response: http.client.HTTPResponse) -> Any:
        """The body as JSON, or as text if it is not JSON."""
        data = b"".join(remote.bounded(self.base_url, remote.body(response), _MAX_JSON_BYTES, self.timeout_s))
        try:
            return json.loads(data)
        except ValueError:
            return data.decode(errors="replace")

    def unexpected(self, wanted: str, reply: Any = None) -> RemoteError:
        return RemoteError(
            f"{self.base_url} did not answer with {wanted}{remote.quoted(_complaint(reply), self.key)}.",
            "Check that the base URL is that of a server with OpenAI's speech routes.",
        )

    def _refusal(self, route: str, response: http.client.HTTPResponse) -> RemoteError:
        status, reply = response.status, self.reply(response)
        said = remote.quoted(_complaint(reply), self.key)
        if status == 401 and not self.key:
            message, fix = "wants a key", "Put it in ~/.env, and name its variable with --key-variable."
        elif status == 401:
            # OpenAI's refusal shows both ends of the key.
            message, fix, said = "refused the key", "Check the variable that --key-variable names.", ""
        elif status == 403:
            message, fix = "does not permit this request", "Ask its owner for access, or use another key."
        elif status == 402 or "insufficient_quota" in str(reply):
            message, fix = "says that the quota is spent", "Add credit, or use the local provider."
        elif status in (404, 410) and route == "/audio/speech" and self.is_openais:
            message = "has no such speech model: OpenAI's own were set to end on 6 January 2027"
            fix = "Use tts=local, or another server with this route."
        elif status in (404, 405):
            message = f"has no {route}, or not this model or voice"
            fix = "Check the names, and the base URL, which usually ends in /v1."
        else:
            return remote.refusal(self.base_url, status, said, response.getheader("Retry-After"))
        return RemoteError(f"{self.base_url} {message}{said}.", fix, status=status)


def _complaint(reply: Any) -> str:
    """The message in an error body, in OpenAI's shape or FastAPI's."""
    if isinstance(reply, list):
        return "; ".join(_complaint(entry) for entry in reply[:3])
    if isinstance(reply, dict):
        names = ("message", "msg", "error", "detail")
        return _complaint(next((reply[name] for name in names if reply.get(name)), None))
    return str(reply or "")


def configured_server(settings: Settings, base_url: str | None) -> Server:
    if not base_url:
        raise VocalError(
            "No speech server is set.", "Give --base-url, set VOCAL_OPENAI_BASE_URL, or save openaiBaseUrl."
        )
    remote.require_private(base_url, settings.allow_http)
    # No default variable: OPENAI_API_KEY must not go to whichever server happens to be set.
    name = settings.openai_key_variable
    key = remote.require_key(environment.variable(name), name) if name else None
    return Server(base_url, key, timeout_s=remote.READ_TIMEOUT_S)


class OpenAISynthesizer:
    def __init__(self, settings: Settings, style: Style, server: Server | None = None) -> None:
        """`server` is for vocal's own processes on this machine, which get the text unredacted."""
        self._settings = settings
        self._style = style
        self._is_ours = server is not None
        self._server = server or configured_server(settings, settings.openai_base_url)

    @property
    def model_id(self) -> str:
        return self._settings.openai_tts_model

    def load(self) -> None:
        """The server holds the model."""

    def check(self) -> str:
        list(self.stream("Ready."))
        return f"{self._server.base_url} speaks with {self.model_id}"

    def voices(self) -> list[Voice]:
        """OpenAI has no such route. This is the one that most other servers added."""
        try:
            with self._server.request("/audio/voices") as response:
                reply = self._server.reply(response)
        except RemoteError as error:
            if error.status not in (404, 405):
                raise
            raise RemoteError(
                f"{self._server.base_url} does not list its voices.", "Take a name from its documentation."
            ) from error
        try:
            return [_voice(entry) for entry in (reply if isinstance(reply, list) else reply["voices"])]
        except (AttributeError, KeyError, TypeError):
            raise self._server.unexpected("a list of voices", reply) from None

    def stream(self, text: str) -> Generator[Audio, None, None]:
        fields: dict[str, Any] = {"model": self.model_id, "voice": self._settings.openai_voice}
        fields["response_format"] = "pcm"
        if self._settings.openai_rate:
            fields["speed"] = self._settings.openai_rate / NATURAL_WPM
        if self._style.delivery:
            fields["instructions"] = self._sendable(self._style.delivery)
        for clause in clauses(self._sendable(text)):
            body = json.dumps(fields | {"input": clause}).encode()
            with self._server.request("/audio/speech", "application/json", body) as response:
                if self._is_ours and (notice := response.getheader(NOTICE_HEADER)):
                    _tell_once(unquote(notice))
                for samples in resampled(self._audio(response, clause), PCM_RATE_HZ):
                    if len(samples):
                        yield Audio(samples, PCM_RATE_HZ)

    def _sendable(self, text: str) -> str:
        return text if self._is_ours else remote.without_secrets(text, self._server.key)

    def _audio(self, response: http.client.HTTPResponse, text: str) -> Iterator[Audio]:
        """We ask for PCM, but some servers send their own format, which must not be played as noise."""
        server, kind = self._server, (response.getheader("Content-Type") or "").lower()
        if kind.startswith("text/") or "json" in kind:
            raise server.unexpected("audio", server.reply(response))
        chunks = remote.bounded_speech(server.base_url, remote.body(response), text, server.timeout_s)
        head = b""
        while len(head) < 4 and (chunk := next(chunks, b"")):
            head += chunk
        if len(head) < 4:
            raise server.unexpected("audio")
        if head.startswith(_CONTAINERS) or re.match(r"audio/(mpeg|mp3|aac)", kind):
            whole = io.BytesIO(head + b"".join(chunks))
            try:
                yield Audio(files.read(whole, PCM_RATE_HZ), PCM_RATE_HZ)
            except VocalError as error:
                raise server.unexpected("audio that can be played", error.message) from error
        else:
            rate = re.search(r"rate=([1-9]\d{3,4})\b", kind)
            yield from from_pcm16_stream(chain([head], chunks), int(rate[1]) if rate else PCM_RATE_HZ)


@functools.cache
def _tell_once(notice: str) -> None:
    logging.getLogger(__name__).warning("%s", notice)


def _voice(entry: Any) -> Voice:
    if isinstance(entry, str):
        return Voice(entry, entry)
    name = str(entry.get("id") or entry.get("voice_id") or entry["name"])
    return Voice(name, str(entry.get("name") or name))


class OpenAITranscriber:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._server = configured_server(settings, settings.openai_stt_base_url or settings.openai_base_url)

    @property
    def model_id(self) -> str:
        chosen = self._settings.openai_stt_model
        return _SUCCESSOR if chosen == _RETIRED and self._server.is_openais else chosen

    def load(self) -> None:
        """The server holds the model."""

    def check(self) -> str:
        self.transcribe(silence(count(0.5)))
        return f"{self._server.base_url} transcribes with {self.model_id}"

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        return self._ask(samples, terms, timestamps, [])

    def time_words(self, samples: Samples, *, terms: Sequence[str] = ()) -> Transcript:
        return self._ask(
            samples, terms, True, [("timestamp_granularities[]", one) for one in ("segment", "word")]
        )

    def _ask(
        self, samples: Samples, terms: Sequence[str], timestamps: bool, more: list[tuple[str, str]]
    ) -> Transcript:
        give_up_if_stale()
        # The successor gives no timestamps, so subtitles keep the old model for as long as it lasts.
        model = self._settings.openai_stt_model if timestamps else self.model_id
        fields = [("model", model), ("response_format", "verbose_json" if timestamps else "json")]
        language = None if self._settings.language == "auto" else self._settings.language
        if language:
            fields.append(("languages[]" if model == _SUCCESSOR else "language", language))
        if prompt := ", ".join(terms):
            if len(prompt) > _MAX_PROMPT_CHARS:
                prompt = prompt[: _MAX_PROMPT_CHARS + 2].rpartition(", ")[0]
            fields.append(("prompt", prompt))
        content_type, body = remote.form(fields + more, files.wav_bytes(Audio(samples, SPEECH_RATE_HZ)))
        with self._server.request("/audio/transcriptions", content_type, body) as response:
            reply = self._server.reply(response)
        try:
            text = _words(reply["text"])
            parts = reply.get("segments") or [] if timestamps else []
            segments = [
                Segment(float(part["start"]), float(part["end"]), _words(part["text"])) for part in parts
            ]
            # whisper.cpp and others keep each segment's words with it.
            timed = reply.get("words") or [word for part in parts for word in part.get("words") or [] if more]
            words = tuple(
                Word(
                    said,
                    float(word["start"]),
                    float(word["end"]),
                    float(word.get("confidence", word.get("probability", 1))),
                )
                for word in timed
                if (said := _words(word["word"]))
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self._server.unexpected("a transcript", reply) from None
        language = language or reply.get("language")
        return Transcript(text, tuple(part for part in segments if part.text), language, words=words)


def _words(text: str) -> str:
    """On one line, and without the tag that whisper.cpp writes for silence."""
    return " ".join(text.replace("[BLANK_AUDIO]", " ").split())
