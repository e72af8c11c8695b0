"""What only a Mac or an account can run. A Mac's own run on any Mac, and the rest only if asked for.

    TEST_ELEVENLABS_API_KEY=... tests/run tests/integration      spends a little credit
    TEST_OPENAI_BASE_URL=https://HOST/v1 tests/run tests/integration

The server may also need TEST_OPENAI_KEY, TEST_OPENAI_VOICE, TEST_OPENAI_TTS_MODEL and TEST_OPENAI_STT_MODEL.
The names differ from vocal's own, so that having a key is not enough to spend credit. Each provider is
reached through the commands, and judged by the local engines.
"""

import json
import os
import re
import socket
import sys

import pytest

from support import commands
from support.voice import script
from vocal import system
from vocal.audio import files
from vocal.audio.samples import Audio
from vocal.system.base import Permission

SENTENCE = "Please open the second file."


def asked_for(variable, what):
    return os.environ.get(variable) or pytest.skip(f"set {variable} to test {what}")


def elevenlabs():
    key = asked_for("TEST_ELEVENLABS_API_KEY", "the live ElevenLabs service, which spends credit")
    return "elevenlabs", {"ELEVENLABS_API_KEY": key}


def openai():
    variables = {"VOCAL_OPENAI_BASE_URL": asked_for("TEST_OPENAI_BASE_URL", "an OpenAI-compatible server")}
    for name in ("VOICE", "TTS_MODEL", "STT_MODEL"):
        variables[f"VOCAL_OPENAI_{name}"] = os.environ.get(f"TEST_OPENAI_{name}", "")
    if os.environ.get("TEST_OPENAI_KEY"):
        variables["VOCAL_OPENAI_KEY_VARIABLE"] = "TEST_OPENAI_KEY"
    return "openai", variables


def mac(what):
    if sys.platform != "darwin":
        pytest.skip(f"{what} needs a Mac")


def say():
    mac("`say`")
    return "local", {"VOCAL_LOCAL_TTS_ENGINE": "say"}


def mlx_whisper():
    if not system.here.has_mlx:
        pytest.skip("mlx-whisper with its published weights needs Apple Silicon")
    variables = {"VOCAL_LARGER_STT_MODEL": "off"}
    assert "runs on mlx" in output("stt_local", "--check", env=variables)
    return "local", variables


def parakeet():
    mac("Parakeet on Apple's arithmetic")
    variables = {"VOCAL_LOCAL_STT_MODEL": "parakeet"}
    assert "parakeet" in output("stt_local", "--check", env=variables).lower()
    return "local", variables


def output(name, *arguments, env):
    done = commands.run(name, *arguments, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout


def words(text):
    return re.findall(r"[a-z]+", text.lower().replace("2nd", "second"))


@pytest.fixture
def recording(tmp_path):
    def made():
        (path := tmp_path / "user.wav").write_bytes(files.wav_bytes(Audio(script(0.5, SENTENCE, 4), 16_000)))
        return path

    return made


@pytest.mark.parametrize("provider", [elevenlabs, openai, say])
def test_its_speech_is_understood(provider, tmp_path):
    name, variables = provider()
    assert output(f"tts_{name}", "--check", env=variables).startswith("OK: ")
    output(f"tts_{name}", "--text", SENTENCE, "--output", tmp_path / "said.wav", env=variables)
    assert words(output("stt_local", "--file", tmp_path / "said.wav", env={})) == words(SENTENCE)


@pytest.mark.parametrize("provider", [elevenlabs, say])
def test_a_listed_voice_can_be_saved_and_an_invented_one_cannot(provider):
    name, variables = provider()
    voice = output(f"tts_{name}", "--list-voices", env=variables).partition("\t")[0]
    output("vocal_cli", "settings", f"{name}Voice={voice}", env=variables)
    refused = commands.vocal("settings", f"{name}Voice=Nobody Whatsoever", env=variables)
    assert refused.returncode and "Nobody Whatsoever" in refused.stderr


@pytest.mark.parametrize("provider", [elevenlabs, openai, mlx_whisper, parakeet])
def test_it_transcribes_a_recording_and_hears_a_turn(provider, recording):
    name, variables = provider()
    path = recording()
    assert words(output(f"stt_{name}", "--file", path, env=variables)) == words(SENTENCE)
    turn = json.loads(output("converse", "--stt", name, "--input", path, "--json", env=variables))
    assert words(turn["text"]) == words(SENTENCE)


def test_a_macs_own_frameworks_answer():
    """None of these opens a device or a dialog."""
    mac("calling Apple's frameworks")
    here = system.here
    assert here.microphone_permission() is not Permission.UNKNOWN
    assert all(device.isdecimal() for device in here.default_devices().values())
    assert "/" not in (here.app() or "") and re.fullmatch(r"macOS \d+[.\d]*", here.name())
    one, other = socket.socketpair()
    with one, other:
        assert here.peer_uid(one) == os.getuid()
