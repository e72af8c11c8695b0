"""Listening for a fixed time."""

from collections.abc import Callable, Sequence

from vocal.audio.microphone import Microphone, muted
from vocal.audio.samples import count, join, peak
from vocal.errors import VocalError
from vocal.providers import longform
from vocal.providers.base import Transcriber
from vocal.session import rescue, room_lock
from vocal.settings import Settings
from vocal.text import fillers
from vocal.turn.result import Turn, TurnError


def hear(
    transcriber: Transcriber, settings: Settings, terms: Sequence[str], on_listening: Callable[[], None]
) -> str:
    """The words in the next `record_seconds`."""
    transcriber.load()
    blocks, failure = [], None
    with room_lock.held(settings.queue_wait_s), Microphone(settings.input_device) as microphone:
        blocks.append(microphone.read().samples)
        on_listening()
        left = count(settings.record_seconds)
        try:
            while left > 0:
                blocks.append(microphone.read().samples)
                left -= len(blocks[-1])
        except VocalError as error:
            failure = error
    samples = join(blocks)
    if not peak(samples):
        raise failure or muted()
    try:
        text = longform.transcribe_blocks([samples], transcriber, terms).text
    except Exception as error:
        raise rescue.keep(samples, error) from error
    if failure:
        turn = Turn("speech", text, text)
        turn.fail(failure)
        raise TurnError(turn) from failure
    return "" if fillers.is_noise(text) else text
