"""A browser as speaker and microphone, over a network that may be slow, uneven or down for a while.

The page's sound card is the clock. It sends a numbered block every 20 ms, and each is answered with a block
for its speaker. It also says which answer it was playing meanwhile, so the echo canceller's reference lines
up with the microphone whatever the network does. While no blocks come, the conversation stands still.
"""

import enum
import struct
import threading
import time
from collections import OrderedDict, deque
from dataclasses import dataclass

from vocal.audio.microphone import Block
from vocal.audio.samples import SPEECH_RATE_HZ, Resampler, Samples, count, from_pcm16, join, silence, to_pcm16
from vocal.audio.speaker import RATE_HZ, Speaker
from vocal.errors import VocalError

BLOCK_S = 0.02
HEADER = struct.Struct("<III")
"""From the page: the block's number, the number of the answer that played during it or 0, and its flags.
16-bit samples at 16 kHz follow, unless the microphone is shut."""
ANSWER = struct.Struct("<I")
"""To the page: the number of the block that is answered. Samples at 24 kHz follow, unless all are zero."""
GRACE_S = 10.0
"""How long a page that has gone quiet is waited for, before an utterance is ended without it."""
_HEARD, _PLAYED = count(BLOCK_S), count(BLOCK_S, RATE_HZ)
_CLOSING_SILENCE_BLOCKS = 250
"""Enough to end any utterance, and the time in which it could be continued."""
_BEHIND_BLOCKS = 25
_MOST_BLOCKS = 10_000
_MOST_ANSWERS = 500


class Flag(enum.IntFlag):
    HELD = 1
    """The user is holding the talk button."""
    LATE = 2
    """The page is behind, so its answer is to carry no speech."""


@dataclass(frozen=True)
class Piece:
    samples: Samples | None
    """None where the page sent no sound, or was not there."""
    played: Samples
    at: float
    is_held: bool = False
    is_filler: bool = False
    """It stands in for a page that has gone."""


class BrowserLink:
    """The server's thread calls `attach`, `exchange` and `detach`. The loop reads."""

    duplex = True

    def __init__(self) -> None:
        self.speaker = Speaker(RATE_HZ)
        self.stream: str | None = None
        """Names the page whose sound this is. None while there is none to wait for."""
        self._changed = threading.Condition()
        self._pieces: deque[Piece] = deque()
        self._answers: OrderedDict[int, Samples] = OrderedDict()
        self._numbered: tuple[str, int] = ("", 0)
        self._heard_at = 0.0
        self._resampler = Resampler(RATE_HZ, SPEECH_RATE_HZ, live=True)
        self._reference = silence(0)

    @property
    def live(self) -> bool:
        """Sound that was held up is heard like a recording, so that no pause in it passes unjudged."""
        return len(self._pieces) < _BEHIND_BLOCKS

    @property
    def has_unread(self) -> bool:
        return bool(self._pieces)

    @property
    def quiet_s(self) -> float:
        """Since the last block came."""
        return time.monotonic() - self._heard_at

    def attach(self, stream: str) -> None:
        """A page that comes back under the same name goes on where it left off."""
        with self._changed:
            if stream != self._numbered[0]:
                self.detach()
                self._numbered = stream, 0
                self._answers.clear()
            self.stream, self._heard_at = stream, time.monotonic()

    def detach(self) -> None:
        """No more is coming from that page, so what it has sent is heard to its end."""
        with self._changed:
            if self.stream is not None:
                self.stream = None
                filler = Piece(None, silence(_PLAYED), time.monotonic(), is_filler=True)
                self._pieces.extend([filler] * _CLOSING_SILENCE_BLOCKS)
                self._changed.notify()

    def exchange(self, frame: bytes) -> bytes:
        """Take a block from the attached page, and give its answer."""
        if len(frame) not in (HEADER.size, HEADER.size + 2 * _HEARD):
            raise VocalError("The page sent a block of the wrong size.", "Reload it.")
        number, played, flags = HEADER.unpack_from(frame)
        with self._changed:
            stream, latest = self._numbered
            self.stream, self._heard_at = stream, time.monotonic()
            if number <= latest or len(self._pieces) >= _MOST_BLOCKS:
                return ANSWER.pack(number)
            self._numbered = stream, number
            pcm = frame[HEADER.size :]
            reference = self._answers.pop(played, silence(_PLAYED))
            is_held = bool(flags & Flag.HELD)
            self._pieces.append(Piece(from_pcm16(pcm) if pcm else None, reference, self._heard_at, is_held))
            self._changed.notify()
        if flags & Flag.LATE:
            return ANSWER.pack(number)
        if played:
            self.speaker.latency_s = min(max(number - played, 0), _BEHIND_BLOCKS) * BLOCK_S
        speech, cues = self.speaker.pull(_PLAYED)
        if not (speech.any() or cues.any()):
            return ANSWER.pack(number)
        self._answers[number] = speech
        if len(self._answers) > _MOST_ANSWERS:
            self._answers.popitem(last=False)
        return ANSWER.pack(number) + to_pcm16(speech + cues)

    def read(self) -> Block:
        """It is empty while nothing comes."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._pieces, 0.05):
                if self.stream is not None and self.quiet_s > GRACE_S:
                    self.detach()
                is_away = self.stream is None and not self._pieces
                return Block(silence(0), silence(0), time.monotonic(), is_away=is_away)
            piece = self._pieces.popleft()
            at = min(piece.at, time.monotonic() - len(self._pieces) * BLOCK_S)
        reference = join([self._reference, self._resampler.feed(piece.played)])
        # The resampler holds a little back at first.
        reference = join([silence(max(0, _HEARD - len(reference))), reference])
        self._reference = reference[_HEARD:]
        samples = silence(_HEARD) if piece.samples is None else piece.samples
        return Block(samples, reference[:_HEARD], at, piece.samples is None, piece.is_held, piece.is_filler)
