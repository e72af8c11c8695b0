"""`vocal doctor --room`: plays a sample, listens, and says what to change. No sound is kept."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from vocal.audio import survey
from vocal.audio.microphone import muted
from vocal.audio.samples import Samples, count, join, resampled
from vocal.errors import UnavailableError
from vocal.providers.base import Synthesizer
from vocal.session import room_lock
from vocal.session.links.device import DeviceLink
from vocal.settings import Settings

log = logging.getLogger(__name__)
SAMPLE = "This is a test of your room. When I stop, say a sentence in your usual voice."
_SILENCE_S, _TAIL_S, _USER_S = 1.5, 1.2, 5.0
_MOST_NOISE_DB = -40
_LEAST_VOICE_DB = -45
_LEAST_MARGIN_DB = 15
_MOST_ECHO_OVER_VOICE_DB = 10
_MOST_LEAKED_S = 1.0
_MOST_DELAY_MS = 500


@dataclass(frozen=True)
class Recordings:
    silence: Samples
    sample: Samples
    played: Samples
    user: Samples


def _listen(link: DeviceLink, seconds: float) -> tuple[Samples, Samples]:
    blocks, left = [], count(seconds)
    while left > 0:
        blocks.append(block := link.read())
        left -= len(block.samples)
    return join(block.samples for block in blocks), join(block.reference for block in blocks)


def record(settings: Settings, synthesizer: Synthesizer) -> Recordings:
    chunks = list(synthesizer.stream(SAMPLE))
    with (
        room_lock.held(settings.queue_wait_s),
        DeviceLink(settings.input_device, settings.output_device) as link,
    ):
        link.open_speaker()
        link.open_microphone()
        log.info("Keep quiet until the voice has finished.")
        silence, _ = _listen(link, _SILENCE_S)
        link.speaker.write(join(resampled(chunks, link.speaker.rate_hz)))
        sample, played = _listen(link, link.speaker.pending_s + _TAIL_S)
        log.info("Now say a sentence.")
        return Recordings(silence, sample, played, _listen(link, _USER_S)[0])


class Room:
    """Each check gives what it found, or raises with what to change."""

    def __init__(self, recordings: Recordings) -> None:
        self._heard = recordings
        self._noise_db = survey.noise_db(recordings.silence)
        self._echo = survey.echo(recordings.sample, recordings.played)
        self._voice_db = survey.speech_db(recordings.user)

    def noise(self) -> str:
        if (talk_db := survey.speech_db(self._heard.silence)) is None:
            found = f"{self._noise_db:.0f} dBFS"
        else:
            found = f"{self._noise_db:.0f} dBFS, and talk at {talk_db:.0f} dBFS"
            if self._voice_db is not None and talk_db > self._voice_db - 10:
                raise UnavailableError(
                    f"{found}, which is nearly as loud as you.",
                    "Move closer to the microphone, use a headset, or turn on the setting sharedOffice.",
                )
        if self._noise_db > _MOST_NOISE_DB:
            raise UnavailableError(f"{found}, which is loud.", "Move away from fans, or use a headset.")
        return found

    def echo(self) -> str:
        if not (echo := self._echo):
            return "none, as with headphones"
        found = f"{echo.gain_db:+.0f} dB from speaker to microphone"
        drowns = self._voice_db is not None and echo.level_db > self._voice_db + _MOST_ECHO_OVER_VOICE_DB
        for is_so, problem in (
            (survey.clips(self._heard.sample), "it overloads the microphone"),
            (drowns, "it drowns your voice, so a short interruption will be missed"),
            (echo.leaked_s > _MOST_LEAKED_S, f"{echo.leaked_s:.1f} s of it could not be cancelled"),
        ):
            if is_so:
                raise UnavailableError(
                    f"{found}, and {problem}.",
                    "Turn the speaker down, move it away from the microphone, or use headphones.",
                )
        return f"{found}, and it is cancelled"

    def delay(self) -> str:
        if not self._echo:
            return "no echo to time"
        if self._echo.delay_ms > _MOST_DELAY_MS:
            raise UnavailableError(
                f"{self._echo.delay_ms} ms, so the voice will be slow to stop when you interrupt.",
                "Use a wired speaker or headphones in place of a Bluetooth or network one.",
            )
        return f"{self._echo.delay_ms} ms"

    def level(self) -> str:
        if not self._heard.user.any() and not self._heard.sample.any():
            raise muted()
        if self._voice_db is None:
            return "not measured, as no speech was heard (if you spoke, raise the microphone's volume)"
        margin_db = self._voice_db - self._noise_db
        found = f"your voice is at {self._voice_db:.0f} dBFS, {margin_db:.0f} dB over the noise"
        if survey.clips(self._heard.user):
            raise UnavailableError(f"{found}, and it clips.", "Lower the microphone's volume.")
        if self._voice_db < _LEAST_VOICE_DB or margin_db < _LEAST_MARGIN_DB:
            raise UnavailableError(
                f"{found}, which is faint.", "Move closer to the microphone, or raise its volume."
            )
        return found

    def checks(self) -> dict[str, Callable[[], str]]:
        return {"noise": self.noise, "echo": self.echo, "delay": self.delay, "level": self.level}
