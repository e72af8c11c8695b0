"""Reading users' text files, replacing files atomically, and keeping the data folder private."""

import errno
import functools
import os
import re
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from vocal import paths, system
from vocal.errors import VocalError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_STAGING = re.compile(r"\.vocal-(?:(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9})-)?[0-9a-f]{12}(\.[^.]*)?")
_ABANDONED_S = 24 * 3600
"""How long a staging file is left alone when its process can't be asked after, as on a shared disk."""
_USERS_DATA = (
    *("preferences.json", "profiles.toml", "llm-levels.json", "lessons.sqlite", "read-aloud"),
    *("outputs", "voices", "kept"),
)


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


def require_version(stored: object, supported: int, name: object) -> None:
    """Only a larger number is blamed on a newer vocal. "1" in quotes can only mean 1."""
    number = re.fullmatch(r"(\d{1,9})(\.0)?", str(stored))
    if number and int(number[1]) > supported:
        raise VocalError(f"{name} was written by a newer vocal.", "Update vocal.")
    if not number or int(number[1]) != supported:
        raise VocalError(f"The formatVersion of {name} is not valid.", f"Set it to {supported}.")


def keep_data_private() -> None:
    """Close what an earlier release or an editor left open to other users.

    The folder itself is left as it is, since in a clone it also holds the shipped tables.
    """
    folder = paths.data_dir()
    for name in _USERS_DATA:
        with suppress(OSError):
            found = (folder / name).lstat()
            if found.st_mode & 0o077 and found.st_uid == os.getuid() and not stat.S_ISLNK(found.st_mode):
                (folder / name).chmod(found.st_mode & 0o700)


def _is_users_data(path: Path) -> bool:
    return path.resolve().is_relative_to(paths.data_dir().resolve())


def make_folder(folder: Path) -> None:
    """With its parents. The data folder and those in it are the user's alone."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_folder(folder.parent)
        folder.mkdir(0o700 if _is_users_data(folder) else 0o777, exist_ok=True)


@functools.cache
def _machine() -> str:
    """The same for two processes only if a pid means the same to both, which it does not across sandboxes."""
    names = [os.uname().nodename, *filter(None, [system.here.pid_namespace()])]
    return f"{zlib.crc32(repr(names).encode()):08x}"


def _is_abandoned(entry: Path, name: re.Match[str]) -> bool:
    if name["machine"] != _machine():
        return time.time() - entry.lstat().st_mtime > _ABANDONED_S
    try:
        os.kill(int(name["pid"]), 0)
    except ProcessLookupError:
        return True
    return False


@functools.cache
def _sweep(folder: Path) -> None:
    """Remove what killed saves left. Once in a process, or a batch would list its folder for every clip."""
    for entry in folder.glob(".vocal-*"):
        with suppress(OSError):
            if (name := _STAGING.fullmatch(entry.name)) and _is_abandoned(entry, name):
                if stat.S_ISDIR(entry.lstat().st_mode):
                    import shutil

                    shutil.rmtree(entry)
                else:
                    entry.unlink()


def staging_name(folder: Path, suffix: str = "") -> Path:
    """A new hidden name in `folder`. If this process is killed, the next save there removes what it left."""
    make_folder(folder)
    _sweep(folder)
    return folder / f".vocal-{_machine()}-{os.getpid()}-{os.urandom(6).hex()}{suffix}"


@contextmanager
def staged(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a new name beside `path`, and move that file over `path` only if the block succeeds.

    A private file is readable by its owner alone, and so is any in the data folder.
    """
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise VocalError(f"{path} is not a regular file.", "Give the name of a file to write.")
    private = private or _is_users_data(path)
    try:
        staging = staging_name(path.parent, path.suffix)
        staging.touch(0o600 if private else 0o666)
    except OSError as error:
        raise _cannot_write(path, error) from error
    try:
        if path.exists() and not private:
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
    """Replace `path` atomically."""
    with staged(path, private=private) as staging:
        staging.write_text(text, encoding="utf-8")
