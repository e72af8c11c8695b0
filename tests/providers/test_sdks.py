import os
import subprocess

from support.elevenlabs_server import ElevenLabsServer
from support.quick_engines import Hummer, Stopwatch
from vocal import paths


def test_the_launcher_fetches_an_sdk_when_its_provider_is_first_used(tmp_path):
    command = [paths.SKILL_DIR / "bin/vocal", "say", "--tts=elevenlabs", "Hello."]
    with ElevenLabsServer(Hummer(), Stopwatch()) as server:
        variables = os.environ | server.environment | {"XDG_CACHE_HOME": str(tmp_path)}
        first, second = (
            subprocess.run([*command, "-o", tmp_path / name], env=variables, capture_output=True, text=True)
            for name in ("a.wav", "b.wav")
        )
    assert first.returncode == 0 and (tmp_path / "b.wav").exists(), first.stderr
    assert "Fetching the elevenlabs library" in first.stderr and "Fetching" not in second.stderr
