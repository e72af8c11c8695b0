"""Linux, with ALSA and mostly PulseAudio or PipeWire. WSL is one."""

import os
import platform
import re
import struct
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vocal.system.base import Advice, System, printed_by

if TYPE_CHECKING:
    import socket


class Linux(System):
    advice = Advice(
        no_library="Install it: `sudo apt install libportaudio2 libasound2-plugins` "
        "(Fedora, Arch: portaudio).",
        unreachable="Check that the sound server runs (`pactl info`), and what ~/.asoundrc points to.",
        frozen="restart the sound server",
        no_device="Connect one. With PulseAudio, PipeWire or WSL, install libasound2-plugins.",
        no_signal="Unmute it, or check the input in your sound settings.",
    )
    # Asking a sound server costs a process, and it moves open streams by itself meanwhile.
    defaults_every_s = 4.0
    rss_unit_bytes = 1024

    def name(self) -> str:
        with suppress(OSError):
            return f"{platform.freedesktop_os_release()['PRETTY_NAME']}, Linux {platform.release()}"
        return f"Linux {platform.release()}"

    def processor(self) -> str:
        found = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
        return found[1] if found else platform.machine()

    def cores(self) -> int:
        return len(os.sched_getaffinity(0))

    def uptime_s(self) -> float:
        return time.clock_gettime(time.CLOCK_BOOTTIME)

    def peer_uid(self, connection: "socket.socket") -> int:
        from socket import SO_PEERCRED, SOL_SOCKET

        _pid, uid, _gid = struct.unpack("iII", connection.getsockopt(SOL_SOCKET, SO_PEERCRED, 12))
        return int(uid)

    def default_devices(self) -> dict[str, str] | None:
        said = printed_by("pactl", "info", limit_s=1) or ""
        found = dict(re.findall(r"^Default (Source|Sink): (.*)", said, re.MULTILINE))
        return {"input": found["Source"], "output": found["Sink"]} if len(found) == 2 else None

    def default_microphone(self) -> str | None:
        return (self.default_devices() or {}).get("input")

    def pid_namespace(self) -> str | None:
        with suppress(OSError):
            return str(Path("/proc/self/ns/pid").readlink())
        return None

    def silence_sound_library(self) -> None:
        import ctypes

        # ALSA prints every underrun. Real failures come back as errors.
        # The new handler is a C function that does nothing of note, since one in Python would need the GIL.
        with suppress(OSError):
            ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(ctypes.CDLL(None).getpid)

    def trim_heap(self) -> None:
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # musl has none.
            trim(0)

    def lower_session_priority(self, niceness: int) -> None:
        # Most desktops share the processor among sessions first, and look at a process's niceness after.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(niceness))
