"""Keys, refusals and retries, through the real SDK."""

import socket
import traceback
from pathlib import Path

import pytest
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse

from support.elevenlabs_server import GEORGE, KEY, ElevenLabsServer, refusal
from support.loopback import self_signed
from support.quick_engines import Hummer, Stopwatch, tone
from vocal import settings
from vocal.errors import RemoteError, VocalError
from vocal.providers import registry, remote


def chosen():
    return settings.load(stt_provider="elevenlabs", elevenlabs_voice=GEORGE)


def listen_along():
    session = registry.transcriber(chosen()).live(["vocal"])
    try:
        session.feed(tone(0.09))  # Too little to send before the end.
        return session.finish().text
    finally:
        session.close()


CALLS = {
    "tts": lambda: list(registry.synthesizer(chosen()).stream("Hello.")),
    "stt": lambda: registry.transcriber(chosen()).transcribe(tone(1), terms=["vocal"]),
    "realtime": listen_along,
}
REFUSALS = [
    (400, "max_character_limit_exceeded", "too long", 1),
    (401, "invalid_api_key", "refused the key", 1),
    (401, "quota_exceeded", "credits are spent", 1),
    (401, "missing_permissions", "lacks a permission", 1),
    (402, "paid_plan_required", "paid plans", 1),
    (402, "payment_required", "paid plans", 1),
    (402, "insufficient_credits", "credits are spent", 1),
    (404, "voice_not_found", "no such voice", 1),
    (429, "quota_exceeded", "credits are spent", 1),
    (429, "concurrent_limit_exceeded", "as many requests as your plan allows", 3),
    (429, "too_many_concurrent_requests", "as many requests as your plan allows", 3),
    (429, "rate_limit_exceeded", "limiting the rate", 3),
    (429, "system_busy", "too busy", 3),
    (503, "unheard_of", "keeps failing", 3),
]


def failure(route):
    with pytest.raises(RemoteError) as raised:
        CALLS[route]()
    assert KEY not in "".join(traceback.format_exception(raised.value)) + raised.value.fix
    return raised.value


@pytest.mark.parametrize(("status", "code", "words", "requests"), REFUSALS)
def test_each_refusal_has_its_message_and_is_retried_only_if_that_can_help(
    server, status, code, words, requests
):
    for route, newer in (("tts", False), ("stt", True), ("realtime", True)):
        server.fail(route, *(refusal(status, code, f"About {KEY}", newer=newer) for _ in range(requests)))
        error = failure(route)
        assert words in error.message and "(About [key])" in error.message
        assert len(server.seen(route)) == requests


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (JSONResponse({"detail": [{"msg": "too short"}, {"msg": "no model"}]}, 422), "too short; no model"),
        (JSONResponse({"detail": {"code": "unauthorized", "status": "quota_exceeded"}}, 401), "credits"),
        (JSONResponse({"detail": "Not Found"}, 404), "HTTP 404 (Not Found)"),
        (PlainTextResponse("Blocked\x1b[2J\nhere", 403), "HTTP 403 (Blocked [2J here)"),
        (HTMLResponse("<html>Who are you?</html>", 401), "refused the key."),
        (HTMLResponse("<html>Sign in to the network</html>"), "did not answer as ElevenLabs does"),
        (JSONResponse({"a": []}), "did not answer as ElevenLabs does"),
    ],
)
@pytest.mark.parametrize("route", ["tts", "stt"])
def test_other_shapes_of_reply(server, route, reply, words):
    server.fail(route, reply)
    assert words in failure(route).message


@pytest.mark.parametrize("route", CALLS)
def test_a_retry_waits_as_long_as_it_was_told_and_loses_no_field(server, route, monkeypatch):
    waits_s = []
    monkeypatch.setattr(remote.time, "sleep", waits_s.append)
    server.fail(route, refusal(429, "system_busy", headers={"Retry-After": "2"}))
    assert CALLS[route]()
    first, second = (fields | {"commits_s": None} for fields in server.seen(route))
    assert waits_s == [2] and first == second


def test_a_long_retry_after_is_reported_and_not_waited_for(server):
    server.fail("tts", refusal(429, "system_busy", headers={"Retry-After": "600"}))
    assert failure("tts").fix == "Try again in 600 s."
    assert len(server.seen("tts")) == 1


def test_a_redirect_is_not_followed(server):
    with ElevenLabsServer(Hummer(), Stopwatch()) as other:
        for route, target in (
            ("tts", f"{other.url}/v1/text-to-speech/{GEORGE}/stream"),
            ("stt", f"{other.url}/v1/speech-to-text"),
            ("realtime", other.url.replace("http", "ws") + "/v1/speech-to-text/realtime"),
        ):
            server.fail(route, RedirectResponse(target))
            assert "redirect" in failure(route).message
        assert not other.requests


def test_https_needs_a_certificate_that_is_trusted(monkeypatch, tmp_path):
    server = ElevenLabsServer(Hummer(), Stopwatch())
    server.certificate = self_signed(tmp_path / "own.pem")
    with server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        assert all("SSL_CERT_FILE" in failure(route).fix for route in CALLS) and not server.requests
        monkeypatch.setenv("SSL_CERT_FILE", server.certificate)
        assert all(call() for call in CALLS.values())


@pytest.mark.parametrize("route", CALLS)
def test_a_server_that_is_down(server, route, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ELEVENLABS_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "Can't reach ElevenLabs" in failure(route).message


@pytest.mark.parametrize("route", CALLS)
def test_loopback_never_goes_through_a_proxy(server, route, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert CALLS[route]()


@pytest.mark.parametrize("route", CALLS)
def test_plain_http_off_this_machine_needs_allowing(server, route, monkeypatch):
    monkeypatch.setattr(remote, "is_loopback", lambda host: False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(VocalError, match="unencrypted"):
        CALLS[route]()
    assert not server.requests
    monkeypatch.setenv("VOCAL_ALLOW_HTTP", "1")
    assert CALLS[route]()


@pytest.mark.parametrize("route", CALLS)
@pytest.mark.parametrize(
    ("key", "words"), [("", "is not set"), (f"{KEY}\nx", "holds"), (f"“{KEY}”", "holds")]
)
def test_a_missing_or_mangled_key_sends_nothing(server, route, key, words, monkeypatch):
    monkeypatch.setenv("ELEVENLABS_API_KEY", key)
    assert words in failure(route).message
    assert not server.requests


def test_a_warm_engine_follows_a_change_of_key_in_the_env_file(server, monkeypatch, tmp_path):
    monkeypatch.delenv("ELEVENLABS_API_KEY")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    speaker = registry.synthesizer(chosen())
    (tmp_path / ".env").write_text("ELEVEN_LABS_API_KEY=expired\n")
    with pytest.raises(RemoteError, match="refused the key"):
        speaker.check()
    (tmp_path / ".env").write_bytes(f'\ufeffexport ELEVEN_LABS_API_KEY="{KEY}"\r\n'.encode())
    assert "accepts the key" in speaker.check()


@pytest.mark.parametrize("build", [registry.synthesizer, registry.transcriber])
def test_the_check_passes_a_restricted_key(server, build):
    server.fail("user", refusal(401, "missing_permissions", "It lacks user_read"))
    assert "restricted" in build(chosen()).check()
