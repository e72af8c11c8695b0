"""The process that a session ends with."""

import os

import psutil

from vocal.errors import UsageError

_WRAPPERS = frozenset(["uv", "uvx", "env", "timeout", "nice", "nohup", "setsid", "time", "vocal"])
_SHELLS = frozenset(["sh", "bash", "dash", "zsh", "fish", "ksh"])


class Owner:
    def __init__(self, pid: int) -> None:
        try:
            self._process = psutil.Process(pid)
        except (psutil.Error, ValueError, OverflowError):
            raise UsageError(f"There is no process {pid}.", "Give --owner the id of one that runs.") from None
        self.pid = pid

    @property
    def is_alive(self) -> bool:
        """False too for a zombie, and for another process that has been given the same id."""
        try:
            return bool(self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False


def _is_passing(process: psutil.Process) -> bool:
    """A launcher, or a shell that was given one command to run."""
    name, flags = process.name().lstrip("-"), process.cmdline()[1:]
    runs_one = any(flag[:1] == "-" and flag[:2] != "--" and "c" in flag for flag in flags)
    return name in _WRAPPERS or (name in _SHELLS and runs_one)


def default() -> int:
    """The agent's host, or the terminal's shell."""
    above = psutil.Process().parents()
    host = os.environ.get("CLAUDE_PID", "")
    if host.isdecimal() and any(process.pid == int(host) for process in above):
        return int(host)
    for process in above:
        try:
            if not _is_passing(process):
                return int(process.pid)
        except psutil.Error:
            return int(process.pid)
    return os.getppid()
