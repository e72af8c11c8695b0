"""Every provider, with what it can do. A new provider is a module, a script and an entry here."""

import dataclasses
import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from vocal.errors import UsageError
from vocal.providers.base import Style, Synthesizer, Transcriber
from vocal.settings import Settings

Kind = Literal["tts", "stt"]


@dataclass(frozen=True)
class Provider:
    factory: str
    """`module:name` under vocal.providers, called with the settings and, for tts, a Style."""
    options: Mapping[str, str]
    """The options that it honours, and the setting behind each."""
    modes: tuple[str, ...] = ("custom",)
    styles: tuple[str, ...] = ()
    """The fields of Style that it honours."""
    remote: bool = False
    """Audio or text leaves this machine."""
    resident: bool = False
    """Slow enough to start that a turn should reach it through the service."""


_ALL_MODES = ("custom", "design", "clone")
_OPENAI = {"base_url": "openai_base_url", "key_variable": "openai_key_variable", "allow_http": "allow_http"}
PROVIDERS: dict[Kind, dict[str, Provider]] = {
    "tts": {
        "local": Provider(
            "local:synthesizer",
            {"voice": "local_voice", "rate": "local_rate", "engine": "local_tts_engine"},
            resident=True,
        ),
        "kokoro": Provider(
            "kokoro:synthesizer", {"voice": "kokoro_voice", "rate": "kokoro_rate"}, resident=True
        ),
        "elevenlabs": Provider(
            "elevenlabs.tts:ElevenLabsSynthesizer",
            {"voice": "elevenlabs_voice", "model": "elevenlabs_tts_model"},
            _ALL_MODES,
            ("brief", "reference", "language", "seed", "variation"),
            remote=True,
            resident=True,
        ),
        "mlx": Provider(
            "mlx:synthesizer",
            {"voice": "mlx_voice", "model": "mlx_model", "variant": "mlx_variant"},
            _ALL_MODES,
            ("brief", "reference", "transcript", "delivery", "language", "seed", "variation"),
        ),
        "openai": Provider(
            "openai:OpenAISynthesizer",
            {"voice": "openai_voice", "model": "openai_tts_model", "rate": "openai_rate", **_OPENAI},
            styles=("delivery",),
            remote=True,
        ),
    },
    "stt": {
        "local": Provider("recognizers:transcriber", {"model": "local_stt_model"}, resident=True),
        "elevenlabs": Provider("elevenlabs.stt:transcriber", {"model": "elevenlabs_stt_model"}, remote=True),
        "openai": Provider(
            "openai:OpenAITranscriber",
            {"model": "openai_stt_model", **_OPENAI, "base_url": "openai_stt_base_url"},
            remote=True,
        ),
    },
}


def chosen(kind: Kind, settings: Settings) -> str:
    return settings.speaking_provider if kind == "tts" else settings.stt_provider


def provider(kind: Kind, settings: Settings) -> Provider:
    name = chosen(kind, settings)
    if name not in PROVIDERS[kind]:
        raise UsageError(
            f"There is no {kind} provider named {name}.", f"Choose one of {', '.join(PROVIDERS[kind])}."
        )
    return PROVIDERS[kind][name]


def _refusal(kind: Kind, settings: Settings, what: str, able: list[str]) -> UsageError:
    fix = f"Leave it out, or use {' or '.join(able)}." if able else "Leave it out."
    return UsageError(f"The {chosen(kind, settings)} provider can't honour {what}.", fix)


def with_options(kind: Kind, settings: Settings, **options: Any) -> Settings:
    """Apply options such as `voice` or `model` to the chosen provider, refusing any it can't honour."""
    known = provider(kind, settings).options
    given = {option: value for option, value in options.items() if value is not None}
    for option in given.keys() - known.keys():
        able = [name for name, other in PROVIDERS[kind].items() if option in other.options]
        raise _refusal(kind, settings, "--" + option.replace("_", "-"), able)
    flags = {known[option]: value for option, value in given.items()}
    if flags.get("local_stt_model"):
        flags["larger_stt_model"] = "off"  # No saved setting may take over from a model that a command names.
    return settings.replace(**flags)


def _build(entry: Provider, *arguments: object) -> Any:
    module, name = entry.factory.split(":")
    return getattr(importlib.import_module(f"vocal.providers.{module}"), name)(*arguments)


def synthesizer(settings: Settings, style: Style | None = None) -> Synthesizer:
    """The chosen synthesizer, in this process."""
    style = style or Style()
    entry, others = provider("tts", settings), PROVIDERS["tts"].items()
    if style.mode not in entry.modes:
        able = [name for name, other in others if style.mode in other.modes]
        raise _refusal("tts", settings, f"the {style.mode} mode", able)
    for field, value in dataclasses.asdict(style).items():
        if field != "mode" and value is not None and field not in entry.styles:
            able = [name for name, other in others if field in other.styles]
            raise _refusal("tts", settings, f"a {field}", able)
    engine: Synthesizer = _build(entry, settings, style)
    return engine


def transcriber(settings: Settings) -> Transcriber:
    """The chosen transcriber, in this process."""
    engine: Transcriber = _build(provider("stt", settings), settings)
    return engine
