"""The cloud providers' SDKs, which the launcher's environment leaves out until one is first used."""

import importlib
import importlib.metadata
import importlib.util
import logging
import platform
import subprocess
import sys
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

from vocal import launch, paths
from vocal.errors import UnavailableError

log = logging.getLogger(__name__)
REQUIREMENTS = {
    "anthropic": ["anthropic>=2.25,<3"],
    "elevenlabs": [
        "elevenlabs>=2.85,<3",
        "cryptography<49; sys_platform == 'darwin' and platform_machine == 'x86_64'",
    ],
    "openai": ["openai>=3.76,<4"],
}
"""tests/test_packaging.py keeps these equal to the package's."""


def _fetch(name: str, pins: str, folder: Path) -> None:
    fix = f"Check the network, or run `pip install '{REQUIREMENTS[name][0]}'` in vocal's environment."
    if not (uv := launch.find_uv()):
        raise UnavailableError(f"The {name} library is missing, and there is no uv to fetch it.", fix)
    log.info("Fetching the %s library. This happens once.", name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
        target = ["--python", sys.executable, "--target", f"{staging}/new", "--constraints", "-"]
        words = [uv, "pip", "install", "--quiet", *target, *REQUIREMENTS[name]]
        # Not from the user's project, whose own uv settings would apply.
        done = subprocess.run(words, input=pins, cwd=staging, capture_output=True, text=True)
        if done.returncode:
            raise UnavailableError(f"Can't fetch the {name} library: {done.stderr.strip()[-300:]}", fix)
        with suppress(OSError):  # Another process was quicker.
            Path(staging, "new").rename(folder)


def require(name: str) -> None:
    """Make that SDK importable. It goes to a folder of the cache, and no environment is changed."""
    if importlib.util.find_spec(name):
        return
    # Whatever it shares with this environment is imported from here, so it has to fit those versions.
    pins = "\n".join(sorted({f"{one.name}=={one.version}" for one in importlib.metadata.distributions()}))
    fit = repr((REQUIREMENTS[name], pins, sys.implementation.cache_tag, platform.machine()))
    folder = paths.cache_dir() / "sdks" / f"{name}-{zlib.crc32(fit.encode()):08x}"
    if not folder.exists():
        _fetch(name, pins, folder)
    sys.path.append(str(folder))
    importlib.invalidate_caches()
