"""The OpenAI-compatible providers against the ways in which other servers differ and fail."""

import io
import os
import time
import traceback
from email.utils import formatdate

import numpy as np
import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from support.loopback import BREAK, HANG, STALL, LoopbackServer, self_signed
from support.quick_engines import tone
from vocal import settings
from vocal.audio import files
from vocal.audio.samples import Audio, join, to_pcm16
from vocal.errors import RemoteError, VocalError
from vocal.providers import registry, remote
from vocal.providers.base import Segment, Style, Transcript, Voice

KEY = "loopback-speech-key-for-tests"


class SpeechServer(LoopbackServer):
    def routes(self):
        return [
            Route("/v1/audio/speech", self._speech, methods=["POST"]),
            Route("/v1/audio/transcriptions", self._transcription, methods=["POST"]),
            Route("/v1/audio/voices", self._voices),
        ]

    async def _speech(self, request):
        fault = await self.arrive("tts", request, await request.json())
        return self.streamed(to_pcm16(tone(1, 24_000)), "audio/pcm", fault)

    async def _transcription(self, request):
        async with request.form() as form:
            fields = dict(form) | {"file": await form["file"].read()}
        await self.arrive("stt", request, fields)
        return JSONResponse({"text": " Hello.\n"})

    async def _voices(self, request):
        await self.arrive("voices", request, {})
        return Response(status_code=404)


@pytest.fixture(scope="module")
def running():
    with SpeechServer() as server:
        yield server


@pytest.fixture
def server(running, monkeypatch):
    running.reset()
    monkeypatch.setenv("VOCAL_OPENAI_BASE_URL", f"{running.url}/v1")
    monkeypatch.setenv("VOCAL_OPENAI_KEY_VARIABLE", "TEAM_KEY")
    monkeypatch.setenv("TEAM_KEY", KEY)
    monkeypatch.setattr(remote, "FIRST_RETRY_WAIT_S", 0.001)
    return running


def speaker(style=None, **flags):
    return registry.synthesizer(settings.load(tts_provider="openai", **flags), style)


def speak(text="Hello.", style=None, **flags):
    return list(speaker(style, **flags).stream(text))


def hear(**options):
    return registry.transcriber(settings.load(stt_provider="openai")).transcribe(tone(1), **options)


CALLS = {"tts": speak, "stt": hear}


def test_speech_has_the_documented_fields(server):
    chunks = speak("Hi.", Style(delivery="Softly"), openai_voice="af_heart", openai_rate=350)
    fields = {"model": "tts-1", "voice": "af_heart", "response_format": "pcm", "speed": 2}
    assert server.seen("tts") == [fields | {"instructions": "Softly", "input": "Hi."}]
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    np.testing.assert_allclose(join(chunk.samples for chunk in chunks), tone(1, 24_000), atol=1e-3)


def test_long_text_stays_under_the_limit_and_holds_no_secret(server):
    words = "and so on " * 500
    speak(f"{words}with ghp_{'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'} or {KEY} at last")
    sent = [request["input"] for request in server.seen("tts")]
    assert max(map(len, sent)) <= 4096
    assert " ".join(sent) == f"{words}with redacted or a key at last"


def encoded(kind):
    files.encode([Audio(tone(1, 22_050), 22_050)], target := io.BytesIO(), kind)
    return target.getvalue()


@pytest.mark.parametrize(
    ("kind", "content_type"),
    [("wav", "audio/pcm"), ("mp3", "audio/mpeg"), ("flac", None), (None, "audio/pcm; rate=22050")],
)
def test_a_servers_own_format_or_rate_plays_at_the_right_pitch(server, kind, content_type):
    server.fail(
        "tts", Response(encoded(kind) if kind else to_pcm16(tone(1, 22_050)), media_type=content_type)
    )
    chunks = speak()
    samples = join(chunk.samples for chunk in chunks)
    assert {chunk.rate_hz for chunk in chunks} == {24_000}
    assert np.abs(np.fft.rfft(samples, 24_000)).argmax() == 220


@pytest.mark.parametrize("route", CALLS)
@pytest.mark.parametrize(
    "reply",
    [Response(b""), HTMLResponse("<html>Sign in"), JSONResponse({"error": "no"}), Response(b"RIFFxxxx")],
)
def test_a_reply_of_the_wrong_kind_is_an_error(server, route, reply):
    server.fail(route, reply)
    with pytest.raises(RemoteError, match="did not answer with"):
        CALLS[route]()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (BREAK, "broke"),
        (Response(bytes(4800), headers={"Content-Length": "9600"}), "broke"),
        (STALL, "stopped answering"),
        (HANG, "stopped answering"),
    ],
)
def test_a_broken_or_stalled_stream(server, monkeypatch, fault, words):
    monkeypatch.setattr(remote, "READ_TIMEOUT_S", 0.3 if fault in (STALL, HANG) else 60)
    server.fail("tts", fault)
    with pytest.raises(RemoteError, match=words):
        speak()
    assert len(server.seen("tts")) == 1


def test_a_stream_that_goes_on_and_on_is_cut_off(server):
    server.fail("tts", StreamingResponse(bytes(1_000_000) for _ in range(20)))
    with pytest.raises(RemoteError, match="far more"):
        speak()


def test_a_trickle_is_cut_off_but_a_slow_listener_is_not(monkeypatch):
    now_s = [0]
    monkeypatch.setattr(remote, "time", type("Clock", (), {"monotonic": lambda: now_s[0]}))

    def slowly(chunks):
        for chunk in chunks:
            now_s[0] += 1
            yield chunk

    assert len(list(slowly(remote.bounded("It", [b"x"] * 9, 100, 5)))) == 9
    with pytest.raises(RemoteError, match="too slowly"):
        list(remote.bounded("It", slowly([b"x"] * 9), 100, 5))


@pytest.mark.parametrize("route", CALLS)
@pytest.mark.parametrize(
    ("status", "body", "words", "requests"),
    [
        (400, {"error": {"message": f"No voice for {KEY}"}}, "HTTP 400 (No voice for [key])", 1),
        (401, {"error": {"message": f"Wrong key {KEY[:12]}***"}}, "refused the key.", 1),
        (403, {"detail": "Not you"}, "does not permit this request (Not you)", 1),
        (404, {"detail": {"error": "model", "message": "No tts-1"}}, "not this model or voice (No tts-1)", 1),
        (422, {"detail": [{"msg": "Field required"}]}, "(Field required)", 1),
        (429, {"error": {"code": "insufficient_quota"}}, "quota is spent", 1),
        (429, {}, "limiting the rate", 3),
        (501, {}, "HTTP 501", 1),
        (503, {"error": "Loading"}, "keeps failing with HTTP 503 (Loading)", 3),
    ],
)
def test_each_refusal_has_its_message(server, route, status, body, words, requests):
    server.fail(route, *[JSONResponse(body, status)] * 3)
    with pytest.raises(RemoteError) as raised:
        CALLS[route]()
    assert words in raised.value.message
    assert KEY[:12] not in "".join(traceback.format_exception(raised.value))
    assert len(server.seen(route)) == requests


@pytest.mark.parametrize(
    ("header", "wait_s"), [("3", 3), ("0.5", 0.5), ("date", 8), ("soon", 0.001), ("9e999", 0.001)]
)
def test_retry_after_is_honoured(server, monkeypatch, header, wait_s):
    waits_s = []
    monkeypatch.setattr(remote.time, "sleep", waits_s.append)
    value = formatdate(time.time() + 9, usegmt=True) if header == "date" else header
    server.fail("stt", Response(status_code=503, headers={"Retry-After": value}))
    assert hear().text == "Hello."
    assert waits_s == [pytest.approx(wait_s, rel=0.4 if header == "date" else 0)]
    assert server.seen("stt")[0] == server.seen("stt")[1]


@pytest.mark.parametrize("route", CALLS)
def test_a_redirect_is_not_followed(server, route):
    server.fail(route, RedirectResponse(f"{server.url}/v1/audio/voices", 303))
    with pytest.raises(RemoteError, match="redirect"):
        CALLS[route]()
    assert len(server.requests) == 1


def test_a_python_with_no_authorities_of_its_own_trusts_the_public_ones(monkeypatch, tmp_path):
    """As python.org's for macOS has none."""
    server = SpeechServer()
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    server.certificate = self_signed(tmp_path / "public.pem")
    monkeypatch.setattr("certifi.where", lambda: server.certificate)
    with server:
        assert speak(openai_base_url=f"{server.url}/v1")


def test_https_needs_a_certificate_that_is_trusted(monkeypatch, tmp_path):
    server = SpeechServer()
    server.certificate = self_signed(tmp_path / "own.pem")
    with server:
        with pytest.raises(RemoteError, match="Can't reach") as raised:
            speak(openai_base_url=f"{server.url}/v1")
        monkeypatch.setenv("SSL_CERT_FILE", server.certificate)
        assert "SSL_CERT_FILE" in raised.value.fix and speak(openai_base_url=f"{server.url}/v1")


@pytest.mark.parametrize("host", ["gpu.example", "192.0.2.1", "localhost.example", "127.0.0.1.example"])
def test_plain_http_is_for_loopback_unless_allowed(host):
    with pytest.raises(VocalError, match="unencrypted"):
        remote.require_private(f"http://{host}/v1", allow_http=False)
    for url, allowed in ((f"http://{host}", True), (f"https://{host}", False), ("http://[::1]:1", False)):
        remote.require_private(url, allowed)


def test_only_the_named_variable_is_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    monkeypatch.delenv("TEAM_KEY")
    with pytest.raises(RemoteError, match="TEAM_KEY is not set"):
        speak()
    monkeypatch.delenv("VOCAL_OPENAI_KEY_VARIABLE")
    server.fail("tts", Response(status_code=401))
    with pytest.raises(RemoteError, match="wants a key"):
        speak()
    assert ["authorization" in request.headers for request in server.requests] == [False]


@pytest.mark.parametrize("listing", [{"voices": ["a"]}, {"voices": [{"id": "a"}]}, [{"voice_id": "a"}]])
def test_voices_in_each_servers_shape(server, listing):
    server.fail("voices", JSONResponse(listing))
    assert speaker().voices() == [Voice("a", "a")]
    with pytest.raises(RemoteError, match="does not list its voices"):
        speaker().voices()


def test_a_transcription_has_the_documented_fields(server):
    segments = [{"start": 0, "end": 1, "text": " Hello."}, {"start": 1, "end": 2, "text": "[BLANK_AUDIO]"}]
    server.fail(
        "stt", JSONResponse({"text": "Hello.\n[BLANK_AUDIO]", "segments": segments, "language": "english"})
    )
    terms = ["Zoë", *(f"term{number}" for number in range(500))]
    assert hear(terms=terms, timestamps=True) == Transcript("Hello.", (Segment(0, 1, "Hello."),), "en")
    (request,) = server.seen("stt")
    assert (request["model"], request["language"], request["response_format"]) == (
        "whisper-1",
        "en",
        "verbose_json",
    )
    assert 10 < len(sent := request["prompt"].split(", ")) < 100 and sent == terms[: len(sent)]
    np.testing.assert_allclose(files.read(io.BytesIO(request["file"])), tone(1), atol=1e-3)


def test_openais_own_server_gets_the_successor_of_whisper_1(server, monkeypatch):
    local_url, send = os.environ["VOCAL_OPENAI_BASE_URL"], remote.request
    monkeypatch.setenv("VOCAL_OPENAI_BASE_URL", "https://api.openai.com/v1")
    monkeypatch.setattr(
        remote,
        "request",
        lambda method, url, *more, **options: send(
            method, local_url + "/audio/transcriptions", *more, **options
        ),
    )
    for _ in range(2):
        server.fail("stt", JSONResponse({"text": "Hello."}))
    hear()
    hear(timestamps=True)
    plain, timed = server.seen("stt")
    assert (plain["model"], plain["response_format"], timed["model"]) == (
        "gpt-transcribe",
        "json",
        "whisper-1",
    )
    assert "language" not in plain and "languages[]" in plain


def test_openais_own_server_names_the_end_of_its_speech_models(server, monkeypatch):
    local_url, send = os.environ["VOCAL_OPENAI_BASE_URL"], remote.request
    monkeypatch.setenv("VOCAL_OPENAI_BASE_URL", "https://api.openai.com/v1")
    monkeypatch.setattr(
        remote,
        "request",
        lambda method, url, *more, **options: send(method, local_url + "/audio/speech", *more, **options),
    )
    server.fail("tts", JSONResponse({"error": {"message": "No tts-1"}}, 404))
    with pytest.raises(RemoteError, match="6 January 2027") as raised:
        CALLS["tts"]()
    assert "tts=local" in raised.value.fix
