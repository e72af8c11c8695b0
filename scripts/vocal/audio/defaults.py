"""Notices that the system's default devices have changed. PortAudio only knows those that it started with."""

import time

from vocal import system


class Watch:
    """Call it as often as you like. It is true once for each change."""

    def __init__(self) -> None:
        self._known = system.here.default_devices()
        self._due_at = 0.0

    def __call__(self) -> bool:
        if time.monotonic() < self._due_at:
            return False
        self._due_at = time.monotonic() + system.here.defaults_every_s
        before, self._known = self._known, system.here.default_devices() or self._known
        return before not in (None, self._known)
