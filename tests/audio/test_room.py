"""The reference's alignment, ALSA's chatter, and what `vocal doctor --room` makes of a room."""

import json
import os
import subprocess
import sys
from ctypes.util import find_library

import numpy as np
import pytest

from vocal.audio.reference import Reference
from vocal.audio.samples import count, join, silence
from vocal.cli import runner
from vocal.cli.setup import doctor
from vocal.cli.setup.room import Recordings, Room
from vocal.errors import UnavailableError
from vocal_bench.acoustics import Acoustics, Leak, at_level
from vocal_bench.virtual_room import hiss


def test_a_backlog_is_dropped_in_a_silence_and_never_in_speech():
    reference, sound = Reference(), np.arange(1, count(5) + 1, dtype=np.float32)
    reference.take(320)
    reference.add(sound[:1600])
    taken = []
    for block in join([sound[1600:], silence(count(3))]).reshape(-1, 320):
        reference.add(block)
        taken.append(reference.take(320))
    assert np.array_equal(join(taken)[: len(sound)], sound)
    reference.add(sound[:320])
    assert np.array_equal(reference.take(320), sound[:320])


@pytest.mark.skipif(not (find_library("asound") and find_library("portaudio")), reason="no ALSA")
def test_alsa_prints_nothing_for_the_agent_to_read():
    complain = "ctypes.CDLL('libasound.so.2').snd_pcm_open(ctypes.byref(ctypes.c_void_p()), b'absent', 0, 0)"

    def printed(first):
        code = f"import ctypes; from vocal.audio import devices; {first}; {complain}"
        variables = os.environ | {"PYTHONPATH": ":".join(sys.path)}
        return subprocess.run(
            [sys.executable, "-c", code], env=variables, capture_output=True, check=True
        ).stderr

    assert b"ALSA lib" in printed("pass") and b"ALSA lib" not in printed("devices.listed('input')")


def surveyed(spoken, *, echo_db=-10, delay_s=0.15, noise=1, voice_db=-23):
    played = join([spoken("This is a test of your room, and it goes on for a while."), silence(count(1.2))])
    echo = join([silence(count(delay_s)), Leak(Acoustics(echo_db, reverb_s=0.3)).feed(played)])[: len(played)]
    sounds = silence(count(1.5)), echo, at_level(spoken("Please run the tests again."), voice_db)
    quiet, sample, user = (np.clip(sound + noise * hiss(len(sound)), -1, 1) for sound in sounds)
    return Room(Recordings(quiet, sample, played, user))


def test_a_good_room_is_reported_in_figures(spoken):
    room = surveyed(spoken)
    assert (room.noise(), room.delay()) == ("-70 dBFS", "150 ms")
    assert int(room.echo().split()[0]) == pytest.approx(-10, abs=3)
    assert int(room.level().split()[4]) == pytest.approx(-20, abs=3)
    assert surveyed(spoken, echo_db=-200).echo().startswith("none")


@pytest.mark.parametrize(
    ("fault", "check", "fix"),
    [
        ({"echo_db": 0, "voice_db": -38}, Room.echo, "Turn the speaker down"),
        ({"delay_s": 0.7}, Room.delay, "wired"),
        ({"noise": 60}, Room.noise, "fans"),
        ({"voice_db": -52}, Room.level, "Move closer"),
        ({"voice_db": -3}, Room.level, "Lower the microphone"),
    ],
)
def test_a_bad_room_is_told_what_to_change(spoken, fault, check, fix):
    with pytest.raises(UnavailableError) as caught:
        check(surveyed(spoken, **fault))
    assert fix in caught.value.fix


def test_doctor_prints_what_it_measured(spoken, monkeypatch, capsys):
    """tests/cli/test_report.py records a live room in the same way."""
    monkeypatch.setattr("vocal.cli.setup.room.record", lambda *_: surveyed(spoken)._heard)
    args = runner.parser_for(doctor.__name__, profile=None).parse_args(["--room", "--json"])
    assert doctor.run(args) == 0
    found = {check["name"]: check["detail"] for check in json.loads(capsys.readouterr().out)["checks"]}
    assert list(found) == ["noise", "echo", "delay", "level"] and found["delay"] == "150 ms"
