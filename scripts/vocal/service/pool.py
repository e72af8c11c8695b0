"""The service's loaded engines, by the names that requests use.

A request can choose among what is configured or already in the cache. It can't name a path or cause a
download.
"""

import dataclasses
import logging
from contextlib import suppress
from typing import TypeVar

from vocal import settings as all_settings
from vocal.audio import vad
from vocal.errors import VocalError
from vocal.hearing.changeover import Changeover, Changing
from vocal.providers import kokoro, local, models, piper, recognizers, registry
from vocal.providers.base import Engine, LocalModel, Synthesizer, Transcriber, Voice
from vocal.providers.onnx_voice import NATURAL_WPM
from vocal.providers.parakeet import engine as parakeet
from vocal.service.cache import EngineCache
from vocal.service.client import KOKORO, REPEATABLE, VARIED, alias
from vocal.settings import Settings

log = logging.getLogger(__name__)
E = TypeVar("E", bound=Engine)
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


def _on_disk(engine: E, configured: bool, what: str) -> E:
    """`engine`, unless loading it would start a download or read a path that the request chose."""
    if isinstance(engine, LocalModel):
        weights = engine.weights()
        if not weights.is_cached and not (configured and weights.is_path):
            raise UnknownError(f"{what} installed")
    return engine


def _kokoro_voices() -> list[str]:
    return kokoro.voice_names() if models.is_installed(kokoro.CACHE_NAME) else []


class Pool:
    def __init__(self, profile: str | None = None) -> None:
        self.warm = False
        self._profile = profile
        self._cache = EngineCache(synthesizers=_KEPT, transcribers=_KEPT)
        self.changeover = Changeover(self._loaded, self._cache.release)
        self._changing: Changing | None = None
        """Held so that the change-over goes on between requests."""

    def settings(self) -> Settings:
        """Read anew each time, so that saved preferences apply at once.

        `openai` may be this very service, and `mlx` keeps its own, so both mean `local` here.
        """
        settings = all_settings.load(self._profile)
        stt, tts = (
            name if name in ("elevenlabs", "kokoro") else "local"
            for name in (settings.stt_provider, settings.speaking_provider)
        )
        return dataclasses.replace(settings, stt_provider=stt, tts_provider=tts)

    def loaded(self) -> list[str]:
        return self._cache.model_ids()

    def warm_up(self) -> None:
        """Load the configured local engines and run each once, since a first run is the slow one."""

        def speak() -> None:
            engine = self.synthesizer("default", "default")
            if isinstance(engine, LocalModel):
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
        with suppress(VocalError):  # The first step has said why.
            if isinstance(voice := self.synthesizer("default", "default"), kokoro.Kokoro):
                voice.prepare()

    def models(self) -> list[str]:
        prefix = f"{local.whisper(Settings()).engine}/"
        cached = [name.removeprefix(prefix) for name in models.names() if name.startswith(prefix)]
        return [
            *dict.fromkeys([*STOCK_TTS, *STOCK_STT]),
            "piper",
            *[KOKORO] * bool(_kokoro_voices()),
            *[parakeet.NAME] * models.is_installed(parakeet.Parakeet.cache_name),
            *cached,
            *["parakeet"]
            * models.is_installed(local.transcriber(Settings(local_stt_model="parakeet")).cache_name),
        ]

    def voices(self) -> list[Voice]:
        return [Voice(name, name) for name in (*STOCK_VOICES, *piper.installed(), *_kokoro_voices())]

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
            return self._cache.keep("tts", settings, registry.synthesizer(settings))
        asked_wpm = round(speed * NATURAL_WPM) if speed else None
        is_kokoros = settings.tts_provider == "kokoro" if voice in STOCK_VOICES else voice in _kokoro_voices()
        if model == KOKORO or (stock and is_kokoros):
            if voice not in (*STOCK_VOICES, *kokoro.voice_names()):
                raise UnknownError("voice")
            settings = dataclasses.replace(
                settings,
                tts_provider="kokoro",
                kokoro_voice=settings.kokoro_voice if voice in STOCK_VOICES else voice,
                kokoro_rate=asked_wpm or (settings.kokoro_rate if stock else None),
            )
            return self._cache.keep("tts", settings, _on_disk(registry.synthesizer(settings), False, "voice"))
        if not stock and model not in ("piper", REPEATABLE, VARIED):
            raise UnknownError("model")
        rate_wpm = asked_wpm or (settings.local_rate if stock else None)
        configured = voice in (*STOCK_VOICES, alias(settings.local_voice))
        if stock and configured and local.uses_say(settings):
            return registry.synthesizer(dataclasses.replace(settings, local_rate=rate_wpm))
        if not configured and voice not in piper.installed():
            raise UnknownError("voice")
        settings = dataclasses.replace(
            settings,
            tts_provider="local",
            local_tts_engine="piper",
            local_voice=settings.local_voice if configured else voice,
            local_rate=rate_wpm,
            local_repeatable={REPEATABLE: True, VARIED: False}.get(model, settings.local_repeatable),
        )
        return self._cache.keep(
            "tts", settings, _on_disk(registry.synthesizer(settings), configured, "voice")
        )

    def transcriber(self, model: str, language: str | None) -> Transcriber:
        """With no language, a stock name takes the configured one and any other detects it.

        Each utterance or file takes `changeover.now` of it.
        """
        settings = self.settings()
        stock = model in STOCK_STT
        settings = settings.replace(language=language or (settings.language if stock else "auto"))
        if stock and settings.stt_provider == "elevenlabs":
            return registry.transcriber(settings)
        settings = dataclasses.replace(settings, stt_provider="local")
        if stock:
            if isinstance(engine := self.changeover.transcriber(settings), Changing):
                self._changing = engine
            return engine
        configured = {alias(name): name for name in (settings.local_stt_model, settings.larger_stt_model)}
        if model not in configured and model not in self.models():
            raise UnknownError("model")
        return self._loaded(recognizers.only(settings, configured.get(model, model)), model in configured)

    def _loaded(self, settings: Settings, is_configured: bool = True) -> Transcriber:
        engine = _on_disk(registry.transcriber(settings), is_configured, "model")
        is_new = engine.model_id not in self.loaded()
        engine = self._cache.keep("stt", settings, engine)
        # A session asks for the larger model by name, and may do so before any stock name has.
        saved = dataclasses.replace(self.settings(), stt_provider="local", language=settings.language)
        if (
            is_new
            and recognizers.larger(saved)
            and recognizers.transcriber(saved).model_id == engine.model_id
        ):
            quick = recognizers.only(saved, saved.local_stt_model)
            if registry.transcriber(quick).model_id != engine.model_id:
                self._cache.release(quick)
        return engine
