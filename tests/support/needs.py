"""What some tests need. Without it they skip, except in CI on Linux, where tests/run installs all of it."""

import os
import shutil
import sys
from ctypes.util import find_library

import pytest

from vocal_bench.virtual_room import PACKAGES, TOOLS, VirtualRoom

IS_LINUX = sys.platform == "linux"


def missing(reason):
    (pytest.fail if os.environ.get("CI") and IS_LINUX else pytest.skip)(reason)


def linux(what):
    if not IS_LINUX:
        pytest.skip(f"{what} needs Linux")


def program(name, packages):
    how = f"sudo apt install {packages}" if IS_LINUX else "tests/run installs it only on Linux"
    return shutil.which(name) or missing(f"{name} is missing: {how}")


def chromium():
    """Without its tabs and toolbars where that is installed. Drawing them costs a second for each test."""
    return shutil.which("chromium-headless-shell") or program("chromium", "chromium")


def no_devices():
    """Variables under which a command finds no microphone and no speaker. A Mac would open its real ones."""
    linux("hiding the sound devices")
    return {"PULSE_SERVER": "unix:/dev/null"}


def virtual_room(**options):
    linux("a virtual microphone and speaker")
    for tool in TOOLS:
        program(tool, PACKAGES)
    if not find_library("portaudio"):
        missing(f"PortAudio is missing: sudo apt install {PACKAGES}")
    return VirtualRoom(**options)
