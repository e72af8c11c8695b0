"""What is installed, running and working."""

import dataclasses
from collections.abc import Callable
from typing import Any

from vocal import __version__, environment
from vocal.audio import devices
from vocal.console.draft import Call
from vocal.console.loaded import engines
from vocal.errors import VocalError
from vocal.providers import catalogue, registry
from vocal.providers.registry import Kind
from vocal.service import control, record
from vocal.settings import Settings


def _service(settings: Settings) -> dict[str, Any]:
    found = record.read()
    if not found:
        return {"state": "stopped" if settings.use_service else "off", "models": []}
    if not (health := control.health(found, 1.0)):
        return {"state": "unresponsive", "models": []}
    return {"state": "ready" if health["warm"] else "warming", "models": health["models"]}


def report(call: Call) -> dict[str, Any]:
    """Loads no engine, and asks no provider."""
    settings = call.saved()
    keys = {"ELEVENLABS_API_KEY": bool(environment.elevenlabs_api_key())}
    if name := settings.openai_key_variable:
        keys[name] = bool(environment.variable(name))
    return {
        "version": __version__,
        "profile": settings.profile,
        "service": _service(settings),
        "keys": keys,
        "models": [model.as_json() for model in catalogue.listed(settings)],
    }


def check(call: Call, explain: Callable[[Exception], VocalError]) -> dict[str, Any]:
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


def install(call: Call) -> dict[str, Any]:
    name = catalogue.find(call.text("name"))
    catalogue.install(name)
    return catalogue.status(name, call.saved()).as_json()


def audio_devices(call: Call) -> dict[str, Any]:
    """A host with no sound is no failure either: the browser may be on another machine."""
    try:
        return {
            "input": [dataclasses.asdict(device) for device in devices.listed("input")],
            "output": [dataclasses.asdict(device) for device in devices.listed("output")],
        }
    except VocalError as error:
        return {"input": [], "output": [], "problem": f"{error.message} {error.fix}"}
