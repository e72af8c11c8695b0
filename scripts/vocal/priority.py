"""Only work that nobody waits for gives way. A turn's models keep the priority of the build beside them."""

import os

from vocal import system

_NICENESS = 10


def lower_for_background() -> None:
    """For a process with a session of its own."""
    os.nice(_NICENESS)
    system.here.lower_session_priority(_NICENESS)
