"""The engines that the commands would use, kept loaded from one request to the next."""

import dataclasses
import functools
from dataclasses import dataclass, field

from vocal import environment
from vocal.providers import registry
from vocal.providers.base import Synthesizer, Transcriber
from vocal.providers.piper import Piper
from vocal.providers.registry import Kind
from vocal.service import client, record
from vocal.settings import Settings


@dataclass(frozen=True)
class Choice:
    """Equal for settings that give the same engine."""

    key: str
    settings: Settings = field(compare=False)


def choice(kind: Kind, settings: Settings) -> Choice:
    options = [getattr(settings, name) for name in registry.provider(kind, settings).options.values()]
    key = settings.openai_key_variable and environment.variable(settings.openai_key_variable)
    options.append(settings.local_repeatable)
    servers = (settings.use_service, settings.openai_base_url, key, record.account(settings))
    language = settings.language if kind == "stt" else None
    return Choice(record.digest((registry.chosen(kind, settings), options, servers, language)), settings)


@functools.lru_cache(maxsize=2)
def _synthesizer(chosen: Choice) -> Synthesizer:
    return client.synthesizer(chosen.settings)


@functools.lru_cache(maxsize=1)
def _transcriber(chosen: Choice) -> Transcriber:
    return client.transcriber(chosen.settings)


def synthesizer(settings: Settings) -> Synthesizer:
    """Loaded, so that a timing taken afterwards is of the speech alone."""
    if settings.speaking_provider == "local" and isinstance(client.synthesizer(settings), Piper):
        # Moving the rate slider must not load the voice again.
        voice = _synthesizer(choice("tts", dataclasses.replace(settings, local_rate=None)))
        assert isinstance(voice, Piper)
        return voice.at_rate(settings.local_rate, settings.local_repeatable)
    engine = _synthesizer(choice("tts", settings))
    engine.load()
    return engine


def transcriber(settings: Settings) -> Transcriber:
    engine = _transcriber(choice("stt", settings))
    engine.load()
    return engine
