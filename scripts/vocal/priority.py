"""Only work that nobody waits for gives way. A turn's models keep the priority of the build beside them."""

import os
from contextlib import suppress
from pathlib import Path

_NICENESS = 10


def lower_for_background() -> None:
    """For a process with a session of its own."""
    os.nice(_NICENESS)
    # Most Linux desktops share the processor among sessions first, and look at a process's niceness after.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(_NICENESS))
