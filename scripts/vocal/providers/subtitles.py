"""A transcript as SubRip or WebVTT, and its words as JSON."""

import html

from vocal.providers.base import Transcript, Word


def as_json(word: Word) -> dict[str, object]:
    return {
        "word": word.text,
        "start": word.start_s,
        "end": word.end_s,
        "confidence": round(word.confidence, 3),
    }


def _clock(seconds: float, separator: str) -> str:
    whole, ms = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{separator}{ms:03}"


def srt(transcript: Transcript) -> str:
    return "\n".join(
        f"{number}\n{_clock(part.start_s, ',')} --> {_clock(part.end_s, ',')}\n{part.text}\n"
        for number, part in enumerate(transcript.segments, 1)
    )


def vtt(transcript: Transcript) -> str:
    return "WEBVTT\n" + "".join(
        f"\n{_clock(part.start_s, '.')} --> {_clock(part.end_s, '.')}\n"
        f"{html.escape(part.text, quote=False)}\n"
        for part in transcript.segments
    )
