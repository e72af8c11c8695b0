# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["pytest>=9,<10"]
# ///
"""Each provider's script checks itself, in its own environment: `uv run --script tests/test_voice.py`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"


def run(name, *arguments, **variables):
    command = [os.environ.get("UV", "uv"), "run", "--quiet", "--script", SCRIPTS / f"{name}.py", *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize("name", ["tts_local", "stt_local"])
def test_the_local_engines_work(name):
    done = run(name, "--check")
    assert done.returncode == 0 and done.stdout.startswith("OK: "), done.stderr


def test_there_are_voices():
    lines = run("tts_local", "--list-voices").stdout.splitlines()
    assert lines and all("\t" in line for line in lines)


@pytest.mark.parametrize("name", ["tts_elevenlabs", "stt_elevenlabs"])
def test_without_a_key_elevenlabs_names_it(name, tmp_path):
    cache = subprocess.check_output([os.environ.get("UV", "uv"), "cache", "dir"], text=True).strip()
    done = run(
        name, "--check", HOME=str(tmp_path), UV_CACHE_DIR=cache, ELEVENLABS_API_KEY="", ELEVEN_LABS_API_KEY=""
    )
    assert done.returncode and "ELEVENLABS_API_KEY" in done.stderr


if __name__ == "__main__":
    sys.exit(
        pytest.main([__file__, "--noconftest", "-c", os.devnull, "-p", "no:cacheprovider", *sys.argv[1:]])
    )
