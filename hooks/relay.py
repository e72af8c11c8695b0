"""Passes a hook's event to the session and prints the answer: `relay.py SOCKET HOOK`.

It runs before every tool call, and `import socket, json` would double its time. If the session is dead,
frozen or of another mind, it prints nothing, which leaves the host to do as it would without vocal.
"""

import _socket
import posix
import sys

FROZEN_BEATS = 4
"""Counted in place of seconds, since this process may stand still too."""
WAKE = 3


def answer(address: str, hook: str) -> bytes:
    event = sys.stdin.buffer.read().replace(b"\n", b" ")
    named = posix.environ.get(b"CLAUDE_PID", b"")
    pid = int(named) if named.isdigit() else 0
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(FROZEN_BEATS)
    connection.connect(address)
    connection.sendall(
        b'{"op": "hook", "hook": "%s", "pid": %d, "event": %s}\n' % (hook.encode(), pid, event)
    )
    connection.settimeout(1)
    received, missed = b"", 0
    while not received.endswith(b"\n") and missed < FROZEN_BEATS:
        try:
            if not (data := connection.recv(65_536)):
                break
            # Empty lines are the session's heartbeat.
            received, missed = (received + data).lstrip(), 0
        except TimeoutError:
            missed += 1
    return received


def main() -> int:
    try:
        line = answer(*sys.argv[1:])
    except OSError:
        return 0
    if not line.startswith(b'{"output": {') or not line.endswith(b"}\n"):
        return 0
    import json

    output = json.loads(line)["output"]
    if sys.argv[2] == "wake":
        sys.stderr.write(output["reason"])
        return WAKE
    sys.stdout.write(json.dumps(output))
    return 0


sys.exit(main())
