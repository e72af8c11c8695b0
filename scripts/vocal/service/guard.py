"""The guard in front of every server: who may use it, and how much of it at once.

Each server says in its `Rules` whom it trusts and how it words a refusal.
"""

import asyncio
import hmac
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vocal.errors import VocalError

MAX_BODY_BYTES = 100_000_000
_REST_S = 1


class TooLargeError(VocalError):
    def __init__(self, limit_bytes: int) -> None:
        super().__init__(f"The request is over the limit of {limit_bytes:,} bytes.", "Send it in parts.")


@dataclass(frozen=True)
class Rules:
    refusal: Callable[[int, str, str], Response]
    """The server's form of an error, from a status, a cause and a fix."""
    stranger: Callable[[HTTPConnection], tuple[str, str] | None]
    """The cause and the fix, for a request from a place that may not ask whatever its token."""
    given_token: Callable[[HTTPConnection], bytes | None]
    """The token that a request carries. None where its path needs none."""
    token_fix: str
    limit_bytes: Callable[[str], int] = lambda path: MAX_BODY_BYTES
    max_posts: int | None = None
    """POST requests at once. The next is told to retry."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Put on every response."""
    closes_sockets: bool = False
    """Refuse a WebSocket by closing it, since a browser can't read a refusal's body."""


class Guard:
    """ASGI middleware for HTTP and WebSockets. It also knows how long the server has been idle."""

    def __init__(
        self, app: ASGIApp, rules: Rules, token: str | None, at_rest: Callable[[], None] | None = None
    ) -> None:
        """`at_rest` is called a second after a run of requests ends."""
        self._app = app
        self._rules = rules
        self._token = token
        self._at_rest = at_rest
        self._posts = self._sockets = 0
        self._used_at = time.monotonic()
        self._resting: asyncio.TimerHandle | None = None

    @property
    def idle_s(self) -> float:
        return 0.0 if self._posts or self._sockets else time.monotonic() - self._used_at

    def _note_use(self) -> None:
        self._used_at = time.monotonic()
        if self._resting:
            self._resting.cancel()
        if at_rest := self._at_rest:
            loop = asyncio.get_running_loop()
            self._resting = loop.call_later(_REST_S, lambda: None if self._posts else at_rest())

    def _objection(self, request: HTTPConnection, limit_bytes: int) -> Response | None:
        rules = self._rules
        if complaint := rules.stranger(request):
            return rules.refusal(403, *complaint)
        given = rules.given_token(request)
        if self._token and given is not None and not hmac.compare_digest(given, self._token.encode()):
            return rules.refusal(401, "The token is missing or wrong.", rules.token_fix)
        if int(request.headers.get("content-length", 0)) > limit_bytes:
            error = TooLargeError(limit_bytes)
            return rules.refusal(413, error.message, error.fix)
        if request.scope.get("method") == "POST" and rules.max_posts and self._posts >= rules.max_posts:
            return rules.refusal(429, "The service is busy.", "Try again in a second.")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        limit_bytes, received = self._rules.limit_bytes(scope["path"]), 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit_bytes:
                raise TooLargeError(limit_bytes)
            return message

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._rules.headers)
            await send(message)

        # Only these count as use, so that asking after a server's health does not keep it alive.
        post, socket = scope.get("method") == "POST", scope["type"] == "websocket"
        if objection := self._objection(HTTPConnection(scope), limit_bytes):
            if socket and self._rules.closes_sockets:
                return await send({"type": "websocket.close", "code": 1008})
            return await objection(scope, counted, stamped)
        self._posts += post
        self._sockets += socket
        try:
            await self._app(scope, counted, stamped)
        finally:
            self._posts -= post
            self._sockets -= socket
            if post or socket:
                self._note_use()
