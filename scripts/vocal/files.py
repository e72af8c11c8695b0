"""Reading users' text files, and replacing files atomically."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from vocal.errors import VocalError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def read_text(path: Path | str, *, limit_bytes: int = 4_000_000, errors: str = "strict") -> str:
    """A UTF-8 file, or stdin for "-", without its BOM and with "\\n" line ends."""
    name = "Standard input" if path == "-" else str(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as source:
            raw = source.read(limit_bytes + 1)
    except OSError as error:
        raise VocalError(f"Can't read {name}: {error.strerror}.", "Check the path.") from error
    if len(raw) > limit_bytes:
        raise VocalError(f"{name} is over the limit of {limit_bytes:,} bytes.", "Split it into parts.")
    try:
        text = raw.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        raise _not_utf8(name, error.object.count(b"\n", 0, error.start) + 1) from error
    if "\0" in text:
        raise _not_utf8(name, text.count("\n", 0, text.index("\0")) + 1)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _not_utf8(name: str, line: int) -> VocalError:
    return VocalError(f"{name} is not UTF-8 text, at line {line}.", "Save it again with the UTF-8 encoding.")


def _cannot_write(path: Path, error: OSError) -> VocalError:
    fix = "Free some space, or choose another folder." if error.errno in NO_ROOM else "Choose another folder."
    return VocalError(f"Can't write {path}: {error.strerror}.", fix)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a new name beside `path`, and move that file over `path` only if the block succeeds."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise VocalError(f"{path} is not a regular file.", "Give the name of a file to write.")
    staging = path.with_name(f".vocal-{os.urandom(6).hex()}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        staging.touch()
    except OSError as error:
        raise _cannot_write(path, error) from error
    try:
        if path.exists():
            staging.chmod(path.stat().st_mode)
        yield staging
        staging.replace(path)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise _cannot_write(path, error) from error
    finally:
        staging.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Replace `path` atomically. A private file is readable by its owner alone."""
    with staged(path) as staging:
        if private:
            staging.chmod(0o600)
        staging.write_text(text, encoding="utf-8")
