"""The flags of the commands that reach a language model."""

import argparse

from vocal.cli.ranges import whole_number


def add(parser: argparse.ArgumentParser, default_ms: int = 16_000) -> None:
    parser.add_argument(
        "--provider-timeout-ms",
        type=whole_number(100, 600_000),
        default=default_ms,
        metavar="MS",
        help=f"time for both attempts at starting a reply (default {default_ms})",
    )
