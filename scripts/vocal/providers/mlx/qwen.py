"""Qwen3-TTS on mlx-audio, in this process. Whatever touches MLX runs on its one thread."""

import io
import logging
import os
import queue
import re
import threading
from collections.abc import Generator
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from vocal.audio import files
from vocal.audio.samples import Audio, Samples, peak
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers import mlx_thread
from vocal.providers.mlx.base import RATE_HZ, QwenBase, TokenCapError

log = logging.getLogger(__name__)
CHUNK_S = 0.32
_LONGEST_REFERENCE_S = 120
_SAMPLING = {
    "expressive": {"temperature": 1.0, "top_p": 1.0},
    "balanced": {"temperature": 0.9, "top_p": 1.0},
    "consistent": {"temperature": 0.6, "top_p": 0.85},
}
_TEMPLATE_MARK = re.compile(r"<\||\|>")
_Made = queue.SimpleQueue[Audio | Exception | None]
_loaded: dict[Path, Any] = {}
"""One model at most, as each takes gigabytes."""


class Qwen(QwenBase):
    _folder: Path | None = None
    _reference: Samples | None = None

    def load(self) -> None:
        self._ready()

    def _ready(self) -> Path:
        if self._folder is None:
            if self.style.reference:
                self._reference = _read_reference(self.style.reference)
            folder = self.folder()
            has_encoder = mlx_thread.call(lambda: _model(folder).speech_tokenizer.has_encoder)
            if self.style.transcript and not has_encoder:
                raise UsageError(f"{self.model_id} can't honour a transcript.", "Leave it out.")
            self._folder = folder
        return self._folder

    def speak(self, passage: str) -> Generator[Audio, None, None]:
        # A passage holds the thread to its end: the decoder and the random numbers have one state.
        made: _Made = queue.SimpleQueue()
        stop = threading.Event()
        job = (self._produce, self._ready(), _plain(passage), made, stop)
        threading.Thread(target=mlx_thread.call, args=job, daemon=True).start()
        try:
            while (item := made.get()) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            stop.set()

    def _produce(
        self,
        folder: Path,
        passage: str,
        made: _Made,
        stop: threading.Event,
    ) -> None:
        try:
            with closing(self._generate(_model(folder), passage)) as chunks:
                while not stop.is_set() and (audio := next(chunks, None)):
                    made.put(audio)
        except VocalError as error:
            made.put(error)
        except Exception as error:
            log.debug("Traceback:", exc_info=error)
            made.put(UnavailableError(f"MLX failed: {error}", "Free some memory, or use --variant speed."))
        finally:
            made.put(None)

    def _generate(self, model: Any, passage: str) -> Generator[Audio, None, None]:
        import mlx.core as mx

        style, cap, tokens = self.style, token_cap(passage), 0
        mx.random.seed(int.from_bytes(os.urandom(4)) if style.seed is None else style.seed)
        results = model.generate(
            passage,
            voice=self.speaker(),
            instruct=_plain("\n".join(filter(None, [style.brief, style.delivery]))) or None,
            lang_code=self.language,
            ref_audio=None if self._reference is None else mx.array(self._reference),
            ref_text=_plain(style.transcript or "") or None,
            max_tokens=cap,
            stream=True,
            streaming_interval=CHUNK_S,
            **_SAMPLING.get(style.variation or "", {}),
        )
        with closing(results):
            for result in results:
                tokens += result.token_count
                yield Audio(np.array(result.audio.astype(mx.float32)), result.sample_rate)
        self.peak_memory_mb = mx.get_peak_memory() / 2**20
        if tokens >= cap:
            raise TokenCapError


def token_cap(passage: str) -> int:
    """Tokens of 80 ms: about three times an ordinary reading, so only a voice that runs away reaches it."""
    return 50 + 3 * len(passage.encode()) + 5 * sum(character.isdigit() for character in passage)


def _plain(text: str) -> str:
    """The model's prompt is a chat, in which <|im_end|> would end the text."""
    return _TEMPLATE_MARK.sub(" ", text)


def _read_reference(path: Path) -> Samples:
    samples = files.read(path, RATE_HZ, limit_s=_LONGEST_REFERENCE_S)
    if len(samples) < RATE_HZ or not peak(samples):
        raise VocalError(f"{path} has too little sound to clone.", "Give 5 to 20 seconds of clear speech.")
    return samples


def loaded() -> list[str]:
    return [folder.name.rpartition("--")[2] for folder in list(_loaded)]


def _model(folder: Path) -> Any:
    if folder not in _loaded:
        _loaded.clear()
        _loaded[folder] = _load(folder)
    return _loaded[folder]


def _load(folder: Path) -> Any:
    fix = "Install it again (`vocal models remove`, then `install`), or use another model."
    printed = io.StringIO()
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    import mlx.core as mx
    from mlx_audio.tts.utils import load_model

    mx.clear_cache()
    try:
        # The loader prints, and only prints when a tokenizer fails.
        with redirect_stdout(printed), redirect_stderr(printed):
            model = load_model(folder)
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise UnavailableError(f"Can't load {folder.name}: {reason}", fix) from error
    finally:
        log.debug("mlx-audio: %s", printed.getvalue().strip())
    for part in ("tokenizer", "speech_tokenizer"):
        if getattr(model, part) is None:
            raise UnavailableError(f"Can't load the {part.replace('_', ' ')} of {folder.name}.", fix)
    if not any((folder / "speech_tokenizer").glob("*.safetensors")):
        log.warning("%s has no weights in speech_tokenizer/, so it will make only noise.", folder.name)
    return model
