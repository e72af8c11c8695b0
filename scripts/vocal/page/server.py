"""The page's server, on loopback and on a thread of the session's process."""

import secrets
import socket
import threading
import time
from typing import TYPE_CHECKING

from vocal.errors import VocalError
from vocal.page import STATIC_DIR
from vocal.page.board import Board
from vocal.service.server import listen
from vocal.session.wire import Json

if TYPE_CHECKING:
    from vocal.page.tabs import Tabs

USUAL_PORT = 8766
"""Tried first, so that a forwarded port and the browser's leave to use the microphone serve every session."""
_FAREWELL_S = 0.5


class PageServer:
    """Use it in a `with`. Nothing listens until `open`."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._opening = threading.Lock()
        self._address: Json | None = None
        self._tabs: Tabs | None = None

    def __enter__(self) -> "PageServer":
        return self

    def __exit__(self, *_: object) -> None:
        """Tell the tabs, which otherwise can't tell the end from a dropped tunnel."""
        if tabs := self._tabs:
            tabs.is_ending, deadline = True, time.monotonic() + _FAREWELL_S
            while tabs.count and time.monotonic() < deadline:
                time.sleep(0.01)

    def open(self, port: int | None = None) -> Json:
        """Its `port` and `token`."""
        with self._opening:
            if not self._address:
                try:
                    listener, _ = listen("127.0.0.1", USUAL_PORT if port is None else port)
                except VocalError:
                    if port is not None:
                        raise
                    listener, _ = listen("127.0.0.1", 0)
                token = secrets.token_urlsafe(24)
                self._serve(listener, token)
                self._address = {"port": listener.getsockname()[1], "token": token}
            return self._address

    def _serve(self, listener: socket.socket, token: str) -> None:
        import uvicorn
        from starlette.applications import Starlette
        from starlette.responses import FileResponse, Response
        from starlette.routing import Mount, Route, WebSocketRoute
        from starlette.staticfiles import StaticFiles

        from vocal.page import access
        from vocal.page.tabs import Tabs
        from vocal.service.guard import Guard

        self._tabs = Tabs(self._board)
        routes = [
            Route("/", lambda request: FileResponse(STATIC_DIR / "index.html")),
            Mount("/static", StaticFiles(directory=STATIC_DIR)),
            # A browser is not told why a socket was refused, so the page asks here.
            Route("/paired", lambda request: Response(status_code=204)),
            WebSocketRoute("/socket", self._tabs.serve),
        ]
        config = uvicorn.Config(
            Guard(Starlette(routes=routes), access.RULES, token),
            log_config=None,
            log_level="critical",
            access_log=False,
            lifespan="off",
            ws_max_size=access.MOST_MESSAGE_BYTES,
            ws_per_message_deflate=False,
        )
        config.load()
        threading.Thread(target=uvicorn.Server(config).run, args=([listener],), daemon=True).start()
