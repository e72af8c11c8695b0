"""Who may use the service, and how much of it at once."""

import asyncio
import ctypes
import gc
import hmac
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vocal.errors import VocalError

MAX_BODY_BYTES = 100_000_000
MAX_REQUESTS = 16
"""POST requests at once. The next is told to retry."""


class TooLargeError(VocalError):
    def __init__(self, limit_bytes: int = MAX_BODY_BYTES) -> None:
        super().__init__(f"The request is over the limit of {limit_bytes:,} bytes.", "Send it in parts.")


def refusal(status: int, cause: str, fix: str, headers: dict[str, str] | None = None) -> Response:
    """An error in OpenAI's shape, with its two halves also given apart."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {
        "message": f"{cause} {fix}",
        "type": kind,
        "param": None,
        "code": None,
        "cause": cause,
        "fix": fix,
    }
    return JSONResponse({"error": error}, status, headers)


def _give_back() -> None:
    """Free what requests leave behind.

    PyAV leaves each converter, with a thread for every core, in a reference cycle that Python's own
    collector can take minutes to reach. glibc keeps the engines' freed buffers in a fragmented heap.
    """
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Guard:
    """ASGI middleware for HTTP and WebSockets. It also knows how long the service has been idle."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._authorization = f"Bearer {token}".encode()
        self._posts = self._sockets = 0
        self._used_at = time.monotonic()
        self._collection: asyncio.TimerHandle | None = None

    @property
    def idle_s(self) -> float:
        return 0.0 if self._posts or self._sockets else time.monotonic() - self._used_at

    def _collect_at_rest(self) -> None:
        if self._collection:
            self._collection.cancel()
        self._collection = asyncio.get_running_loop().call_later(
            1, lambda: None if self._posts else _give_back()
        )

    def _objection(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            return refusal(403, "Web pages may not use this service.", "Call it from a program.")
        if not hmac.compare_digest(headers.get("authorization", "").encode("latin-1"), self._authorization):
            fix = "Send the service's token as a bearer token."
            return refusal(401, "The token is missing or wrong.", fix, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return refusal(413, TooLargeError().message, TooLargeError().fix)
        if scope.get("method") == "POST" and self._posts >= MAX_REQUESTS:
            return refusal(429, "The service is busy.", "Try again in a second.", {"Retry-After": "1"})
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if objection := self._objection(scope):
            return await objection(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MAX_BODY_BYTES:
                raise TooLargeError
            return message

        # Asking after its health is not using it.
        post, socket = scope.get("method") == "POST", scope["type"] == "websocket"
        self._posts += post
        self._sockets += socket
        try:
            await self._app(scope, counted, send)
        finally:
            self._posts -= post
            self._sockets -= socket
            if post or socket:
                self._used_at = time.monotonic()
                self._collect_at_rest()
