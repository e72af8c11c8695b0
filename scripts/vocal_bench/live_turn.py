"""A `converse` process in a virtual room, watched from outside as an agent would see it."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

from vocal import launch, paths
from vocal.errors import VocalError


def converse_command() -> list[str]:
    """As the skill runs it, where this is a checkout with uv."""
    launcher = paths.SKILL_DIR / "bin/vocal"
    return (
        [str(launcher), "converse"]
        if launcher.exists() and launch.find_uv()
        else launch.command("converse")[0]
    )


class LiveTurn:
    """Use it in a `with`, which kills whatever is left."""

    def __init__(self, variables: Mapping[str, str], *arguments: str, command: Sequence[str] = ()) -> None:
        self.launched_at = time.monotonic()
        self.exited_at = 0.0
        self.stdout = self.stderr = ""
        self.process = subprocess.Popen(
            [*(command or converse_command()), *arguments],
            env=os.environ | dict(variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._listening, self._exited = threading.Event(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> "LiveTurn":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        if not self._exited.wait(5):
            self.process.kill()

    def _watch(self) -> None:
        assert self.process.stdout and self.process.stderr
        with self.process:
            for line in self.process.stderr:
                self.stderr += line
                if line.startswith("listening"):
                    self._listening.set()
            self.stdout = self.process.stdout.read()
        self.exited_at = time.monotonic()
        self._exited.set()
        self._listening.set()

    @property
    def is_running(self) -> bool:
        return not self._exited.is_set()

    def wait_for_listening(self, limit_s: float = 90) -> None:
        if not self._listening.wait(limit_s) or "listening" not in self.stderr:
            raise VocalError(
                f"converse did not start to listen: {self.stderr.strip()}", "Run `vocal doctor`."
            )

    def wait(self, limit_s: float = 60) -> int:
        if not self._exited.wait(limit_s):
            raise VocalError(f"converse was still running after {limit_s:g} s.", "Run it with --verbose.")
        return self.process.returncode

    def result(self, limit_s: float = 60) -> dict[str, Any]:
        """What a successful run with --json printed."""
        if self.wait(limit_s):
            raise VocalError(f"converse failed: {self.stderr.strip()}", "Run `vocal doctor`.")
        result: dict[str, Any] = json.loads(self.stdout)
        return result
