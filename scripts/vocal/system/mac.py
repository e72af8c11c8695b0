"""macOS. Its frameworks are called through ctypes, so that nothing has to be installed for them."""

import ctypes
import os
import platform
import re
import struct
import time
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from vocal.system.base import Advice, Permission, System, printed_by

if TYPE_CHECKING:
    import socket

_MACOS_14 = 23
"""As Darwin numbers it."""
_PERMISSIONS = (Permission.UNDECIDED, Permission.RESTRICTED, Permission.DENIED, Permission.ALLOWED)
"""In the order of AVAuthorizationStatus."""
_SYSTEM_OBJECT = 1
_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES = 0, 1, 76
_MOST_PATH_BYTES = 4096


def _framework(name: str) -> Any:
    return ctypes.CDLL(f"/System/Library/Frameworks/{name}.framework/{name}")


def _address(selector: bytes) -> Any:
    return (ctypes.c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(b"glob"), 0)


class Mac(System):
    advice = Advice(
        no_library="It comes inside the sounddevice package: run `uv cache clean sounddevice`, "
        "or `brew install portaudio`.",
        unreachable="Look for the device under Sound in System Settings.",
        frozen="restart Core Audio with `sudo killall coreaudiod`",
        no_device="Connect one, and choose it under Sound in System Settings.",
        no_signal="Unmute it, open the lid if that is closed, or choose another input in System Settings.",
    )
    defaults_every_s = 0.5
    rss_unit_bytes = 1
    has_say = True

    def __init__(self) -> None:
        self.has_mlx = platform.machine() == "arm64"
        self.has_mlx_voices = self.has_mlx and int(platform.release().partition(".")[0]) >= _MACOS_14

    def name(self) -> str:
        return f"macOS {platform.mac_ver()[0]}"

    def processor(self) -> str:
        return printed_by("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string") or platform.machine()

    def cores(self) -> int:
        return os.cpu_count() or 1

    def uptime_s(self) -> float:
        return time.clock_gettime(time.CLOCK_MONOTONIC)

    def peer_uid(self, connection: "socket.socket") -> int:
        credentials = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES)
        _version, uid = struct.unpack_from("II", credentials)
        return int(uid)

    @cached_property
    def _core_audio(self) -> Any:
        library = _framework("CoreAudio")
        # Told of no run loop, Core Audio keeps its own. Otherwise its answers would never change.
        none = ctypes.c_void_p()
        library.AudioObjectSetPropertyData(
            _SYSTEM_OBJECT, _address(b"rnlp"), 0, None, ctypes.sizeof(none), ctypes.byref(none)
        )
        return library

    def _default(self, selector: bytes) -> str:
        device, size = ctypes.c_uint32(), ctypes.c_uint32(4)
        self._core_audio.AudioObjectGetPropertyData(
            _SYSTEM_OBJECT, _address(selector), 0, None, ctypes.byref(size), ctypes.byref(device)
        )
        return str(device.value)

    def default_devices(self) -> dict[str, str] | None:
        with suppress(OSError):
            return {"input": self._default(b"dIn "), "output": self._default(b"dOut")}
        return None

    def microphone_permission(self) -> Permission:
        """`[AVCaptureDevice authorizationStatusForMediaType:AVMediaTypeAudio]`, which opens no dialog."""
        pointer = ctypes.c_void_p
        with suppress(OSError, ValueError, IndexError):
            audio = pointer.in_dll(_framework("AVFoundation"), "AVMediaTypeAudio")
            objc = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
            objc.objc_getClass.restype = objc.sel_registerName.restype = pointer
            # On Apple Silicon it has to be called with the method's exact signature.
            objc.objc_msgSend.restype, objc.objc_msgSend.argtypes = ctypes.c_long, [pointer] * 3
            if device := objc.objc_getClass(b"AVCaptureDevice"):
                asked = objc.sel_registerName(b"authorizationStatusForMediaType:")
                return _PERMISSIONS[int(objc.objc_msgSend(device, asked, audio))]
        return Permission.UNKNOWN

    def app(self) -> str | None:
        """The one that macOS holds responsible, also under tmux, where no ancestor is an app."""
        path = ctypes.create_string_buffer(_MOST_PATH_BYTES)
        with suppress(OSError, AttributeError):  # Apple does not promise the first of these calls.
            libc = ctypes.CDLL("/usr/lib/libSystem.B.dylib")
            libc.proc_pidpath(libc.responsibility_get_pid_responsible_for_pid(os.getpid()), path, len(path))
        # An editor runs its terminal in a helper app, inside its own bundle.
        outermost = re.search(r"([^/]+)\.app/", path.value.decode(errors="replace"))
        return outermost[1] if outermost else None

    def is_lid_closed(self) -> bool:
        said = printed_by("ioreg", "-r", "-k", "AppleClamshellState", "-d", "1") or ""
        return '"AppleClamshellState" = Yes' in said

    @cached_property
    def _session_prefix(self) -> tuple[str, ...]:
        """`launchctl asuser` is refused in some sessions, so it is tried on a harmless command first."""
        prefix = ("launchctl", "asuser", str(os.getuid()))
        is_desktop = printed_by("launchctl", "managername") == "Aqua"
        return () if is_desktop or printed_by(*prefix, "true") is None else prefix

    def audio_context_prefix(self) -> list[str]:
        return list(self._session_prefix)
