"""Who may use the console."""

import signal

import httpx
import pytest
from starlette.websockets import WebSocketDisconnect

from support.console import running
from support.console_routes import SOCKET, connect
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
