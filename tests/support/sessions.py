"""A real session process in a virtual room."""

import json
import os
import time
from pathlib import Path

import psutil

from support import commands
from vocal_bench.live_turn import LiveTurn


def until(condition, limit_s=60):
    """A condition that is slow to check is checked less often, so that waiting leaves the processor free."""
    deadline = (asked_at := time.monotonic()) + limit_s
    while not (found := condition()):
        assert asked_at < deadline, "it never happened"
        time.sleep(min(max(0.02, 5 * (time.monotonic() - asked_at)), 0.15))
        asked_at = time.monotonic()
    return found


def is_sleeping(seconds):
    """Whether the command `sleep SECONDS` runs."""
    return any(one.info["cmdline"] == ["sleep", seconds] for one in psutil.process_iter(["cmdline"]))


class Live:
    def __init__(self, room):
        self.room, self.variables = room, dict(room.environment)

    def vocal(self, *arguments, env=None, **options):
        return commands.vocal(*arguments, env=self.variables | (env or {}), **options)

    def start(self, *arguments, **options):
        done = self.vocal("session", "start", *arguments, **options)
        assert done.returncode == 0, done.stderr

    def status(self):
        return json.loads(self.vocal("session", "status", "--json").stdout)

    def turn(self, *arguments):
        return LiveTurn(self.variables, "--json", *arguments, command=commands.words("converse"))

    def converse(self, *arguments):
        with self.turn(*arguments) as turn:
            return turn.result()

    def files(self):
        folders = [Path(os.environ[name]) for name in ("VOCAL_RUNTIME_DIR", "VOCAL_DATA_DIR", "HOME")]
        return [file for folder in folders for file in folder.rglob("*") if file.is_file()]

    def wait_for_words(self):
        until(
            lambda: any(
                file.suffix == ".said" for file in Path(os.environ["VOCAL_RUNTIME_DIR"]).glob("session/*")
            )
        )
