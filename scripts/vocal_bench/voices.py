"""Kokoro's first sound and its pauses, against the same model with stock settings."""

import json
import time
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime

from vocal import progress
from vocal.audio.samples import Audio
from vocal.providers import kokoro
from vocal.providers.kokoro import phonemes, speed
from vocal.providers.pacing import Paced
from vocal.text.clauses import sentence_end
from vocal_bench import scores
from vocal_bench.evidence import Evidence
from vocal_bench.prompts import Prompts

REPLIES = Path(__file__).with_name("replies.txt")
"""A hundred model-written replies of a coding agent."""
_AUDIBLE = 0.01


class _Stock:
    """ONNX Runtime's default settings, and the first sentence in one piece."""

    def __init__(self, voice: str) -> None:
        folder = kokoro.install()
        self._is_british = voice.startswith("b")
        self._session = onnxruntime.InferenceSession(str(folder / kokoro.MODEL_FILE))
        self._ids = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self._styles = np.fromfile(folder / f"voices/{voice}.bin", "<f4").reshape(-1, 1, 256)

    def stream(self, text: str) -> Iterable[Audio]:
        sounds = phonemes.of(text[: sentence_end(text)], self._is_british)
        ids = [self._ids[sound] for sound in sounds if sound in self._ids][: len(self._styles)]
        inputs = {"input_ids": [[0, *ids, 0]], "style": self._styles[len(ids) - 1], "speed": [1.0]}
        yield Audio(self._session.run(None, inputs)[0].ravel(), kokoro.RATE_HZ)


def _played(stream: Iterable[Audio]) -> dict[str, float]:
    """What a speaker would do that plays each chunk as soon as it can."""
    began = time.perf_counter()
    first_s, ends_s, waits_s, audio_s = 0.0, 0.0, [0.0], 0.0
    for chunk in stream:
        ready_s = time.perf_counter() - began
        if first_s:
            waits_s.append(ready_s - ends_s)
        else:
            first_s = ready_s + int(np.argmax(np.abs(chunk.samples) > _AUDIBLE)) / chunk.rate_hz
        ends_s, audio_s = max(ends_s, ready_s) + chunk.duration_s, audio_s + chunk.duration_s
    share = (time.perf_counter() - began) / audio_s
    return {"first_sound_ms": 1000 * first_s, "longest_wait_ms": 1000 * max(waits_s), "share": share}


def run(evidence: Evidence, prompts: Prompts, voice: str | None, most: int) -> None:
    engine = kokoro.Kokoro(voice, None)
    stock, chosen = _Stock(engine.model_id), prompts.items[:most]
    evidence.corpus(prompts.name, prompts.sha256, len(chosen))
    for name in ("vocal", "stock"):
        evidence.candidate(name, tts=engine.model_id)
    estimate = speed.estimated_share()
    clock = SimpleNamespace(skipped_s=0)
    paced = Paced(engine, engine.readable, lambda: time.monotonic() + clock.skipped_s)
    engine.speak("Warm up.")
    list(stock.stream("Warm up."))
    with progress.task("Replies", len(chosen)) as update:
        for done, prompt in enumerate(chosen, 1):
            # Each reply begins in silence.
            clock.skipped_s += 60
            evidence.record("vocal", prompt.id, cold=False, **_played(paced.stream(prompt.text)))
            evidence.record("stock", prompt.id, cold=False, **_played(stock.stream(prompt.text)))
            update(done)
    rows = []
    for percent in (50, 90):
        first, theirs = (evidence.percentile(name, "first_sound_ms", percent) for name in ("vocal", "stock"))
        rows.append(
            {
                "percentile": percent,
                "first sound (ms)": first,
                "stock (ms)": theirs,
                "ratio": scores.ratio(first, theirs),
                "longest wait in a reply (ms)": evidence.percentile("vocal", "longest_wait_ms", percent),
            }
        )
    evidence.table(f"Kokoro's {engine.model_id}, warm", rows)
    shares = {"measured": evidence.percentile("vocal", "share", 50), "doctor's estimate": estimate}
    evidence.table("Seconds of work for a second of speech", [shares])
