"""The `local` provider: the engines that suit this machine."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from vocal import system
from vocal.providers import piper, registry, say
from vocal.providers.base import Style, Synthesizer
from vocal.providers.onnx_voice import OnnxVoice
from vocal.settings import Settings

if TYPE_CHECKING:
    from vocal.providers.parakeet.engine import Parakeet
    from vocal.providers.whisper.base import Whisper


def uses_say(settings: Settings) -> bool:
    if settings.local_tts_engine != "auto":
        return settings.local_tts_engine == "say"
    return system.here.has_say and not piper.is_piper_voice(settings.local_voice or "")


def synthesizer(settings: Settings, style: Style) -> Synthesizer:
    if uses_say(settings):
        return say.Say(settings.local_voice, settings.local_rate)
    return piper.Piper(settings.local_voice, settings.local_rate, repeatable=settings.local_repeatable)


def readable(settings: Settings, text: str) -> str:
    """For a caller that cuts `text` into clauses itself, so that a foreign passage gets one notice in all."""
    engine = registry.synthesizer(settings) if settings.speaking_provider in ("local", "kokoro") else None
    return (
        engine.readable(text)
        if isinstance(engine, OnnxVoice) and not engine.model_id.endswith(".onnx")
        else text
    )


def transcriber(settings: Settings) -> "Whisper | Parakeet":
    """The one that localSttModel names. `recognizers` says which one hears."""
    if settings.local_stt_model == "parakeet":
        from vocal.providers.parakeet.engine import Parakeet

        return Parakeet(settings.language)
    return whisper(settings)


def whisper(settings: Settings) -> "Whisper":
    if system.here.has_mlx and find_spec("mlx_whisper"):
        from vocal.providers.whisper.on_mlx import MlxWhisper

        return MlxWhisper(settings.local_stt_model, settings.language)
    from vocal.providers.whisper.on_ctranslate2 import CTranslate2Whisper

    return CTranslate2Whisper(settings.local_stt_model, settings.language)
