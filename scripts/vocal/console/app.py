"""The console's routes. Every job, and the import of its module, runs on a worker thread."""

import asyncio
import importlib
import json
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from anyio import to_thread
from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from vocal import progress
from vocal.console import tasks
from vocal.console.wording import for_console
from vocal.errors import RemoteError, UnavailableError, VocalError
from vocal.settings import Settings
from vocal.settings.preferences import StaleError
from vocal.web import PROTOCOL, server
from vocal.web.guard import MAX_BODY_BYTES, Guard, Rules, TooLargeError, refusal

STATIC_DIR = Path(__file__).parent / "static"
MAX_JSON_BYTES = 1_000_000
_UPLOADS = ("/api/transcribe", "/api/replay")
Explain = Callable[[Exception], VocalError]
Doctor = Callable[[Settings], Mapping[str, Callable[[], str]]]
Endpoint = Callable[[Request], Awaitable[Response]]
_STATUSES = {StaleError: 409, TooLargeError: 413, RemoteError: 502, UnavailableError: 503}


def _object(text: str | bytes, what: str) -> dict[str, Any]:
    try:
        fields = json.loads(text or "{}")
        json.dumps(fields, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise VocalError(f"{what} holds half of a surrogate pair.", "Send valid Unicode text.") from error
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise VocalError(f"{what} is not a JSON object.", "See references/console.md for the routes.")
    return fields


def _response(result: object) -> Response:
    return (
        result if isinstance(result, Response) else Response(json.dumps(result), 200, {}, "application/json")
    )


@contextmanager
def _until_abandoned(request: Request) -> Iterator[None]:
    """For a request whose body has been read, after which the only message left is its client's going."""
    tasks.abandoned.set(gone := threading.Event())
    watch = asyncio.ensure_future(request.receive())
    watch.add_done_callback(lambda _: gone.set())
    try:
        yield
    finally:
        watch.cancel()


class _Console:
    def __init__(self, profile: str | None, explain: Explain) -> None:
        self._profile = profile
        self._explain = explain
        self._tasks = tasks.Tasks()

    async def _run(self, job: str, fields: Mapping[str, Any], *arguments: object) -> Any:
        """Call `module:function` of this package. It can fail with a VocalError and nothing else."""

        def work() -> Any:
            from vocal.console.draft import Call

            module, name = job.split(":")
            progress.display.set(self._tasks.display)
            function = getattr(importlib.import_module(f"vocal.console.{module}"), name)
            return function(Call(fields, self._profile), *arguments)

        try:
            # Or else Ctrl-C would wait for the work, and so for any server that has hung.
            return await to_thread.run_sync(work, abandon_on_cancel=True)
        except WebSocketDisconnect:
            raise
        except Exception as error:
            raise self._explain(error) from None

    def json(self, job: str, *arguments: object) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            fields = dict(request.query_params) | _object(await request.body(), "The body")
            with _until_abandoned(request):
                return _response(await self._run(job, fields, *arguments))

        return endpoint

    def upload(self, job: str) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            # An upload is spooled to a file with no name, which goes when the form is closed.
            async with request.form(max_files=1, max_fields=8) as form:
                if not isinstance(upload := form.get("file"), UploadFile):
                    raise VocalError("There is no recording.", "Send one as `file` in multipart form data.")
                fields = dict(form) | {"settings": _object(str(form.get("settings", "")), "`settings`")}
                with _until_abandoned(request):
                    return _response(await self._run(job, fields, upload.file, upload.filename or ""))

        return endpoint

    def with_tasks(self, job: str) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            return _response(await self._run(job, {}) | {"tasks": self._tasks.listed()})

        return endpoint

    async def turn(self, page: WebSocket) -> None:
        await page.accept(PROTOCOL if PROTOCOL in page.scope["subprotocols"] else None)
        with suppress(WebSocketDisconnect):
            try:
                opening = await page.receive()
                if opening["type"] == "websocket.disconnect":
                    return
                await self._run("turn:hold", _object(opening.get("text") or "[]", "The first message"), page)
            except VocalError as error:
                await page.send_json({"event": "error", "error": error.message, "fix": error.fix})
            await page.close()


def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, VocalError):
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
        return refusal(status, error.message, error.fix)
    if isinstance(error, OSError):
        return refusal(507, f"Can't store the upload: {error.strerror}.", "Free some space.")
    if isinstance(error, HTTPException):
        message = f"{error.detail.rstrip('.')}."
        return refusal(error.status_code, message, "See references/console.md for the routes.")
    return refusal(400, "The request broke off.", "Send it again.")


def _answering_at_shutdown(app: ASGIApp) -> ASGIApp:
    """The server cancels the requests that are left when it stops, and would answer each with a bare 500."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        can_answer = scope["type"] == "http"

        async def noted(message: Message) -> None:
            nonlocal can_answer
            can_answer = False
            await send(message)

        try:
            await app(scope, receive, noted)
        except asyncio.CancelledError:
            if not can_answer:
                raise
            stopped = refusal(503, "The console has stopped.", "Start it again with `vocal console`.")
            stopped.headers["Retry-After"] = "2"
            await stopped(scope, receive, send)

    return serve


def create(
    profile: str | None,
    token: str,
    explain: Explain,
    doctor: Doctor,
    *,
    one_use_token: str | None = None,
    lasting_token: str | None = None,
    any_host: bool = False,
) -> Guard:
    """`explain` gives any failure a message and a fix, and `doctor` its checks, as for the commands."""

    def reworded(error: Exception) -> VocalError:
        return for_console(explain(error))

    console = _Console(profile, reworded)
    routes = [
        *server.page_routes(STATIC_DIR),
        Route("/api/preferences", console.json("draft:read")),
        Route("/api/preferences", console.json("draft:save"), methods=["POST"]),
        Route("/api/preferences", console.json("draft:reset"), methods=["DELETE"]),
        Route("/api/status", console.with_tasks("status:report")),
        Route("/api/check", console.json("status:check", reworded), methods=["POST"]),
        Route("/api/voices", console.json("voice:voices")),
        Route("/api/synthesize", console.json("voice:synthesize"), methods=["POST"]),
        Route("/api/transcribe", console.upload("transcription:transcribe"), methods=["POST"]),
        # The page's own, which may change with it.
        Route("/api/commands", console.json("commands:lines"), methods=["POST"]),
        Route("/api/devices", console.json("status:audio_devices")),
        Route("/api/doctor", console.json("status:findings", doctor, reworded), methods=["POST"]),
        Route("/api/downloads", console.json("status:downloads"), methods=["POST"]),
        Route("/api/hush", console.json("voice:hush"), methods=["POST"]),
        Route("/api/install", console.json("status:install"), methods=["POST"]),
        Route("/api/learnt/forget", console.json("learnt:forget"), methods=["POST"]),
        Route("/api/learnt/restore", console.json("learnt:restore"), methods=["POST"]),
        Route("/api/processes", console.json("status:processes", doctor, reworded)),
        Route("/api/replay", console.upload("replay:replay"), methods=["POST"]),
        Route("/api/review", console.json("draft:review"), methods=["POST"]),
        Route("/api/speakable", console.json("voice:spoken"), methods=["POST"]),
        Route("/api/state", console.with_tasks("state:current")),
        Route("/api/voice-advice", console.json("voice:advice"), methods=["POST"]),
        WebSocketRoute("/api/turn", console.turn),
    ]
    handlers = dict.fromkeys((VocalError, HTTPException, OSError, ClientDisconnect), _on_error)
    rules = Rules(
        "Open the address that `vocal console` printed at its last start. "
        "A program sends the token in it as a bearer token.",
        has_page=True,
        any_host=any_host,
        limit_bytes=lambda path: MAX_BODY_BYTES if path in _UPLOADS else MAX_JSON_BYTES,
    )
    app = Starlette(
        routes=routes, exception_handlers=handlers, middleware=[Middleware(_answering_at_shutdown)]
    )
    return Guard(app, rules, token, one_use_token=one_use_token, lasting_token=lasting_token)


def serve(listener: socket.socket, app: Guard) -> None:
    """Until a signal."""
    ready = server.create(app)
    # The page's first request needs this, and it can be imported while the browser fetches the page.
    threading.Thread(target=importlib.import_module, args=("vocal.console.state",), daemon=True).start()
    ready.run([listener])
