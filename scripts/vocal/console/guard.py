"""The console can spend credit and change preferences, so only its own page may drive it."""

import hmac
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vocal.providers.remote import is_loopback
from vocal.service.guard import TooLargeError

MAX_UPLOAD_BYTES = 100_000_000
MAX_JSON_BYTES = 1_000_000
_UPLOADS = ("/api/transcribe", "/api/replay")
_HOST = re.compile(r"\[([0-9a-f:]+)\](?::\d+)?|([^:]+)(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(status: int, message: str, fix: str) -> Response:
    return JSONResponse({"error": message, "fix": fix}, status)


def _is_local(host: str) -> bool:
    """Any port will do, as the near end of `ssh -L` has its own."""
    match = _HOST.fullmatch(host.lower())
    return bool(match and is_loopback(match[1] or match[2]))


class Guard:
    """ASGI middleware for HTTP and WebSockets. With no token, it answers to loopback names alone."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    def _objection(self, request: HTTPConnection, limit_bytes: int) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        if not self._token and not _is_local(host):
            return refusal(403, "The console does not answer to that name.", "Open the URL that it printed.")
        # A link from another site may open the page. It may do nothing else.
        elsewhere = path != "/" and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        if elsewhere or headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "Other web pages may not use the console.", "Open the URL that it printed.")
        given = request.query_params.get("token") or headers.get("authorization", "").removeprefix("Bearer ")
        needs_token = self._token and not path.startswith("/static/")
        if needs_token and not hmac.compare_digest(given.encode(), str(self._token).encode()):
            return refusal(401, "The token is missing or wrong.", "Open the URL that the console printed.")
        if int(headers.get("content-length", 0)) > limit_bytes:
            error = TooLargeError(limit_bytes)
            return refusal(413, error.message, error.fix)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        limit_bytes = MAX_UPLOAD_BYTES if scope["path"] in _UPLOADS else MAX_JSON_BYTES
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit_bytes:
                raise TooLargeError(limit_bytes)
            return message

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(HTTPConnection(scope), limit_bytes)
        if objection and scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await (objection or self._app)(scope, counted, stamped)
