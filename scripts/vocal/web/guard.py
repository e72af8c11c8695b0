"""The guard in front of every server: who may use it, and how much of it at once.

Loopback is open to every user of a machine and to every page in a browser, so there is always a token. It
travels in a header, which no server or proxy logs, and never in a cookie, which goes to every port of a host.
"""

import asyncio
import hmac
import time
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vocal.errors import VocalError
from vocal.providers.remote import is_loopback

MAX_BODY_BYTES = 100_000_000
_REST_S = 1
_TOO_BIG = 1009
_PAIRED = "/paired"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a page's own POST would have the Origin "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class TooLargeError(VocalError):
    def __init__(self, limit_bytes: int) -> None:
        super().__init__(f"The request is over the limit of {limit_bytes:,} bytes.", "Send it in parts.")


def refusal(status: int, message: str, fix: str) -> Response:
    return JSONResponse({"error": message, "fix": fix}, status)


@dataclass(frozen=True)
class Rules:
    """What differs between the servers."""

    way_in: str
    """The fix for a request that is refused: where its token is to be found."""
    has_page: bool = False
    """Its page, and the files under /static/, need no token: they hold nothing of the user's."""
    any_host: bool = False
    """It is meant to be reached under other names than loopback's, as through a proxy."""
    limit_bytes: Callable[[str], int] = lambda path: MAX_BODY_BYTES
    """For a path, the size of a request's body or of one message of a socket."""
    max_posts: int | None = None
    """POST requests at once. The next is told to retry."""
    refusal: Callable[[int, str, str], Response] = refusal
    """The server's form of an error, from a status, a cause and a fix."""


def _is_local(host: str) -> bool:
    """Any port will do, as the near end of a tunnel has its own."""
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _is_from_another_page(request: HTTPConnection) -> bool:
    headers, host = request.headers, request.headers.get("host")
    # A link from another site may open the page. It may do nothing else.
    is_link = request.scope["path"] == "/"
    if headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and not is_link:
        return True
    return headers.get("origin") not in (None, f"http://{host}", f"https://{host}")


def _carries(request: HTTPConnection, token: str | None) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        offered = request.scope.get("subprotocols") if "origin" in request.headers else None
        given = offered[-1] if offered else ""
    return bool(token and hmac.compare_digest(given.encode("latin-1", "replace"), token.encode()))


class Guard:
    """ASGI middleware for HTTP and WebSockets. It also knows how long the server has been idle.

    A page asks at /paired whether its token is good, since a browser is not told why a socket was refused.
    """

    def __init__(
        self,
        app: ASGIApp,
        rules: Rules,
        token: str,
        *,
        one_use_token: str | None = None,
        lasting_token: str | None = None,
        at_rest: Callable[[], None] | None = None,
    ) -> None:
        """/paired trades `one_use_token` for `token`. `at_rest` is called a second after requests end.

        `lasting_token` is as good as `token`, but is never given to a page.
        """
        self._app = app
        self._rules = rules
        self._token = token
        self._one_use_token, self._lasting_token = one_use_token, lasting_token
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

    def _own_answer(self, request: HTTPConnection, limit_bytes: int) -> Response | None:
        """None for a request that goes on to the server."""
        rules, path = self._rules, request.scope["path"]
        if not (rules.any_host or _is_local(request.headers.get("host", ""))):
            return rules.refusal(403, "vocal does not answer to that name.", rules.way_in)
        if _is_from_another_page(request):
            return rules.refusal(403, "Other web pages may not use vocal.", rules.way_in)
        is_for_page = rules.has_page and request.scope.get("method") in ("GET", "HEAD")
        if is_for_page and (path == "/" or path.startswith("/static/")):
            return None
        if is_for_page and path == _PAIRED and _carries(request, self._one_use_token):
            self._one_use_token = None
            return JSONResponse({"token": self._token})
        if not (_carries(request, self._token) or _carries(request, self._lasting_token)):
            refused = rules.refusal(401, "The token is missing or wrong.", rules.way_in)
            refused.headers["WWW-Authenticate"] = "Bearer"
            return refused
        if is_for_page and path == _PAIRED:
            return Response(status_code=204)
        if int(request.headers.get("content-length", 0)) > limit_bytes:
            error = TooLargeError(limit_bytes)
            return rules.refusal(413, error.message, error.fix)
        if request.scope.get("method") == "POST" and rules.max_posts and self._posts >= rules.max_posts:
            return rules.refusal(429, "The service is busy.", "Try again in a second.")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        limit_bytes, received, is_closed = self._rules.limit_bytes(scope["path"]), 0, False

        async def counted() -> Message:
            nonlocal received, is_closed
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit_bytes:
                raise TooLargeError(limit_bytes)
            if len(message.get("bytes") or (message.get("text") or "").encode()) <= limit_bytes:
                return message
            is_closed = True
            ending = {
                "code": _TOO_BIG,
                "reason": f"A message may have {limit_bytes} bytes. Send it in parts.",
            }
            await send({"type": "websocket.close", **ending})
            return {"type": "websocket.disconnect", **ending}

        async def stamped(message: Message) -> None:
            if is_closed:
                raise ConnectionAbortedError
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if answer := self._own_answer(HTTPConnection(scope), limit_bytes):
            return await answer(scope, counted, stamped)
        # Only these count as use, so that asking after a server's health does not keep it alive.
        post, socket = scope.get("method") == "POST", scope["type"] == "websocket"
        self._posts += post
        self._sockets += socket
        try:
            await self._app(scope, counted, stamped)
        finally:
            self._posts -= post
            self._sockets -= socket
            if post or socket:
                self._note_use()
