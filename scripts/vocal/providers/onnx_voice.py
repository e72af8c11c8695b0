"""What Piper and Kokoro share: a model on ONNX Runtime that is given espeak-ng's phonemes."""

import logging
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

from vocal.audio.samples import Audio, count, join, peak, silence
from vocal.errors import UnavailableError
from vocal.providers.base import Voice, Weights
from vocal.text import alphabets, homographs, latex, lines, notation
from vocal.text.clauses import clauses

log = logging.getLogger(__name__)
NATURAL_WPM = 175
"""The rate that leaves a voice's own tempo unchanged. It is also `say`'s default."""


def session(model: Path | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Spinning threads would starve the audio callbacks, and an arena keeps its largest size for ever.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    source = model if isinstance(model, bytes) else str(model)
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def for_espeak(passage: str) -> str:
    """What is between double brackets would be read as phonemes, and a NUL would end the text."""
    return re.sub(r"[\[\]\0]+", " ", passage)


class OnnxVoice(ABC):
    engine: ClassVar[str]
    _gaps_s: ClassVar[dict[str, float]]
    """The pause after a clause, by its last character."""

    def __init__(self, rate_wpm: int | None) -> None:
        self._stretch = NATURAL_WPM / (rate_wpm or NATURAL_WPM)
        self._model: Any = None
        self._loading = threading.Lock()

    @property
    @abstractmethod
    def model_id(self) -> str: ...

    @abstractmethod
    def weights(self) -> Weights: ...

    @abstractmethod
    def install(self) -> Path: ...

    @abstractmethod
    def voices(self) -> list[Voice]: ...

    @abstractmethod
    def speak(self, passage: str) -> Audio:
        """A short text in one piece, with no pause after it."""

    @abstractmethod
    def _open(self, installed: Path) -> Any: ...

    @abstractmethod
    def _language(self) -> str: ...

    def share(self, loaded: "OnnxVoice") -> None:
        self._model = loaded._model

    def load(self) -> None:
        with self._loading:
            if self._model is None:
                self._model = self._open(self.install())

    def check(self) -> str:
        if not any(peak(audio.samples) for audio in self.stream("Ready.")):
            raise UnavailableError(
                f"The {self.engine} voice {self.model_id} is silent.", "Choose another voice."
            )
        return f"{self.engine} speaks with {self.model_id}"

    def readable(self, text: str) -> str:
        """`text` without what this voice gets wrong: "$45" as "dollar 45", or "Chinese letter" for each."""
        if (language := self._language()) == "en":
            text = notation.in_words(latex.in_words(text))
        text, lacking = alphabets.readable(lines.with_pauses(text), language)
        if lacking:
            log.warning(
                "The voice %s can't read %s text. Choose one that can.", self.model_id, " or ".join(lacking)
            )
        return text

    def stream(self, text: str) -> Generator[Audio, None, None]:
        """A clause comes whole, so a slow machine waits between clauses and never inside one."""
        self.load()
        for clause in clauses(self.readable(text)):
            audio = self.speak(homographs.respelled(clause) if self._language() == "en" else clause)
            gap_s = self._gaps_s.get(clause[-1], 0) * self._stretch
            if len(audio.samples):
                yield Audio(join([audio.samples, silence(count(gap_s, audio.rate_hz))]), audio.rate_hz)
