"""An upload's words, with their timing."""

import time
from typing import Any, BinaryIO

from vocal import vocabulary
from vocal.audio.files import Recording
from vocal.console.draft import Call
from vocal.console.loaded import engines
from vocal.hearing import changeover
from vocal.providers import longform

MAX_UPLOAD_S = 2 * 3600


def transcribe(call: Call, file: BinaryIO, name: str) -> dict[str, Any]:
    settings = call.settings("stt")
    with Recording(file, name=name, limit_s=MAX_UPLOAD_S) as recording:
        engine, words = changeover.now(engines.transcriber(settings)), vocabulary.gather(settings)
        asked_at = time.monotonic()
        transcript = longform.transcribe(recording, engine, words.terms, timestamps=True)
        took_s = time.monotonic() - asked_at
    return {
        "text": words.restore(transcript.text),
        "rawText": transcript.text,
        "segments": [
            {"startS": part.start_s, "endS": part.end_s, "text": words.restore(part.text)}
            for part in transcript.segments
        ],
        "language": transcript.language,
        "model": engine.model_id,
        "durationS": recording.duration_s,
        "tookMs": round(1000 * took_s),
    }
