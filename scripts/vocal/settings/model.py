"""Every setting, with its default, its parser and its meaning."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from vocal.errors import VocalError
from vocal.settings import values as v

PACES = ("quick", "normal", "patient")


class Default(str):
    """A value that nobody chose, where that matters to what is done with it."""


def _setting(default: Any, parser: v.Parser, meaning: str, *, key: str = "", variable: str = "") -> Any:
    metadata = {"parser": parser, "meaning": meaning, "key": key, "variable": variable}
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """A dataclass, since importing a validation library would double the time to the first sound."""

    stt_provider: str = _setting("local", v.text, "Who transcribes: local, elevenlabs or openai")
    tts_provider: str | None = _setting(
        None, v.text, "Who speaks: local, kokoro, elevenlabs, mlx or openai; unset matches sttProvider"
    )
    language: str = _setting("en", v.language, "Language that you speak, as a code, or auto")
    input_device: str | None = _setting(None, v.device, "Microphone, by index or part of its name")
    output_device: str | None = _setting(None, v.device, "Speaker, by index or part of its name")

    local_voice: str | None = _setting(None, v.text, "A `say` voice, a Piper voice or a Piper .onnx file")
    local_rate: int | None = _setting(None, v.number(80, 360, int), "Words a minute, 80 to 360")
    local_tts_engine: str = _setting(
        "auto",
        v.one_of("auto", "say", "piper"),
        "say, piper, or auto: say on a Mac unless the voice is Piper's",
    )
    local_repeatable: bool = _setting(False, v.switch, "Make Piper say a text the same way every time")
    local_stt_model: str | None = _setting(
        None, v.text, "Recognition model: parakeet, or a Whisper name or folder"
    )
    larger_stt_model: str = _setting(
        Default("parakeet"), v.text, "The model that takes over once it is on the disk, or off"
    )

    kokoro_voice: str | None = _setting(None, v.text, "Kokoro voice")
    kokoro_rate: int | None = _setting(None, v.number(80, 360, int), "Kokoro's words a minute, 80 to 360")

    elevenlabs_voice: str | None = _setting(None, v.text, "ElevenLabs voice, by id or name")
    elevenlabs_tts_model: str = _setting("eleven_flash_v2_5", v.text, "ElevenLabs speech model")
    elevenlabs_stt_model: str = _setting("scribe_v2", v.text, "ElevenLabs model for recordings")
    elevenlabs_realtime_model: str = _setting("scribe_v2_realtime", v.text, "ElevenLabs model for live turns")
    elevenlabs_base_url: str = _setting(
        "https://api.elevenlabs.io", v.url, "ElevenLabs server", variable="ELEVENLABS_BASE_URL"
    )

    mlx_voice: str | None = _setting(None, v.text, "Built-in Qwen3-TTS speaker")
    mlx_model: str | None = _setting(None, v.text, "Qwen3-TTS model, as a hub name or a folder")
    mlx_variant: str = _setting("speed", v.one_of("speed", "quality"), "speed (4-bit) or quality (8-bit)")

    openai_base_url: str | None = _setting(None, v.url, "OpenAI-compatible speech server, ending in /v1")
    openai_stt_base_url: str | None = _setting(None, v.url, "A different server for transcription")
    openai_key_variable: str | None = _setting(None, v.variable_name, "Variable that holds that server's key")
    openai_voice: str = _setting("alloy", v.text, "Voice on that server")
    openai_rate: int | None = _setting(None, v.number(80, 360, int), "Words a minute on that server")
    openai_tts_model: str = _setting("tts-1", v.text, "Speech model on that server")
    openai_stt_model: str = _setting("whisper-1", v.text, "Transcription model on that server")
    allow_http: bool = _setting(False, v.switch, "Allow plain http to a host other than this machine")

    pace: str = _setting("normal", v.one_of(*PACES), "How long a pause ends a turn: quick, normal or patient")
    trailing_silence_s: float | None = _setting(
        None,
        v.number(0.1, 30),
        "A fixed wait in seconds, in place of the adaptive one",
        key="trailingSilence",
    )
    end_word: str | None = _setting(None, v.text, "End a turn only on this word")
    max_wait_s: float = _setting(30.0, v.number(0.1, 3600), "Seconds for you to begin", key="maxWait")
    max_duration_s: float = _setting(
        300.0, v.number(0.1, 3600), "Seconds of speech in one turn, at most", key="maxDuration"
    )
    record_seconds: float = _setting(5.0, v.number(0.1, 3600), "Length of a fixed recording window")
    barge_in: bool = _setting(True, v.switch, "Let speech interrupt the voice")
    cues: bool = _setting(True, v.switch, "Play the listening and got-it sounds")
    queue_wait_s: float = _setting(
        120.0, v.number(0, 3600), "Seconds to wait for another agent's turn to end", key="queueWait"
    )

    agent_name: str = _setting("Claude", v.spoken_name, "The word that addresses the agent between turns")
    shared_office: bool = _setting(
        False, v.switch, "Take only speech that begins with agentName, even answers"
    )
    voice_match: bool = _setting(True, v.switch, "Learn your voice, and leave out other people's")
    session_idle_s: float = _setting(
        14_400.0,
        v.number(1, 604_800),
        "Seconds without a word to the agent before a session ends",
        key="sessionIdle",
    )
    working_sound: bool = _setting(True, v.switch, "Tick softly while the agent works")
    direct_mode: bool = _setting(True, v.switch, "In Claude Code, send words as messages and speak its text")
    voice_approval: bool = _setting(
        True, v.switch, "Read out permission prompts, and take the answer by voice"
    )

    vocabulary: tuple[str, ...] = _setting((), v.terms, "Terms that recognition should expect")
    repo_vocabulary: bool = _setting(True, v.switch, "Also expect names from the current repository")
    share_repo_names: bool = _setting(False, v.switch, "Let repository names go to a remote provider")
    pronunciations: Mapping[str, str] = _setting(
        MappingProxyType({}), v.table, "Written forms and how to say them, over the shipped table"
    )

    use_service: bool = _setting(True, v.switch, "Keep models warm in the resident service")
    service_idle_s: float = _setting(
        1800.0, v.number(1, 604_800), "Idle seconds before a background service exits", key="serviceIdle"
    )

    llm_protocol: str = _setting(
        "openai_chat", v.one_of("openai_chat", "anthropic_messages"), "openai_chat or anthropic_messages"
    )
    llm_base_url: str | None = _setting(None, v.url, "Language model server for `vocal chat`")
    llm_model: str | None = _setting(None, v.text, "Model on that server")
    llm_key_variable: str = _setting("VOCAL_LLM_API_KEY", v.variable_name, "Variable that holds its key")
    llm_force_level: int | None = _setting(
        None, v.number(1, 4, int), "How to ask it for JSON, 1 to 4, whatever `vocal probe` found"
    )

    use_mac_speaker: bool = _setting(False, v.switch, "Play the console's samples on the host")
    sample_text: str = _setting(
        "The tests pass. What should we work on next?", v.text, "The console's sample text"
    )

    profile: str | None = None
    """The profile that these settings came through."""

    @property
    def speaking_provider(self) -> str:
        return self.tts_provider or self.stt_provider

    def replace(self, **flags: Any) -> "Settings":
        """A copy with each field that is not None parsed and set."""
        given = {name: value for name, value in flags.items() if value is not None and value != ""}
        parsed = {name: parse(FIELDS[name], value, FIELDS[name].key) for name, value in given.items()}
        return dataclasses.replace(self, **parsed)


@dataclass(frozen=True)
class Field:
    name: str
    key: str
    """Its name in preferences.json and in a profile."""
    variable: str
    parser: v.Parser
    meaning: str


def _describe(field: "dataclasses.Field[Any]") -> Field:
    first, *rest = field.name.split("_")
    key = field.metadata["key"] or first + "".join(word.title() for word in rest)
    variable = field.metadata["variable"] or "VOCAL_" + field.name.removesuffix("_s").upper()
    return Field(field.name, key, variable, field.metadata["parser"], field.metadata["meaning"])


FIELDS = {field.name: _describe(field) for field in dataclasses.fields(Settings) if field.metadata}
KEYS = {field.key: field for field in FIELDS.values()}


def parse(field: Field, value: Any, where: str) -> Any:
    """`value` as the field's type. The error leaves the value out, as it may be a misplaced key."""
    try:
        return field.parser(value)
    except ValueError as error:
        raise VocalError(f"The value of {where} is not valid.", f"Set it to {error}.") from None


def parse_keys(stored: Mapping[str, Any], where: str) -> dict[str, Any]:
    """Field values for the known keys in `stored`. Null and "" mean unset."""
    return {
        KEYS[key].name: parse(KEYS[key], value, f"{key} in {where}")
        for key, value in stored.items()
        if key in KEYS and value is not None and value != ""
    }


def as_keys(settings: Settings) -> dict[str, Any]:
    """The settings as preferences.json would hold them."""
    plain = {field.key: getattr(settings, field.name) for field in FIELDS.values()}
    return plain | {"vocabulary": list(settings.vocabulary), "pronunciations": dict(settings.pronunciations)}
