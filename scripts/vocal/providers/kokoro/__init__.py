"""Kokoro-82M on ONNX Runtime, with its English voices."""

import hashlib
import json
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from vocal import files, paths
from vocal.audio.samples import Audio, Samples, count, from_pcm16, join, peak, to_pcm16
from vocal.errors import UnavailableError, VocalError
from vocal.providers import models
from vocal.providers.base import Style, Voice, Weights
from vocal.providers.kokoro import phonemes
from vocal.providers.onnx_voice import OnnxVoice, session
from vocal.settings import Settings
from vocal.text.tables import table

log = logging.getLogger(__name__)
REPO = "onnx-community/Kokoro-82M-v1.0-ONNX"
CACHE_NAME = "kokoro/Kokoro-82M-v1.0"
DEFAULT_VOICE = "af_heart"
RATE_HZ = 24_000
MODEL_FILE = "onnx/model.onnx"
_STYLE_WIDTH = 256
_GAIN, _HIGHEST = 1.4, 0.95
"""Brings it to Piper's loudness, without clipping."""
_AUDIBLE = 0.002
_MARGIN_S = 0.03
_IDLE_S = 10.0
_TAKE_VERSION = 1
"""Part of a stored phrase's name. Raise it with any change to how a phrase sounds."""


def voice_names() -> list[str]:
    """The best first, by their makers' grades."""
    return list(table("kokoro")["voices"])


def download_mb() -> int:
    return int(table("kokoro")["downloadMB"])


def install() -> Path:
    """One folder has the model and every English voice, so a change of voice needs no network."""

    def build(into: Path) -> None:
        log.info("Kokoro and its voices are a download of %d MB, which is made once.", download_mb())
        voices = [f"voices/{name}.bin" for name in voice_names()]
        models.download(REPO, [*voices, "tokenizer.json", MODEL_FILE], into)

    return models.install(CACHE_NAME, build)


@dataclass
class _Model:
    folder: Path
    session: Any
    token_ids: dict[str, int]
    asked: int = 0
    """The passages that it has been asked for, by any voice."""


def _trimmed(samples: Samples) -> Samples:
    """The model puts a third of a second of silence before a text, and more after it."""
    if not len(sounding := np.flatnonzero(np.abs(samples) > _AUDIBLE)):
        return samples[:0]
    margin = count(_MARGIN_S, RATE_HZ)
    return samples[max(sounding[0] - margin, 0) : sounding[-1] + margin]


class Kokoro(OnnxVoice):
    engine = "Kokoro"
    _gaps_s: ClassVar = dict.fromkeys('.!?…"”)', 0.3) | dict.fromkeys(",;:—–", 0.1)

    def __init__(self, voice: str | None, rate_wpm: int | None) -> None:
        super().__init__(rate_wpm)
        self._wanted = voice or DEFAULT_VOICE

    @property
    def model_id(self) -> str:
        """ "Emma" gives "bf_emma"."""
        for name in voice_names():
            if self._wanted.lower() in (name, name.partition("_")[2]):
                return name
        raise VocalError(
            f"Kokoro has no English voice named {self._wanted}.",
            "Pick one from `vocal speakers --provider kokoro`.",
        )

    def weights(self) -> Weights:
        return Weights(CACHE_NAME, models.is_installed(CACHE_NAME), is_path=False)

    def install(self) -> Path:
        log.debug("Kokoro's voice is %s.", self.model_id)  # A mistyped one is refused before the download.
        return install()

    def voices(self) -> list[Voice]:
        accents, sexes = {"a": "American", "b": "British"}, {"f": "female", "m": "male"}
        here = ", installed" if models.is_installed(CACHE_NAME) else ""
        return [
            Voice(name, name, f"{accents[name[0]]} English, {sexes[name[1]]}, grade {grade}{here}")
            for name, grade in table("kokoro")["voices"].items()
        ]

    def speak(self, passage: str) -> Audio:
        self.load()
        self._model.asked += 1
        is_stock = passage in table("kokoro")["stockPhrases"]
        return Audio(self._stock(passage) if is_stock else self._synthesised(passage), RATE_HZ)

    def prepare(self) -> None:
        """Store the stock phrases that this voice and rate still lack, while nothing else is being said."""
        self.load()
        asked = None
        for phrase in table("kokoro")["stockPhrases"]:
            if not self._stored(phrase).exists():
                while self._model.asked != asked:
                    asked = self._model.asked
                    time.sleep(_IDLE_S)
                self._stock(phrase)

    def _stock(self, phrase: str) -> Samples:
        with suppress(OSError, ValueError):
            if len(samples := from_pcm16(self._stored(phrase).read_bytes())):
                return samples
        pcm = to_pcm16(self._synthesised(phrase))
        # The cache may be read-only or full.
        with suppress(OSError, VocalError), files.staged(self._stored(phrase)) as staging:
            staging.write_bytes(pcm)
        return from_pcm16(pcm)

    def _stored(self, phrase: str) -> Path:
        """Only the table's phrases are stored, so nothing of a user's text reaches the disk."""
        name = hashlib.sha256(f"{_TAKE_VERSION} {self._stretch:.4f} {phrase}".encode()).hexdigest()[:20]
        return paths.cache_dir() / "phrases" / self.model_id / f"{name}.pcm"

    def _synthesised(self, passage: str) -> Samples:
        model, voice = self._model, self.model_id
        # A voice has a style for each length of text, and so sets the longest.
        styles = np.fromfile(model.folder / f"voices/{voice}.bin", "<f4").reshape(-1, 1, _STYLE_WIDTH)
        known = "".join(filter(model.token_ids.__contains__, phonemes.of(passage, voice.startswith("b"))))
        parts = []
        for run in phonemes.runs(known, len(styles)):
            inputs = {
                "input_ids": np.array([[0, *map(model.token_ids.get, run), 0]], np.int64),
                "style": styles[len(run) - 1],
                "speed": np.array([1 / self._stretch], np.float32),
            }
            parts.append(_trimmed(model.session.run(None, inputs)[0].ravel()))
        samples = join(parts)
        return samples * np.float32(min(_GAIN, _HIGHEST / (peak(samples) or 1)))

    def _language(self) -> str:
        return "en"

    def _open(self, installed: Path) -> _Model:
        try:
            token_ids = json.loads((installed / "tokenizer.json").read_bytes())["model"]["vocab"]
            return _Model(installed, session(installed / MODEL_FILE), token_ids)
        except Exception as error:
            raise UnavailableError(f"Can't load Kokoro: {error}", f"{models.REPAIR}.") from error


def synthesizer(settings: Settings, style: Style) -> Kokoro:
    return Kokoro(settings.kokoro_voice, settings.kokoro_rate)
