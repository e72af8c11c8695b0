"""`vocal doctor --report`: one page to paste into a bug report.

Each part runs in a process of its own, so that one which crashes or hangs in a library costs only its lines.
"""

import argparse
import json
import logging
import signal
import subprocess
import time
from dataclasses import asdict, replace

from vocal import launch
from vocal.cli import options
from vocal.cli.setup import report_parts
from vocal.cli.setup.anonymous import Anonymous
from vocal.cli.setup.finding import Finding
from vocal.errors import UnavailableError, VocalError
from vocal.settings import Settings

log = logging.getLogger(__name__)
_MARK = "vocal-report "
"""Libraries print to stdout too."""
_UNREADABLE = VocalError(
    "They can't be read, so the defaults were used.", "Run `vocal doctor` for the cause."
)
"""The real message may quote them."""


def _settings(args: argparse.Namespace) -> Settings | None:
    try:
        return options.settings_from(args)
    except VocalError:
        return None


def run_part(args: argparse.Namespace) -> int:
    """In the part's own process. Each line goes out at once, as the next check may be its last."""
    try:
        for found in report_parts.PARTS[args.part].run(_settings(args) or Settings()):
            print(
                f"\n{_MARK}{json.dumps(asdict(found) if isinstance(found, Finding) else found)}", flush=True
            )
    except Exception as failure:
        print(f"\n{_MARK}{json.dumps(asdict(Finding.failed(args.part, failure)))}", flush=True)
    return 0


def _ask(name: str, args: argparse.Namespace) -> tuple[list[Finding], list[str]]:
    """A part's findings, and the names of any devices that it has listed."""
    given = {"profile": args.profile, "stt": args.stt_provider, "tts": args.tts_provider}
    flags = [f"--{flag}={value}" for flag, value in given.items() if value] + ["--verbose"] * args.verbose
    words, variables = launch.command("doctor", f"--part={name}", *flags)
    limit_s = report_parts.PARTS[name].limit_s
    try:
        done = subprocess.run(
            words, env=variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=limit_s
        )
        code, printed = done.returncode, done.stdout
        fault = code and f"It crashed: {signal.strsignal(-code) if code < 0 else f'exit code {code}'}."
    except subprocess.TimeoutExpired as expired:
        printed, fault = expired.stdout or b"", f"It had not finished after {limit_s:g} s."
    lines = printed.decode(errors="replace").split("\n")[:-1]
    told = [json.loads(line.removeprefix(_MARK)) for line in lines if line.startswith(_MARK)]
    findings = [Finding(**one) for one in told if isinstance(one, dict)]
    if fault:
        findings.append(Finding.failed(name, UnavailableError(fault, "Please report this.")))
    return findings, [one for one in told if isinstance(one, str)]


def findings(args: argparse.Namespace) -> list[Finding]:
    began_at, settings, devices = time.monotonic(), _settings(args), []
    found = [] if settings else [Finding.failed("settings", _UNREADABLE)]
    log.info("This takes under a minute. Keep quiet until you are asked to say a sentence.")
    for name in report_parts.PARTS:
        log.info("Checking: %s", name)
        more, names = _ask(name, args)
        found += more
        devices += names
    found.append(Finding("report", True, f"made in {time.monotonic() - began_at:.0f} s"))
    clean = Anonymous(settings or Settings(), devices)
    return [replace(one, detail=clean(one.detail), fix=one.fix and clean(one.fix)) for one in found]
