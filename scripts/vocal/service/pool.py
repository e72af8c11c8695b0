"""The service's loaded engines, by the names that requests use.

A request can choose among what is configured or already in the cache. It can't name a path or cause a
download.
"""

import dataclasses
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

from vocal import settings as all_settings
from vocal.audio import vad
from vocal.errors import VocalError
from vocal.providers import local, models, piper, registry
from vocal.providers.base import Synthesizer, Transcriber, Voice
from vocal.providers.piper import NATURAL_WPM, Piper
from vocal.service.client import REPEATABLE, VARIED, alias
from vocal.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")
STOCK_TTS = ("tts-1", "tts-1-hd", "gpt-4o-mini-tts", "default")
STOCK_STT = ("whisper-1", "gpt-transcribe", "gpt-4o-transcribe", "gpt-4o-mini-transcribe", "default")
STOCK_VOICES = (
    *("alloy", "ash", "ballad", "cedar", "coral", "echo", "fable"),
    *("marin", "nova", "onyx", "sage", "shimmer", "verse", "default"),
)
_KEPT = 2
"""Engines of each kind that stay loaded."""


class UnknownError(VocalError):
    """A request named a model or voice that is not here."""

    def __init__(self, what: str) -> None:
        super().__init__(f"This service has no such {what}.", "List them at /v1/models and /v1/audio/voices.")


class _Recent:
    def __init__(self) -> None:
        self.engines: OrderedDict[object, Any] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: object, make: Callable[[], T]) -> T:
        with self._lock:
            engine: T = self.engines.pop(key, None) or make()
            self.engines[key] = engine
            while len(self.engines) > _KEPT:
                self.engines.popitem(last=False)
            return engine


class Pool:
    def __init__(self, profile: str | None = None) -> None:
        self.warm = False
        self._profile = profile
        self._synthesizers, self._transcribers = _Recent(), _Recent()

    def settings(self) -> Settings:
        """Read anew each time, so that saved preferences apply at once.

        `openai` may be this very service, and `mlx` keeps its own, so both mean `local` here.
        """
        settings = all_settings.load(self._profile)
        stt, tts = (
            name if name == "elevenlabs" else "local"
            for name in (settings.stt_provider, settings.speaking_provider)
        )
        return dataclasses.replace(settings, stt_provider=stt, tts_provider=tts)

    def loaded(self) -> list[str]:
        recent = [*self._synthesizers.engines.values(), *self._transcribers.engines.values()]
        return [engine.model_id for engine in recent]

    def warm_up(self) -> None:
        """Load the configured local engines and run each once, since a first run is the slow one."""

        def speak() -> None:
            engine = self.synthesizer("default", "default")
            if isinstance(engine, Piper):
                engine.check()

        def hear() -> None:
            if self.settings().stt_provider == "local":
                self.transcriber("default", None).check()

        for step in (speak, hear, vad.load):
            try:
                step()
            except Exception as error:
                log.warning("Not warmed up: %s", error)
        self.warm = True

    def models(self) -> list[str]:
        prefix = f"{local.transcriber(Settings()).engine}/"
        cached = [name.removeprefix(prefix) for name in models.names() if name.startswith(prefix)]
        return [*dict.fromkeys([*STOCK_TTS, *STOCK_STT]), "piper", *cached]

    def voices(self) -> list[Voice]:
        return [Voice(name, name) for name in (*STOCK_VOICES, *piper.installed())]

    def synthesizer(self, model: str, voice: str, speed: float | None = None) -> Synthesizer:
        settings = self.settings()
        stock = model in STOCK_TTS
        if model.startswith("elevenlabs/") or (stock and settings.tts_provider == "elevenlabs"):
            if speed not in (None, 1):
                raise VocalError("ElevenLabs voices have no speed.", "Leave it out.")
            settings = dataclasses.replace(
                settings,
                tts_provider="elevenlabs",
                elevenlabs_tts_model=model.partition("/")[2] or settings.elevenlabs_tts_model,
                elevenlabs_voice=settings.elevenlabs_voice
                if voice in (STOCK_VOICES if stock else ["default"])
                else voice,
            )
            key = (settings.elevenlabs_tts_model, settings.elevenlabs_voice)
            return self._synthesizers.get(key, lambda: registry.synthesizer(settings))
        if not stock and model not in ("piper", REPEATABLE, VARIED):
            raise UnknownError("model")
        rate_wpm = round(speed * NATURAL_WPM) if speed else settings.local_rate if stock else None
        configured = voice in (*STOCK_VOICES, alias(settings.local_voice))
        if stock and configured and local.uses_say(settings):
            return registry.synthesizer(dataclasses.replace(settings, local_rate=rate_wpm))
        if not configured and voice not in piper.installed():
            raise UnknownError("voice")
        name = settings.local_voice if configured else voice
        engine = Piper(name, None)
        if not engine.is_cached and not (configured and engine.is_file):
            raise UnknownError("voice installed")
        return self._synthesizers.get(name if engine.is_file else engine.model_id, lambda: engine).at_rate(
            rate_wpm, {REPEATABLE: True, VARIED: False}.get(model, settings.local_repeatable)
        )

    def transcriber(self, model: str, language: str | None) -> Transcriber:
        """With no language, a stock name takes the configured one and any other detects it."""
        settings = self.settings()
        stock = model in STOCK_STT
        settings = settings.replace(language=language or (settings.language if stock else "auto"))
        if stock and settings.stt_provider == "elevenlabs":
            return registry.transcriber(settings)
        configured = stock or model == alias(settings.local_stt_model)
        if not configured and model not in self.models():
            raise UnknownError("model")
        engine = local.transcriber(
            settings if configured else dataclasses.replace(settings, local_stt_model=model)
        )
        if not engine.is_cached and not (configured and engine.is_folder):
            raise UnknownError("model installed")
        return self._transcribers.get(engine.cache_name, lambda: engine).in_language(settings.language)
