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
#     "markdown-it-py>=4,<5",
#     "mlx-whisper>=0.4.3,<0.5; sys_platform == 'darwin' and platform_machine == 'arm64'",
#     "numpy>=2,<3",
#     "onnxruntime>=1.19,<2",
#     "piper-tts>=1.8,<2",
#     "platformdirs>=4,<5",
#     "psutil>=6,<8",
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
#     "tokenizers>=0.21,<1",
#     "uvicorn>=0.40,<1",
#     "websockets>=15,<18",
# ]
#
# [tool.uv]
# override-dependencies = ["torch; sys_platform == 'never'"]
# ///
"""The console's routes, on the real engines. Run it under pytest, or alone with `uv run --script`."""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main([__file__, *sys.argv[1:]]))

import io
import json
import re
import shlex
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from support import commands
from support.console import running
from support.elevenlabs_server import KEY, ElevenLabsServer, refusal
from support.quick_engines import Hummer, Stopwatch
from support.voice import script
from vocal import progress, settings
from vocal.audio import files
from vocal.audio.samples import Audio, peak, to_pcm16
from vocal.cli import runner
from vocal.cli.setup import doctor
from vocal.console import access, app
from vocal.console.loaded import engines
from vocal.providers import catalogue, registry
from vocal.providers.base import Transcript
from vocal.settings import preferences
from vocal.turn import pace

HERE = "127.0.0.1:8765"
SOCKET = f"ws://{HERE}/api/turn"


def connect(token=None):
    return TestClient(app.create(None, token, runner.explain, doctor.checks_for), base_url=f"http://{HERE}")


@pytest.fixture
def client():
    return connect()


def wav(*parts):
    return files.wav_bytes(Audio(script(*parts), 16_000))


def upload(client, route, data, name="clip.wav", **changes):
    return client.post(f"/api/{route}", files={"file": (name, data)}, data={"settings": json.dumps(changes)})


def stored(text):
    preferences.path().parent.mkdir(exist_ok=True)
    preferences.path().write_text(text)


class Scripted:
    """Takes Whisper's place where a test is about the console's own behaviour."""

    model_id = "scripted"
    load = check = None

    def __init__(self, answer):
        self.answer = answer

    def transcribe(self, samples, *, terms=(), timestamps=False):
        return Transcript(self.answer())


def test_a_save_reaches_the_commands_and_a_reset_keeps_other_keys(client):
    stored('{"mine": 1, "llmModel": "m"}')
    answer = client.post("/api/preferences", json={"localRate": 240, "vocabulary": ["Zod"]}).json()
    assert answer["preferences"]["localRate"] == settings.load().local_rate == 240
    assert client.delete("/api/preferences").json()["preferences"] == answer["defaults"]
    assert preferences.read() == {"mine": 1, "llmModel": "m", "formatVersion": 1}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"pace": "quick", "localRate": 361}', "localRate"),
        ('{"localRate": NaN}', "localRate"),
        ('{"ttsProvider": "nobody"}', "nobody"),
        ('{"elevenlabsBaseUrl": "http://127.0.0.1:1"}', "can't set"),
        ('{"sampleText": "\\ud800"}', "surrogate"),
        ("[1]", "JSON"),
        ("{", "JSON"),
    ],
)
def test_a_bad_save_changes_nothing(client, body, cause):
    response = client.post("/api/preferences", content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"] and response.json()["fix"]
    assert not preferences.path().exists()


def test_of_two_tabs_that_save_at_once_one_is_told(client):
    revision = client.get("/api/preferences").json()["revision"]
    with ThreadPoolExecutor() as pool:
        bodies = [{"localRate": rate, "revision": revision} for rate in (100, 200)]
        answers = list(pool.map(lambda body: client.post("/api/preferences", json=body), bodies))
    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200, 409]
    assert settings.load().local_rate == bodies[statuses.index(200)]["localRate"]


def test_a_damaged_file_is_named_and_never_overwritten(client):
    stored('{"pace": ')
    for method in ("GET", "POST", "DELETE"):
        assert "preferences.json is damaged" in client.request(method, "/api/preferences").json()["error"]
    assert preferences.path().read_text() == '{"pace": '


def test_a_stronger_variable_is_pointed_out(client, monkeypatch):
    monkeypatch.setenv("VOCAL_PACE", "patient")
    assert client.post("/api/preferences", json={"pace": "quick"}).json()["overridden"] == {
        "pace": "VOCAL_PACE"
    }


def test_servers_and_keys_get_no_control_and_other_settings_get_one_of_their_kind(client):
    controls = client.get("/api/preferences").json()["controls"]
    assert not [key for key in controls if re.search("Url|KeyVariable|allowHttp|shareRepo", key)]
    kinds = {key: controls[key]["kind"] for key in ("agentName", "sessionIdle", "workingSound", "pace")}
    assert list(kinds.values()) == ["text", "number", "switch", "choice"]
    assert controls["pace"]["choices"] == ["quick", "normal", "patient"]


def test_the_command_line_gives_the_same_settings(client):
    text = '-it\'s $HOME; `true` "x"\nnext'
    changes = {
        "sampleText": text,
        "localRate": 200,
        "vocabulary": ["a b", "c"],
        "endWord": "-over",
        "cues": False,
    }
    lines = client.post("/api/commands", json={"settings": changes}).json()
    *variables, _, _, _, name = shlex.split(lines["turn"].partition(" --say")[0])
    flags = shlex.split(lines["turn"])[len(variables) + 4 :]
    args = runner.parser_for("vocal.cli.talk.converse").parse_args(flags)
    assert variables == ["VOCAL_VOCABULARY=a b,c", "VOCAL_CUES=False"] and name.endswith("/converse.py")
    assert (args.say, args.rate, args.end_word) == (text, 200, "-over")
    rate, _, _, _, _, command, *flags = shlex.split(lines["speak"])
    assert (rate, command) == ("VOCAL_LOCAL_RATE=200", "say")
    assert runner.parser_for("vocal.cli.talk.say").parse_args(flags).text == [text]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example:8765"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_pages_are_refused(client, headers):
    assert client.post("/api/preferences", json={"pace": "quick"}, headers=headers).status_code == 403
    assert client.get("/api/voices", headers=headers).status_code == 403
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(SOCKET, headers=dict(headers)):
        pass
    assert not preferences.path().exists()


@pytest.mark.parametrize("host", ["localhost:9000", "[::1]:8765"])
def test_a_forwarded_port_gets_the_page_and_its_policy(client, host):
    response = client.get("/", headers={"Host": host, "Sec-Fetch-Site": "cross-site"})
    assert response.status_code == 200
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


def test_a_host_that_is_not_loopback_needs_the_printed_token():
    with running("--host", "0.0.0.0") as console:
        base, token = console.url.split("/?token=")
        assert httpx.get(console.url).status_code == 200
        for path in ("/", "/api/preferences", "/api/preferences?token=é"):
            assert httpx.get(base + path).status_code == 401
        assert httpx.get(f"{base}/api/preferences", headers={"Authorization": f"Bearer {token}"}).is_success
        console.process.send_signal(signal.SIGINT)
        assert console.process.wait(20) == 130
    with pytest.raises(WebSocketDisconnect), connect(token).websocket_connect(SOCKET):
        pass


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
        for path in ("/", "/api/preferences", "/api/status", "/api/voices"):
            assert httpx.get(it.url + path).is_success
    imported = set(re.findall(r"\| +(\w+)", (tmp_path / "imports").read_text()))
    assert "uvicorn" in imported
    assert not imported & {"onnxruntime", "ctranslate2", "piper", "av", "elevenlabs"}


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


def test_a_reply_is_previewed_with_unsaved_pronunciations(client):
    body = {"text": "**Restart** Zork", "settings": {"pronunciations": {"Zork": "the game"}}}
    assert client.post("/api/speakable", json=body).json()["text"].startswith("Restart the game")


def test_a_recording_gives_words_with_their_timing(client, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    answer = upload(client, "transcribe", wav(4, "Please open the second file.", 30)).json()
    assert "open the second file" in answer["text"].lower()
    assert 3 < answer["segments"][0]["startS"] < 4.5 and answer["durationS"] > 35
    assert not list(tmp_path.iterdir())


def test_bad_uploads_are_explained(client, monkeypatch):
    assert upload(client, "transcribe", b"", "<b>.wav").json()["error"] == "<b>.wav is empty."
    assert "not audio" in upload(client, "transcribe", b"Dear diary," * 99).json()["error"]
    assert "no recording" in client.post("/api/transcribe").json()["error"]
    assert "2 minutes" in upload(client, "replay", wav(121)).json()["error"]
    monkeypatch.setattr(access, "MAX_UPLOAD_BYTES", 1000)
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


def test_replay_shows_who_cuts_in_and_redraws_without_recognition(client, monkeypatch):
    recording = wav(0.3, "The build is broken.", 1.35, "Can you fix it?", 0.3)
    answer = upload(client, "replay", recording).json()
    quick, normal, patient = answer["lanes"]
    assert quick["cutOff"] and "fix" not in quick["text"]
    assert answer["speech"][0][1] < quick["endedS"] < answer["speech"][1][0]
    assert not patient["cutOff"] and "broken" in patient["text"] and "fix it" in patient["text"]
    assert answer["recommended"] == "patient"
    # A session sends the first words early, and holds the agent back for longer than the pause lasts.
    first, last = normal["session"]
    assert first["sendsS"] < first["untilS"] < first["actsS"] and last["untilS"] is None
    assert first["untilS"] == pytest.approx(answer["speech"][1][0], abs=0.1)
    assert last["actsS"] - last["fromS"] == pytest.approx(pace.SURE_AFTER_S["normal"], abs=0.01)
    assert quick["session"][-1]["actsS"] < quick["session"][-1]["untilS"]
    monkeypatch.setattr(type(registry.transcriber(settings.load())), "transcribe", None)
    fixed = upload(client, "replay", recording, trailingSilence=3).json()["lanes"][3]
    assert fixed["endedS"] - fixed["speechEndS"] == pytest.approx(3, abs=0.05)
    unended = upload(client, "replay", recording, endWord="over").json()["lanes"][3]
    assert (unended["endedS"], unended["text"]) == (None, patient["text"])
    assert upload(client, "replay", wav(2)).json()["recommended"] is None


def test_a_failed_recognition_fails_the_replay(client, monkeypatch):
    monkeypatch.setattr(engines, "transcriber", lambda settings: Scripted(lambda: 1 / 0))
    assert "ZeroDivisionError" in upload(client, "replay", wav("Yes, go ahead.")).json()["error"]


@pytest.mark.parametrize(
    ("opening", "pcm", "cause"),
    [
        ({"rateHz": 0}, b"", "rateHz"),
        ({"rateHz": 16_000}, b"\1", "16-bit"),
        ({"rateHz": 16_000, "settings": {"maxWait": 0.5}}, bytes(32_000), "only silence"),
    ],
    ids=["rate", "half a sample", "muted"],
)
def test_a_turn_explains_what_went_wrong(client, opening, pcm, cause):
    with client.websocket_connect(SOCKET) as page:
        page.send_json(opening)
        if pcm:
            assert page.receive_json() == {"event": "listen"}
            page.send_bytes(pcm)
        assert cause in page.receive_json()["error"]


def test_a_turn_can_be_ended_by_hand(client):
    with client.websocket_connect(SOCKET) as page:
        page.send_json({"rateHz": 48_000, "settings": {"endWord": "over"}})
        page.send_bytes(to_pcm16(Audio(script(0.3, "Goodbye.", 0.2), 16_000).at(48_000).samples))
        page.send_text("end")
        while (result := page.receive_json())["event"] != "result":
            pass
        assert result["outcome"] == "stop" and page.receive_bytes()


@pytest.mark.live
def test_the_hosts_microphone_is_opened_only_on_request(room):
    with running(env=room.environment) as console:
        for listen, is_ok in ((False, None), (True, True)):
            answer = httpx.post(f"{console.url}/api/doctor", json={"listen": listen}, timeout=60).json()
            found = {check["name"]: check["ok"] for check in answer["checks"]}
            assert (found["speaker"], found["microphone"]) == (True, is_ok)


@pytest.mark.live
def test_a_sample_plays_on_the_host(room):
    with running(env=room.environment) as console, room.tap("speaker") as tap:
        assert httpx.get(f"{console.url}/api/devices", timeout=60).json()["output"]
        order = {"text": "Ship it.", "playOnHost": True}
        assert httpx.post(f"{console.url}/api/synthesize", json=order, timeout=60).is_success
        assert peak(tap.samples) > 0.1
