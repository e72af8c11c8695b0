"""A server's socket, token and address. The slow imports wait until there is something to serve."""

import os
import socket
from pathlib import Path
from typing import TYPE_CHECKING

from vocal.errors import VocalError

if TYPE_CHECKING:
    import uvicorn
    from starlette.routing import BaseRoute

    from vocal.web.guard import Guard

_SHARED_DIR = Path(__file__).parent / "static"


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """A listening socket and its URL."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=128)
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else error
        raise VocalError(
            f"Can't listen on {host} port {port}: {reason}.",
            "Choose another with --port; 0 picks a free one.",
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    reached = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return listener, f"http://{f'[{reached}]' if ':' in reached else reached}:{listener.getsockname()[1]}"


def new_token() -> str:
    return os.urandom(24).hex()


def address(url: str, token: str) -> str:
    """What the user opens. A browser sends the fragment to no server."""
    return f"{url}/#token={token}"


def page_routes(folder: Path) -> "list[BaseRoute]":
    """The page in `folder`, with the styles and scripts that all pages share."""
    from starlette.responses import FileResponse
    from starlette.routing import Mount, Route
    from starlette.staticfiles import StaticFiles

    return [
        Route("/", lambda request: FileResponse(folder / "index.html")),
        Mount("/static/web", StaticFiles(directory=_SHARED_DIR)),
        Mount("/static", StaticFiles(directory=folder)),
    ]


def create(guarded: "Guard", *, logs: bool = False) -> "uvicorn.Server":
    """Call `run([listener])` on it. It takes a Guard, so that nothing is ever served without one."""
    import uvicorn

    config = uvicorn.Config(
        guarded,
        log_config=None,
        log_level=None if logs else "critical",
        access_log=False,
        lifespan="off",
        timeout_graceful_shutdown=1,
        # Past this, uvicorn drops the connection with the message half read, and the reset can reach the
        # client before the reason does. So it lies well above the limits that the guard keeps.
        ws_max_size=16 * 2**20,
        # The sockets carry sound, which costs time to deflate and gets little smaller.
        ws_per_message_deflate=False,
    )
    config.load()
    return uvicorn.Server(config)
