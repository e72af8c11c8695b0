"""Running `vocal unit` in this process, and reading what it stored."""

import io
import json
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

from vocal import paths
from vocal.cli import runner

UNITS = paths.SHIPPED_DIR / "units"
SCRIPT = UNITS / "a1-u01-responses.json"
PRODUCTIVE = ["about-you", "class-message", "tell-a-friend", "first-day"]


def shipped(name="a1-u01"):
    return json.loads((UNITS / f"{name}.json").read_text(encoding="utf-8"))


def activity(name, unit=None):
    return next(one for one in (unit or shipped())["activities"] if one["id"] == name)


class Lessons:
    def __init__(self, folder, capsys, monkeypatch):
        self.folder, self._capsys, self._monkeypatch = folder, capsys, monkeypatch
        self.database = paths.data_dir() / "lessons.sqlite"

    def file(self, name, content):
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def unit_of(self, *names, **checkpoint):
        """The first shipped unit with only these activities, all of which are in its checkpoint."""
        decided_by = {"activities": list(names), "pass_score": 0.7} | checkpoint
        return self.file(
            "unit.json",
            shipped() | {"activities": [activity(name) for name in names], "checkpoint": decided_by},
        )

    def script(self, entries):
        return self.file("script.json", {"responses": entries})

    def command(self, *arguments, typed="", module="vocal.cli.tutor.unit"):
        """`.code`, `.printed` and `.errors`, as the process would have given them."""
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        try:
            args = runner.parser_for(module, profile=None).parse_args([*map(str, arguments)])
            code = args.run(args) or 0
        except runner.VocalError as error:
            code = runner.report(error)
        printed, errors = self._capsys.readouterr()
        return SimpleNamespace(code=code, printed=printed, errors=errors)

    def sit(self, *arguments, typed=""):
        """Also `.out`, and `.results` by activity."""
        done = self.command(*arguments, "--out", self.folder / "out.json", typed=typed)
        assert not done.errors.startswith("Error"), done.errors
        done.out = json.loads((self.folder / "out.json").read_text())
        done.results = {one["activity"]: one for one in done.out["activities"]}
        return done

    def progress(self):
        return json.loads(self.command("progress", "--json").printed)

    def rows(self, query):
        with closing(sqlite3.connect(self.database)) as connection, connection:
            return connection.execute(query).fetchall()
