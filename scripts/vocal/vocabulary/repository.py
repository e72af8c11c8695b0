"""Reads names from a repository. git decides what is ignored, and no secrets file is opened."""

import logging
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from vocal import paths

log = logging.getLogger(__name__)
_MAX_CHANGES = 500
_SOURCE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|swift|[ch](?:pp|xx)?|cc|mm?|cs|fs|rb|php|lua|"
    r"dart|exs?|erl|hs|ml|clj|jl|[rR]|zig|nim|sh|sql|proto|graphql)$"
)
_PRIVATE = re.compile(
    r"(?:^|/)(?:\.env(?!\w)|\.envrc|\.(?:ssh|aws|gnupg|kube|netrc|npmrc|pypirc|pgpass|htpasswd)|id_(?:[rd]sa|e[cd]))"
    r"|secret|credential|passw(?:or)?ds?(?:\.\w+)?$|(?:api|private)[_-]?keys?\.|local_settings"
    r"|\.(?:env|pem|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate)$",
    re.IGNORECASE,
)
_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third_party|\.?venv|site-packages|__pycache__)/|\.min\."
)
# Text in quotes and comments is data, and may be a password.
_DATA_OR_NAME = re.compile(
    r'''""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)|/\*.*?(?:\*/|\Z)|(?:\#(?!define)|//)[^\n]*'''
    r"""|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|`[^`]*`?"""
    r"|\b(?:(def|class|function|fn|func|fun|struct|enum|interface|trait|type)[ \t]+"
    r"(?:\([\w *]{1,60}\) )?)?([A-Za-z_]\w*)",
    re.DOTALL | re.ASCII,
)
_COMPOUND = re.compile(r"[A-Za-z\d]_+[A-Za-z\d]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")


@dataclass(frozen=True)
class Status:
    commit: str = ""
    branch: str = ""
    changed: tuple[tuple[int, str], ...] = ()
    """The time in nanoseconds and the path of each changed file, the latest first."""


def is_compound(name: str) -> bool:
    """Whether `name` joins words as only code does."""
    return bool(_COMPOUND.search(name))


def find_root(folder: Path) -> Path | None:
    """The working tree that holds `folder`, else the folder itself. A home folder is not a project."""
    folder = folder.resolve()
    root = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
    return next((found for found in (root, folder) if not Path.home().resolve().is_relative_to(found)), None)


def _git(root: Path, *arguments: str, timeout_s: float) -> str:
    # The agent is at work here too, so take no lock that would make its own git fail.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(root)]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        if not (root / ".git").exists():
            # An empty repository elsewhere lets git apply .gitignore to a plain folder.
            empty = paths.runtime_dir() / "empty.git"
            if not (empty / "HEAD").exists():
                subprocess.run(["git", "init", "--bare", empty], capture_output=True, env=variables)
            command += [f"--git-dir={empty}", "--work-tree=."]
        done = subprocess.run(
            [*command, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=variables,
            timeout=timeout_s,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        log.debug("No names from git: %s", error)
        return ""
    return done.stdout.decode(errors="replace")


def _is_wanted(path: str) -> bool:
    return bool(path) and path.isprintable() and not _PRIVATE.search(path) and not _NOT_OURS.search(path)


def files(root: Path, *, tracked: bool) -> list[str]:
    def listed(*flags: str) -> list[str]:
        return _git(root, "ls-files", "-z", "--exclude-standard", *flags, timeout_s=30).split("\0")

    ignored = set(listed("--cached", "--ignored")) if tracked else set()
    return [
        path
        for path in listed("--cached" if tracked else "--others")
        if path not in ignored and _is_wanted(path)
    ]


def status(root: Path, *, timeout_s: float) -> Status:
    flags = (
        "--porcelain=v2",
        "-z",
        "--branch",
        "--no-ahead-behind",
        "--no-renames",
        "--ignore-submodules",
        "-uall",
    )
    headers, changed, tracked = {}, {}, []
    for line in _git(root, "status", *flags, timeout_s=timeout_s).split("\0", _MAX_CHANGES)[:-1]:
        if line.startswith("#"):
            headers[line.split()[1]] = line.split()[2]
        elif _is_wanted(path := line.split(" ", {"1": 8, "u": 10}.get(line[0], 1))[-1]):
            tracked += [f":(literal){path}"] if line[0] != "?" else []
            with suppress(OSError):
                changed[path] = (root / path).lstat().st_mtime_ns
    if tracked:
        ignored = _git(root, "ls-files", "-zci", "--exclude-standard", "--", *tracked, timeout_s=timeout_s)
        for path in ignored.split("\0"):
            changed.pop(path, None)
    branch = headers.get("branch.head", "") if (root / ".git").exists() else ""
    latest_first = sorted(((time_ns, path) for path, time_ns in changed.items()), reverse=True)
    return Status(headers.get("branch.oid", ""), branch.replace("(detached)", ""), tuple(latest_first))


def branches(root: Path) -> set[str]:
    """The latest local and remote ones, without the remote's name."""
    flags = ("--count=200", "--sort=-committerdate", "--format=%(refname)", "refs/heads", "refs/remotes")
    listed = _git(root, "for-each-ref", *flags, timeout_s=10).split()
    return {re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref) for ref in listed} - {"HEAD"}


def branches_changed_ns(root: Path) -> int:
    """When a branch was last made or deleted, which is found without running git."""
    folders = islice((folder for folder, _, _ in os.walk(root / ".git" / "refs")), 100)
    with suppress(OSError):
        return max((Path(folder).stat().st_mtime_ns for folder in folders), default=0)
    return 0


def source(root: Path, path: str, limit_bytes: int) -> str:
    """The start of a source file, and nothing for any other file."""
    return read(root, path, limit_bytes) if _SOURCE.search(path) else ""


def read(root: Path, path: str, limit_bytes: int) -> str:
    """The start of a regular file. A link could lead to a secret."""
    file = root / path
    try:
        if file.is_symlink() or not file.is_file():
            return ""
        with file.open("rb") as opened:
            return opened.read(limit_bytes).decode("utf-8-sig", errors="replace")
    except OSError:
        return ""


def identifiers(code: str) -> dict[str, bool]:
    """The compound names in `code`, and whether it defines each."""
    found: dict[str, bool] = {}
    for keyword, name in dict.fromkeys(_DATA_OR_NAME.findall(code)):
        if len(name) <= 60 and is_compound(name):
            found[name] = bool(keyword) or found.get(name, False)
    return found
