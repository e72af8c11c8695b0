import json

import pytest

from support.studio import replay, vocal
from vocal import paths
from vocal.audio.samples import Audio
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal_bench import trials
from vocal_bench.worker import Request


def test_a_cell_and_the_batch_are_measured(capsys):
    flags = ["--lengths", "short", "--warm", 2, "--batch", 1, "--json"]
    evidence = vocal(capsys, "bench", "generate", *flags)
    (cold,), (*warm, batch) = evidence["cold"], evidence["warm"]
    assert evidence["complete"] and len(warm) == 2 and cold["load_ms"] > 0
    assert evidence["candidates"]["custom short"]["models"] == {"tts": "en_US-ljspeech-medium"}
    for take in (cold, *warm):
        assert 0 < take["first_chunk_ms"] <= take["wall_ms"]
        assert take["quality"] == "passed" and take["peak_memory_mb"] > 60 and take["audio_s"] > 0.5
    assert batch["ratio"] == pytest.approx(batch["batch_s"] / batch["separate_s"], rel=0.01)


def test_a_bad_verdict_fails_the_run(capsys, monkeypatch):
    def run_here(evidence, label, job, cases, plan):
        job.load()
        for case, text in cases.items():
            evidence.record(label, case, **job.measure(Request(case, text, 1)))

    replay(monkeypatch, lambda text, audio: Audio(audio.samples * 0, audio.rate_hz))
    monkeypatch.setattr(trials, "run", run_here)
    with pytest.raises(VocalError, match="blank"):
        vocal(capsys, "bench", "generate", "--lengths", "short", "--batch", 0, "--json")
    (row,) = json.loads(capsys.readouterr().out)["tables"][0]["rows"]
    assert (row["cell"], row["quality"]) == ("custom short", "blank")


@pytest.mark.parametrize(
    ("flags", "error", "said"),
    [
        (["--lengths", "short,epic"], UsageError, "short,medium,long"),
        (["--modes", "custom,design"], UsageError, "no design mode"),
        (["--variants", "speed"], UsageError, "--variant"),
        (["--warm", "0"], UsageError, "whole number"),
        (["--provider", "mlx", "--modes", "clone"], UsageError, "recording"),
        (["--provider", "mlx"], UnavailableError, "CustomVoice-4bit.*VoiceDesign-8bit"),
    ],
)
def test_bad_axes_and_missing_models_fail_before_anything_loads(
    flags, error, said, capsys, monkeypatch, tmp_path
):
    monkeypatch.setattr(paths, "cache_dir", lambda: tmp_path)
    monkeypatch.setattr(trials, "run", lambda *_: pytest.fail("started a take"))
    with pytest.raises(error, match=said):
        vocal(capsys, "bench", "generate", *flags)
