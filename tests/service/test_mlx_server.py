"""The mlx provider as a Mac reaches it: from an environment without mlx-audio, through tts_mlx.py."""

import json
import os
import signal
import subprocess

import numpy as np
import pytest

from support import commands, mlx_models
from support.studio import recording, vocal
from vocal import launch, paths
from vocal.audio import files
from vocal.audio.samples import join
from vocal.errors import RemoteError, UnavailableError, VocalError
from vocal.providers import mlx
from vocal.providers.base import Style
from vocal.providers.openai import OpenAISynthesizer, Server
from vocal.service import client, record
from vocal.service import mlx as served
from vocal.settings import Settings

pytest.importorskip("mlx_audio")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("qwen")
    return {mode: mlx_models.build(root / mode, mode) for mode in ("custom", "clone")}


@pytest.fixture
def mac(monkeypatch):
    """The script runs in this Python, as its header installs mlx-audio only on a Mac. Counts the starts."""
    starts = []

    def script(name, *arguments):
        starts.append(name)
        return commands.words(name.removesuffix(".py"), *arguments), dict(os.environ)

    monkeypatch.setattr(mlx, "is_importable", lambda: False)
    monkeypatch.setattr(mlx, "require_platform", lambda: None)
    monkeypatch.setattr(launch, "script", script)
    launch.build.cache_clear()
    return starts


def test_commands_start_one_server_and_outlive_it(folders, mac, capsys, monkeypatch, tmp_path):
    from vocal.providers.mlx.qwen import Qwen

    monkeypatch.setenv("VOCAL_USE_SERVICE", "true")
    reference, out = recording(tmp_path / "me.wav"), tmp_path / "a.wav"
    flags = ["--provider", "mlx", "--model", folders["clone"], "--reference", reference, "--seed", 3]
    vocal(capsys, "clone", "--text", "Hi.", "--out", out, *flags)
    here = Qwen(Settings(mlx_model=str(folders["clone"])), Style("clone", reference=reference, seed=3))
    assert np.allclose(files.read(out, 24_000), join(a.samples for a in here.stream("Hi.")), atol=1e-4)

    settings = Settings(tts_provider="mlx", mlx_model=str(folders["custom"]))
    turn = client.synthesizer(settings)
    chunks = turn.stream("word " * 70)
    assert next(chunks).duration_s == 0.32 and mac == ["tts_mlx.py"]
    with pytest.raises(VocalError, match="is empty"):
        (tmp_path / "empty.wav").touch()
        served.synthesizer(here.settings, Style("clone", reference=tmp_path / "empty.wav")).load()

    os.kill(record.read(served.NAME).pid, signal.SIGKILL)
    with pytest.raises(UnavailableError, match="was lost"):
        list(chunks)
    # With the service off, the new server lasts as long as its command.
    alone = client.synthesizer(settings.replace(use_service=False))
    assert alone.check() == "MLX speaks with custom" and alone.peak_memory_mb > 0
    alone.close()
    assert len(mac) == 2 and not record.is_running(served.NAME)
    assert not list(paths.runtime_dir().glob(f"{served.ORDER_PREFIX}*"))


def test_serve_answers_the_script_and_other_programs(folders, monkeypatch, tmp_path):
    monkeypatch.setenv("VOCAL_USE_SERVICE", "true")
    model = ["--model", folders["custom"], "--seed", 5]
    with subprocess.Popen(
        commands.words("tts_mlx", "--serve", *model), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().strip()
            found, out = record.read(served.NAME), tmp_path / "a.wav"
            done = commands.run("tts_mlx", "-t", "Hi.", "-v", "aiden", "-o", out, *model)
            assert (done.returncode, done.stdout, done.stderr) == (0, f"{out}\n", "")

            theirs = OpenAISynthesizer(Settings(openai_voice="aiden"), Style(), Server(url, found.token))
            samples = join(audio.samples for audio in theirs.stream("Hi."))
            assert np.allclose(samples, files.read(out, 24_000), atol=1e-4)
            assert [voice.id for voice in theirs.voices()] == ["Ryan", "Aiden", "Vivian"]
            body = json.dumps({"order": "../mlx.json"}).encode()
            with pytest.raises(RemoteError, match="own commands"):
                Server(found.url, found.token).request(served.ROUTE, "application/json", body).__enter__()
        finally:
            server.terminate()
        assert server.stdout.read() == ""
    assert not record.is_running(served.NAME)
