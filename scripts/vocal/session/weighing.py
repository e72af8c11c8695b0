"""Asks the recogniser about the phrases that the core listens for."""

from vocal.audio.samples import Samples
from vocal.identity import scoring
from vocal.providers.base import Judge, Transcriber, Transcript
from vocal.turn import address, consent, meaning


def margins(
    transcriber: Transcriber, samples: Samples, heard: Transcript, listened: meaning.Listened
) -> dict[str, float]:
    """Empty where `heard` leaves no doubt, or the recogniser can't say. `heard` is of these very samples."""
    if not isinstance(transcriber, Judge) or address.after_name(heard.text, listened.name) is not None:
        return {}
    # Consent is never hinted at, and "Yeah" and "Nope" need no rewording.
    is_asked = listened.phrases == meaning.PERMISSION
    is_answer = is_asked and consent.of(heard.text, listened.name)
    found = (
        {} if is_answer else scoring.whole(transcriber, samples, heard, listened.phrases, hinted=not is_asked)
    )
    if doubt := meaning.name_in_doubt(heard.text, listened.name):
        found |= scoring.opening(transcriber, samples, *doubt, address.proper(listened.name))
    return found
