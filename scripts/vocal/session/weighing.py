"""Asks the recogniser about the phrases that the core listens for."""

from contextlib import suppress

from vocal.audio.samples import Samples
from vocal.errors import VocalError
from vocal.hearing.voice import scoring
from vocal.providers.base import Judge, Transcriber, Transcript
from vocal.turn import address, consent, controls, following, meaning
from vocal.turn.phrases import is_protest


def margins(
    transcriber: Transcriber, samples: Samples, heard: Transcript, listened: meaning.Listened
) -> dict[str, float]:
    """Empty where `heard` leaves no doubt, or the recogniser can't say. `heard` is of these very samples."""
    text, name, phrases = heard.text, listened.name, listened.phrases
    if not isinstance(transcriber, Judge) or _is_plain(text, listened):
        return {}
    hints = () if phrases == meaning.PERMISSION else set(phrases) - set(meaning.CONSENTS)
    with suppress(VocalError):  # The free transcript still stands.
        found = scoring.whole(
            transcriber, samples, heard, phrases, expected=phrases != meaning.ANSWER, hints=hints
        )
        if doubt := meaning.name_in_doubt(text, name):
            found |= scoring.opening(transcriber, samples, *doubt[:2], address.proper(name))
        return found
    return {}


def _is_plain(text: str, listened: meaning.Listened) -> bool:
    """Whether it already is something that matters, such as "Yeah" or "Hang on"."""
    name = listened.name
    if listened.phrases == meaning.OVER_A_REPLY:
        return following.is_following(text) or is_protest(text) or bool(controls.find(text, name))
    if listened.phrases == meaning.ANSWER:  # A refusal of more words may be a slip for "Stop vocal mode".
        return consent.of(text, name) not in (None, consent.Consent.NO_BECAUSE)
    is_answer = listened.phrases == meaning.PERMISSION and consent.of(text, name)
    return bool(is_answer) or address.is_call_to_stop(text, name)
