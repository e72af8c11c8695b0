"""Whoever reaches the socket can speak to the agent and approve its tools, so only the paired page may.

The token travels in the address's fragment and then in a header, neither of which a server or a proxy logs.
"""

from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

from vocal.providers.remote import is_loopback
from vocal.service.guard import Rules

MOST_MESSAGE_BYTES = 4096
PROTOCOL = "vocal"
_FIX = "Open the address that `vocal session page` prints."


def _is_local(host: str) -> bool:
    """Any port will do, as the near end of a tunnel has its own."""
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _stranger(request: HTTPConnection) -> tuple[str, str] | None:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if not _is_local(host):
        return "The page does not answer to that name.", _FIX
    if origin != f"http://{host}" and (origin or request.scope["type"] == "websocket"):
        return "Other web pages may not use the session.", _FIX
    return None


def _given_token(request: HTTPConnection) -> bytes | None:
    if request.scope["type"] == "websocket":
        # A browser can set no other header on a WebSocket.
        return str((request.scope["subprotocols"] or [""])[-1]).encode()
    if request.scope["path"] == "/" or request.scope["path"].startswith("/static/"):
        return None
    return request.headers.get("authorization", "").removeprefix("Bearer ").encode()


RULES = Rules(
    lambda status, message, fix: JSONResponse({"error": message, "fix": fix}, status),
    _stranger,
    _given_token,
    _FIX,
    limit_bytes=lambda path: MOST_MESSAGE_BYTES,
    headers={
        "Content-Security-Policy": (
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
            "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        ),
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    },
    closes_sockets=True,
)
