"""`bench stt`, `bench tts` and `bench end-to-end`, each candidate in its real worker process."""

import asyncio
import json
import os
import signal
from contextlib import contextmanager
from functools import partial

import psutil
import pytest

from support.corpora import SENTENCES, ScriptedSpeech, call, column, save_profiles, speech_corpus, spoken
from support.llm_server import KEY, LlmServer, refusal
from support.stuck_job import StuckJob
from vocal import paths, progress
from vocal.audio import files
from vocal.audio.samples import Audio, silence
from vocal.errors import UsageError, VocalError
from vocal_bench import candidates, trials
from vocal_bench.evidence import Evidence


@pytest.fixture
def bench(capsys):
    """Gives the evidence and the exit code."""

    def run(*words):
        try:
            call("bench", *words, "--json")
        except VocalError as error:
            return json.loads(capsys.readouterr().out), error.exit_code
        return json.loads(capsys.readouterr().out), 0

    return run


@pytest.fixture
def speech_server():
    """Reached through the profile `box`."""
    with ScriptedSpeech() as server:
        save_profiles(box=server.profile())
        yield server


@pytest.fixture
def prompts(tmp_path):
    (tmp_path / "prompts.txt").write_text("\n".join(SENTENCES))
    return tmp_path / "prompts.txt"


def test_against_changes_only_what_it_names():
    save_profiles(fast={"localSttModel": "tiny"}, slow={"localSttModel": "small"})
    flags = {"profile": "fast", "provider": None, "model": "base"}
    resolve = partial(candidates.resolve, flags, settle=partial(candidates.for_engine, "stt"))
    found = resolve(["model=a/b, c", "provider=elevenlabs", "profile=slow", "model=base"])
    assert [(one.label, one.settings.local_stt_model) for one in found] == [
        ("fast local base", "base"),
        ("fast local b, c", "a/b, c"),
        ("fast elevenlabs", "tiny"),
        ("slow local", "small"),
        ("fast local base #5", "base"),
    ]
    for wrong in ("small", "voice=john", "provider=nobody"):
        with pytest.raises(UsageError):
            resolve([wrong])


def test_whisper_beside_a_server_that_mishears(bench, speech_server, tmp_path):
    document, code = bench("stt", "--corpus", speech_corpus(tmp_path / "c"), "--against", "profile=box")
    local, box = column(document, "local"), column(document, "box openai")
    assert (code, document["complete"]) == (0, True)
    assert "parakeet" in local["stt model"] and local["WER (%)"] < 30
    # The server's one answer is right for the first clip, and has only "the" of the second's seven words.
    assert box["WER (%)"] == pytest.approx(100 * 7 / 11, abs=0.01)
    assert [len(document[kind]) for kind in ("cold", "warm")] == [2, 4] and len(
        speech_server.seen("stt")
    ) == 3
    rows = [row for row in document["warm"] if row["candidate"] == "local"]
    factor = sum(row["stt_ms"] for row in rows) / 1000 / sum(row["audio_s"] for row in rows)
    assert local["processing seconds per audio second"] == pytest.approx(factor, rel=1e-3)
    assert local["audio seconds per processing second"] == pytest.approx(1 / factor, rel=1e-3)
    assert str(tmp_path) not in json.dumps(document)


def test_concurrent_repetitions_with_terms_and_synthetic_speech_apart(bench, speech_server, tmp_path):
    manifest = speech_corpus(
        tmp_path, {"terms": ["Second Window", "wind"]}, {"text": "Open", "synthetic": True}
    )
    speech_server.together = asyncio.Barrier(4)
    document, code = bench(
        "stt", "--corpus", manifest, "--profile", "box", "--repetitions", 2, "--concurrency", 4
    )
    figures = column(document, "box openai")
    assert (code, figures["warm requests"], figures["terms heard (%)"]) == (0, 4, 50)
    assert figures["WER, synthetic speech (%)"] == 300 and "WER (%)" not in figures


def test_every_failure_is_kept_and_a_dead_server_is_given_up(bench, speech_server, tmp_path):
    speech_server.fail("stt", None, refusal(400), None, *[refusal(400)] * 9)
    document, code = bench("stt", "--corpus", speech_corpus(tmp_path), "--profile", "box", "--repetitions", 5)
    assert (code, document["complete"], len(document["warm"])) == (3, False, 1)
    assert [failure["case"] for failure in document["failures"]] == ["c0", "c0", "c1", "c0", "c1", "c0", None]
    assert document["failures"][-1]["error"].startswith("3 requests were not made")


def test_piper_is_read_back_and_its_clips_are_kept(bench, prompts, tmp_path):
    document, code = bench("tts", "--corpus", prompts, "--audio-out", tmp_path / "clips")
    assert code == 0 and column(document, "local")["round-trip WER (%)"] < 30
    for row in document["warm"]:
        assert 0 < row["first_audio_ms"] <= row["tts_ms"]
        assert len(files.read(tmp_path / "clips" / row["audio"])) / 16_000 == pytest.approx(
            row["audio_s"], abs=0.01
        )
    with pytest.raises(VocalError, match="already exists"):
        call("bench", "tts", "--corpus", prompts, "--audio-out", tmp_path / "clips")


def test_one_clip_for_every_text_fails_the_run_but_a_repeatable_voice_does_not(bench, speech_server, prompts):
    speech_server.speak = lambda text: spoken(SENTENCES[1])
    document, code = bench("tts", "--corpus", prompts, "--profile", "box", "--repetitions", 2)
    assert (code, column(document, "box openai")["clips identical to another text's"]) == (1, 2)
    assert {failure["case"] for failure in document["failures"]} == {"line-2"}


def test_a_silent_voice_is_flagged(bench, speech_server, prompts):
    speech_server.speak = lambda text: Audio(silence(1000 * len(text)), 24_000)
    document, code = bench("tts", "--corpus", prompts, "--profile", "box")
    assert (code, column(document, "box openai")["round-trip WER (%)"]) == (1, 100)
    assert [list(row["flags"]) for row in document["warm"]] == [["blank"], ["blank"]]


def test_a_recording_goes_through_the_model_to_speech(bench, speech_server, tmp_path, monkeypatch):
    words = ("end-to-end", "--corpus", speech_corpus(tmp_path), "--profile", "box", "--repetitions", 2)
    with pytest.raises(VocalError, match="No language model is configured"):
        call("bench", *words, "--evidence-out", tmp_path / "unused.json")
    assert not (tmp_path / "unused.json").exists()
    with LlmServer() as model:
        for name, value in model.environment().items():
            monkeypatch.setenv(name, value)
        model.say("Cold.")
        model.say(0.2, "It is **open**. Anything", 0.2, " else?")
        model.say("…")
        model.fail("chat", None, None, None, refusal(400, f"Bad request from {KEY}"))
        document, code = bench(*words)
        assert model.histories() == [[("user", SENTENCES[0])]] * 5
    assert [one["input"] for one in speech_server.seen("tts")][:3] == [
        "Cold.",
        "It is open.",
        "Anything else?",
    ]
    row = document["warm"][0]
    assert (
        row["llm_ms"] >= 200
        and row["whole_reply_ms"] >= 400
        and row["whole_reply_ms"] > row["first_audio_ms"]
    )
    assert row["stt_ms"] + row["llm_ms"] + row["tts_ms"] == pytest.approx(row["first_audio_ms"], abs=0.01)
    assert (code, [failure["exit_code"] for failure in document["failures"]]) == (1, [1, 3])
    figures = column(document, "box openai scripted openai")
    assert (figures["llm model"], figures["warm requests"]) == ("scripted", 2) and KEY not in json.dumps(
        document
    )


class _Crash:
    def __reduce__(self):
        return os._exit, (9,)


def test_a_worker_that_dies_is_a_failure_and_leaves_no_process():
    before, evidence = set(psutil.Process().children()), Evidence("x")
    assert trials.run(evidence, "a", _Crash(), {"1": None}, trials.Plan()) is None
    assert "status 9" in evidence.failures[0]["error"] and set(psutil.Process().children()) <= before


def test_an_interrupted_worker_closes_its_job_without_waiting_for_a_request(tmp_path, monkeypatch):
    @contextmanager
    def interrupting(label, total, unit):
        yield lambda done: signal.default_int_handler(signal.SIGINT, None)

    monkeypatch.setenv("PYTHONPATH", str(paths.SKILL_DIR / "tests"))
    evidence, shown = Evidence("x"), progress.display.set(interrupting)
    with pytest.raises(KeyboardInterrupt):
        trials.run(evidence, "a", StuckJob(tmp_path / "closed"), {"1": None}, trials.Plan())
    progress.display.reset(shown)
    assert (tmp_path / "closed").exists() and len(evidence.cases) == 1
