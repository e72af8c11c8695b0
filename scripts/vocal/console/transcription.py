"""An upload's words, with their times and the recogniser's doubts."""

import time
from typing import Any, BinaryIO

from vocal import vocabulary
from vocal.audio.files import Recording
from vocal.console import learnt
from vocal.console.draft import Call
from vocal.console.loaded import engines
from vocal.hearing import changeover
from vocal.providers import longform
from vocal.providers.base import WordTimer
from vocal.turn.authority import CLEAR_WORDS

MAX_UPLOAD_S = 2 * 3600


def transcribe(call: Call, file: BinaryIO, name: str) -> dict[str, Any]:
    settings = learnt.expected(call.settings("stt"))
    with Recording(file, name=name, limit_s=MAX_UPLOAD_S) as recording:
        engine, words = changeover.now(engines.transcriber(settings)), vocabulary.gather(settings)
        asked_at = time.monotonic()
        # Not every OpenAI-compatible server can time its words, and asking one that can't would fail.
        word_times = not isinstance(engine, WordTimer)
        transcript = longform.transcribe(
            recording, engine, words.terms, timestamps=True, word_times=word_times
        )
        took_s = time.monotonic() - asked_at
    text = words.restore(transcript.text)
    return {
        "text": text,
        "rawText": transcript.text,
        "segments": [
            {"startS": part.start_s, "endS": part.end_s, "text": words.restore(part.text)}
            for part in transcript.segments
        ],
        "words": [
            {
                "text": word.text,
                "startS": word.start_s,
                "endS": word.end_s,
                "confidence": round(word.confidence, 2),
                "doubted": word.confidence < CLEAR_WORDS,
            }
            for word in transcript.words
        ],
        "candidates": words.open_doubts(text),
        "language": transcript.language,
        "model": engine.model_id,
        "durationS": recording.duration_s,
        "tookMs": round(1000 * took_s),
    }
