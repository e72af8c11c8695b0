"""`vocal bench turn`: live turns through a session, beside a fixed-silence baseline in the same run."""

from collections.abc import Callable

from vocal_bench.turn import playback, reading, session
from vocal_bench.turn.run import Run

PARTS: dict[str, Callable[[Run], None]] = {
    "talk": session.talk,
    "talk-busy": session.busy_talk,
    "commands": session.commands,
    "interruption": playback.interruption,
    "stalls": playback.stalls,
    "launch": playback.launch,
    "next": reading.next_step,
    "idle": session.idle,
    "hooks": session.hooks,
}
