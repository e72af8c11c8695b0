"""Serve the tuning console, until Ctrl-C."""

import argparse
import logging
import os
import secrets
import threading

log = logging.getLogger(__name__)
DEFAULT_PORT = 8765


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="address to listen on; any but loopback needs the printed token")
    add("--port", type=int, default=DEFAULT_PORT, help=f"default {DEFAULT_PORT}; 0 picks a free one")
    add("--open", action="store_true", help="open the page in the browser")


def run(args: argparse.Namespace) -> None:
    from vocal.cli import runner
    from vocal.providers.remote import is_loopback
    from vocal.service.server import listen
    from vocal.settings import preferences

    listener, url = listen(args.host, args.port)
    with listener:
        token = None if is_loopback(listener.getsockname()[0]) else secrets.token_urlsafe(24)
        if token:
            url += f"/?token={token}"
            log.warning("Other machines can reach this console with that token, and it is not encrypted.")
        print(f"Vocal web console: {url}\nPreferences: {preferences.path()}", flush=True)
        if args.open:
            import webbrowser

            # The browser starts while the server is imported; its request waits on the socket.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        from vocal.cli.setup import doctor
        from vocal.console import app

        # The hub's other transfer runs in native code, which a cancelled download could not stop.
        os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
        app.serve(listener, app.create(args.profile, token, runner.explain, doctor.checks_for))
