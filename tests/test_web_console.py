#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "av>=14,<19",
#     "cryptography<49; sys_platform == 'darwin' and platform_machine == 'x86_64'",
#     "ctranslate2>=4.6,<5",
#     "elevenlabs>=2.85,<3",
#     "faster-whisper>=1.2.1,<1.3",
#     "filelock>=3.16,<5",
#     "httpx2>=2.18,<3",
#     "httpx>=0.28,<1",
#     "huggingface-hub>=1.1,<3",
#     "hypothesis>=6.130,<7",
#     "jellyfish>=1.1,<2",
#     "markdown-it-py>=4,<5",
#     "mlx-whisper>=0.4.3,<0.5; sys_platform == 'darwin' and platform_machine == 'arm64'",
#     "numpy>=2,<3",
#     "onnxruntime>=1.19,<2",
#     "piper-tts>=1.8,<2",
#     "platformdirs>=4,<5",
#     "psutil>=6,<8",
#     "pylatexenc>=2.11,<3",
#     "pytest-timeout>=2.4,<3",
#     "pytest>=9,<10",
#     "python-dotenv>=1.1,<2",
#     "python-multipart>=0.0.20,<0.1",
#     "pywebrtc-audio>=0.2,<0.3",
#     "rich>=14,<16",
#     "safetensors>=0.5,<1",
#     "sounddevice>=0.5.2,<0.6",
#     "soxr>=1,<2",
#     "starlette>=1.11,<2",
#     "symspellpy>=6.10,<7",
#     "tokenizers>=0.21,<1",
#     "unidiff>=1,<2",
#     "uvicorn>=0.40,<1",
#     "websockets>=15,<18",
# ]
#
# [tool.uv]
# override-dependencies = ["torch; sys_platform == 'never'"]
# ///
"""The console as a process: its start, and the host's devices.

Run it under pytest, or with `uv run --script`, which also runs the tests in console_routes/.
"""

import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main([__file__, str(Path(__file__).with_name("console_routes")), *sys.argv[1:]]))

import re
import socket

from support import commands
from support.console import running
from vocal.audio.samples import peak
from vocal.settings import preferences


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = commands.run("web_console", "--port", taken.getsockname()[1])
    assert (result.returncode, result.stdout) == (1, "")
    assert "already in use" in result.stderr and "--port" in result.stderr


def test_the_page_starts_without_importing_an_engine(tmp_path):
    with (
        (tmp_path / "imports").open("w") as log,
        running(env={"PYTHONPROFILEIMPORTTIME": "1"}, stderr=log) as it,
    ):
        assert it.second_line == f"Preferences: {preferences.path()}"
        for path in ("/", "/api/preferences", "/api/status", "/api/state", "/api/voices"):
            assert it.client.get(path).is_success
    imported = set(re.findall(r"\| +(\w+)", (tmp_path / "imports").read_text()))
    assert "uvicorn" in imported
    assert not imported & {"onnxruntime", "ctranslate2", "piper", "av", "elevenlabs"}


@pytest.mark.live
def test_the_hosts_microphone_is_opened_only_on_request(room):
    with running(env=room.environment) as console:
        for listen, is_ok in ((False, None), (True, True)):
            answer = console.client.post("/api/doctor", json={"listen": listen}).json()
            found = {check["name"]: check["ok"] for check in answer["checks"]}
            assert (found["speaker"], found["microphone"]) == (True, is_ok)


@pytest.mark.live
def test_a_sample_plays_on_the_host(room):
    with running(env=room.environment) as console, room.tap("speaker") as tap:
        assert console.client.get("/api/devices").json()["output"]
        order = {"text": "Ship it.", "playOnHost": True}
        assert console.client.post("/api/synthesize", json=order).is_success
        assert peak(tap.samples) > 0.1
