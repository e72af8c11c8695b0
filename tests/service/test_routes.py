import httpx
import psutil
import pytest

from vocal.audio.files import wav_bytes
from vocal.audio.samples import Audio, join, silence
from vocal.providers import longform, models, registry
from vocal.service import control
from vocal.settings import Settings
from vocal.web import guard

QUIET = {"file": ("a.wav", wav_bytes(Audio(silence(16_000), 16_000)))}


@pytest.fixture
def client(service):
    with httpx.Client(
        base_url=service.url, headers={"Authorization": f"Bearer {service.token}"}, timeout=60
    ) as opened:
        yield opened


def test_speech_is_streamed_and_speed_counts(client):
    def length(speed):
        reply = client.post(
            "/audio/speech",
            json={"input": "The tests pass. Shall I commit?", "response_format": "pcm", "speed": speed},
        )
        assert reply.headers["transfer-encoding"] == "chunked"
        return len(reply.content)

    assert length(0.7) > 1.4 * length(1.6) > 0


def test_requests_leave_no_threads_behind(client, service):
    def exchange():
        speech = client.post("/audio/speech", json={"input": "Hello.", "response_format": "flac"})
        assert client.post("/audio/transcriptions", files={"file": ("a.flac", speech.content)}).is_success

    process = psutil.Process(service.pid)
    exchange()
    before = process.num_threads()
    for _ in range(4):
        exchange()
    assert control._until(lambda: process.num_threads() <= before + 2, 20)


def test_silence_has_no_words(client):
    assert client.post("/audio/transcriptions", files=QUIET, data={"prompt": "kubectl"}).json() == {
        "text": ""
    }


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_strangers_are_refused(client, headers, status):
    assert client.get("/models", headers=headers).status_code == status


@pytest.mark.parametrize(
    "fields",
    [
        {"input": ""},
        {"input": 3},
        {"input": "a" * 4097},
        {"speed": "fast"},
        {"speed": 9},
        {"response_format": "midi"},
        {"instructions": "Shout"},
    ],
)
def test_a_bad_field_is_named(client, fields):
    reply = client.post("/audio/speech", json={"input": "Hello."} | fields)
    assert reply.status_code == 400 and reply.json()["error"]["fix"]


def test_a_request_reads_no_path_and_downloads_nothing(client):
    def asked_for():
        """Another worker may be installing some other model."""
        return sorted(path for name in ("thorsten", "large-v3") for path in folder.parent.glob(f"*{name}*"))

    folder = models.folder("piper/en_US-ljspeech-medium")
    before = asked_for()
    for voice in (str(folder / "en_US-ljspeech-medium.onnx"), "de_DE-thorsten-low"):
        assert client.post("/audio/speech", json={"input": "Hello.", "voice": voice}).status_code == 404
    for model in (
        str(models.folder("ctranslate2/openai/whisper-base.en")),
        "openai/whisper-large-v3",
        "large-v3",
    ):
        assert client.post("/audio/transcriptions", files=QUIET, data={"model": model}).status_code == 404
    assert asked_for() == before


def test_what_is_too_large_or_not_audio_is_refused(client, service):
    import http.client

    assert client.post("/audio/speech", content=b" " * 200_000).status_code == 413
    assert "not audio" in client.post("/audio/transcriptions", files={"file": ("a.wav", b"text")}).text
    connection = http.client.HTTPConnection(httpx.URL(service.url).netloc.decode())
    connection.request(
        "POST",
        "/v1/audio/transcriptions",
        headers={**client.headers, "content-length": str(guard.MAX_BODY_BYTES + 1)},
    )
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize("model", ["whisper-1", "parakeet", "openai/whisper-base.en"])
def test_words_come_with_their_times(client, whisper, spoken, model):
    upload = {"file": ("a.wav", wav_bytes(Audio(join([silence(16_000), spoken("Run the tests.")]), 16_000)))}
    fields = {"model": model, "timestamp_granularities[]": "word"}
    refused = client.post("/audio/transcriptions", files=upload, data=fields)
    assert refused.status_code == 400 and "verbose_json" in refused.text
    reply = client.post(
        "/audio/transcriptions", files=upload, data=fields | {"response_format": "verbose_json"}
    )
    timed = reply.json()["words"]
    assert [word["word"].strip(".").lower() for word in timed] == ["run", "the", "tests"]
    assert timed[0]["start"] == pytest.approx(1, abs=0.3) and timed[0]["end"] <= timed[1]["start"]
    assert all(0.3 < word["confidence"] <= 1 for word in timed)


def test_a_server_is_asked_for_words_times(service, spoken, monkeypatch):
    monkeypatch.setenv("SERVER_TOKEN", service.token)
    chosen = Settings(stt_provider="openai", openai_base_url=service.url, openai_key_variable="SERVER_TOKEN")
    heard = longform.transcribe_blocks(
        [spoken("Show me the results.")], registry.transcriber(chosen), word_times=True
    )
    assert [word.text for word in heard.words] == ["Show", "me", "the", "results."]
