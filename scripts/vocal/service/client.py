"""Engines for a command: through the warm service where that helps, else in this process.

Whatever goes wrong with the service, the same engine is loaded here and the same request made again.
"""

import dataclasses
import http.client
import logging
import threading
from collections.abc import Generator, Sequence

from vocal.audio.samples import Audio, Samples
from vocal.errors import RemoteError, VocalError
from vocal.providers import registry
from vocal.providers.base import Style, Synthesizer, Transcriber, Transcript, Voice
from vocal.providers.openai import PCM_RATE_HZ, OpenAISynthesizer, OpenAITranscriber, Server
from vocal.providers.piper import Piper
from vocal.providers.whisper.base import Whisper
from vocal.service import control, record
from vocal.service.record import Record
from vocal.settings import Settings
from vocal.text.clauses import clauses

log = logging.getLogger(__name__)
TIMEOUT_S = 20.0
REPEATABLE, VARIED = "piper/repeatable", "piper/varied"
"""Model names that carry a command's localRepeatable, which may differ from the service's own."""


def alias(path: str | None) -> str:
    """Stands for a configured path in a request, which may not name a path itself."""
    return f"configured-{record.digest(path)}"


class _ProviderError(RemoteError):
    """The service worked, and the remote provider behind it did not."""


class _Service(Server):
    def _refusal(self, route: str, response: http.client.HTTPResponse) -> RemoteError:
        reply = self.reply(response)
        error = reply.get("error", {}) if isinstance(reply, dict) else {}
        kind = _ProviderError if response.status == 502 and "fix" in error else RemoteError
        return kind(
            error.get("cause", f"HTTP {response.status}."), error.get("fix", ""), status=response.status
        )


class _Link:
    """One engine's way to the service. Once broken, it stays so for the rest of the command."""

    def __init__(self, settings: Settings, account: str | None = None) -> None:
        self._settings = settings
        self._account = account
        self._found: Record | None = None
        self._broken = False
        self._connecting = threading.Lock()

    def server(self, prefix: str) -> Server | None:
        with self._connecting:
            # A long-lived command outlives a service that went idle.
            if not self._broken and not (self._found and record.read() == self._found):
                try:
                    self._found = control.ensure(control.command(self._settings), account=self._account)
                except (VocalError, OSError) as error:
                    log.debug("No service: %s", error)
                    self._found = None
                self._broken = self._found is None
        return (
            None
            if self._broken or not self._found
            else _Service(self._found.url + prefix, self._found.token, 1, TIMEOUT_S)
        )

    def answers(self) -> bool:
        return bool(self._found and control.health(self._found, 1.0))

    def give_up(self, error: RemoteError) -> None:
        log.debug("The service failed (%s), so the engine is loaded here.", error)
        self._broken = True
        found = self._found
        if (
            found
            and found.background
            and error.status is None
            and record.read() == found
            and not self.answers()
        ):
            try:
                control.stop(found, patience_s=0)  # Hung, it would slow every later turn too.
            except VocalError as failure:
                log.debug("%s", failure)


class _ResidentSynthesizer:
    def __init__(self, engine: Synthesizer, settings: Settings) -> None:
        self._engine = engine
        self._settings = settings
        self._is_piper = isinstance(engine, Piper)
        self._link = _Link(settings, None if self._is_piper else record.account(settings))

    @property
    def model_id(self) -> str:
        return self._engine.model_id

    def check(self) -> str:
        return self._engine.check()

    def voices(self) -> list[Voice]:
        return self._engine.voices()

    def load(self) -> None:
        if isinstance(self._engine, Piper):
            self._engine.install()  # Here, where the user can see the download.
        if not self._link.server("/v1"):
            self._engine.load()

    def _request(self) -> Settings:
        settings = self._settings
        if isinstance(self._engine, Piper):
            model = REPEATABLE if settings.local_repeatable else VARIED
            voice = self.model_id if self._engine.is_cached else alias(settings.local_voice)
        else:
            model, voice = (
                f"elevenlabs/{settings.elevenlabs_tts_model}",
                settings.elevenlabs_voice or "default",
            )
        rate = settings.local_rate if self._is_piper else None
        return dataclasses.replace(settings, openai_tts_model=model, openai_voice=voice, openai_rate=rate)

    def stream(self, text: str) -> Generator[Audio, None, None]:
        self.load()
        for clause in clauses(text):
            if server := self._link.server("/v1"):
                chunks = OpenAISynthesizer(self._request(), Style(), server).stream(clause)
                sounded = False
                try:
                    # Piper's clause comes all at once, so it can be fetched whole and never be half said.
                    for chunk in list(chunks) if self._is_piper else chunks:
                        sounded = True
                        yield chunk
                    continue
                except _ProviderError:
                    raise
                except RemoteError as error:
                    if sounded and self._link.answers():
                        raise RemoteError("ElevenLabs' audio broke off halfway.", "Try again.") from error
                    self._link.give_up(error)
            for chunk in self._engine.stream(clause):
                yield chunk.at(PCM_RATE_HZ)


class _ResidentTranscriber:
    def __init__(self, engine: Whisper, settings: Settings) -> None:
        self._engine = engine
        self._settings = settings
        self._link = _Link(settings)

    @property
    def model_id(self) -> str:
        return self._engine.model_id

    def check(self) -> str:
        return self._engine.check()

    def load(self) -> None:
        self._engine.install()
        if not self._link.server("/turn"):
            self._engine.load()

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        self._engine.install()
        if server := self._link.server("/turn"):
            model = self.model_id if self._engine.is_cached else alias(self._settings.local_stt_model)
            client = OpenAITranscriber(dataclasses.replace(self._settings, openai_stt_model=model), server)
            try:
                return client.transcribe(samples, terms=terms, timestamps=timestamps)
            except RemoteError as error:
                self._link.give_up(error)
        return self._engine.transcribe(samples, terms=terms, timestamps=timestamps)


def synthesizer(settings: Settings) -> Synthesizer:
    if settings.speaking_provider == "mlx":
        from vocal.service import mlx

        return mlx.synthesizer(settings, Style())
    engine = registry.synthesizer(settings)
    entry = registry.provider("tts", settings)
    # `say` has nothing to keep warm.
    if settings.use_service and entry.resident and (entry.remote or isinstance(engine, Piper)):
        return _ResidentSynthesizer(engine, settings)
    return engine


def transcriber(settings: Settings) -> Transcriber:
    engine = registry.transcriber(settings)
    if settings.use_service and isinstance(engine, Whisper):
        return _ResidentTranscriber(engine, settings)
    return engine
