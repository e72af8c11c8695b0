"""Engines kept loaded from one use to the next, for any process that outlives a turn."""

import threading
import time
from collections import OrderedDict
from typing import Any, TypeVar

from vocal import environment
from vocal.hearing.changeover import Changeover
from vocal.providers import registry
from vocal.providers.base import Engine, LocalModel, Synthesizer, Transcriber
from vocal.providers.registry import Kind
from vocal.service import client, memory, record
from vocal.settings import Settings

E = TypeVar("E", bound=Engine)
_BESIDE_OPTIONS: dict[Kind, tuple[str, ...]] = {
    "tts": ("local_repeatable",),
    "stt": ("language", "openai_base_url", "elevenlabs_realtime_model"),
}
"""Settings that change an engine and are no provider's option."""
UNUSED_S = 15.0


class EngineCache:
    """The most recently used engines of each kind. Any thread may call it."""

    def __init__(self, *, synthesizers: int = 1, transcribers: int = 1) -> None:
        self._limits = {"tts": synthesizers, "stt": transcribers}
        self._kept: dict[Kind, OrderedDict[str, Any]] = {"tts": OrderedDict(), "stt": OrderedDict()}
        self._asked_at: dict[str, float] = {}
        self._lock = threading.Lock()
        self.changeover = Changeover(
            lambda settings: self.keep("stt", settings, client.transcriber(settings)), self.release
        )

    @staticmethod
    def key(kind: Kind, settings: Settings) -> str:
        """Equal for settings that give the same engine."""
        names = [*registry.provider(kind, settings).options.values(), *_BESIDE_OPTIONS[kind], "use_service"]
        secret = settings.openai_key_variable and environment.variable(settings.openai_key_variable)
        values = [getattr(settings, name) for name in names]
        return record.digest((registry.chosen(kind, settings), values, secret, record.account(settings)))

    def synthesizer(self, settings: Settings) -> Synthesizer:
        """What `client.synthesizer` gives, loaded."""
        return self.keep("tts", settings, client.synthesizer(settings))

    def transcriber(self, settings: Settings) -> Transcriber:
        """What `client.transcriber` gives, loaded. Each utterance takes `changeover.now` of it."""
        return self.changeover.transcriber(settings)

    def release(self, settings: Settings) -> None:
        """Unload a recogniser that has been replaced, once the utterances that began with it are over."""
        engine = registry.transcriber(settings)
        assert isinstance(engine, LocalModel)
        self._asked_at[key := engine.weights().key] = time.monotonic()

        def when_unused() -> None:
            while (left_s := self._asked_at[key] + UNUSED_S - time.monotonic()) > 0:
                time.sleep(left_s)
            with self._lock:
                self._kept["stt"].pop(key, None)
            memory.give_back()

        threading.Thread(target=when_unused, daemon=True).start()

    def keep(self, kind: Kind, settings: Settings, new: E) -> E:
        """A loaded engine for `settings`. `new` was just made from them, and is loaded only if need be."""
        key = new.weights().key if isinstance(new, LocalModel) else self.key(kind, settings)
        recent = self._kept[kind]
        with self._lock:
            kept: E = recent.setdefault(key, new)
            recent.move_to_end(key)
            self._asked_at[key] = time.monotonic()
            while len(recent) > self._limits[kind]:
                recent.popitem(last=False)
        try:
            kept.load()
        except Exception:
            # It may have failed for its own language, which the next request does not share.
            with self._lock:
                recent.pop(key, None)
            raise
        if isinstance(new, LocalModel):
            new.share(kept)  # Another rate or language must not load the model again.
            return new
        return kept

    def model_ids(self) -> list[str]:
        with self._lock:
            engines = [engine for recent in self._kept.values() for engine in recent.values()]
        return [engine.model_id for engine in engines]
