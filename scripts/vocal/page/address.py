"""How the user gets to the page, in words."""

import getpass
import os
import shlex
import socket
from contextlib import suppress

from vocal.web import server


def url(port: int, token: str) -> str:
    return server.address(f"http://127.0.0.1:{port}", token)


def ssh_line(port: int) -> str:
    """To the address and port by which this login came, where that is known."""
    reached = os.environ.get("SSH_CONNECTION", "").split()[2:]
    host, ssh_port = reached if len(reached) == 2 else (socket.gethostname(), "22")
    with suppress(KeyError, OSError):  # A container's user may have no name.
        host = f"{getpass.getuser()}@{host}"
    options = [] if ssh_port == "22" else ["-p", ssh_port]
    return shlex.join(["ssh", "-N", "-L", f"{port}:127.0.0.1:{port}", *options, host])


def directions(port: int, token: str) -> str:
    return (
        f"Open {url(port, token)}\n"
        "That address dies with this session, and the next one prints its own.\n"
        f"If your browser is on another machine, forward port {port} first: in VS Code's Ports view, "
        f"or by running this there:\n  {ssh_line(port)}"
    )
