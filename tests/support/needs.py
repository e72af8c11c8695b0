"""Programs that some tests need. Without one they skip, except in CI, where they fail."""

import os
import shutil
from ctypes.util import find_library

import pytest

from vocal_bench.virtual_room import PACKAGES, TOOLS, VirtualRoom


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name, packages):
    return shutil.which(name) or missing(f"{name} is missing: sudo apt install {packages}")


def virtual_room(**options):
    for tool in TOOLS:
        program(tool, PACKAGES)
    if not find_library("portaudio"):
        missing(f"PortAudio is missing: sudo apt install {PACKAGES}")
    return VirtualRoom(**options)
