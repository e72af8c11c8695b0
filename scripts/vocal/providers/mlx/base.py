"""What the engine and its client share: everything that can be said or refused without MLX."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from pathlib import Path

from vocal.audio.samples import Audio, peak
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers.base import Style, Voice
from vocal.providers.mlx import checkpoints
from vocal.settings import Settings
from vocal.text.clauses import clauses
from vocal.text.tables import table

log = logging.getLogger(__name__)
RATE_HZ = 24_000
_PASSAGE_CHARS = 400
_DESIGN_PASSAGE_CHARS = 1200
"""Each passage draws a designed voice afresh, so those are as long as the model stays reliable for."""
_MODEL_NAMES = {"custom": "CustomVoice", "design": "VoiceDesign", "clone": "Base"}


class TokenCapError(VocalError):
    """The model never signalled the end of its speech, so what it made is babble or is cut short."""

    def __init__(self) -> None:
        super().__init__(
            "The voice ran on to its token cap without finishing the text.",
            "Try again, with another --seed, or with --variation consistent.",
        )


class QwenBase(ABC):
    """mlx-audio ignores what a model can't do without a word, so those requests are refused here."""

    def __init__(self, settings: Settings, style: Style) -> None:
        self.settings = settings
        self.style = style
        self.checkpoint = checkpoints.chosen(settings, style.mode)
        self.language = _language(style.language)
        self.peak_memory_mb = 0.0
        """The most that MLX has held, as of the last passage."""
        if style.mode == "design" and not style.brief:
            raise UsageError("The design mode needs a description of the voice.", "Give --voice-brief.")
        if style.mode == "clone" and not style.reference:
            raise UsageError("The clone mode needs a recording of the voice.", "Give --reference.")
        if style.mode == "clone" and style.delivery:
            raise UsageError(
                "A cloned mlx voice can't honour a delivery: it speaks as its recording does.",
                "Leave it out, or use the custom or design mode.",
            )

    @property
    def model_id(self) -> str:
        return self.checkpoint.model_id

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def speak(self, passage: str) -> Generator[Audio, None, None]:
        """One run of the model."""

    def stream(self, text: str) -> Generator[Audio, None, None]:
        is_designed = self.style.mode == "design"
        if is_designed and len(text) > _DESIGN_PASSAGE_CHARS:
            log.warning("A designed voice drifts over a long text. To hold it, clone a short clip of it.")
        for passage in passages(text, _DESIGN_PASSAGE_CHARS if is_designed else _PASSAGE_CHARS):
            yield from self.speak(passage)

    def check(self) -> str:
        if not max((peak(audio.samples) for audio in self.stream("Ready.")), default=0):
            raise UnavailableError(f"{self.model_id} is silent.", "Install it again, or use another model.")
        return f"MLX speaks with {self.model_id}"

    def voices(self) -> list[Voice]:
        return checkpoints.chosen(self.settings, "custom").speakers()

    def speaker(self) -> str | None:
        """The built-in speaker to use, which only the custom mode has."""
        if self.style.mode != "custom":
            return None
        names = [voice.id for voice in self.voices()]
        wanted = (self.settings.mlx_voice or "").lower().replace(" ", "_")
        for name in names:
            if name.lower() == wanted or not wanted:
                return name
        raise VocalError(
            f"{self.model_id} has no speaker named {self.settings.mlx_voice or 'Ryan'}.",
            f"Choose one of {', '.join(names)}." if names else "Use a CustomVoice model.",
        )

    def folder(self) -> Path:
        """The model's folder, once it is on the disk and known to suit the request."""
        if not self.checkpoint.on_disk():
            self.speaker()  # A misspelt name should not cost the download.
        folder = self.checkpoint.install()
        config, mode = checkpoints.read_config(folder), self.style.mode
        if config.get("tts_model_type", "base") != checkpoints.MODEL_TYPES[mode]:
            raise UsageError(
                f"{self.model_id} is not a model for the {mode} mode.",
                f"Give a {_MODEL_NAMES[mode]} model, or leave out --model and mlxModel.",
            )
        if mode == "custom" and self.style.delivery and config.get("tts_model_size", "0b6") == "0b6":
            raise UsageError(
                f"{self.model_id} can't honour a delivery.", "Leave it out, or use a 1.7B model."
            )
        known = config.get("talker_config", {}).get("codec_language_id") or {}
        if self.language != "auto" and self.language not in known:
            raise UsageError(
                f"{self.model_id} does not know {self.language.title()}.", "Use --language auto."
            )
        self.speaker()
        return folder


def passages(text: str, limit_chars: int) -> Iterator[str]:
    """Several sentences at a time. The model streams, so a longer passage only improves the phrasing."""
    parts: list[str] = []
    for clause in clauses(text):
        if parts and sum(map(len, parts)) + len(clause) > limit_chars:
            ends = [at for at, part in enumerate(parts, 1) if part.rstrip("\"'”’)")[-1] in ".!?。！？"]
            cut = ends[-1] if ends else len(parts)
            yield " ".join(parts[:cut])
            del parts[:cut]
        parts.append(clause)
    if parts:
        yield " ".join(parts)


def _language(given: str | None) -> str:
    """The model's name for a language. It takes a code such as "en" for no language at all."""
    names: dict[str, str] = table("qwen3-tts")["languages"]
    word = (given or "auto").lower()
    if word != "auto" and word not in names and word not in names.values():
        raise UsageError(
            f"The mlx provider does not speak the language {given}.",
            f"Choose auto or one of {', '.join(names)}.",
        )
    return names.get(word, word)
