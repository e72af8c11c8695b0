"""Check the settings, engines, devices, keys and service, and name the fix for whatever fails."""

import argparse
import errno
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict

from vocal import environment, paths
from vocal.cli import options
from vocal.cli.setup.finding import Finding
from vocal.cli.talk import session
from vocal.errors import UnavailableError, VocalError
from vocal.providers import registry
from vocal.settings import Settings, preferences

_SPARE_BYTES = 65_536


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_providers(parser, "stt", "tts")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--room", action="store_true", help="play a sample, and measure echo, noise and level")
    instead("--report", action="store_true", help="try everything, and print a page for a bug report")
    instead("--part", help=argparse.SUPPRESS)  # What --report runs.
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def _speaker(settings: Settings) -> str:
    from vocal.audio import devices
    from vocal.audio.speaker import DeviceSpeaker

    with DeviceSpeaker(settings.output_device):
        return devices.find("output", settings.output_device).name


def _microphone(settings: Settings, *, may_be_gated: bool = False) -> str:
    """Opens it for a moment and keeps nothing. A Bluetooth headset can begin with 2 s of zeros."""
    from vocal.audio import devices
    from vocal.audio.microphone import Microphone, muted

    with Microphone(settings.input_device) as microphone:
        has_signal = any(microphone.read().samples.any() for _ in range(round(3 / devices.BLOCK_S)))
    if not has_signal and not may_be_gated:
        raise muted()
    name = devices.find("input", settings.input_device).name
    return name if has_signal else f"{name} (silent so far: check that it is not muted)"


def _detector() -> str:
    from vocal.audio import vad
    from vocal.audio.samples import silence

    vad.Vad().probabilities(silence(vad.FRAME))
    return "Silero VAD runs"


def _voice_speed(settings: Settings) -> str:
    from vocal.providers.kokoro import speed

    advice = speed.advice(settings)
    step = f". To switch, run `vocal settings ttsProvider={advice.switch_to}`" if advice.switch_to else ""
    return advice.text + step


def _recognition(settings: Settings) -> str:
    from vocal.providers import recognizers

    works = registry.transcriber(settings).check()
    outlook = recognizers.outlook(settings) if settings.stt_provider == "local" else None
    return f"{works}. {outlook}" if outlook else works


def _recognition_speed(settings: Settings) -> str:
    """Recognition runs during the pause that ends a turn, so it costs nothing if it takes no longer."""
    from vocal.providers import recognizers
    from vocal.turn.pace import PACES

    if settings.stt_provider != "local":
        return "not timed, as it does not run on this machine"
    took_s = recognizers.sentence_s(engine := recognizers.transcriber(settings))
    wait_s = settings.trailing_silence_s or PACES[settings.pace].hands_over_s
    timed = f"{engine.model_id} takes {took_s:.2f} s for a sentence, and the shortest wait is {wait_s:.2f} s"
    is_slow = took_s > recognizers.SLOWEST_SENTENCE_S
    return timed + ". `vocal settings localSttModel=tiny` is quicker, and makes more mistakes" * is_slow


def service(settings: Settings) -> str:
    from vocal.service import control, record

    if not (found := record.read()):
        return "not running; a turn starts it" if settings.use_service else "turned off"
    if not control.health(found):
        raise UnavailableError(f"It runs (pid {found.pid}) and does not answer.", "Run `vocal restart`.")
    return f"running at {found.url}"


def _session() -> str:
    found = session.status()
    if found["open"] and not found["responding"]:
        raise UnavailableError(
            f"It runs (pid {found['pid']}) and does not answer.", "Run `vocal session stop`."
        )
    return session.describe(found)


def _in_sandbox() -> str:
    raise UnavailableError(
        "This runs inside Claude Code's sandbox, which shuts out the sound devices and the session.",
        "In a terminal, run `vocal install claude --outside-sandbox`. See references/claude-code.md.",
    )


def _runtime_folder() -> str:
    folder = paths.runtime_dir()
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(bytes(_SPARE_BYTES))
        if (free := shutil.disk_usage(folder).free) < _SPARE_BYTES:
            raise OSError(errno.ENOSPC, f"{free} bytes are free")
    except OSError as error:
        raise VocalError(
            f"The disk that holds {folder} is full or can't be written: {error.strerror}.",
            "Free some space there, or set VOCAL_RUNTIME_DIR to a folder on another disk.",
        ) from error
    return str(folder)


def _learnt_words() -> str:
    from vocal.vocabulary import learnt

    count = sum(map(len, learnt.by_project().values()))
    return f"{count} in {learnt.path()}" if count else "none yet"


def _own_voice() -> str:
    from vocal.hearing.voice import store

    return f"known on {', '.join(microphones)}" if (microphones := store.read()) else "not learnt yet"


def _turn_checks(settings: Settings, *, may_be_gated: bool = False) -> dict[str, Callable[[], str]]:
    """The chosen providers, and no others."""
    from vocal.service import client

    checks = {
        "voice": lambda: client.synthesizer(settings).check(),
        "recognition": lambda: _recognition(settings),
        "speech detection": _detector,
        "speaker": lambda: _speaker(settings),
        "microphone": lambda: _microphone(settings, may_be_gated=may_be_gated),
    }
    with suppress(VocalError, OSError):  # The checks of the session and of its folder report these.
        if session.status().get("link") == "browser":
            checks |= dict.fromkeys(
                ("speaker", "microphone"), lambda: "the browser's, through the session's page"
            )
    return checks


def _tell(findings: Iterable[Finding], as_json: bool) -> int:
    told = []
    for finding in findings:
        told.append(finding)
        if not as_json:
            print(finding, flush=True)
    if as_json:
        print(json.dumps({"ok": all(one.ok for one in told), "checks": [asdict(one) for one in told]}))
    return next((finding.exit_code for finding in told if not finding.ok), 0)


def _report(checks: dict[str, Callable[[], str]], as_json: bool) -> int:
    if os.environ.get("SANDBOX_RUNTIME"):  # The other checks would fail with fixes that can't help.
        checks = {"sandbox": _in_sandbox}
    return _tell((Finding.of(name, check) for name, check in checks.items()), as_json)


def check_turn(settings: Settings, as_json: bool) -> int:
    # A headset with a noise gate gives zeros too, and that must not keep vocal mode from starting.
    # If the microphone is dead, the first turn says so aloud.
    return _report(_turn_checks(settings, may_be_gated=True), as_json)


def run(args: argparse.Namespace) -> int:
    if args.part or (args.report and not os.environ.get("SANDBOX_RUNTIME")):
        from vocal.cli.setup import report

        return report.run_part(args) if args.part else _tell(report.findings(args), args.json)

    def read_settings() -> str:
        options.settings_from(args)
        return f"{preferences.path()}{'' if preferences.path().exists() else ' (nothing saved yet)'}"

    checks = {"settings": read_settings}
    try:
        settings = options.settings_from(args)
    except VocalError:
        return _report(checks, args.json)
    if args.room:
        from vocal.cli.setup import room
        from vocal.service import client

        return _report(room.Room(room.record(settings, client.synthesizer(settings))).checks(), args.json)
    checks |= checks_for(settings) | {"learnt words": _learnt_words, "your voice": _own_voice}
    checks["voice speed"] = lambda: _voice_speed(settings)
    checks["recognition speed"] = lambda: _recognition_speed(settings)
    return _report(checks, args.json)


def checks_for(settings: Settings) -> dict[str, Callable[[], str]]:
    """Each gives a line, or raises with the fix. The console's Status runs them too."""
    checks = _turn_checks(settings)
    checks["ElevenLabs key"] = lambda: "set" if environment.elevenlabs_api_key() else "not set (optional)"
    checks["service"] = lambda: service(settings)
    checks |= {"runtime folder": _runtime_folder, "session": _session}
    return checks
