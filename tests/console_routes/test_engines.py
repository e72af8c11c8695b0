"""Checks, samples and recordings, through the console's routes to the real engines."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.console_routes import Scripted, connect, upload, wav
from support.elevenlabs_server import KEY, ElevenLabsServer, refusal
from support.quick_engines import Hummer, Stopwatch
from vocal import progress
from vocal.audio import files
from vocal.audio.samples import peak
from vocal.console import app
from vocal.console.loaded import engines
from vocal.providers import catalogue
from vocal.settings import preferences


def test_a_check_gives_a_result_or_the_fix(client):
    assert client.post("/api/check", json={"kind": "tts", "provider": "local"}).json()["ok"]
    answer = client.post("/api/check", json={"kind": "stt", "provider": "elevenlabs"}).json()
    assert not answer["ok"] and "ELEVENLABS_API_KEY" in answer["message"] + answer["fix"]


def test_elevenlabs_is_used_only_when_chosen_and_its_key_is_never_shown(client, monkeypatch):
    assert client.get("/api/status").json()["keys"] == {"ELEVENLABS_API_KEY": False}
    with ElevenLabsServer(Hummer(), Stopwatch()) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        answers = [client.get(f"/api/{route}") for route in ("status", "preferences", "voices")]
        assert answers[0].json()["keys"] == {"ELEVENLABS_API_KEY": True}
        assert not server.seen("voices") and not server.seen("user")
        voice = client.get("/api/voices?provider=elevenlabs").json()["voices"][0]["id"]
        order = {"text": "Hello.", "provider": "elevenlabs", "voice": voice}
        assert client.post("/api/synthesize", json=order).is_success
        assert [seen["voice_id"] for seen in server.seen("tts")] == [voice]
        assert "--rate" in client.post("/api/synthesize", json=order | {"rate": 200}).json()["error"]
        server.fail("tts", refusal(401, "invalid_api_key", f"Bad key {KEY}"))
        answers.append(client.post("/api/synthesize", json=order))
        assert answers[-1].status_code == 502
    assert not any(KEY in answer.text for answer in answers)


def test_a_sample_follows_unsaved_settings(client):
    def seconds(rate):
        response = client.post("/api/synthesize", json={"settings": {"localRate": rate}})
        samples = files.read(io.BytesIO(response.content))
        assert peak(samples) > 0.1
        return len(samples) / 16_000

    assert seconds(100) > 1.6 * seconds(300)
    assert not preferences.path().exists()
    assert "nothing to say" in client.post("/api/synthesize", json={"text": "🎉"}).json()["error"]
    assert "5,000" in client.post("/api/synthesize", json={"text": "a " * 3000}).json()["fix"]
    prose = {"text": "Ship it now. " * 500, "markdown": True}
    assert "5,000" in client.post("/api/synthesize", json=prose).json()["fix"]


def test_a_reply_is_previewed_with_unsaved_pronunciations(client):
    body = {"text": "**Restart** Zork", "settings": {"pronunciations": {"Zork": "the game"}}}
    assert client.post("/api/speakable", json=body).json()["text"].startswith("Restart the game")


def test_a_recording_gives_words_with_their_timing(client, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    answer = upload(client, "transcribe", wav(4, "Please open the second file.", 30)).json()
    assert "open the second file" in answer["text"].lower()
    assert 3 < answer["segments"][0]["startS"] < 4.5 and answer["durationS"] > 35
    assert " ".join(word["text"] for word in answer["words"]) == answer["rawText"]
    assert all(3 < word["startS"] < word["endS"] < 7 and not word["doubted"] for word in answer["words"])
    assert not list(tmp_path.iterdir())


def test_the_words_that_the_agent_would_be_warned_of_are_marked(client, monkeypatch):
    monkeypatch.setattr(engines, "transcriber", lambda settings: Scripted(lambda: "Go ahead.", ["Go"]))
    words = upload(client, "transcribe", wav("Go ahead.")).json()["words"]
    assert [(word["confidence"], word["doubted"]) for word in words] == [(0.2, True), (0.9, False)]


def test_bad_uploads_are_explained(client, monkeypatch):
    assert upload(client, "transcribe", b"", "<b>.wav").json()["error"] == "<b>.wav is empty."
    assert "not audio" in upload(client, "transcribe", b"Dear diary," * 99).json()["error"]
    assert "no recording" in client.post("/api/transcribe").json()["error"]
    assert "2 minutes" in upload(client, "replay", wav(121)).json()["error"]
    monkeypatch.setattr(app, "MAX_BODY_BYTES", 1000)
    assert upload(client, "transcribe", wav(1)).status_code == 413
    assert client.post("/api/synthesize", content=iter([b" " * 600_000] * 2)).status_code == 413


@pytest.mark.parametrize("job", ["transcribe", "install"])
def test_long_work_shows_its_progress_and_holds_up_nothing(job, monkeypatch):
    started, may_finish = threading.Event(), threading.Event()

    def wait():
        started.set()
        assert may_finish.wait(60)
        return "Done."

    def install(name):
        with progress.task("Downloading", 10, "bytes") as update:
            update(4)
            wait()

    monkeypatch.setattr(engines, "transcriber", lambda settings: Scripted(wait))
    monkeypatch.setattr(catalogue, "install", install)
    with connect() as client, ThreadPoolExecutor() as pool:
        if job == "install":
            answer = pool.submit(client.post, "/api/install", json={"name": "tiny"})
        else:
            answer = pool.submit(upload, client, job, wav("Yes, go ahead.", 4))
        assert started.wait(60)
        (task,) = client.get("/api/status").json()["tasks"]
        may_finish.set()
        assert 0 < task["done"] <= task["total"] + 0.01
        assert answer.result().is_success and not client.get("/api/status").json()["tasks"]
