"""Parakeet as a transcriber: getting the model, proving it, and hearing with it."""

import shutil
import threading
from collections.abc import Sequence
from pathlib import Path

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count
from vocal.errors import UnavailableError, UsageError
from vocal.providers import language_codes, longform, models, segments
from vocal.providers.base import MAX_UTTERANCE_S, Transcript, Weights, Word
from vocal.providers.parakeet import clips, convert
from vocal.providers.parakeet.ear import Ear, Expected
from vocal.providers.parakeet.tokens import SCRIPTS, folded

NAME = "parakeet"
REPO = "nvidia/parakeet-tdt-0.6b-v3"
LANGUAGES = frozenset(SCRIPTS)
_CREDIT = f"""Parakeet TDT 0.6B v3, by NVIDIA: https://huggingface.co/{REPO}
Licensed under CC BY 4.0: https://creativecommons.org/licenses/by/4.0/
Changed by vocal: converted to ONNX, with most weights rounded to seven bits.
"""


def _proven(folder: Path) -> Ear:
    """Rounded weights can give wrong words on some processor with no error, so each load is tested."""
    try:
        ear = Ear(folder)
        heard = " ".join(word.text for word in ear.plainly(clips.shipped("proof"), Expected()))
    except MemoryError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no other base.
        raise UnavailableError(
            f"Can't load Parakeet: {error}", f"{models.REPAIR}, or choose another model."
        ) from error
    if folded(heard) != folded(clips.PROOF_WORDS):
        raise UnavailableError(
            f'Parakeet does not work on this machine: it heard "{heard}" for "{clips.PROOF_WORDS}"',
            f"{models.REPAIR}. If it fails again, choose a Whisper model, and report your processor.",
        )
    return ear


def _build(into: Path) -> None:
    source = into / "checkpoint"
    models.download(REPO, ["tokenizer.json", "model.safetensors"], source)
    convert.convert(source / "model.safetensors", into)
    shutil.copyfile(source / "tokenizer.json", into / "tokenizer.json")
    (into / "NOTICE").write_text(_CREDIT)
    _proven(into)
    shutil.rmtree(source)


class Parakeet:
    engine = "onnx"
    cache_name = f"{engine}/{REPO}"
    model_id = NAME

    def __init__(self, language: str) -> None:
        self.language = language
        self._ear: Ear | None = None
        self._loading = threading.Lock()

    def weights(self) -> Weights:
        return Weights(self.cache_name, models.is_installed(self.cache_name), is_path=False)

    def share(self, loaded: "Parakeet") -> None:
        self._ear = loaded._ear

    def require_language(self) -> None:
        if self.language != "auto" and self.language not in LANGUAGES:
            language_codes.require_known(self.language, by_whisper=True)
            raise UsageError(
                f"Parakeet does not know the language {self.language}.",
                "Use a multilingual Whisper model, such as openai/whisper-small.",
            )

    def install(self) -> Path:
        self.require_language()
        return models.install(self.cache_name, _build)

    def load(self) -> None:
        self.require_language()
        with self._loading:
            self._ear = self._ear or _proven(self.install())

    def check(self) -> str:
        self.load()
        return "Parakeet TDT 0.6B v3 (NVIDIA, CC BY 4.0) runs on ONNX Runtime"

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        return segments.added(self.follow(samples, terms=terms), timestamps=timestamps)

    def follow(
        self,
        samples: Samples,
        *,
        before: str = "",
        from_s: float = 0.0,
        terms: Sequence[str] = (),
        name: str = "",
    ) -> Transcript:
        self.load()
        assert self._ear
        heard: list[Word] = []
        start = 0
        while start < len(samples):
            window = samples[start : start + count(MAX_UTTERANCE_S)]
            if start + len(window) < len(samples):
                window = window[: longform.quietest(window[: -count(2)])]
            offset_s = start / SPEECH_RATE_HZ
            expected = Expected(
                self.language, tuple(terms), name, "" if heard else before, max(0, from_s - offset_s)
            )
            found = self._ear.hear(window, expected)
            heard += [word.later(offset_s) for word in found]
            start += len(window)
        # The model does not say which language it heard.
        return Transcript("", language=None if self.language == "auto" else self.language).with_words(heard)
