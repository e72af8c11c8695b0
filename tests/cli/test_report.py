"""`vocal doctor --report`: what it leaves out, and that it goes on. The whole is tried in a room, once."""

import argparse
import json
import os
import sys
from types import SimpleNamespace

import pytest

from support import commands
from vocal import paths
from vocal.cli.setup import anonymous, report, report_parts
from vocal.cli.setup.report_parts import Part
from vocal.settings import Settings, preferences
from vocal_bench.acoustics import Acoustics

ARGS = argparse.Namespace(profile=None, stt_provider=None, tts_provider=None, verbose=False)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("MacBook Pro Microphone", "MacBook Pro Microphone"),
        ("Siobhán’s AirPods Pro", "… AirPods Pro"),
        ("AirPods de Jean-Luc", "AirPods …"),
        ("Max's iPhone Microphone", "… iPhone Microphone"),
        ("小明的AirPods", "…"),
    ],
)
def test_a_device_is_shown_without_its_owner(name, shown):
    assert anonymous.device(name) == shown


def test_nothing_of_the_user_is_left_in_a_line(home, monkeypatch):
    monkeypatch.setattr(
        "pwd.getpwuid", lambda _: SimpleNamespace(pw_name="okafor", pw_gecos="Ngozi Okafor,,,")
    )
    monkeypatch.setenv("TEAM", "plumtreeplum")
    (home / ".env").write_text("OTHER=quincequince\n")
    settings = Settings(
        openai_base_url="https://gpu.acme.example:8443/v1",
        openai_key_variable="TEAM",
        elevenlabs_voice="Grandma",
    )
    clean = anonymous.Anonymous(settings, ["Zoë’s AirPods"])
    for line, expected in {
        "refused plumtreeplum and quincequince": "refused <key> and <key>",
        f"No such file: {home}/work/secret project/a.onnx.": "No such file: <path>.",
        "Can't read /Volumes/Big Disk/merger/x.wav, sorry": "Can't read <path>, sorry",
        f"{paths.data_dir()}/me.json is cut off": "<data>/me.json is cut off",
        "Can't reach gpu.acme.example:8443: no route": "Can't reach <openaiBaseUrl>: no route",
        "has no voice named grandma": "has no voice named <elevenlabsVoice>",
        "Can't open the microphone Zoë’s AirPods": "Can't open the microphone … AirPods",
        "owned by okafor on NGOZI-laptop": "owned by <name> on <name>-laptop",
    }.items():
        assert clean(line) == expected
    for line in (
        "0.1.0 at 073314e, Python 3.13.1",
        "openai/whisper-base.en on mlx",
        "what ~/.asoundrc points to",
    ):
        assert clean(line) == line


def test_the_users_own_text_in_the_settings_is_only_named():
    chosen = Settings(pace="quick", cues=False, vocabulary=("Merger",), agent_name="Jarvis", end_word="roger")
    line = list(report_parts.machine(chosen))[-1].detail
    assert "pace=quick" in line and "cues=False" in line and "vocabulary is set" in line
    assert not {"Merger", "Jarvis", "roger"} & set(line.replace("=", " ").replace(",", " ").split())


def test_a_part_that_crashes_or_hangs_keeps_its_lines_and_the_rest_goes_on(monkeypatch):
    first = (
        'print("noise\\nvocal-report " + json.dumps(dict(name="first", ok=True, detail="fine")), flush=True)'
    )
    ends = {"crash": "os.kill(os.getpid(), 9)", "hang": "time.sleep(60)", "last": "pass"}

    def command(_doctor, part):
        code = f"import json, os, time; {first}; {ends[part.partition('=')[2]]}"
        return [sys.executable, "-S", "-c", code], dict(os.environ)

    monkeypatch.setattr(report.launch, "command", command)
    monkeypatch.setattr(
        report_parts, "PARTS", {name: Part(None, 1 if name == "hang" else 30) for name in ends}
    )
    found = report.findings(ARGS)
    assert [one.name for one in found] == ["first", "crash", "first", "hang", "first", "report"]
    assert "crashed" in found[1].detail and "not finished" in found[3].detail


def test_settings_that_cannot_be_read_are_not_quoted_and_end_nothing(monkeypatch):
    preferences.path().parent.mkdir(parents=True)
    preferences.path().write_text('{"vocabulary": ["Merger"')
    monkeypatch.setattr(report_parts, "PARTS", {"machine": report_parts.PARTS["machine"]})
    found = report.findings(ARGS)
    assert [one.ok for one in found] == [False, True, True, True, True] and "Merger" not in str(found)


@pytest.mark.parametrize(("version", "is_ok"), [("2.1.358", True), ("2.1.300", False)])
def test_the_host_and_its_mod(tmp_path, monkeypatch, version, is_ok):
    (tmp_path / "claude").write_text(f"#!/bin/sh\necho '{version} (Claude Code)'\n")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    host, mod = report_parts.host(Settings())
    assert (host.ok, version in host.detail) == (is_ok, True) and "not installed" in mod.detail


@pytest.mark.live
def test_the_whole_path_in_a_room(room, home, piper):
    with room.acoustics(Acoustics(-12, reverb_s=0.3, drift_ppm=100)):
        done = commands.vocal("doctor", "--report", "--json", env=room.environment)
    found = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    for name in (
        "permission",
        "microphone",
        "speaker",
        "voice",
        "recognition",
        "vocal's sentence",
        "session",
    ):
        assert found[name]["ok"], found[name]
    assert "heard back" in found["vocal's sentence"]["detail"] and "started in" in found["session"]["detail"]
    assert int(found["echo"]["detail"].split()[0]) == pytest.approx(-12, abs=4)
    assert found["delay"]["detail"].split()[0].isdecimal() and found["level"]["detail"].startswith(
        "not measured"
    )
    assert str(home) not in done.stdout and not room.streams()
