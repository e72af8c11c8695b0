"""Asks the recogniser about the phrases that the core listens for."""

from vocal.audio.samples import Samples
from vocal.identity import scoring
from vocal.providers.base import Judge, Transcriber, Transcript
from vocal.turn import address, consent, controls, following, meaning
from vocal.turn.phrases import is_protest


def margins(
    transcriber: Transcriber, samples: Samples, heard: Transcript, listened: meaning.Listened
) -> dict[str, float]:
    """Empty where `heard` leaves no doubt, or the recogniser can't say. `heard` is of these very samples."""
    text, name, phrases = heard.text, listened.name, listened.phrases
    is_asked = phrases == meaning.PERMISSION
    is_plain = consent.of(text, name) if is_asked else address.is_call_to_stop(text, name)
    if phrases == meaning.OVER_A_REPLY:
        is_plain = following.is_following(text) or is_protest(text) or controls.find(text, name)
    if is_plain or not isinstance(transcriber, Judge):
        return {}
    # Consent is never hinted at.
    expected = phrases != meaning.ANSWER
    found = scoring.whole(transcriber, samples, heard, phrases, expected=expected, hinted=not is_asked)
    if doubt := meaning.name_in_doubt(text, name):
        found |= scoring.opening(transcriber, samples, *doubt, address.proper(name))
    return found
