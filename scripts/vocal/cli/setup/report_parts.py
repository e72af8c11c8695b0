"""The parts of `vocal doctor --report`. None downloads a recogniser or a voice, or gives a word it heard."""

import os
import platform
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from importlib import metadata
from typing import TYPE_CHECKING, TypeVar

from vocal import __version__, paths, system
from vocal.cli import runner
from vocal.cli.setup import anonymous
from vocal.cli.setup.finding import Finding
from vocal.cli.talk import session
from vocal.errors import UnavailableError
from vocal.host import version
from vocal.providers import registry
from vocal.session import choices, client, room_lock, wire
from vocal.settings import Settings
from vocal.settings.model import FIELDS
from vocal.system.base import printed_by
from vocal.text.fillers import words

if TYPE_CHECKING:
    from vocal.audio.devices import Direction
    from vocal.audio.samples import Samples
    from vocal.providers.base import Synthesizer, Transcriber

Engine = TypeVar("Engine")
_LIBRARIES = ("numpy", "sounddevice", "onnxruntime", "ctranslate2", "piper-tts", "mlx", "mlx-whisper")
_SENTENCE = "Please fix the failing test, and then update the documentation."
_ROOM_WAIT_S = 5.0
_LEAST_HEARD = 0.7


def _build() -> str:
    is_clone = (paths.SKILL_DIR / ".git").exists()
    commit = is_clone and printed_by("git", "-C", str(paths.SKILL_DIR), "rev-parse", "--short", "HEAD")
    found = [f"{name} {one.version}" for name in _LIBRARIES for one in metadata.distributions(name=name)]
    at = f" at {commit}" if commit else ""
    return f"{__version__}{at}, Python {platform.python_version()}; {', '.join(found)}"


def _hardware() -> str:
    import psutil

    here, memory_gb = system.here, psutil.virtual_memory().total / 2**30
    return (
        f"{here.name()}; {platform.machine()}, {here.processor()}, {here.cores()} cores, "
        f"{memory_gb:.0f} GB, load {os.getloadavg()[0]:.1f}"
    )


def _changed(settings: Settings) -> str:
    """Text that the user wrote is only said to be there."""
    usual, shown = Settings(), []
    for field in FIELDS.values():
        if (value := getattr(settings, field.name)) != getattr(usual, field.name):
            is_open = field.name in anonymous.CHOICES or isinstance(value, int | float)
            shown.append(f"{field.key}={value}" if is_open else f"{field.key} is set")
    return ", ".join(shown) or "the defaults"


def machine(settings: Settings) -> Iterator[Finding]:
    yield Finding.of("vocal", _build)
    yield Finding.of("system", _hardware)
    yield Finding.of("settings", partial(_changed, settings))


def _device(direction: "Direction", wanted: str | None) -> str:
    from vocal.audio import devices

    found, listed = devices.find(direction, wanted), len(devices.listed(direction))
    lid = "; the lid is closed" * (direction == "input" and system.here.is_lid_closed())
    return f"{found.name}, {found.rate_hz} Hz, {found.channels} channels, one of {listed}{lid}"


def sound_devices(settings: Settings) -> Iterator[Finding | str]:
    from vocal.audio import devices

    yield from (one.name for one in (*devices.listed("input"), *devices.listed("output")))
    yield Finding.of("microphone", partial(_device, "input", settings.input_device))
    yield Finding.of("speaker", partial(_device, "output", settings.output_device))
    defaults = system.here.default_devices()
    yield Finding("default devices", True, "a change is noticed" if defaults else "the system does not say")


def leave_to_listen(settings: Settings) -> Iterator[Finding]:
    from vocal.audio import permission

    found, app = permission.require(settings.input_device), system.here.app()
    yield Finding("permission", True, found.value + f", for {app}" * bool(app))


def _is_downloaded(engine: object) -> bool:
    from vocal.providers.base import LocalModel

    return not isinstance(engine, LocalModel) or engine.weights().is_cached or engine.weights().is_path


def _downloaded(engine: Engine) -> Engine:
    if not _is_downloaded(engine):
        raise UnavailableError("A model is not downloaded yet.", "Run `vocal models install`.")
    return engine


def _synthesizer(settings: Settings) -> "Synthesizer":
    """In this process, so that the time is its own. Only MLX's voices need another."""
    from vocal.service import client as engines

    is_mlx = settings.speaking_provider == "mlx"
    return engines.synthesizer(settings) if is_mlx else _downloaded(registry.synthesizer(settings))


def _speaking(settings: Settings) -> str:
    engine, began_at = _synthesizer(settings), time.monotonic()
    engine.load()
    list(engine.stream("Ready."))
    ready_at = time.monotonic()
    chunks = [(time.monotonic() - ready_at, chunk.duration_s) for chunk in engine.stream(_SENTENCE)]
    share = chunks[-1][0] / sum(duration_s for _, duration_s in chunks)
    return (
        f"{engine.model_id} is ready in {ready_at - began_at:.1f} s, "
        f"first sounds after {chunks[0][0]:.2f} s, and takes {share:.2f} s for a second of speech"
    )


def voices(settings: Settings) -> Iterator[Finding]:
    """The chosen one, and those that could stand in for it with no download."""
    yield Finding.of("voice", partial(_speaking, settings))
    seen = (
        {registry.synthesizer(settings).model_id}
        if settings.speaking_provider in ("local", "kokoro")
        else set()
    )
    others = [Settings(), Settings(local_tts_engine="piper"), Settings(tts_provider="kokoro")]
    for other in others:
        if _is_downloaded(engine := registry.synthesizer(other)) and engine.model_id not in seen:
            seen.add(engine.model_id)
            yield Finding.of("other voice", partial(_speaking, other))


def _recognising(settings: Settings) -> str:
    from vocal.audio.samples import SPEECH_RATE_HZ
    from vocal.providers.parakeet import clips

    engine, clip, began_at = (
        _downloaded(registry.transcriber(settings)),
        clips.shipped("proof"),
        time.monotonic(),
    )
    works, ready_at = engine.check(), time.monotonic()
    heard = engine.transcribe(clip).text
    took_s = time.monotonic() - ready_at
    if settings.language == "en" and not heard:
        raise UnavailableError(f"{works}, but heard nothing in a known clip.", "Run `vocal models repair`.")
    return (
        f"{works}; it is ready in {ready_at - began_at:.1f} s, and takes {took_s:.2f} s "
        f'for a known clip of {len(clip) / SPEECH_RATE_HZ:.1f} s: "{heard}"'
    )


def recognition(settings: Settings) -> Iterator[Finding]:
    from vocal.providers import recognizers

    yield Finding.of("recognition", partial(_recognising, settings))
    local = choices.local(settings)
    hears, quick = recognizers.chosen(local), recognizers.only(local, local.local_stt_model)
    others = [hears] * (settings.stt_provider != "local") + [quick] * (quick != hears)
    for other in others:
        if _is_downloaded(registry.transcriber(other)):
            yield Finding.of("other recognition", partial(_recognising, other))
    if outlook := recognizers.outlook(local):
        yield Finding("larger model", True, outlook)


def _own_sentence(engine: "Transcriber", heard: "Samples") -> str:
    from vocal.audio import survey
    from vocal.cli.setup.room import SAMPLE

    if survey.speech_db(heard) is None:
        return "it was played, and did not reach the microphone, as with headphones"
    wanted, found = words(SAMPLE), words(engine.transcribe(heard).text)
    right = sum(block.size for block in SequenceMatcher(None, wanted, found).get_matching_blocks())
    result = f"it was played, and {right} of its {len(wanted)} words were heard back"
    if right < _LEAST_HEARD * len(wanted):
        raise UnavailableError(f"{result}.", "If it sounded wrong, or others were talking, please say so.")
    return result


def _users_sentence(engine: "Transcriber", heard: "Samples") -> str:
    from vocal.audio import survey

    if survey.speech_db(heard) is None or not (found := engine.transcribe(heard).words):
        return "no words were heard"
    return f"{len(found)} words, with a confidence of {sum(one.confidence for one in found) / len(found):.2f}"


def room(settings: Settings) -> Iterator[Finding]:
    """What the microphone heard goes only to a local engine, whoever transcribes the turns."""
    from vocal.cli.setup.room import Room, record

    heard = record(replace(settings, queue_wait_s=_ROOM_WAIT_S), _synthesizer(settings))
    yield from (Finding.of(name, check) for name, check in Room(heard).checks().items())
    engine = _downloaded(registry.transcriber(choices.local(settings)))
    yield Finding.of("vocal's sentence", partial(_own_sentence, engine, heard.sample))
    yield Finding.of("your sentence", partial(_users_sentence, engine, heard.user))


def _open_session() -> str:
    found = session.status()
    if not found["responding"] or found["problem"]:
        raise UnavailableError(session.describe(found), "Run `vocal session stop`, and report again.")
    return (
        f"open for {found['open_s']} s on the {found['link']} link, microphone {found['microphone']}; "
        f"{len(found['projects'])} agents, {found.get('with_messages', 0)} of them through the mod"
    )


def _trial_session(settings: Settings) -> str:
    """In a runtime folder of its own, where no agent can join it and no waiting words can be lost to it."""
    from vocal.providers import recognizers

    _synthesizer(settings)
    _downloaded(registry.transcriber(choices.local(settings)))
    if recognizers.awaited(settings):
        os.environ[FIELDS["larger_stt_model"].variable] = "off"
    os.environ[FIELDS["voice_match"].variable] = "false"  # It would fetch a model, and learn whoever speaks.
    flags = [
        f"--stt={settings.stt_provider}",
        f"--tts={settings.speaking_provider}",
        f"--owner={os.getpid()}",
    ]
    args = runner.parser_for(session.__name__).parse_args(["start", *flags])
    args.profile, agent = settings.profile, client.identity()
    with room_lock.held(_ROOM_WAIT_S), tempfile.TemporaryDirectory(prefix="vocal-", dir="/tmp") as folder:
        os.environ["VOCAL_RUNTIME_DIR"], began_at = folder, time.monotonic()
        try:
            session.start(args, agent)
            asked_at = time.monotonic()
            turn = client.request(
                "converse",
                say="That is all.",
                listens=False,
                vocab=[],
                agent=agent,
                choices=choices.of(vars(args)),
            )["turn"]
        finally:
            if record := wire.running():
                client.end(record)
    if turn["failure"]:
        raise client.rebuilt(*turn["failure"])
    first_s = (turn["sounded_at"] or float("nan")) - asked_at
    return f"none was open; one started in {asked_at - began_at:.1f} s, and then spoke in {first_s:.2f} s"


def talk(settings: Settings) -> Iterator[Finding]:
    from vocal.cli.setup import doctor

    yield Finding.of("service", partial(doctor.service, settings))
    yield Finding.of("session", _open_session if wire.running() else partial(_trial_session, settings))


def _host_version() -> str:
    found = re.search(r"\d+\.\d+\.\d+", printed_by("claude", "--version", limit_s=10) or "")
    if not found:
        raise UnavailableError("`claude --version` gave no version.", "Run `claude doctor`.")
    if tuple(map(int, found[0].split("."))) < version.LEAST:
        least = ".".join(map(str, version.LEAST))
        raise UnavailableError(f"Claude Code {found[0]}, and the mod needs {least}.", "Run `claude update`.")
    return f"Claude Code {found[0]}"


def _mod(settings: Settings) -> str:
    from vocal.install import hosts

    if not (paths.SKILL_DIR / "hooks/mod.js").exists():
        return "none, as an installed package has only MCP"
    manifest = paths.SKILL_DIR / ".claude-plugin/plugin.json"
    if printed_by("claude", "plugin", "validate", str(manifest), limit_s=10) is None:
        raise UnavailableError("Claude Code refuses the plugin.", f"Run `claude plugin validate {manifest}`.")
    is_installed = paths.is_plugin() or not hosts.claude(is_wanted=True)
    state = "installed" if is_installed else "not installed (`vocal install claude` does that)"
    return f"Claude Code accepts the plugin, which is {state}" + "; directMode is off" * (
        not settings.direct_mode
    )


def host(settings: Settings) -> Iterator[Finding]:
    if not shutil.which("claude"):
        yield Finding("host", True, "Claude Code is not on the path")
        return
    yield Finding.of("host", _host_version)
    yield Finding.of("mod", partial(_mod, settings))


@dataclass(frozen=True)
class Part:
    run: Callable[[Settings], Iterator[Finding | str]]
    """A plain string is a device's name, which has to be kept out of the page."""
    limit_s: float = 30.0


PARTS = {
    "machine": Part(machine),
    "permission": Part(leave_to_listen, 75.0),  # A dialog is given a minute.
    "devices": Part(sound_devices),
    "voices": Part(voices),
    "recognition": Part(recognition),
    "room": Part(room, 45.0),
    "session": Part(talk),
    "host": Part(host),
}
