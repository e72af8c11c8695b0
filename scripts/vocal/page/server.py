"""The page's server, on loopback and on a thread of the session's process."""

import socket
import threading
import time
from typing import TYPE_CHECKING

from vocal.errors import VocalError
from vocal.page import STATIC_DIR
from vocal.page.board import Board
from vocal.session.wire import Json
from vocal.web import server as web

if TYPE_CHECKING:
    import uvicorn

    from vocal.page.tabs import Tabs

USUAL_PORT = 8766
"""Tried first, so that a forwarded port and the browser's leave to use the microphone serve every session."""
_FAREWELL_S = 0.5
_MOST_MESSAGE_BYTES = 4096


class PageServer:
    """Use it in a `with`. Nothing listens until `open`."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._opening = threading.Lock()
        self._address: Json | None = None
        self._tabs: Tabs | None = None
        self._server: uvicorn.Server | None = None

    def __enter__(self) -> "PageServer":
        return self

    def __exit__(self, *_: object) -> None:
        """Tell the tabs, which otherwise can't tell the end from a dropped tunnel."""
        if tabs := self._tabs:
            tabs.is_ending, deadline = True, time.monotonic() + _FAREWELL_S
            while tabs.count and time.monotonic() < deadline:
                time.sleep(0.01)
        if self._server:
            self._server.should_exit = True

    def open(self, port: int | None = None) -> Json:
        """Its `port` and `token`."""
        with self._opening:
            if not self._address:
                try:
                    listener, _ = web.listen("127.0.0.1", USUAL_PORT if port is None else port)
                except VocalError:
                    if port is not None:
                        raise
                    listener, _ = web.listen("127.0.0.1", 0)
                token = web.new_token()
                self._serve(listener, token)
                self._address = {"port": listener.getsockname()[1], "token": token}
            return self._address

    def _serve(self, listener: socket.socket, token: str) -> None:
        from starlette.applications import Starlette
        from starlette.responses import FileResponse
        from starlette.routing import Route, WebSocketRoute

        from vocal.page.tabs import Tabs
        from vocal.web.guard import Guard, Rules

        self._tabs = Tabs(self._board)
        stand_in = Route(
            "/static/stand-in.js",
            lambda request: FileResponse(STATIC_DIR / "stand-in.js", headers={"Service-Worker-Allowed": "/"}),
        )
        socket_route = WebSocketRoute("/socket", self._tabs.serve)
        app = Starlette(routes=[stand_in, *web.page_routes(STATIC_DIR), socket_route])
        rules = Rules(
            "Open the address that `vocal session page` prints.",
            has_page=True,
            limit_bytes=lambda path: _MOST_MESSAGE_BYTES,
        )
        self._server = server = web.create(Guard(app, rules, token))
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
