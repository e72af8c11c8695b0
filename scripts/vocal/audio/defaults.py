"""Which devices are the system's defaults right now. PortAudio only knows those that it started with."""

import ctypes
import functools
import os
import re
import subprocess
import time
from typing import Any

from vocal import environment

_SYSTEM_OBJECT = 1


def _address(selector: bytes) -> Any:
    return (ctypes.c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(b"glob"), 0)


@functools.cache
def _core_audio() -> Any:
    library = ctypes.CDLL("/System/Library/Frameworks/CoreAudio.framework/CoreAudio")
    # Told of no run loop, Core Audio keeps its own. Otherwise its answers would never change.
    none = ctypes.c_void_p()
    library.AudioObjectSetPropertyData(
        _SYSTEM_OBJECT, _address(b"rnlp"), 0, None, ctypes.sizeof(none), ctypes.byref(none)
    )
    return library


def _on_mac(selector: bytes) -> str:
    device, size = ctypes.c_uint32(), ctypes.c_uint32(4)
    _core_audio().AudioObjectGetPropertyData(
        _SYSTEM_OBJECT, _address(selector), 0, None, ctypes.byref(size), ctypes.byref(device)
    )
    return str(device.value)


def current() -> dict[str, str] | None:
    """An id for the `input` and for the `output`, or None where the system does not say."""
    try:
        if environment.is_mac():
            return {"input": _on_mac(b"dIn "), "output": _on_mac(b"dOut")}
        variables = os.environ | {"LC_ALL": "C"}
        said = subprocess.run(
            ["pactl", "info"], env=variables, capture_output=True, text=True, timeout=1
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = dict(re.findall(r"^Default (Source|Sink): (.*)", said, re.MULTILINE))
    return {"input": found["Source"], "output": found["Sink"]} if len(found) == 2 else None


class Watch:
    """Call it as often as you like. It is true once for each change."""

    def __init__(self) -> None:
        self._known = current()
        self._due_at = 0.0

    def __call__(self) -> bool:
        if time.monotonic() < self._due_at:
            return False
        # Asking a sound server costs a process, and it moves open streams by itself meanwhile.
        self._due_at = time.monotonic() + (0.5 if environment.is_mac() else 4)
        before, self._known = self._known, current() or self._known
        return before not in (None, self._known)
