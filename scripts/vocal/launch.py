"""How another vocal process is started, and told from one of another version."""

import functools
import os
import shutil
import subprocess
import sys
import zlib

from vocal import __version__, paths
from vocal.errors import UnavailableError

Launch = tuple[list[str], dict[str, str]]
"""The words of a command, and its environment."""
FEW_HEAPS = {"MALLOC_ARENA_MAX": "2"}
"""For a process that lives for hours. glibc gives each thread a heap, and each keeps its largest size."""
SOUND_PROCESS = "vocal.session.sound_process"
_started_ahead: dict[str, "subprocess.Popen[bytes]"] = {}


@functools.cache
def build() -> str:
    """Changes whenever the code does, which `git pull` does without a new version number."""
    stamps = sorted(file.stat().st_mtime_ns for file in paths.PACKAGE_DIR.rglob("*.py"))
    return f"{__version__}+{zlib.crc32(repr(stamps).encode()):08x}"


def find_uv() -> str | None:
    return os.environ.get("UV") or shutil.which("uv")


def command(*arguments: str) -> Launch:
    """`vocal ARGUMENTS` in this Python environment."""
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); from vocal.cli.main import main; main()"
    # -P keeps the working folder, which is the user's repository, off the import path.
    return [sys.executable, "-P", "-c", start, str(paths.PACKAGE_DIR.parent), *arguments], dict(os.environ)


def module(name: str) -> Launch:
    """The `main` of one module, with none of the command line's imports."""
    start = f"import sys; sys.path.insert(0, sys.argv[1]); from {name} import main; main()"
    return [sys.executable, "-P", "-c", start, str(paths.PACKAGE_DIR.parent)], dict(os.environ)


def piped(name: str) -> "subprocess.Popen[bytes]":
    """A process for `module(name)` with pipes for its input and output."""
    words, variables = module(name)
    waiting = _started_ahead.pop(name, None)
    return waiting or subprocess.Popen(words, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def start_ahead(name: str) -> None:
    """Let the next `piped` process do its imports while this one does its own. It ends with its input."""
    _started_ahead[name] = piped(name)


def script(name: str, *arguments: str) -> Launch:
    """One of the scripts, in the environment that its header asks for."""
    uv = find_uv()
    if not uv:
        raise UnavailableError(f"{name} runs through uv, which is not installed.", "Run `pip install uv`.")
    # Under uvx this package sits in uv's cache, which uv refuses to take as a project folder.
    words = [uv, "run", "--quiet", "--project", "/", "--script", str(paths.SCRIPTS_DIR / name), *arguments]
    variables = dict(os.environ)
    if paths.PACKAGE_DIR.parent != paths.SCRIPTS_DIR:
        variables["PYTHONPATH"] = str(_package_alone())
    return words, variables


def _package_alone() -> os.PathLike[str]:
    """A folder from which only vocal's packages can be imported, and none of their neighbours."""
    folder = paths.runtime_dir() / f"package-{paths.PACKAGE_DIR.stat().st_ino}"
    folder.mkdir(exist_ok=True)
    for name in ("vocal", "vocal_bench"):
        link, package = folder / name, paths.PACKAGE_DIR.parent / name
        if link.resolve() != package:
            link.unlink(missing_ok=True)
            link.symlink_to(package)
    return folder
