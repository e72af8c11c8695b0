"""What a session keeps, and where its settings come from."""

import errno
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from support import commands, needs
from support.desk import Desk
from support.voice import script
from vocal import files
from vocal.errors import VocalError
from vocal.hearing.utterance import Recognizer
from vocal.providers.base import Transcript
from vocal.session import choices, inbox, recording, wire
from vocal.session.conversation import Conversation
from vocal.session.links.file import FileLink
from vocal.turn.result import Turn
from vocal.turn.rules import Rules
from vocal.turn.waiting import Entry


class Engine:
    def __init__(self, words):
        self.words, self.calls = words, 0

    def transcribe(self, samples, **_):
        self.calls += 1
        return Transcript(self.words)


@pytest.mark.parametrize(("words", "is_sent"), [("Did you feed the cat?", False), ("Claude, use red.", True)])
def test_only_addressed_speech_reaches_a_cloud_recogniser(words, is_sent, caplog):
    caplog.set_level("DEBUG")
    cloud, link = Engine(words), FileLink(script(0.3, "Show me that one.", 5))
    with Conversation.over(
        link, Rules(agent_name="Claude"), Recognizer(cloud, screener=Engine(words))
    ) as talk:
        while len(link.left):
            talk.step()
    assert (
        bool(cloud.calls) == bool(talk.loop.core.waiting.entries) == is_sent and "the cat" not in caplog.text
    )


def test_a_full_disk_raises_nothing_over_waiting_words(monkeypatch, caplog):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "write_text", full)
    inbox.store(Entry("1.said", None, Turn("speech", "Go on.")))
    assert "memory alone" in caplog.text


@pytest.mark.parametrize(("outcome", "is_told"), [("speech", True), ("stop", False)])
def test_words_that_wait_too_long_are_not_delivered_and_their_loss_is_told(outcome, is_told):
    def left_long_ago():
        inbox.store(Entry("1.said", None, Turn(outcome, "That will be all.")))
        os.utime(wire.path("1.said"), (0, 0))

    left_long_ago()
    assert (inbox.inherit(), inbox.were_words_lost(), inbox.were_words_lost()) == ((), is_told, False)
    left_long_ago()
    assert ("were lost" in commands.vocal("session", "stop").stdout) == is_told


@pytest.mark.parametrize("content", ['{"version": 1, "turn": {"text": "Go o', "[]", ""])
def test_old_words_that_cannot_be_read_do_not_stay_on_disk(content):
    (file := wire.path("1.said")).write_text(content)
    os.utime(file, (0, 0))
    assert inbox.stored() == [] and not file.exists()


def recorded(path):
    desk = Desk(path.parent, lag_s=0.3)
    desk.say("Did you feed the cat?", 3)
    desk.exchange("Ready?", "Use the mock transport.")
    job = desk.hook("permission", command="touch notes")
    desk.until_listening()
    desk.say("Ahem.", 3)
    desk.say("Yes.")
    desk.result(job)
    with recording.Recorder(path, desk.opening) as recorder:
        for step in desk.log:
            recorder.add(*step)
    return path


def test_a_recording_replays_and_holds_no_words_that_were_for_others(tmp_path):
    path = recorded(tmp_path / "day.jsonl")
    text = path.read_text()
    assert "mock transport" in text and "the cat" not in text and "Ahem" not in text
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "gave the same commands" in commands.vocal("session", "replay", path, check=True).stdout
    with pytest.raises(VocalError, match="exists already"):
        recording.Recorder(path, Desk().opening)


def test_a_replay_names_the_first_line_that_differs_or_is_no_event(tmp_path):
    path = recorded(tmp_path / "day.jsonl")
    lines = path.read_text().splitlines(keepends=True)
    at = next(at for at, line in enumerate(lines) if json.loads(line).get("raw_text") == "Yes.")
    path.write_text("".join([*lines[:at], lines[at].replace("Yes.", "No.", 2), *lines[at + 1 :]]))
    done = commands.vocal("session", "replay", path)
    assert done.returncode == 1 and json.loads(done.stdout)["line"] == at + 1
    path.write_text("".join([*lines[:5], "hello\n"]))
    assert "Line 6" in commands.vocal("session", "replay", path).stderr
    path.write_text("".join([*lines[:5], lines[5][:20]]))
    assert "4 events" in commands.vocal("session", "replay", path).stdout


def test_doctor_names_a_runtime_disk_that_takes_nothing(monkeypatch):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    # JACK makes a file in /dev/shm as PortAudio first starts. Left empty, it would hang every later start.
    variables = needs.no_devices() | {"PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run([sys.executable, "-c", "import sounddevice"], env=os.environ | variables, check=False)
    done = commands.vocal("doctor", preexec_fn=limit, env=variables)
    assert "FAILED: runtime folder: The disk that holds" in done.stdout


def test_a_turns_flags_beat_the_sessions_which_beat_variables_and_preferences(monkeypatch):
    commands.vocal("settings", "maxWait=7", check=True)
    at_start = choices.of({"pace": "patient", "agent_name": "Robin", "rate": 200})
    monkeypatch.setenv("VOCAL_PACE", "normal")
    monkeypatch.setenv("VOCAL_CUES", "false")
    plain, flagged = (choices.resolved(at_start, choices.of(flags)) for flags in ({}, {"pace": "quick"}))
    assert (plain.pace, plain.agent_name, plain.local_rate) == ("patient", "Robin", 200)
    assert (plain.cues, plain.max_wait_s, flagged.pace) == (False, 7, "quick")


@pytest.mark.parametrize("version", [1, 2])
def test_a_recording_of_any_version_is_read_to_its_end(version):
    path = Path(__file__).parents[1] / f"fixtures/recording/version-{version}.jsonl"
    assert [number for number, *_ in recording.replay(path)][-1] == len(path.read_text().splitlines())
