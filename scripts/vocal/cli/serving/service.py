"""Start, stop or look at the service that keeps the models warm."""

import argparse
import json
import logging
from typing import Any

from vocal import launch
from vocal import settings as all_settings
from vocal.cli.serving.serve import install_models
from vocal.cli.talk import session
from vocal.service import client, control, record, sidecar
from vocal.settings import Settings

log = logging.getLogger(__name__)
WARM_S = 120.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    command = parser.get_default("command")
    if command == "status":
        parser.add_argument("--json", action="store_true", help="print JSON")
    elif command == "logs":
        parser.add_argument("--lines", "-n", type=int, default=50, help="how many lines (default 50)")
    else:
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and do nothing")


def _endpoints(settings: Settings) -> list[str]:
    """Servers that these settings use and vocal does not manage."""
    return sorted(set(filter(None, sidecar.endpoints(settings).values())))


def _is_elsewhere(settings: Settings) -> bool:
    return settings.stt_provider == settings.speaking_provider == "openai"


def _up(settings: Settings, dry_run: bool, *, after_down: bool = False) -> None:
    found = None if after_down and dry_run else record.read()
    if found and (found.build == launch.build() or not found.background) and control.health(found):
        print(f"Already running at {found.url}/v1 (pid {found.pid}).")
    elif dry_run:
        print("Would replace the service." if found else "Would start the service.")
    else:
        install_models(settings)
        if found and found.background:
            control.stop(found)
        found = control.start(control.command(settings))
        control.wait_until_warm(found, WARM_S)
        print(f"Running at {found.url}/v1 (pid {found.pid}).")


def _down(dry_run: bool) -> None:
    running = {name: found for name in control.names() if (found := record.read(name))}
    for name, found in running.items():
        if not dry_run:
            control.stop(found, name)
        print(f"{'Would stop' if dry_run else 'Stopped'} the {name} (pid {found.pid}).")
    if not running:
        print("Not running.")


def _probe(url: str, settings: Settings) -> dict[str, Any]:
    from vocal.errors import VocalError
    from vocal.providers.openai import configured_server

    try:
        with configured_server(settings, url).request("/models"):
            return {"url": url, "reachable": True}
    except VocalError as error:
        return {"url": url, "reachable": False, "error": error.message}


def _status(settings: Settings, as_json: bool) -> None:
    import psutil

    status: dict[str, Any] = {
        "running": False,
        "endpoints": [_probe(url, settings) for url in _endpoints(settings)],
    }
    lines = ["Not running."]
    if found := record.read():
        answer = control.health(found)
        memory_mb = round(psutil.Process(found.pid).memory_info().rss / 1e6) if answer else None
        status |= {"running": True, "url": f"{found.url}/v1", "pid": found.pid, "responding": bool(answer)}
        status |= {"current": found.build == launch.build(), "memory_mb": memory_mb, **(answer or {})}
        lines = [f"Running at {found.url}/v1 (pid {found.pid})."]
        if not answer:
            lines.append("It does not answer: run `vocal restart`.")
        else:
            lines.append(f"{memory_mb} MB, holding {', '.join(answer['models']) or 'no model yet'}.")
        if not status["current"]:
            lines.append("It runs another version of vocal: run `vocal restart`.")
    status["others"] = [name for name in control.names() if name != record.MAIN]
    lines += [f"The {name} server is running." for name in status["others"]]
    for endpoint in status["endpoints"]:
        lines.append(f"External endpoint {endpoint['url']}: {endpoint.get('error', 'reachable.')}")
    status["session"] = session.status()
    lines.append(session.describe(status["session"]))
    print(json.dumps(status) if as_json else "\n".join(lines))


def _logs(count: int) -> None:
    files = sorted(record.path().parent.glob("*.log*"), key=lambda file: file.stat().st_mtime)
    lines = [line for file in files for line in file.read_text(errors="replace").splitlines()]
    if not lines:
        log.info("The service has logged nothing yet.")
    for line in lines[max(0, len(lines) - count) :]:
        print(line)


def run(args: argparse.Namespace) -> None:
    if args.command == "logs":
        return _logs(args.lines)
    settings = all_settings.load(args.profile)
    if args.command == "status":
        return _status(settings, args.json)
    if _is_elsewhere(settings):
        return print(f"Nothing to do: the models are at {' and '.join(_endpoints(settings))}.")
    if args.command != "up":
        _down(args.dry_run)
    if args.command != "down":
        _up(settings, args.dry_run, after_down=args.command == "restart")
        if settings.speaking_provider == "mlx" and not args.dry_run:
            client.synthesizer(settings).load()
    return None
