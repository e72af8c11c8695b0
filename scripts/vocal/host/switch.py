"""Whether read-aloud is on. It is a file and not a preference, so that a shell can test it."""

import os
from pathlib import Path

from vocal import files, paths

FORMAT_VERSION = 1


def _flag() -> Path:
    """hooks/read-aloud.sh finds the same place, whichever copy of vocal set it."""
    if os.environ.get("VOCAL_DATA_DIR"):
        return paths.data_dir() / "read-aloud"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "vocal" / "read-aloud"


def is_on() -> bool:
    return _flag().is_file()


def turn(on: bool) -> None:
    _flag().with_suffix(".log").unlink(missing_ok=True)
    if on:
        files.write_text(_flag(), f"{FORMAT_VERSION}\n")
    else:
        _flag().unlink(missing_ok=True)


def last_failure() -> str:
    """What the latest hook wrote to standard error. The agent never sees that."""
    log = _flag().with_suffix(".log")
    return files.read_text(log).strip() if log.is_file() else ""
