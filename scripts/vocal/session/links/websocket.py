"""The far end of a WebSocket as speaker and microphone, in 16-bit PCM."""

import time
from collections.abc import Callable

from vocal.audio.microphone import Block
from vocal.audio.samples import SPEECH_RATE_HZ, Resampler, from_pcm16, join, silence, to_pcm16
from vocal.audio.speaker import RATE_HZ, Speaker
from vocal.errors import VocalError


class SocketLink:
    """The far microphone is the clock: each block of it is answered with as long a block for the speaker.

    So little speech is ever on its way, an interruption is felt at once, and the echo's delay stays steady.
    """

    duplex = True

    def __init__(
        self,
        receive: Callable[[], bytes | None],
        rate_hz: int,
        send: Callable[[bytes], None] | None = None,
        *,
        live: bool = True,
    ) -> None:
        """`receive` waits for sound at `rate_hz`, and gives None at its end. `send` takes it at 24 kHz."""
        self.speaker, self.live = Speaker(RATE_HZ), live
        self._receive, self._send, self._rate_hz = receive, send, rate_hz
        self._heard = Resampler(rate_hz, SPEECH_RATE_HZ, live=True)
        self._played = Resampler(RATE_HZ, SPEECH_RATE_HZ, live=True)
        self._reference = silence(0)
        self._received = self._sent = 0

    def read(self) -> Block | None:
        if (pcm := self._receive()) is None:
            return None
        if len(pcm) % 2:
            raise VocalError("The audio is not 16-bit PCM.", "Send whole samples.")
        at, samples = time.monotonic(), self._heard.feed(from_pcm16(pcm))
        self._received += len(pcm) // 2
        if self._send and (due := self._received * RATE_HZ // self._rate_hz - self._sent):
            self._sent += due
            speech, cues = self.speaker.pull(due)
            self._send(to_pcm16(speech + cues))
            self._reference = join([self._reference, self._played.feed(speech)])
        # The two resamplers hold back different amounts, so the reference can be short at first.
        reference = join([silence(max(0, len(samples) - len(self._reference))), self._reference])
        self._reference = reference[len(samples) :]
        return Block(samples, reference[: len(samples)], at)
