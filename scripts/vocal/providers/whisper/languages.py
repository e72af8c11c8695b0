"""Which language is spoken, and whether it is another than the one that was set."""

import json
import time
from contextlib import suppress
from pathlib import Path

from vocal import files, paths
from vocal.providers.whisper import coverage
from vocal.providers.whisper.window import Stretch

_FORMAT_VERSION = 1
_MEMORY_S = 15 * 60
_TELLING_S = 3.0
"""Less audio than this is too little to tell a language by."""
_PREFERENCE = 200
"""How many times likelier another language must seem for a brief answer to be taken in it."""
_CAPTION = "(speaking in foreign language)"
_CAPTION_LOGPROB = -8.0
_BRIEF_CAPTION_LOGPROB = -6.0
"""A few words of jargon sound foreign too."""
_LEAST_SPEECH_S = 1.2


def _memory() -> Path:
    # A file, since each turn of a conversation may be a process of its own.
    return paths.runtime_dir() / "language.json"


def _so_far() -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(_memory().read_bytes())
        if saved["version"] == _FORMAT_VERSION and time.time() - _memory().stat().st_mtime < _MEMORY_S:
            return str(saved["language"])
    return None


def detect(stretch: Stretch) -> str:
    """A brief answer is taken to be in the language of the conversation so far."""
    shares = stretch.model.detect(stretch.encoded)
    likeliest = max(shares, key=shares.__getitem__)
    if stretch.duration_s < _TELLING_S or shares[likeliest] < 0.5:
        so_far = _so_far()
        return so_far if so_far and shares.get(so_far, 0) * _PREFERENCE > shares[likeliest] else likeliest
    with suppress(OSError), files.staged(_memory()) as staging:
        staging.write_text(json.dumps({"version": _FORMAT_VERSION, "language": likeliest}))
    return likeliest


def is_another(stretch: Stretch, language: str) -> bool:
    if (speech_s := coverage.speech_s(stretch)) < _LEAST_SPEECH_S:
        return False
    if len(stretch.model.languages) > 1:
        shares = stretch.model.detect(stretch.encoded)
        return stretch.duration_s >= _TELLING_S and shares[language] < 0.05 and max(shares.values()) > 0.7
    # An English model can't name a language, but has learnt from subtitles how to caption one.
    least = _CAPTION_LOGPROB if speech_s >= 2 * _LEAST_SPEECH_S else _BRIEF_CAPTION_LOGPROB
    caption = stretch.follow("en", "", _CAPTION)
    return caption is not None and sum(caption.logprobs) > least
