"""Print how to run the service on the machine that a profile points at. Starts and writes nothing."""

import argparse
import logging
from urllib.parse import urlsplit

from vocal import settings
from vocal.cli.ranges import whole_number
from vocal.service import sidecar

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("validate", "command", "compose"),
        help="check the settings, print a shell command, or print a Compose file",
    )
    parser.add_argument(
        "--port",
        type=whole_number(1, 65_535),
        metavar="N",
        help=f"the port on that machine (default: the one in openaiBaseUrl, else {sidecar.DEFAULT_PORT})",
    )


def _next_step(service: sidecar.Sidecar) -> str:
    if not service.url:
        return "These settings use no such service yet: references/settings.md has a profile that does."
    address = urlsplit(service.url)
    if address.scheme == "https":
        return f"Have the proxy at {address.netloc} forward to 127.0.0.1:{service.port} on that machine."
    return f"Open the tunnel from here with: ssh -N -L {address.port or 80}:127.0.0.1:{service.port} HOST"


def run(args: argparse.Namespace) -> None:
    service = sidecar.describe(settings.load(args.profile), args.port)
    if args.action == "validate":
        print(f"OK: a service on 127.0.0.1:{service.port}, with its token in {service.token_variable}")
    else:
        print(sidecar.command(service) if args.action == "command" else sidecar.compose(service), flush=True)
    log.info(_next_step(service))
