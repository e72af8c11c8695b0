"""The console's token for programs. It is kept, so that they get in after a restart too."""

import logging
import re
from contextlib import suppress
from pathlib import Path

from vocal import files, paths
from vocal.errors import VocalError
from vocal.web.server import new_token

log = logging.getLogger(__name__)


def path() -> Path:
    return paths.data_dir() / "console-token"


def lasting() -> str:
    """A file that is damaged, or that others could read, gets a new token."""
    with suppress(OSError, VocalError):
        stored = files.read_text(path(), limit_bytes=200).strip()
        if re.fullmatch("[0-9a-f]{48}", stored) and not path().stat().st_mode & 0o077:
            return stored
    token = new_token()
    try:
        files.write_text(path(), f"{token}\n", private=True)
    except VocalError as error:
        log.warning("%s So programs need the token in the printed address.", error.message)
    return token
