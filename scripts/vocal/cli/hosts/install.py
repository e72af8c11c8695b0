"""Add vocal to an agent host for this user, or take it out. Each change is printed."""

import argparse

from vocal import paths
from vocal.cli import runner
from vocal.errors import UsageError, VocalError
from vocal.install import hosts
from vocal.install.changes import Change
from vocal.session import client, wire


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    if parser.get_default("command") == "install":
        add("host", choices=hosts.HOSTS)
        add(
            "--outside-sandbox",
            action="store_true",
            help="let vocal's turns run outside Claude Code's sandbox",
        )
    else:
        add("host", choices=hosts.HOSTS, nargs="?", help="default: all of them")
    add("--dry-run", action="store_true", help="print the changes, and make none")


def _make(planned: list[Change], is_dry: bool) -> None:
    for change in planned:
        print(change.shown, flush=True)
        if not is_dry:
            change.make()


def _install(args: argparse.Namespace) -> int:
    is_skill = args.host == "claude" and hosts.LAUNCHER.exists()
    if args.outside_sandbox and not is_skill:
        raise UsageError("An MCP server runs outside the sandbox already.", "Leave out --outside-sandbox.")
    planned = hosts.HOSTS[args.host](True) + (hosts.claude_sandbox(True) if args.outside_sandbox else [])
    _make(planned, args.dry_run)
    if not planned:
        print(f"vocal is installed in {args.host} already.")
    elif not args.dry_run:
        print(
            f"Start {args.host} again, and "
            + ("type /vocal." if is_skill else 'ask it to "talk with me by voice".')
        )
    return 0


def _uninstall(args: argparse.Namespace) -> int:
    code, count = 0, 0
    for name in [args.host] if args.host else hosts.HOSTS:
        try:
            _make(planned := hosts.HOSTS[name](False), args.dry_run)
            count += len(planned)
        except VocalError as error:  # One host's broken file does not keep vocal in the others.
            code = runner.report(error)
    # Nothing of vocal would be left in the host to end it with.
    if (count or not args.host) and (record := wire.running()):
        _make([Change("End the session, and close the microphone", lambda: client.end(record))], args.dry_run)
    if not count and not code:
        print(f"vocal is not installed in {args.host or 'any host'}.")
    if not args.host:
        print(f"Your settings and voices stay in {paths.data_dir()}, and the models in {paths.cache_dir()}.")
    return code


def run(args: argparse.Namespace) -> int:
    code = _install(args) if args.command == "install" else _uninstall(args)
    if args.dry_run:
        print("This was a dry run: nothing was changed.")
    return code
