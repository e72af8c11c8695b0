"""The remote providers as users run them: whole commands, real speech, loopback servers."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from support import commands
from support.elevenlabs_server import KEY, refusal
from support.loopback import BREAK
from support.voice import script
from vocal import paths
from vocal.audio import files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio

QUESTION = "The tests pass, so what should we do tomorrow?"
ANSWER = "Please open the window."


@pytest.fixture
def answer(tmp_path):
    files.write(path := tmp_path / "answer.wav", [Audio(script(0.3, ANSWER, 0.3), SPEECH_RATE_HZ)])
    return path


def converse(answer, stt, tts, *more, **options):
    files = ("--input", answer, "--output", answer.with_name("said.wav"))
    arguments = ("--say", QUESTION, "--stt", stt, "--tts", tts, *files, "--json", *more)
    return commands.run("converse", *arguments, cwd=answer.parent, **options)


def assert_whole_turn(done, answer, recognizer):
    assert done.returncode == 0, done.stderr
    turn = json.loads(done.stdout)
    assert (turn["outcome"], turn["spoken"]) == ("speech", QUESTION)
    assert turn["text"].lower().startswith("please open the window")
    assert "tomorrow" in recognizer.transcribe(files.read(answer.with_name("said.wav"))).text.lower()


@pytest.mark.parametrize(("stt", "tts"), [("openai", "elevenlabs"), ("elevenlabs", "openai")])
def test_a_turn_across_providers(elevenlabs, openai_server, answer, recognizer, stt, tts):
    done = converse(answer, stt, tts, "--verbose")
    assert_whole_turn(done, answer, recognizer)
    assert (bool(elevenlabs.seen("realtime")), bool(elevenlabs.seen("tts"))) == (
        stt == "elevenlabs",
        tts == "elevenlabs",
    )
    assert KEY not in done.stderr and openai_server.token not in done.stderr


def test_an_elevenlabs_turn_never_imports_the_sdk_and_its_refusals_come_through(
    elevenlabs, answer, recognizer, home
):
    del elevenlabs.voices[1]
    resident = {"VOCAL_USE_SERVICE": "true"}
    done = converse(answer, "elevenlabs", "elevenlabs", env=resident | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert_whole_turn(done, answer, recognizer)
    imported = set(re.findall(r"^import time:.*\| +(\w+)", done.stderr, re.MULTILINE))
    assert "websockets" in imported and not imported & {
        "elevenlabs",
        "httpx",
        "pydantic",
        "piper",
        "ctranslate2",
    }
    assert "Using Sarah" in done.stderr
    assert len(elevenlabs.seen("realtime")) == 1 and not elevenlabs.seen("stt")

    elevenlabs.requests.clear()
    elevenlabs.fail("tts", refusal(401, "quota_exceeded"))
    done = converse(answer, "elevenlabs", "elevenlabs", env=resident)
    assert done.returncode == 3 and "credits are spent" in done.stderr
    assert [request.route for request in elevenlabs.requests] == ["tts"]
    assert not [
        path for path in home.parent.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


def test_speech_that_cannot_be_transcribed_is_kept_and_no_other_provider_steps_in(elevenlabs, answer):
    elevenlabs.fail("realtime", *["quota_exceeded"] * 9)
    done = commands.run("converse", "--stt", "elevenlabs", "--input", answer, cwd=answer.parent)
    assert done.returncode == 3 and done.stdout.startswith("[voice-error]") and "credits" in done.stderr
    assert len(files.read(Path(re.search(r"(/\S+\.wav)", done.stderr)[1]))) > SPEECH_RATE_HZ


def test_local_never_turns_into_cloud(elevenlabs, answer, tmp_path):
    (model := tmp_path / "broken.onnx").write_text("Not a model.")
    speaking = commands.run("tts_local", "-t", "Hello.", "-v", model, "-o", tmp_path / "out.wav")
    hearing = commands.run("converse", "--model", tmp_path, "--input", answer)
    assert (speaking.returncode, hearing.returncode) == (4, 4)
    assert not elevenlabs.requests


def test_a_stream_that_breaks_halfway_leaves_the_earlier_file(elevenlabs, tmp_path):
    (target := tmp_path / "clip.wav").write_bytes(b"earlier")
    elevenlabs.fail("tts", BREAK)
    done = commands.run("tts_elevenlabs", "-t", ANSWER, "-o", target)
    assert (done.returncode, done.stdout) == (3, "") and done.stderr.startswith("Error: ")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("clip.wav", b"earlier")]


def test_the_openai_scripts_reach_vocal_serve_by_their_flags(service, tmp_path):
    server, key = ("--base-url", service.url, "--key-variable", "TEAM_KEY"), {"TEAM_KEY": service.token}
    clip = tmp_path / "a clip.mp3"
    assert commands.run("tts_openai", "-t", ANSWER, "-o", clip, *server, env=key).stdout == f"{clip}\n"
    assert "window" in commands.run("stt_openai", "-f", clip, *server, env=key).stdout
    done = commands.run("stt_openai", "--check", *server, env={"TEAM_KEY": "not-the-token"})
    assert done.returncode == 3 and "refused the key" in done.stderr and "not-the-token" not in done.stderr


@pytest.mark.parametrize("name", ["tts_elevenlabs", "tts_openai"])
def test_a_remote_voice_installs_no_local_engine(name):
    header = (paths.SCRIPTS_DIR / f"{name}.py").read_text().split("# ///")[1]
    declared = tomllib.loads("\n".join(line[2:] for line in header.splitlines()[1:]))["dependencies"]
    assert declared and not re.search("whisper|piper|ctranslate2|onnx", " ".join(declared))


@pytest.mark.live
def test_elevenlabs_plays_and_hears_through_real_streams(elevenlabs, room, recognizer):

    words = commands.words("converse", "--say", QUESTION, "--stt", "elevenlabs", "--json")
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        room.tap("speaker") as speaker,
        subprocess.Popen(words, env=os.environ | room.environment, text=True, **pipes) as process,
    ):
        assert any(line.startswith("listening") for line in process.stderr)
        room.say(script(0.3, ANSWER))
        turn = json.loads(process.communicate(timeout=60)[0])
    assert "window" in turn["text"] and "tomorrow" in recognizer.transcribe(speaker.samples).text.lower()
    assert len(elevenlabs.seen("realtime")) == 1
