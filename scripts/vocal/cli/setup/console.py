"""Serve the tuning console, until Ctrl-C."""

import argparse
import logging
import os
import threading

log = logging.getLogger(__name__)
DEFAULT_PORT = 8765


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="address to listen on (default 127.0.0.1)")
    add("--port", type=int, default=DEFAULT_PORT, help=f"default {DEFAULT_PORT}; 0 picks a free one")
    add("--open", action="store_true", help="open the page in the browser")


def run(args: argparse.Namespace) -> None:
    from vocal.cli import runner
    from vocal.console import token as kept_token
    from vocal.providers.remote import is_loopback
    from vocal.settings import preferences
    from vocal.web import server

    listener, url = server.listen(args.host, args.port)
    with listener:
        is_exposed = not is_loopback(listener.getsockname()[0])
        # A browser shows its token to whatever serves this port next, so that one ends with the console.
        # The token that lasts never crosses a network in the clear.
        token, lasting_token = server.new_token(), None if is_exposed else kept_token.lasting()
        if is_exposed:
            log.warning("Other machines can reach this console with that token, and it is not encrypted.")
        address = server.address(url, token)
        print(f"Vocal web console: {address}\nPreferences: {preferences.path()}", flush=True)
        # Every user of the machine can read a browser's command line, so the token there works only once.
        one_use_token = server.new_token() if args.open else None
        if one_use_token:
            import webbrowser

            # The browser starts while the server is imported; its request waits on the socket.
            opened = server.address(url, one_use_token)
            threading.Thread(target=webbrowser.open, args=(opened,), daemon=True).start()
        from vocal.cli.setup import doctor
        from vocal.console import app

        # The hub's other transfer runs in native code, which a cancelled download could not stop.
        os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
        guarded = app.create(
            args.profile,
            token,
            runner.explain,
            doctor.checks_for,
            one_use_token=one_use_token,
            lasting_token=lasting_token,
            any_host=is_exposed,
        )
        app.serve(listener, guarded)
