"""A short day of `vocal bench day`, live in the real CLI with a scripted model.

Run it as `TEST_HOST=1 tests/run -s --timeout 0 tests/host/time_day.py`. TURNS and SEED choose another.
"""

import os
import re
import signal
import threading
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from support.claude_host import texts_since_reply
from support.sessions import until
from vocal.host.window import REPLACES_NOTE
from vocal.session import client, wire
from vocal_bench import day, tables
from vocal_bench.day.people import NAME, Cast
from vocal_bench.day.tally import Message
from vocal_bench.evidence import Evidence
from vocal_bench.turn.run import sound_processes
from vocal_bench.who.room import Room

pytestmark = pytest.mark.live
MAKEFILE = "build test deploy:\n\t@echo $$$$ > running; while [ -e running ]; do :; done\n"
TYPED = "Carry on."
NOT_SPEECH = ("<", "The user ", "[Request interrupted", TYPED)


class LiveOffice(ExitStack):
    def __init__(self, cli, room, project):
        super().__init__()
        self._cli, self._room, self._project = cli, room, project
        self._speakers = self.enter_context(ExitStack())
        self._given, self._is_held, self.state, self.told_at_s = [], False, "", -1.0
        cli.asked()
        self._is_open = True
        self._connection = self.enter_context(client.Connection(wire.running()))
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self):
        def note(news):
            self.state = news.get("state", self.state)
            if news.get("text", "").startswith("Left out"):
                self.told_at_s = self.now_s

        with suppress(client.GoneError, OSError, ValueError):
            self._connection.ask({"op": "subscribe"}, note)

    @property
    def now_s(self):
        return time.monotonic()

    @property
    def is_asked(self):
        while self._cli.is_asking():
            self._cli.asked()  # If another was open, the host has dropped that one.
            self._is_open = True
            self._read(self._cli.request)
        return self._is_open

    def _read(self, request):
        """After an abort, a request repeats what the dropped one had."""
        replaced, said = [], []
        for kind, text in texts_since_reply(request["messages"]):
            self._is_held |= "words are waiting" in text
            replaced += re.findall(f"{REPLACES_NOTE}(.*)", text)
            said += re.findall(r"new message while you were working:\s*(.*)", text)
            said += [text.strip()] * (kind == "text" and not text.startswith(NOT_SPEECH))
        known = [one.text for one in self._given]
        for text in said[len(known) :] if said[: len(known)] == known else said:
            self._given.append(Message(request["at"], text, replaced[-1] if replaced else ""))

    @property
    def is_running(self):
        with suppress(OSError, ValueError, psutil.Error):
            return psutil.Process(int((self._project / "running").read_text())).status() != "zombie"
        return False

    def wait(self, seconds):
        time.sleep(seconds)

    def play(self, sound):
        self._room.say(sound)

    def _answer(self, how, *arguments):
        self._is_open = False
        how(*arguments)

    def reply(self, text):
        self._answer(self._cli.reply, text)
        until(lambda: self.state == "speaking" or self.is_asked)

    def fail(self):
        self._answer(self._cli.fail, 529)

    def run(self, command):
        self._answer(self._cli.bash, command)

    def finish(self):
        (self._project / "running").unlink(missing_ok=True)

    def messages(self):
        self._is_held = True
        while self._is_held:
            until(lambda: self.is_asked)
            time.sleep(1)
            assert self.is_asked
            self._is_held = False
            self._answer(self._cli.call, ("Read", {"file_path": str(self._project / "Makefile")}))
            until(lambda: self.is_asked)
        given, self._given = self._given, []
        return given

    def press_keys(self):
        self.finish()
        for keys in ("\x1b", TYPED, "\r"):
            self._cli.press(keys)
            time.sleep(1)

    def sleep(self):
        session = psutil.Process(wire.running()["pid"])
        processes = [session, *sound_processes(session.pid)]
        for number, wait_s in ((signal.SIGSTOP, 6), (signal.SIGCONT, 4)):
            for process in processes:
                process.send_signal(number)
            time.sleep(wait_s)

    def move(self, seat):
        self._speakers.close()
        self._room.plug_in(f"seat{seat}", 44_100 if seat % 2 else 48_000)
        if not seat % 2:
            self._speakers.enter_context(self._room.echo(-6))
        time.sleep(4)


def test_day(host, room, recognizer, speech_dir):
    (host.project / "Makefile").write_text(MAKEFILE)
    evidence = Evidence("day")
    cast = Cast(Room(speech_dir, evidence), recognizer, tunes=False)
    variables = {"VOCAL_AGENT_NAME": NAME}
    with (
        host("/vocal", "--allowedTools", "Bash(make build)", **variables) as cli,
        LiveOffice(cli, room, host.project) as office,
    ):
        try:
            day.play(office, cast, int(os.environ.get("TURNS", 40)), int(os.environ.get("SEED", 0)), evidence)
        finally:
            office.finish()
            for table in evidence.document()["tables"]:
                print(f"\n{table['title']}\n{tables.plain(table['rows']) if table['rows'] else 'None.'}")
    assert not any(sum(evidence.warm("vocal", key)) for key in ("keys", "doubled", "orders", "approvals"))
