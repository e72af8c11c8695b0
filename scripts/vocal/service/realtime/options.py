"""A session's options, and how `session.update` and `response.create` change them. Pure."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from vocal.audio.vad import SPEECH_ON
from vocal.service.realtime.events import RATE_HZ, Json, choice, name, number, table, text
from vocal.session.answer import VOICE_PROMPT
from vocal.session.ear import PRE_ROLL_S
from vocal.settings import Settings

_FORMAT = {"type": "audio/pcm", "rate": RATE_HZ}
_PACES = {"low": "patient", "medium": "normal", "high": "quick"}
_SHORTEST_SILENCE_MS = 100
_REPLY_KEYS = ("instructions", "output_modalities", "max_output_tokens", "tool_choice", "audio")


@dataclass(frozen=True)
class Detection:
    type: str = "semantic_vad"
    eagerness: str = "auto"
    silence_duration_ms: int = 500
    create_response: bool = True
    interrupt_response: bool = True

    def applied_to(self, settings: Settings) -> Settings:
        fixed_s = self.silence_duration_ms / 1000 if self.type == "server_vad" else None
        pace = _PACES.get(self.eagerness, settings.pace)
        return dataclasses.replace(settings, pace=pace, trailing_silence_s=fixed_s, end_word=None)

    def as_json(self) -> Json:
        fields = dataclasses.asdict(self)
        if self.type == "semantic_vad":
            del fields["silence_duration_ms"]
            return fields
        del fields["eagerness"]
        return fields | {"threshold": SPEECH_ON, "prefix_padding_ms": round(1000 * PRE_ROLL_S)}


@dataclass(frozen=True)
class Options:
    type: str = "realtime"
    instructions: str = VOICE_PROMPT
    modality: str = "audio"
    max_tokens: int | None = None
    voice: str = "alloy"
    speed: float | None = None
    stt_model: str = "whisper-1"
    language: str | None = None
    prompt: str = ""
    detection: Detection | None = dataclasses.field(default_factory=Detection)

    def as_json(self) -> Json:
        heard = {
            "format": _FORMAT,
            "transcription": {"model": self.stt_model, "language": self.language, "prompt": self.prompt},
            "turn_detection": self.detection and self.detection.as_json(),
        }
        if self.type == "transcription":
            return {"type": self.type, "audio": {"input": heard}}
        said = {"format": _FORMAT, "voice": self.voice, "speed": self.speed or 1.0}
        return {
            "type": self.type,
            "instructions": self.instructions,
            "output_modalities": [self.modality],
            "max_output_tokens": self.max_tokens or "inf",
            "tools": [],
            "audio": {"input": heard, "output": said},
        }


def _given(value: Any, param: str, *known: str) -> Json:
    fields = table({} if value is None else value, param, known)
    return {key: given for key, given in fields.items() if given is not None and key in known}


def _check_format(value: Any, param: str) -> None:
    for key, given in _given(value, param, *_FORMAT).items():
        choice(given, f"{param}.{key}", _FORMAT[key])


def _detection(value: Any, param: str) -> Detection:
    switches = ("create_response", "interrupt_response")
    # Most clients send these two whatever they need. `session.updated` tells them the values in force.
    fixed = ("threshold", "prefix_padding_ms")
    fields = _given(value, param, "type", "eagerness", "silence_duration_ms", *switches, *fixed)
    silence_ms = number(fields.get("silence_duration_ms", 500), f"{param}.silence_duration_ms", 0, 30_000)
    return Detection(
        choice(fields.get("type"), f"{param}.type", "server_vad", "semantic_vad"),
        choice(fields.get("eagerness", "auto"), f"{param}.eagerness", "auto", *_PACES),
        max(round(silence_ms), _SHORTEST_SILENCE_MS),
        *(choice(fields.get(key, True), f"{param}.{key}", True, False) for key in switches),
    )


def _hearing(value: Any, param: str) -> Json:
    fields = _given(value, param, "format", "transcription", "turn_detection")
    _check_format(fields.get("format"), f"{param}.format")
    where = f"{param}.transcription"
    changes: Json = {
        "stt_model" if key == "model" else key: text(given, f"{where}.{key}", 4000)
        for key, given in _given(fields.get("transcription"), where, "model", "language", "prompt").items()
    }
    if "turn_detection" in fields:
        changes["detection"] = _detection(fields["turn_detection"], f"{param}.turn_detection")
    elif value and "turn_detection" in value:
        changes["detection"] = None
    return changes


def _replying(fields: Json, output: Any, param: str) -> Json:
    changes: Json = {}
    if "instructions" in fields:
        changes["instructions"] = text(fields["instructions"], f"{param}.instructions")
    if "output_modalities" in fields:
        kinds = (["audio"], ["text"], ["text", "audio"], ["audio", "text"])
        changes["modality"] = min(choice(fields["output_modalities"], f"{param}.output_modalities", *kinds))
    if (most := fields.get("max_output_tokens")) is not None:
        where = f"{param}.max_output_tokens"
        changes["max_tokens"] = None if most == "inf" else int(number(most, where, 1, 4096))
    choice(fields.get("tool_choice", "auto"), f"{param}.tool_choice", "auto", "none")
    param += ".audio.output"
    said = _given(output, param, "format", "voice", "speed")
    _check_format(said.get("format"), f"{param}.format")
    if (voice := said.get("voice")) is not None:
        changes["voice"] = name(voice.get("id") if isinstance(voice, dict) else voice, f"{param}.voice")
    if "speed" in said:
        changes["speed"] = number(said["speed"], f"{param}.speed", 0.25, 1.5)
    return changes


def for_session(options: Options, value: Any) -> Options:
    """`id` and `object` are let through for clients that send back the session that they were given."""
    fields = _given(value, "session", "type", "model", "id", "object", *_REPLY_KEYS)
    audio = _given(fields.get("audio"), "session.audio", "input", "output")
    return dataclasses.replace(
        options,
        type=choice(fields.get("type", options.type), "session.type", "realtime", "transcription"),
        **_hearing(audio.get("input"), "session.audio.input"),
        **_replying(fields, audio.get("output"), "session"),
    )


def for_response(options: Options, value: Any) -> tuple[Options, dict[str, str] | None]:
    """The options of one response, and the metadata that is to come back with it."""
    fields = _given(value, "response", "conversation", "metadata", *_REPLY_KEYS)
    choice(fields.get("conversation", "auto"), "response.conversation", "auto")
    audio = _given(fields.get("audio"), "response.audio", "output")
    metadata = fields.get("metadata")
    if metadata is not None:
        pairs = table(
            metadata, "response.metadata", list(metadata)[:16] if isinstance(metadata, dict) else ()
        )
        metadata = {name(key, "response.metadata"): name(pairs[key], "response.metadata") for key in pairs}
    return dataclasses.replace(options, **_replying(fields, audio.get("output"), "response")), metadata
