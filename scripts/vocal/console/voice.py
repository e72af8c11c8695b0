"""Voices, samples, and how a reply will be spoken."""

import dataclasses
import functools
import time
from contextlib import closing
from typing import Any

from starlette.responses import Response

from vocal.audio.files import wav_bytes
from vocal.audio.samples import Audio, join
from vocal.console import host_audio
from vocal.console.draft import MAX_SAMPLE_CHARS, Call
from vocal.console.loaded import engines
from vocal.errors import UnavailableError
from vocal.providers import kokoro, models, registry
from vocal.session import room_lock
from vocal.settings import Settings, checks
from vocal.text.clauses import require_words
from vocal.text.speakable import speakable

MAX_MARKDOWN_CHARS = 100_000
_ADVICE_S = 300


def voices(call: Call) -> dict[str, Any]:
    from vocal.service.client import synthesizer

    settings = call.settings("tts")
    listed = [dataclasses.asdict(voice) for voice in synthesizer(settings).voices()]
    return {"provider": registry.chosen("tts", settings), "voices": listed}


@functools.lru_cache(8)
def _advice(provider: str, language: str, as_of: object) -> dict[str, Any]:
    from vocal.providers.kokoro import speed

    found = speed.advice(Settings(tts_provider=provider, language=language))
    return {"text": found.text if found.is_timed else "", "switchTo": found.switch_to}


def advice(call: Call) -> dict[str, Any]:
    """The timing takes the processor, which an open session needs, so a reload does not repeat it."""
    settings = call.settings("tts")
    as_of = time.monotonic() // _ADVICE_S, models.is_installed(kokoro.CACHE_NAME)
    return _advice(settings.speaking_provider, settings.language, as_of)


def spoken(call: Call) -> dict[str, Any]:
    return {"text": speakable(call.text("text", MAX_MARKDOWN_CHARS), call.settings().pronunciations)}


def synthesize(call: Call) -> Response:
    settings = call.settings("tts")
    is_markdown = bool(call.fields.get("markdown"))
    limit_chars = MAX_MARKDOWN_CHARS if is_markdown else MAX_SAMPLE_CHARS
    text = call.text("text", limit_chars) if "text" in call.fields else settings.sample_text
    words = require_words(speakable(text, settings.pronunciations, verbatim=not is_markdown))
    if len(text) > MAX_SAMPLE_CHARS:  # Most of a long reply may be code, which is not read out.
        checks.require_within(words, MAX_SAMPLE_CHARS)
    engine = engines.synthesizer(settings)
    asked_at, first_s = time.monotonic(), 0.0
    chunks: list[Audio] = []
    with closing(engine.stream(words)) as stream:
        for chunk in stream:
            first_s = first_s or time.monotonic() - asked_at
            chunks.append(chunk)
    if not chunks:
        raise UnavailableError("The voice made no sound for that text.", "Try other text or another voice.")
    if call.fields.get("playOnHost"):
        host_audio.play(chunks, settings)
    audio = Audio(join(chunk.samples for chunk in chunks), chunks[0].rate_hz)
    headers = {"X-First-Audio-Ms": str(round(1000 * first_s))}
    return Response(wav_bytes(audio), media_type="audio/wav", headers=headers)


def hush(call: Call) -> dict[str, Any]:
    room_lock.hush()
    return {}
