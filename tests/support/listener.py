"""A judge of what vocal says, which hears the same on every processor.

vocal's own recogniser is made for speed. Its short window and its 8 bits, whose rounding differs between
processors, tip close calls such as "passing" and "passive".
"""

import re

import numpy as np
from faster_whisper import WhisperModel

from vocal.audio.samples import count


class Listener:
    def __init__(self, folder):
        self._model = WhisperModel(str(folder), device="cpu", compute_type="float32")
        tokenizer = self._model.hf_tokenizer
        every = range(tokenizer.token_to_id("<|endoftext|>"))
        self._signs = [
            token for token in every if not re.fullmatch(r"[A-Za-z ,]+", tokenizer.decode([token]))
        ]

    def take_down(self, samples):
        """In letters and commas alone. Allowed signs, Whisper writes "dash capital D" as "-D"."""
        segments, _ = self._model.transcribe(
            np.pad(samples, count(0.25)), temperature=0, without_timestamps=True, suppress_tokens=self._signs
        )
        return "".join(segment.text for segment in segments)
