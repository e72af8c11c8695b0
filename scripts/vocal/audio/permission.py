"""The system's leave to use the microphone. Without it a stream opens all the same, and gives zeros."""

import logging
import threading
import time
from contextlib import closing

from vocal import system
from vocal.audio import devices
from vocal.errors import UnavailableError
from vocal.system.base import Permission

log = logging.getLogger(__name__)
DIALOG_S = 60.0
_LOOK_S = 0.1


def require(device: str | None) -> Permission:
    """Raises unless the microphone may be used. If the user has not decided, they are asked now."""
    found = system.here.microphone_permission()
    if found is Permission.UNDECIDED:
        found = _ask(device)
    if found in (Permission.ALLOWED, Permission.UNKNOWN):
        return found
    app = _app()
    fixes = {
        Permission.UNDECIDED: "Try again, and click Allow. Some apps never ask, so if no dialog came, "
        f"run vocal from Terminal. {devices.IN_BROWSER}",
        Permission.DENIED: f"Allow {app} in System Settings, Privacy & Security, Microphone, and restart it.",
        Permission.RESTRICTED: "Ask them to allow it.",
    }
    raise UnavailableError(f"The microphone permission of {app} is {found.value}.", fixes[found])


def _app() -> str:
    return system.here.app() or "the app that runs vocal"


def _ask(device: str | None) -> Permission:
    """Starting a stream brings the dialog up, and may block until that is answered.

    The stream is not kept, since one that began before the answer may never give sound.
    """
    devices.find("input", device)  # With no microphone there is no dialog to wait for.
    log.warning("Click Allow in the dialog that asks whether %s may use the microphone.", _app())
    has_sound, deadline = threading.Event(), time.monotonic() + DIALOG_S
    try:
        stream = devices.Stream(
            "input", device, lambda block: has_sound.set() if block.any() else None, DIALOG_S
        )
        with closing(stream):
            stream.start()
            while system.here.microphone_permission() is Permission.UNDECIDED and time.monotonic() < deadline:
                if has_sound.wait(_LOOK_S):
                    return Permission.ALLOWED
    except UnavailableError as error:
        log.debug("%s", error.message)  # Where the permission is not the cause, the next stream says so.
    return system.here.microphone_permission()
