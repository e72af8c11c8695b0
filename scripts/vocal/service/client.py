"""Engines for a command: through the warm service where that helps, else in this process.

Whatever goes wrong with the service, the same engine is loaded here and the same request made again.
That engine is dropped once the service works again, so a long-lived process does not hold a second copy.
"""

import dataclasses
from collections.abc import Callable, Generator, Sequence
from typing import Generic, TypeVar

from vocal.audio.samples import Audio, Samples
from vocal.errors import RemoteError
from vocal.providers import local, recognizers, registry
from vocal.providers.base import (
    Engine,
    Follower,
    LocalModel,
    Resumer,
    Style,
    Synthesizer,
    Transcriber,
    Transcript,
    Voice,
)
from vocal.providers.openai import PCM_RATE_HZ, OpenAISynthesizer
from vocal.providers.pacing import Paced
from vocal.service import control, record
from vocal.service.caller import Caller, ProviderError
from vocal.service.utterances import Call
from vocal.settings import Settings
from vocal.text.clauses import clauses

E = TypeVar("E", bound=Engine)
TIMEOUT_S = 20.0
REPEATABLE, VARIED = "piper/repeatable", "piper/varied"
"""Model names that carry a command's localRepeatable, which may differ from the service's own."""
KOKORO = "kokoro"


def alias(path: str | None) -> str:
    """Stands for a configured path in a request, which may not name a path itself."""
    return f"configured-{record.digest(path)}"


class _Served(Generic[E]):
    """An engine in the service, with an unloaded one here to fall back on."""

    _prefix: str

    def __init__(self, build: Callable[[Settings], E], settings: Settings) -> None:
        self._build = build
        self._settings = settings
        self._engine = build(settings)
        self._is_loaded_here = False
        self._is_local = isinstance(self._engine, LocalModel)
        account = None if self._is_local else record.account(settings)
        self._caller = Caller(lambda: control.command(settings), timeout_s=TIMEOUT_S, account=account)

    @property
    def model_id(self) -> str:
        return self._engine.model_id

    def check(self) -> str:
        return self._here().check()

    def load(self) -> None:
        self._install()
        if not self._caller.available(self._prefix):
            self._here().load()

    def _install(self) -> None:
        if isinstance(self._engine, LocalModel):
            self._engine.install()  # Here, where the user can see the download.

    def _name_in_request(self, configured: str | None) -> str:
        is_cached = isinstance(self._engine, LocalModel) and self._engine.weights().is_cached
        return self.model_id if is_cached else alias(configured)

    def _here(self) -> E:
        self._is_loaded_here = True
        return self._engine

    def _service_worked(self) -> None:
        self._caller.worked()
        if self._is_loaded_here:
            from vocal.service import memory

            self._engine, self._is_loaded_here = self._build(self._settings), False
            memory.give_back()


class _ServedSynthesizer(_Served[Synthesizer]):
    _prefix = "/v1"

    def voices(self) -> list[Voice]:
        return self._engine.voices()

    def _request(self) -> Settings:
        settings = self._settings
        voice: str
        if settings.speaking_provider == "kokoro":
            model, voice, rate = KOKORO, self.model_id, settings.kokoro_rate
        elif self._is_local:
            model = REPEATABLE if settings.local_repeatable else VARIED
            voice, rate = self._name_in_request(settings.local_voice), settings.local_rate
        else:
            model = f"elevenlabs/{settings.elevenlabs_tts_model}"
            voice, rate = settings.elevenlabs_voice or "default", None
        return dataclasses.replace(settings, openai_tts_model=model, openai_voice=voice, openai_rate=rate)

    def stream(self, text: str) -> Generator[Audio, None, None]:
        self._install()
        for clause in clauses(local.readable(self._settings, text)):
            if server := self._caller.available(self._prefix):
                chunks = OpenAISynthesizer(self._request(), Style(), server).stream(clause)
                sounded = False
                try:
                    # A local clause comes all at once, so it can be fetched whole and never be half said.
                    for chunk in list(chunks) if self._is_local else chunks:
                        sounded = True
                        yield chunk
                    self._service_worked()
                    continue
                except ProviderError:
                    raise
                except RemoteError as error:
                    if sounded and self._caller.answers():
                        raise RemoteError("ElevenLabs' audio broke off halfway.", "Try again.") from error
                    self._caller.failed(error)
            for chunk in self._here().stream(clause):
                yield chunk.at(PCM_RATE_HZ)


class _ServedTranscriber(_Served[Transcriber]):
    _prefix = "/turn"

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        return self._ask(samples, Call(list(terms), timestamps))

    def _ask(self, samples: Samples, call: Call) -> Transcript:
        self._install()
        if server := self._caller.available(self._prefix):
            model = self._name_in_request(self._settings.local_stt_model)
            try:
                heard = call.through(server, model, self._settings.language, samples)
            except RemoteError as error:
                self._caller.failed(error)
            else:
                self._service_worked()
                return heard
        return call.on(self._here(), samples)


class _ServedFollower(_ServedTranscriber):
    def follow(
        self,
        samples: Samples,
        *,
        before: str = "",
        from_s: float = 0.0,
        terms: Sequence[str] = (),
        name: str = "",
    ) -> Transcript:
        return self._ask(samples, Call(list(terms), before=before, from_s=float(from_s), name=name))


class _ServedResumer(_ServedTranscriber):
    def resume(self, samples: Samples, before: str, *, terms: Sequence[str] = ()) -> Transcript:
        return self._ask(samples, Call(list(terms), before=before))


def _is_served(kind: registry.Kind, settings: Settings, engine: Engine) -> bool:
    """`say` is of a resident provider, but has no model to keep warm."""
    entry = registry.provider(kind, settings)
    return settings.use_service and entry.resident and (entry.remote or isinstance(engine, LocalModel))


def synthesizer(settings: Settings) -> Synthesizer:
    if settings.speaking_provider == "mlx":
        from vocal.service import mlx

        return mlx.synthesizer(settings, Style())
    engine = registry.synthesizer(settings)
    if _is_served("tts", settings, engine):
        engine = _ServedSynthesizer(registry.synthesizer, settings)
    if settings.speaking_provider == "kokoro":
        return Paced(engine, lambda text: local.readable(settings, text))
    return engine


def transcriber(settings: Settings) -> Transcriber:
    if settings.stt_provider == "local":
        settings = recognizers.chosen(settings)
    engine = registry.transcriber(settings)
    if not _is_served("stt", settings, engine):
        return engine
    if isinstance(engine, Follower):
        return _ServedFollower(registry.transcriber, settings)
    return (_ServedResumer if isinstance(engine, Resumer) else _ServedTranscriber)(
        registry.transcriber, settings
    )
