"""What is measured in 32 ms of the microphone. It holds no sound, so it may be written down."""

from dataclasses import dataclass

from vocal.audio.samples import count

ONSET_FRAMES, PAUSE_FRAMES = 2, 3
"""Speech begins after this many voiced frames, and pauses after this many others."""
LIKELY_VOICE, SURE_VOICE, NO_ECHO = count(0.04), count(0.08), count(0.3)
"""Steps of `beyond_echo`. Short of the last, a later look may take back what an earlier one found."""


@dataclass(frozen=True)
class Frame:
    at: float
    """When it came in, on the monotonic clock."""
    probability: float
    """That it is speech."""
    level_db: float
    beyond_echo: int = NO_ECHO
    """The samples of the latest burst of speech that our own voice can't account for."""
    has_signal: bool | None = True
    """False for exact zeros. None where it tells nothing of a microphone: that is shut, or it is a file."""
    is_masked: bool = False
    """An echo canceller may be hiding some of the user's voice."""
    is_half_duplex: bool = False
    is_elsewhere: bool = False
    """Another vocal has the room, so this is its voice or the answer to it."""
