"""Makes one clip: synthesises into a staging file, checks it, and only then publishes it."""

import os
import re
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vocal import paths, progress
from vocal.audio import files
from vocal.audio.samples import Audio
from vocal.providers import registry
from vocal.providers.base import Transcriber
from vocal.providers.mlx.base import TokenCapError
from vocal.studio import quality
from vocal.studio.orders import Order
from vocal.text.clauses import require_words

_CHARS_A_SECOND = 15
_PROGRESS_FROM_CHARS = 300


@dataclass
class Clip:
    path: Path
    mode: str
    variant: str | None
    model_id: str
    duration_s: float = 0.0
    wall_s: float = 0.0
    """From the first request to the published file, with the model already loaded."""
    first_chunk_ms: float | None = None
    chunks: int = 0

    def as_json(self, *, streamed: bool = True) -> dict[str, Any]:
        report = {
            "audioPath": str(self.path),
            "durationSeconds": round(self.duration_s, 3),
            "wallSeconds": round(self.wall_s, 3),
            "realtimeFactor": round(self.duration_s / self.wall_s, 3),
            "finishReason": "completed",
            "mode": self.mode,
            "variant": self.variant,
            "modelID": self.model_id,
        }
        return report | ({"firstChunkMS": self.first_chunk_ms, "chunks": self.chunks} if streamed else {})


def default_path(text: str) -> Path:
    """A new name in the data folder, from the time and the first words."""
    words = "-".join(re.findall(r"[^\W_]+", text[:200].lower())[:5])[:40]
    return (
        paths.data_dir() / "outputs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{words}-{os.urandom(2).hex()}.wav"
    )


class Maker:
    """Makes clips in one voice, with one model load. Use it in a `with`."""

    def __init__(self, order: Order, *, verify: bool = False) -> None:
        self.order = order
        self._language = order.style.language or order.settings.language
        self._listener: Transcriber | None = None
        if verify:
            self._listener = registry.transcriber(order.settings.replace(language=self._language))
        self._stack = ExitStack()
        self.engine = self._stack.enter_context(order.synthesizer())
        self._is_loaded = False

    def __enter__(self) -> "Maker":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def load(self) -> None:
        """Cheapest first, so that nothing is uploaded or paid for ahead of a failure that was in sight."""
        if self._is_loaded:
            return
        if self.order.style.reference:
            from vocal.studio import references

            references.read(self.order.style.reference)
        if self._listener:
            self._listener.load()
        self.engine.load()
        self._is_loaded = True

    def check_destination(self, path: Path) -> None:
        files.format_of(path)
        self.order.protect_reference(path)

    def make(self, text: str, path: Path, on_chunk: Callable[[Audio], None] | None = None) -> Clip:
        """Whatever goes wrong, `path` is left as it was."""
        require_words(text)
        path = path.expanduser().absolute()
        self.check_destination(path)
        clip = Clip(path, self.order.style.mode, self.order.variant, "")
        with closing(self._checked(text, clip, on_chunk)) as chunks, files.writing(path, chunks) as staging:
            if self._listener:
                self._verify(text, staging, self._listener)
        clip.wall_s = time.perf_counter() - self._started_s
        return clip

    def _checked(
        self, text: str, clip: Clip, on_chunk: Callable[[Audio], None] | None
    ) -> Generator[Audio, None, None]:
        """The clip's sound, ending in an error if it has a fault. It starts once the staging file exists."""
        self.load()
        clip.model_id = self.engine.model_id
        inspector = quality.Inspector(text, words_a_minute=self.order.words_a_minute)
        self._started_s = time.perf_counter()
        with ExitStack() as stack:
            update, expected_s = None, len(text) / _CHARS_A_SECOND
            if len(text) >= _PROGRESS_FROM_CHARS:
                update = stack.enter_context(
                    progress.task(f"Speaking {clip.path.name}", expected_s, "seconds")
                )
            try:
                for audio in stack.enter_context(closing(self.engine.stream(text))):
                    if clip.first_chunk_ms is None:
                        clip.first_chunk_ms = round((time.perf_counter() - self._started_s) * 1000, 1)
                    clip.chunks += 1
                    clip.duration_s += audio.duration_s
                    inspector.feed(audio)
                    if on_chunk:
                        on_chunk(audio)
                    if update:
                        update(min(clip.duration_s, 0.99 * expected_s))
                    yield audio
            except TokenCapError as error:
                fault = quality.Fault("token_cap", "the voice ran on to its token cap")
                raise quality.QualityError([fault]) from error
        if faults := inspector.faults():
            raise quality.QualityError(faults)

    def _verify(self, text: str, staging: Path, listener: Transcriber) -> None:
        from vocal.providers import longform
        from vocal.studio import words

        with files.Recording(staging, name="the clip") as recording:
            heard = longform.transcribe(recording, listener).text
        if faults := words.faults(text, heard, self._language):
            raise quality.QualityError(faults)
