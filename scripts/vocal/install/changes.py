"""The kinds of change that an install makes. Each can show itself before it is made."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vocal import files
from vocal.errors import UnavailableError, VocalError
from vocal.install import jsonc

_COMMAND_S = 120


@dataclass(frozen=True)
class Change:
    shown: str
    make: Callable[[], object]


def text_of(path: Path) -> str:
    """Exactly as it is stored, or empty if there is no such file."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise VocalError(f"{path} is not UTF-8 text.", "Save it again with the UTF-8 encoding.") from None


def value_in(path: Path, keys: Sequence[str]) -> Any:
    try:
        return jsonc.get(text_of(path), keys)
    except (ValueError, RecursionError) as error:
        raise VocalError(f"{path} can't be read: {error}.", "Mend it, then run this again.") from None


def json_value(path: Path, keys: Sequence[str], value: Any) -> list[Change]:
    """None removes it. No other part of the file is shown, since it may hold keys."""
    if value_in(path, keys) == value:
        return []
    old = text_of(path)
    new = jsonc.remove(old, keys) if value is None else jsonc.put(old, keys, value)
    name = ".".join(keys)
    if value is None:
        shown = f"Remove {name} from {path}"
    else:
        shown = f"Set {name} in {path} to {json.dumps(value, ensure_ascii=False)}"
    return [Change(shown, lambda: files.write_text(path, new))]


def command(*words: str) -> list[Change]:
    if not shutil.which(words[0]):
        raise UnavailableError(f"{words[0]} is not on PATH.", "Install it, then run this again.")

    def make() -> None:
        # From the home folder, so that a project's own configuration plays no part.
        done = subprocess.run(
            words,
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_COMMAND_S,
        )
        if done.returncode:
            said = (done.stderr or done.stdout).strip()[-500:]
            raise VocalError(f"{words[0]} failed: {said}", "Mend that, then run this again.")

    return [Change(f"Run {shlex.join(words)}", make)]


def link(path: Path, target: Path) -> list[Change]:
    def make() -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(target)

    return [Change(f"Link {path} to {target}", make)]
