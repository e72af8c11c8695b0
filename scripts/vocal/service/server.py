"""A service's life: its socket, record and log, and its exit when idle."""

import logging
import logging.handlers
import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from vocal import launch
from vocal.service import record
from vocal.service.record import MAIN, Record
from vocal.settings import Settings
from vocal.web import server as web

if TYPE_CHECKING:
    from starlette.routing import BaseRoute

    from vocal.service.pool import Pool

log = logging.getLogger(__name__)
LOG_BYTES = 256_000
"""The log is moved to NAME.log.1 at this size, replacing the one before."""


def _log_to_file(name: str, *, alone: bool) -> None:
    handler = logging.handlers.RotatingFileHandler(record.path(name, "log"), "a", LOG_BYTES, 1)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    for logger in map(logging.getLogger, ("vocal", "uvicorn")):
        logger.handlers = [handler, *([] if alone else logging.getLogger("vocal").handlers[-1:])]


def serve(
    settings: Settings,
    parts: Callable[[], "tuple[Pool, Sequence[BaseRoute]]"],
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    name: str = MAIN,
    background: bool = False,
    on_listening: Callable[[Record], None] = lambda found: None,
) -> None:
    """Serve until a signal or, in the background, until idle.

    `parts` is called once the record is out, so that the slow imports don't hold up a waiting command.
    """
    import psutil

    listener, url = web.listen(host, port)
    started_at = psutil.Process().create_time()
    ours = Record(
        url, record.new_token(), os.getpid(), started_at, launch.build(), record.account(settings), background
    )
    with listener, record.published(ours, name):
        _log_to_file(name, alone=background)
        on_listening(ours)
        pool, routes = parts()
        threading.Thread(target=pool.warm_up, daemon=True).start()
        from vocal.service import access, app, memory
        from vocal.web.guard import Guard

        guard = Guard(app.create(pool, routes), access.RULES, ours.token, at_rest=memory.give_back)
        server = web.create(guard, logs=True)

        def exit_when_idle() -> None:
            # Without its record nobody can find it, as after the runtime folder is cleared.
            while guard.idle_s < settings.service_idle_s and record.read(name) == ours:
                time.sleep(0.5)
            log.info("Idle, so exiting.")
            server.should_exit = True

        if background:
            threading.Thread(target=exit_when_idle, daemon=True).start()
        log.info("vocal %s is serving at %s.", ours.build, url)
        server.run([listener])
