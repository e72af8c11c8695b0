"""The flags of the commands that reach a language model."""

import argparse

from vocal.cli.ranges import whole_number


def add(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--provider-timeout-ms",
        type=whole_number(100, 600_000),
        default=16_000,
        metavar="MS",
        help="time for both attempts at starting a reply (default 16000)",
    )
