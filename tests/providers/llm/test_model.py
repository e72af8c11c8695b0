import os
import socket
import threading
from unittest import mock

import pytest
from starlette.responses import HTMLResponse, RedirectResponse

from support.llm_server import KEY, PROTOCOLS, USUAL_REPLY, LlmServer, refusal
from support.loopback import BREAK, HANG, STALL
from vocal import settings
from vocal.errors import RemoteError, VocalError
from vocal.providers.llm import Message, Model, model

HELLO = [Message("user", "Hello")]


@pytest.fixture(scope="module")
def servers():
    with LlmServer() as server, LlmServer() as other:
        # An SDK imports much of itself in its first request, which must not be one with a short limit.
        for protocol in PROTOCOLS:
            with mock.patch.dict(os.environ, server.environment(protocol)):
                list(ask(120))
        yield server, other


@pytest.fixture(params=PROTOCOLS)
def server(request, servers, monkeypatch):
    for each in servers:
        each.reset()
    for name, value in servers[0].environment(request.param).items():
        monkeypatch.setenv(name, value)
    return servers[0]


def ask(timeout_s=10):
    return Model(settings.load(), timeout_s).reply("Be brief.", HELLO)


def failure(timeout_s=10):
    with pytest.raises(RemoteError) as caught:
        list(ask(timeout_s))
    assert KEY not in caught.value.message + caught.value.fix
    return caught.value.message


def test_text_is_passed_on_before_the_reply_ends(server):
    server.say("First.", rest := threading.Event(), " Second.")
    pieces = iter(ask())
    assert next(pieces) == "First."
    rest.set()
    assert list(pieces) == [" Second."]
    assert (server.system(), server.histories()) == ("Be brief.", [[("user", "Hello")]])


def test_cancelling_hangs_up_on_a_silent_server(server):
    server.say("First.", STALL)
    pieces = iter(reply := ask())
    next(pieces)
    reply.cancel()
    assert server.hung_up.wait(5) and list(pieces) == [] and reply.cancelled


@pytest.mark.parametrize("fault", [HANG, refusal(503)])
def test_a_second_attempt_follows_a_failed_start(server, fault):
    server.fail("chat", fault)
    assert "".join(ask(2)) == USUAL_REPLY
    assert len(server.seen("chat")) == 2


def test_there_is_no_third_attempt(server):
    server.fail("chat", HANG, HANG)
    assert "did not start a reply in 1 s" in failure(1)
    assert len(server.seen("chat")) == 2


def test_a_closed_port_is_named(server, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("VOCAL_LLM_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "Can't reach 127.0.0.1" in failure()


@pytest.mark.parametrize(("fault", "said"), [(BREAK, "broke"), (STALL, "stalled")])
def test_a_reply_that_has_begun_is_never_asked_for_again(server, fault, said):
    server.say("Half of", 0.05, fault)
    assert said in failure(1)
    assert len(server.seen("chat")) == 1


def test_a_wrong_key_is_not_retried_or_repeated(server, monkeypatch):
    monkeypatch.setenv("VOCAL_LLM_API_KEY", KEY + "x")
    assert "refused the key in VOCAL_LLM_API_KEY" in failure()
    assert len(server.seen("chat")) == 1


def test_a_web_page_is_not_a_reply(server):
    server.fail("chat", HTMLResponse("<html>Sign in</html>"))
    assert "did not answer with a stream" in failure()


def test_only_the_configured_host_is_contacted(server, servers, monkeypatch):
    other = servers[1]
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
            monkeypatch.setenv(name, other.url)
        server.fail("chat", RedirectResponse(other.url + "/v1/messages", 307))
        assert "redirect" in failure(4)
    assert not other.requests


def test_credentials_meant_for_others_are_not_sent(server, monkeypatch):
    monkeypatch.delenv("VOCAL_LLM_API_KEY")
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "OPENAI_ORG_ID",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
    ):
        monkeypatch.setenv(name, "not-for-you")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: not-for-you")
    assert "wants a key" in failure()
    assert "not-for-you" not in str(server.requests[0].headers)


def test_an_endless_reply_is_cut(server, monkeypatch):
    monkeypatch.setattr(model, "MAX_REPLY_CHARS", 20)
    server.say("again " * 10, STALL)
    assert len("".join(ask())) == 20
    assert server.hung_up.wait(5)


def test_plain_http_to_another_machine_is_refused_before_any_request():
    with pytest.raises(VocalError, match="unencrypted"):
        Model(settings.load(llm_base_url="http://model.invalid/v1", llm_model="m"))


def test_history_starts_with_the_user_and_alternates():
    said = [("assistant", "Hi."), ("user", "One"), ("assistant", ""), ("user", "two")]
    system, messages = model.arrange("Role.", [Message(*pair) for pair in said])
    assert system.startswith("Role.") and system.endswith("Hi.")
    assert messages == [Message("user", "One\ntwo")]


def test_old_turns_are_left_out():
    history = [Message(("user", "assistant")[n % 2], f"{n:1000}") for n in range(101)]
    _, messages = model.arrange("", history)
    assert messages == history[-23:]
