"""What is installed, running and working."""

import dataclasses
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from vocal import __version__, environment
from vocal.audio import devices
from vocal.console import host_audio
from vocal.console.draft import Call
from vocal.console.loaded import engines
from vocal.errors import VocalError
from vocal.providers import catalogue, choices, mlx, models, recognizers, registry, remote
from vocal.providers.registry import Kind
from vocal.service import control, record
from vocal.session import client, differences
from vocal.settings import Settings
from vocal.settings.model import FIELDS
from vocal.text.tables import table

_OWN_ROWS = ("voice", "recognition")
"""Doctor's checks that load an engine or spend credit. The page has a Check button for each provider."""
_PROCESSES = ("service", "session")
"""Doctor's checks of what starts, stops and changes by itself. The page asks for them every few seconds."""
Doctor = Callable[[Settings], Mapping[str, Callable[[], str]]]
Explain = Callable[[Exception], VocalError]


def _service(settings: Settings) -> dict[str, Any]:
    found = record.read()
    if not found:
        return {"state": "stopped" if settings.use_service else "off", "models": []}
    if not (health := control.health(found, 1.0)):
        return {"state": "unresponsive", "models": []}
    return {"state": "ready" if health["warm"] else "warming", "models": health["models"]}


def keys(settings: Settings) -> dict[str, bool]:
    """Whether each is set."""
    found = {"ELEVENLABS_API_KEY": bool(environment.elevenlabs_api_key())}
    if name := settings.openai_key_variable:
        found[name] = bool(environment.variable(name))
    return found


def report(call: Call) -> dict[str, Any]:
    """Loads no engine, and asks no provider."""
    settings = call.saved()
    return {
        "version": __version__,
        "profile": settings.profile,
        "service": _service(settings),
        "keys": keys(settings),
        "models": [model.as_json() for model in catalogue.listed(settings)],
    }


def check(call: Call, explain: Explain) -> dict[str, Any]:
    """A provider that does not work is an answer, and no failure of the request."""
    if call.text("kind") not in registry.PROVIDERS:
        raise VocalError("`kind` is not valid.", "Give tts or stt.")
    kind: Kind = "tts" if call.text("kind") == "tts" else "stt"
    settings = call.settings(kind)
    try:
        engine = engines.synthesizer(settings) if kind == "tts" else engines.transcriber(settings)
        return {"ok": True, "message": engine.check()}
    except Exception as error:
        problem = explain(error)
        return {"ok": False, "message": problem.message, "fix": problem.fix}


def _finding(name: str, check: Callable[[], str], explain: Explain, *, proves: bool = True) -> dict[str, Any]:
    try:
        return {"name": name, "ok": proves or None, "detail": check()}
    except Exception as error:
        problem = explain(error)
        return {"name": name, "ok": False, "detail": problem.message, "fix": problem.fix}


def _hears_through_a_page() -> bool:
    with suppress(VocalError, OSError):  # The check of the session says what is wrong with one.
        return bool(client.request("status")["link"] == "browser")
    return False


def findings(call: Call, doctor: Doctor, explain: Explain) -> dict[str, Any]:
    """What `vocal doctor` says. The microphone is only looked for, unless the user asked to `listen`."""
    settings = call.settings()
    checks = {name: one for name, one in doctor(settings).items() if name not in (*_OWN_ROWS, *_PROCESSES)}
    unproven = set()
    if call.fields.get("listen"):
        with suppress(VocalError):  # The checks of the devices say the same.
            host_audio.rescan()
    elif not _hears_through_a_page():
        checks["microphone"] = lambda: f"{devices.find('input', settings.input_device).name} (not opened yet)"
        unproven.add("microphone")
    if not environment.elevenlabs_api_key():
        unproven.add("ElevenLabs key")
        if "elevenlabs" in (settings.stt_provider, settings.speaking_provider):
            checks["ElevenLabs key"] = lambda: remote.require_key(None, "ELEVENLABS_API_KEY")
    with host_audio.using:
        found = [_finding(name, one, explain, proves=name not in unproven) for name, one in checks.items()]
    return {"checks": found}


def processes(call: Call, doctor: Doctor, explain: Explain) -> dict[str, Any]:
    """The rest of doctor's checks, and why a save would not reach the open session."""
    settings, warning = call.saved(), None
    checks = doctor(settings)
    found = [_finding(name, checks[name], explain) for name in _PROCESSES]
    with suppress(VocalError):  # The check of the session says what is wrong with one.
        warning = differences.warning(settings)
    return {"checks": found, "warning": warning}


def _lacking(kind: Kind, settings: Settings) -> list[str]:
    """The model that the provider would download first. A name that can't be one is refused instead."""
    options = registry.provider(kind, settings).options
    own = [FIELDS[name].key for name in options.values()]
    for key in [*own, "language"] if kind == "stt" else own:
        choices.check(key, settings)
    if kind == "tts":
        if settings.speaking_provider == "mlx":
            mlx.require_platform()
        name = catalogue.for_speaking(settings)
    else:
        weights = recognizers.transcriber(settings).weights() if settings.stt_provider == "local" else None
        name = weights.key if weights and not weights.is_path else None
    return [name] if name and not models.is_installed(name) else []


def downloads(call: Call) -> dict[str, Any]:
    """What using each of `kinds` would download, so that the page can ask first."""
    settings, kinds = call.settings(), call.text("kinds").split()
    names = [name for kind in registry.PROVIDERS if kind in kinds for name in _lacking(kind, settings)]
    return {"models": [{"name": name, "bytes": _download_bytes(name, settings)} for name in names]}


def _download_bytes(name: str, settings: Settings) -> int | None:
    if name.startswith("piper/"):
        return int(table("models")["piperMB"][name.rpartition("-")[2]]) * 10**6
    return catalogue.status(name, settings).download_bytes


def install(call: Call) -> dict[str, Any]:
    # A whole name may be of a model that the catalogue has never heard of.
    name = wanted if (wanted := call.text("name")).count("/") == 2 else catalogue.find(wanted)
    catalogue.install(name)
    return catalogue.status(name, call.saved()).as_json()


def audio_devices(call: Call) -> dict[str, Any]:
    """A host with no sound is no failure either: the browser may be on another machine."""
    try:
        with host_audio.using:
            return {
                "input": [dataclasses.asdict(device) for device in devices.listed("input")],
                "output": [dataclasses.asdict(device) for device in devices.listed("output")],
            }
    except VocalError as error:
        return {"input": [], "output": [], "problem": f"{error.message} {error.fix}"}
