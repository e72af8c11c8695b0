"""Silence whatever vocal is playing or waiting to play, in any terminal."""

import argparse

from vocal.session import room_lock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has only the common options."""


def run(args: argparse.Namespace) -> None:
    room_lock.hush()
