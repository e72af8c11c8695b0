"""Whisper on CTranslate2, with a short encoder window.

Whisper pads every utterance to 30 s, and encoding that padding is most of its time. A shorter window
is as accurate until, now and then, the decoder loops or stops early. Those results are recognised and
made again at full length.
"""

import math
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count
from vocal.providers.base import MAX_UTTERANCE_S, Segment, Transcript
from vocal.providers.whisper import prompt, to_ctranslate2
from vocal.providers.whisper.base import Whisper, audible, words_only

SHORTEST_WINDOW_S = 9.0
WINDOW_MARGIN_S = 3.0
_ONE_WORD_S = 1.4
_BEFORE_AN_ANSWER = " Yes. No. Which one?"
"""Whisper takes a lone word for a greeting or a filler, unless it follows a question. The full stops
keep it writing its own, which the end of the turn is judged by."""
_FRAMES_PER_S = 100
_TIMESTAMP_S = 0.02
_MAX_TOKENS = 448


@dataclass(frozen=True)
class _Decoded:
    tokens: list[int]
    text: str
    logprob: float
    """The mean over its tokens."""
    no_speech: float
    ran_on: bool
    """It wrote more than anyone can say in the time."""
    last_word_probability: float = 1.0

    @property
    def loops(self) -> bool:
        raw = self.text.encode()
        return self.ran_on or len(raw) > 2.4 * len(zlib.compress(raw))

    @property
    def repeats(self) -> bool:
        """It ends by starting again: the short window's usual way of failing."""
        words = "".join(c for c in self.text.lower() if c.isalnum() or c.isspace()).split()
        size = min(3, len(words) // 2)
        tail = words[-size:]
        return size > 0 and any(words[at : at + size] == tail for at in range(len(words) - 2 * size + 1))

    @property
    def is_noise(self) -> bool:
        return self.no_speech > 0.6 and self.logprob < -0.8


class CTranslate2Whisper(Whisper):
    engine = "ctranslate2"
    native_files = ("model.bin", "config.json", "tokenizer.json", "vocabulary.*", "preprocessor_*.json")

    def default_model(self, language: str) -> str:
        return "openai/whisper-base.en" if language == "en" else "openai/whisper-base"

    def is_native(self, config: dict[str, Any]) -> bool:
        return "suppress_ids" in config

    def convert(self, checkpoint: Path, into: Path) -> None:
        to_ctranslate2.convert(checkpoint, into)

    def open(self, folder: Path) -> Any:
        from faster_whisper import WhisperModel

        if not (folder / "tokenizer.json").exists():
            raise ValueError("it has no tokenizer.json.")  # faster-whisper would go and download one.
        threads = min(os.cpu_count() or 1, 4)
        return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        self.load()
        from faster_whisper.tokenizer import Tokenizer

        whisper = self._loaded
        samples = audible(samples)
        language = self.spoken_language(whisper.supported_languages) or whisper.detect_language(samples)[0]
        tokenizer = Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", language)
        if timestamps:
            segments = self._segments(samples, tokenizer, terms)
            return Transcript(" ".join(segment.text for segment in segments), segments, language)
        best = self._best(samples, tokenizer, terms, False)
        return Transcript(
            words_only(best.text), (), language, math.exp(best.logprob), best.last_word_probability
        )

    def _best(self, samples: Samples, tokenizer: Any, terms: Sequence[str], timestamps: bool) -> _Decoded:
        duration_s = len(samples) / SPEECH_RATE_HZ
        window_s = min(max(SHORTEST_WINDOW_S, duration_s + WINDOW_MARGIN_S), MAX_UTTERANCE_S)
        hint = prompt.for_terms(terms, lambda text: len(tokenizer.encode(text)))
        if duration_s < _ONE_WORD_S and tokenizer.language_code == "en":
            hint += _BEFORE_AN_ANSWER
        start = self._loaded.get_prompt(tokenizer, tokenizer.encode(hint) if hint else [], not timestamps)
        most_tokens = 16 + round(duration_s * (10 if tokenizer.language_code == "en" else 24))

        encoded = self._encode(samples, window_s)
        decoded = self._decode(encoded, tokenizer, start, most_tokens)
        too_few = len(decoded.tokens) < duration_s - 2
        if window_s < MAX_UTTERANCE_S and (
            decoded.loops or decoded.repeats or too_few or decoded.logprob < -1
        ):
            encoded = self._encode(samples, MAX_UTTERANCE_S)
            decoded = self._decode(encoded, tokenizer, start, most_tokens)
        if decoded.loops:
            decoded = self._decode(encoded, tokenizer, start, most_tokens, no_repeat_ngram_size=4)
        return _Decoded([], "", 0, 1, False) if decoded.is_noise else decoded

    def _encode(self, samples: Samples, window_s: float) -> Any:
        features = self._loaded.feature_extractor(samples, padding=400)
        frames = 2 * round(window_s * _FRAMES_PER_S / 2)
        features = features[:, :frames]
        # Silence comes out of the feature extractor as this floor, so there is no need to compute it.
        padding = ((0, 0), (0, frames - features.shape[1]))
        return self._loaded.encode(np.pad(features, padding, constant_values=max(features.max() - 2, -1.5)))

    def _decode(
        self, encoded: Any, tokenizer: Any, start: list[int], most_tokens: int, **options: int
    ) -> _Decoded:
        # CTranslate2 generates at most half of max_length.
        limit = min(_MAX_TOKENS, 2 * (len(start) + most_tokens))
        (result,) = self._loaded.model.generate(
            encoded,
            [start],
            beam_size=1,
            max_length=limit,
            return_scores=True,
            return_no_speech_prob=True,
            return_logits_vocab=True,
            **options,
        )
        tokens = result.sequences_ids[0]
        text = tokenizer.decode(tokens).strip()
        last_word = 1.0
        # Before the full stop. A word of several tokens is a rare one, not one that Whisper makes up.
        if len(tokens) > 1 and tokenizer.decode(tokens[-2:-1]).startswith(" "):
            logits = np.array(result.logits[0][len(tokens) - 2]).ravel()
            last_word = float(1 / np.exp(logits - logits.max()).sum())
        ran_on = len(tokens) >= most_tokens
        return _Decoded(tokens, text, result.scores[0], result.no_speech_prob, ran_on, last_word)

    def _segments(self, samples: Samples, tokenizer: Any, terms: Sequence[str]) -> tuple[Segment, ...]:
        duration_s = len(samples) / SPEECH_RATE_HZ
        segments: list[Segment] = []
        offset_s = 0.0
        while True:
            tokens = self._best(samples[count(offset_s) :], tokenizer, terms, True).tokens
            mark_s, words = offset_s, []
            for token in [*tokens, None]:
                if token is not None and token < tokenizer.timestamp_begin:
                    words.append(token)
                    continue
                at_s = (
                    duration_s
                    if token is None
                    else offset_s + (token - tokenizer.timestamp_begin) * _TIMESTAMP_S
                )
                if text := words_only(tokenizer.decode(words)):
                    segments.append(Segment(mark_s, max(mark_s, min(at_s, duration_s)), text))
                if token is not None:
                    mark_s, words = min(at_s, duration_s), []
            # Ending on a pair of timestamps is Whisper's way to say that more speech starts there.
            more = len(tokens) > 2 and min(tokens[-2:]) >= tokenizer.timestamp_begin
            if not (more and offset_s + 1 < mark_s < duration_s - 1):
                return tuple(segments)
            offset_s = mark_s
