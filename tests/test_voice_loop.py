#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["python-dotenv>=1.1,<2"]
# ///
"""Ask, listen and respond through files, with real engines and no audio device.

`uv run --script tests/test_voice_loop.py` uses the local engines. With --cloud it uses your ElevenLabs
account, spending about 200 characters of speech and 10 seconds of transcription, and skips without a key.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
FIXTURES = Path(__file__).resolve().parent / "fixtures"
QUESTION = "What should we work on next?"


class LoopError(Exception):
    pass


def loop(provider, folder, launcher):
    """Hold one exchange in `folder`, starting each script with the words in `launcher`."""
    prompt, keyword = (
        (FIXTURES / name).read_text("utf-8-sig").strip()
        for name in ("loop_prompt.txt", "expected_keyword.txt")
    )
    # Saved preferences and a running service must not decide the result.
    variables = os.environ | {"VOCAL_DATA_DIR": str(folder), "VOCAL_USE_SERVICE": "false"}
    variables["VOCAL_LOCAL_REPEATABLE"] = "true"

    def run(script, *arguments):
        words = [*launcher, SCRIPTS / f"{script}.py", *arguments]
        done = subprocess.run(words, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise LoopError(f"{script}.py exited with {done.returncode}.")
        return done.stdout.strip()

    def require_keyword(step, heard):
        print(f"{step}: {heard}", flush=True)
        if keyword.casefold() not in heard.casefold():
            raise LoopError(f'"{keyword}" is not in what was heard.')

    run(f"tts_{provider}", "--text", prompt, "--output", "answer.wav")
    files = ("--input", "answer.wav", "--output", "question.wav")
    turn = json.loads(
        run("converse", "--say", QUESTION, "--stt", provider, "--tts", provider, *files, "--json")
    )
    with wave.open(str(folder / "question.wav")) as question:
        if question.getnframes() < question.getframerate() or turn["spoken"] != QUESTION:
            raise LoopError("The question was not spoken.")
    print(f"Asked: {turn['spoken']}")
    require_keyword("Heard", turn["text"])
    run(f"tts_{provider}", "--text", f"You said: {turn['text']}", "--output", "response.wav")
    require_keyword("Responded", run(f"stt_{provider}", "--file", "response.wav"))


def main(arguments, launcher):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cloud", action="store_true", help="use ElevenLabs in place of the local engines")
    cloud = parser.parse_args(arguments).cloud
    from vocal.environment import elevenlabs_api_key

    if cloud and not elevenlabs_api_key():
        print("SKIP: --cloud needs ELEVENLABS_API_KEY, in the environment or ~/.env.")
        return 0
    try:
        with tempfile.TemporaryDirectory(prefix="vocal-loop-") as folder:
            loop("elevenlabs" if cloud else "local", Path(folder), launcher)
    except LoopError as error:
        print(f"FAIL: {error}")
        return 1
    print("PASS")
    return 0


def test_the_local_loop(capsys):
    assert main([], [sys.executable]) == 0
    assert capsys.readouterr().out.endswith("PASS\n")


def test_the_cloud_loop_on_loopback(piper, recognizer, monkeypatch, capsys):
    from support.elevenlabs_server import ElevenLabsServer

    with ElevenLabsServer(piper, recognizer) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        assert main(["--cloud"], [sys.executable]) == 0
        assert server.seen("tts") and server.seen("realtime") and server.seen("stt")
        monkeypatch.setenv("ELEVENLABS_API_KEY", "wrong")
        assert main(["--cloud"], [sys.executable]) == 1
        monkeypatch.delenv("ELEVENLABS_API_KEY")
        assert main(["--cloud"], [sys.executable]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith("SKIP")


if __name__ == "__main__":
    sys.path.insert(0, str(SCRIPTS))
    sys.exit(main(sys.argv[1:], [os.environ.get("UV", "uv"), "run", "--quiet", "--script"]))
