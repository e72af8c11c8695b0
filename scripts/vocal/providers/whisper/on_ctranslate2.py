"""Whisper on CTranslate2, with a short encoder window.

Whisper pads every utterance to 30 s, and encoding that padding is most of its time. With the padding
left out, the decoder misses the silence that tells it to stop, and says everything again. So only the
speech is encoded, and the decoder is given the rest of the 30 s from a silence that was encoded once.
"""

import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from vocal import files, system
from vocal.audio.samples import Samples, count, silence
from vocal.providers import models
from vocal.providers.base import MAX_UTTERANCE_S
from vocal.providers.whisper import to_ctranslate2
from vocal.providers.whisper.base import Whisper, read_config
from vocal.providers.whisper.window import LOOP_TOKENS, STEP_S, Decoded, Followed, Model, Request

_SILENCE_STRIDE = 6
"""The decoder does as well with one step in so many of the silence, which saves time. At 16 it repeats."""
_SILENCE_FILE = "silence-1.npz"
_FRAMES_PER_S = 100
_MAX_TOKENS = 448


class _Model(Model):
    def __init__(self, folder: Path) -> None:
        from faster_whisper import WhisperModel

        if not (folder / "tokenizer.json").exists():
            raise ValueError("it has no tokenizer.json.")  # faster-whisper would go and download one.
        threads = min(system.here.cores(), 4)
        self._whisper = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
        self._has_alignment_heads = bool(read_config(folder).get("alignment_heads"))
        super().__init__(self._whisper.supported_languages)
        self._silence = self._encoded_silence(folder)

    def _encoded_silence(self, folder: Path) -> Samples:
        """Kept beside a model in vocal's cache, since it takes longer to make than the model does to load."""
        with (
            suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
            (folder / _SILENCE_FILE).open("rb") as kept,
        ):
            return np.array(np.load(kept)["steps"])
        steps = np.array(self.encode(silence(count(0.1)), MAX_UTTERANCE_S))
        if (folder / models.MANIFEST).exists():
            with suppress(OSError), files.staged(folder / _SILENCE_FILE) as staging, staging.open("wb") as to:
                np.savez(to, steps=steps)
        return steps

    def tokenizer(self, language: str) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        return Tokenizer(self._whisper.hf_tokenizer, len(self.languages) > 1, "transcribe", language)

    def encode(self, samples: Samples, window_s: float) -> Any:
        from ctranslate2 import StorageView

        features = self._whisper.feature_extractor(samples, padding=400)
        frames = 2 * round(window_s * _FRAMES_PER_S / 2)
        features = features[:, :frames]
        # Silence comes out of the feature extractor as this floor, so there is no need to compute it.
        padding = ((0, 0), (0, frames - features.shape[1]))
        features = np.pad(features, padding, constant_values=max(features.max() - 2, -1.5))
        encoded = self._whisper.encode(features)
        if window_s >= MAX_UTTERANCE_S:
            return encoded
        rest = self._silence[:, frames // 2 :: _SILENCE_STRIDE]
        return StorageView.from_array(np.concatenate([np.array(encoded), rest], axis=1))

    def detect(self, encoded: Any) -> dict[str, float]:
        return {tag.strip("<|>"): share for tag, share in self._whisper.model.detect_language(encoded)[0]}

    def decode(self, encoded: Any, request: Request) -> Decoded:
        tokenizer = self.tokenizer(request.language)
        start = self._whisper.get_prompt(tokenizer, tokenizer.encode(request.hint), without_timestamps=True)
        (result,) = self._whisper.model.generate(
            encoded,
            [start],
            beam_size=1,
            # CTranslate2 generates at most half of max_length, and no more than the prompt leaves of it.
            max_length=min(_MAX_TOKENS, request.most_tokens + max(request.most_tokens, len(start))),
            return_scores=True,
            return_no_speech_prob=True,
            no_repeat_ngram_size=LOOP_TOKENS if request.avoid_loops else 0,
        )
        tokens = result.sequences_ids[0]
        text, ran_on = tokenizer.decode(tokens).strip(), len(tokens) >= request.most_tokens
        return Decoded(text, request.hint, result.scores[0], result.no_speech_prob, ran_on)

    def follow(
        self, encoded: Any, duration_s: float, language: str, hint: str, tokens: list[int]
    ) -> Followed | None:
        if not self._has_alignment_heads:
            return None
        tokenizer = self.tokenizer(language)
        start = self._whisper.get_prompt(tokenizer, tokenizer.encode(hint))
        (result,) = self._whisper.model.align(
            encoded, start, [tokens], max(20, round(duration_s * _FRAMES_PER_S))
        )
        path = np.array(result.alignments)
        steps = path[np.searchsorted(path[:, 0], np.arange(len(tokens) + 1)).clip(max=len(path) - 1), 1]
        return Followed(
            np.log(np.maximum(result.text_token_probs, 1e-12)).tolist(), (steps * STEP_S).tolist()
        )


class CTranslate2Whisper(Whisper):
    engine = "ctranslate2"
    native_files = ("model.bin", "config.json", "tokenizer.json", "vocabulary.*", "preprocessor_*.json")

    def is_native(self, config: dict[str, Any]) -> bool:
        return "suppress_ids" in config

    def convert(self, checkpoint: Path, into: Path) -> None:
        to_ctranslate2.convert(checkpoint, into)

    def open(self, folder: Path) -> Model:
        return _Model(folder)
