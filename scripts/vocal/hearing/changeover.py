"""The change to the larger recogniser in a process that outlives its download. No utterance waits for it."""

import logging
import threading
import weakref
from collections.abc import Callable, Sequence

from vocal.audio.samples import Samples, count, silence
from vocal.providers import recognizers
from vocal.providers.base import Transcriber, Transcript
from vocal.settings import Settings

log = logging.getLogger(__name__)
LOOK_S = 2.0


class Changing:
    """The quick recogniser, and later the larger one. An utterance keeps to what `now` gave at its start."""

    def __init__(self, settings: Settings, engine: Transcriber) -> None:
        self.settings, self.engine = settings, engine

    @property
    def model_id(self) -> str:
        return self.engine.model_id

    def load(self) -> None:
        self.engine.load()

    def check(self) -> str:
        return self.engine.check()

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        return self.engine.transcribe(samples, terms=terms, timestamps=timestamps)


def now(transcriber: Transcriber) -> Transcriber:
    """The engine for the whole of an utterance that starts now. It is loaded, and this returns at once."""
    return transcriber.engine if isinstance(transcriber, Changing) else transcriber


class Changeover:
    def __init__(
        self, load: Callable[[Settings], Transcriber], release: Callable[[Settings], None] = lambda old: None
    ) -> None:
        """`load` gives a loaded engine. `release` is told of the settings of one that has been replaced."""
        self._load, self._release = load, release
        self._waiting: weakref.WeakSet[Changing] = weakref.WeakSet()
        self._lock, self._is_closed = threading.Lock(), threading.Event()
        self._tell: Callable[[str], None] | None = None
        self._watcher = threading.Thread(target=self._watch, name="changeover", daemon=True)

    def fetch(self, tell: Callable[[str], None]) -> None:
        """From now on, begin the download and try it again. `tell` is called on another thread."""
        self._tell = tell

    def close(self) -> None:
        """A download goes on, so that the next session finds it done."""
        self._is_closed.set()

    def transcriber(self, settings: Settings) -> Transcriber:
        """It may load a model, but never the larger one while the quick one is in use."""
        name = recognizers.larger(settings) if settings.stt_provider == "local" else None
        is_warming = name and any(recognizers.larger(one.settings) == name for one in self._unchanged())
        if not (is_warming or (name and recognizers.awaited(settings))):
            return self._load(settings)
        changing = Changing(settings, self._load(recognizers.only(settings, settings.local_stt_model)))
        with self._lock:
            self._waiting.add(changing)
            if not self._watcher.ident:
                self._watcher.start()
        return changing

    def _unchanged(self) -> list[Changing]:
        with self._lock:
            return list(self._waiting)

    def _watch(self) -> None:
        while not self._is_closed.wait(LOOK_S):
            try:
                self._look()
            except Exception as error:
                log.warning("The larger recogniser has not taken over. %s", error)
                self._is_closed.wait(100 * LOOK_S)

    def _look(self) -> None:
        for changing in self._unchanged():
            settings = changing.settings
            if not recognizers.awaited(settings):
                engine = self._load(recognizers.chosen(settings))
                engine.transcribe(silence(count(0.5)))  # A model's first run is its slow one.
                changing.engine = engine
                with self._lock:
                    self._waiting.discard(changing)
                self._release(recognizers.only(settings, settings.local_stt_model))
            elif self._tell:
                recognizers.fetch(settings, self._tell)
