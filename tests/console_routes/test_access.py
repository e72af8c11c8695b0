"""Who may use the console."""

import signal

import pytest
from starlette.websockets import WebSocketDisconnect

from support.console import running
from support.console_routes import SOCKET, TOKEN, connect
from support.sessions import until
from vocal.console import token as kept_token
from vocal.settings import preferences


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


@pytest.mark.parametrize("token", [None, "wrong"])
def test_loopback_alone_opens_no_route(token):
    stranger = connect(token)
    routes = [route for route in stranger.app._app.routes if route.path.startswith("/api/")]
    assert len(routes) > 15
    for route in routes:
        for method in getattr(route, "methods", None) or ():
            assert stranger.request(method, route.path, params={"token": TOKEN}).status_code == 401
    with pytest.raises(WebSocketDisconnect), stranger.websocket_connect(SOCKET):
        pass
    assert "`vocal console` printed" in stranger.get("/api/status").json()["fix"]
    assert TOKEN not in stranger.get("/").text


def test_the_token_is_kept_unless_others_could_read_it():
    first = kept_token.lasting()
    assert kept_token.lasting() == first == kept_token.path().read_text().strip()
    kept_token.path().chmod(0o644)
    second = kept_token.lasting()
    assert second != first and kept_token.path().stat().st_mode & 0o777 == 0o600
    kept_token.path().write_bytes(b"\xff")
    assert len(kept_token.lasting()) == 48


def test_the_token_on_the_browsers_command_line_works_once(tmp_path):
    (opener := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    opener.chmod(0o700)
    with running("--open", env={"BROWSER": str(opener)}) as console:
        until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
        base, once = (tmp_path / "opened").read_text().strip().split("/#token=")
        bearer = {"Authorization": f"Bearer {once}"}
        assert base == console.base and once not in (console.token, kept_token.lasting())
        assert console.client.get("/api/preferences", headers=bearer).status_code == 401
        assert console.client.get("/paired", headers=bearer).json() == {"token": console.token}
        assert console.client.get("/paired", headers=bearer).status_code == 401


def status_with(console, token):
    return console.client.get("/api/preferences", headers={"Authorization": f"Bearer {token}"}).status_code


def test_a_browsers_token_ends_with_the_console_and_a_programs_lasts():
    with running() as first:
        kept = kept_token.path().read_text().strip()
        assert (status_with(first, first.token), status_with(first, kept)) == (200, 200)
    with running() as second:
        assert (status_with(second, first.token), status_with(second, kept)) == (401, 200)


def test_a_host_that_is_not_loopback_has_a_token_of_its_own_and_any_name():
    kept = kept_token.lasting()
    with running("--host", "0.0.0.0") as console:
        assert status_with(console, kept) == 401
        assert console.client.get("/api/preferences", headers={"Host": "box.example:8765"}).is_success
        for wrong in (b"", "Bearer é".encode()):
            assert console.client.get("/api/preferences", headers={"Authorization": wrong}).status_code == 401
        console.process.send_signal(signal.SIGINT)
        assert console.process.wait(20) == 130
