"""A real OpenSSH server on loopback, with keys and a configuration of its own, that only forwards ports."""

import os
import shlex
import socket
import subprocess
from contextlib import contextmanager

from support import needs
from support.sessions import until
from vocal import paths

UNPACKED = paths.SKILL_DIR / ".tools/sshd"
"""tests/install.sh unpacks it there. Installing the package would start a server on every interface."""
_AS_NOBODY = ["unshare", "--user", "--map-user=65534", "--map-group=65534"]
"""As root it would want a system account and a folder in /run."""


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _running(command, port, variables=None):
    with subprocess.Popen(command, env=os.environ | (variables or {}), stdin=subprocess.DEVNULL) as process:
        try:
            until(lambda: _is_listening(port) or process.poll() is not None)
            assert process.poll() is None, command
            yield
        finally:
            process.terminate()


@contextmanager
def forwarding(line, folder):
    """Runs an `ssh -N -L` line against that server, and gives the near port.

    Both ends are on one machine, so the near port and the destination can't be those of the line.
    """
    if not (server := UNPACKED / "usr/sbin/sshd").exists():
        needs.missing("sshd is missing: run tests/run")
    ssh = needs.program("ssh", "openssh-client")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    port, near_port = _free_port(), _free_port()
    _, no_command, forward, route, *_ = shlex.split(line)
    far_end = route.partition(":")[2]
    options = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "user.pub",
        "AuthenticationMethods": "publickey",
        "PermitOpen": far_end,
        "MaxSessions": 0,
        "PidFile": "none",
        "StrictModes": "no",
    }
    # Since OpenSSH 9.8 it is several programs.
    for option, name in (("SshdSessionPath", "sshd-session"), ("SshdAuthPath", "sshd-auth")):
        for found in UNPACKED.glob(f"usr/lib*/openssh/{name}"):
            options[option] = found
    (folder / "sshd_config").write_text("".join(f"{name} {value}\n" for name, value in options.items()))
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    libraries = {"LD_LIBRARY_PATH": ":".join(map(str, UNPACKED.glob("usr/lib/*-linux-gnu")))}
    client = [ssh, no_command, forward, f"{near_port}:{far_end}", "-F", "none", "-i", folder / "user"]
    for option in (f"UserKnownHostsFile={folder}/known_hosts", "BatchMode=yes", "IdentityAgent=none"):
        client += ["-o", option]
    with (
        _running([*_AS_NOBODY, server, "-D", "-e", "-f", folder / "sshd_config"], port, libraries),
        _running([*client, "-p", str(port), "nobody@127.0.0.1"], near_port),
    ):
        yield near_port
