"""What vocal asks of an operating system. The answers given here are those of one that lacks the thing."""

import os
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import socket


class Permission(Enum):
    """To use the microphone."""

    ALLOWED = "allowed"
    UNDECIDED = "not decided yet"
    DENIED = "denied"
    RESTRICTED = "forbidden by whoever manages this machine"
    UNKNOWN = "this system does not say"


@dataclass(frozen=True)
class Advice:
    """The fix for each fault of the sound, in the system's own terms."""

    no_library: str
    unreachable: str
    frozen: str
    no_device: str
    no_signal: str
    """It is also said aloud."""


def printed_by(*words: str, limit_s: float = 5) -> str | None:
    """None if the program is missing, fails or hangs."""
    variables = os.environ | {"LC_ALL": "C"}
    try:
        done = subprocess.run(words, env=variables, capture_output=True, timeout=limit_s, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()


class System(ABC):
    advice: Advice
    defaults_every_s: float
    """How often it is worth asking for `default_devices`."""
    rss_unit_bytes: int
    """Of `ru_maxrss`."""
    has_say = False
    has_mlx = False
    has_mlx_voices = False

    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def processor(self) -> str: ...

    @abstractmethod
    def cores(self) -> int:
        """Those that this process may use."""

    @abstractmethod
    def uptime_s(self) -> float:
        """It goes on while the machine sleeps, which `time.monotonic` does not."""

    @abstractmethod
    def peer_uid(self, connection: "socket.socket") -> int:
        """Whose process is at the other end of a Unix socket."""

    @abstractmethod
    def default_devices(self) -> dict[str, str] | None:
        """An id for the `input` and for the `output` as they are now, or None if the system does not say."""

    def default_microphone(self) -> str | None:
        """A name for it, where PortAudio's is the same for every microphone."""
        return None

    def microphone_permission(self) -> Permission:
        return Permission.UNKNOWN

    def app(self) -> str | None:
        """The app whose permission to use the microphone counts for this process."""
        return None

    def is_lid_closed(self) -> bool:
        """Only where that cuts the built-in microphone off."""
        return False

    def audio_context_prefix(self) -> list[str]:
        return []

    def pid_namespace(self) -> str | None:
        return None

    def silence_sound_library(self) -> None:
        """Keep what PortAudio's back end prints off stderr, which the agent reads."""
        return

    def trim_heap(self) -> None:
        """Hand freed memory back, where the C library would keep it."""
        return

    def lower_session_priority(self, niceness: int) -> None:
        return
