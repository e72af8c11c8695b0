"""Any server with OpenAI's speech routes, our own service among them."""

import http.client
import json
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from vocal import environment
from vocal.audio.files import wav_bytes
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples, count, from_pcm16_stream, silence
from vocal.errors import RemoteError, VocalError
from vocal.providers import remote
from vocal.providers.base import Segment, Style, Transcript, Voice
from vocal.providers.piper import NATURAL_WPM
from vocal.settings import Settings
from vocal.text.clauses import clauses

PCM_RATE_HZ = 24_000


@dataclass(frozen=True)
class Server:
    base_url: str
    key: str | None = field(repr=False)
    attempts: int = remote.ATTEMPTS
    timeout_s: float = remote.READ_TIMEOUT_S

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
                    method, self.base_url + route, headers, body, timeout_s=self.timeout_s
                )
                response = stack.enter_context(opening)
                if response.status != 200:
                    raise self._refusal(response)
                return stack.pop_all(), response

        stack, response = remote.retrying(attempt, self.attempts)
        with stack:
            yield response

    def _refusal(self, response: http.client.HTTPResponse) -> RemoteError:
        status = response.status
        return RemoteError(
            f"{self.base_url} answered HTTP {status}.",
            "Check the key, the model and the voice.",
            status=status,
            retryable=status in (408, 429) or status >= 500,
        )


def configured_server(settings: Settings, base_url: str | None) -> Server:
    if not base_url:
        raise VocalError("No speech server is set.", "Give --base-url, or save openaiBaseUrl.")
    remote.require_private(base_url, settings.allow_http)
    name = settings.openai_key_variable
    return Server(base_url, environment.variable(name) if name else None)


class OpenAISynthesizer:
    def __init__(self, settings: Settings, style: Style, server: Server | None = None) -> None:
        self._settings = settings
        self._style = style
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
        with self._server.request("/audio/voices") as response:
            return [Voice(name, name) for name in json.load(response)["voices"]]

    def stream(self, text: str) -> Generator[Audio, None, None]:
        fields: dict[str, Any] = {"model": self.model_id, "voice": self._settings.openai_voice}
        fields["response_format"] = "pcm"
        if self._settings.openai_rate:
            fields["speed"] = self._settings.openai_rate / NATURAL_WPM
        if self._style.delivery:
            fields["instructions"] = self._style.delivery
        for clause in clauses(text):
            body = json.dumps(fields | {"input": clause}).encode()
            with self._server.request("/audio/speech", "application/json", body) as response:
                yield from from_pcm16_stream(iter(lambda: response.read1(65_536), b""), PCM_RATE_HZ)


class OpenAITranscriber:
    def __init__(self, settings: Settings, server: Server | None = None) -> None:
        self._settings = settings
        self._server = server or configured_server(
            settings, settings.openai_stt_base_url or settings.openai_base_url
        )

    @property
    def model_id(self) -> str:
        return self._settings.openai_stt_model

    def load(self) -> None:
        """The server holds the model."""

    def check(self) -> str:
        self.transcribe(silence(count(0.5)))
        return f"{self._server.base_url} transcribes with {self.model_id}"

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        fields = [("model", self.model_id), ("response_format", "verbose_json" if timestamps else "json")]
        if self._settings.language != "auto":
            fields.append(("language", self._settings.language))
        if terms:
            fields.append(("prompt", ", ".join(terms)))
        content_type, body = remote.form(fields, wav_bytes(Audio(samples, SPEECH_RATE_HZ)))
        with self._server.request("/audio/transcriptions", content_type, body) as response:
            reply = json.load(response)
        segments = [
            Segment(part["start"], part["end"], part["text"].strip()) for part in reply.get("segments", [])
        ]
        return Transcript(reply["text"].strip(), tuple(segments), reply.get("language"))
