"""What a user asks of a voice, checked and turned into settings and a Style before anything loads."""

import dataclasses
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vocal.errors import UsageError, VocalError
from vocal.providers import registry
from vocal.providers.base import Style, Synthesizer
from vocal.settings import Settings, values
from vocal.studio import voices
from vocal.text.secrets import INVISIBLE
from vocal.text.tables import table

MODES = {
    "custom": "a built-in voice",
    "design": "a voice that you describe",
    "clone": "a voice from a recording",
}
VARIANTS = ("speed", "quality")
VARIATIONS = ("expressive", "balanced", "consistent")
MAX_INSTRUCTION_CHARS = 4000
_MODE_OF = {
    "speaker": "custom",
    "voice_brief": "design",
    "voice": "clone",
    "reference": "clone",
    "transcript": "clone",
}


@dataclass(frozen=True)
class Choices:
    """Each is the flag of the same name, and None where that was left out."""

    mode: str | None = None
    variant: str | None = None
    model: str | None = None
    rate: str | None = None
    speaker: str | None = None
    voice_brief: str | None = None
    voice: str | None = None
    reference: Path | None = None
    transcript: str | None = None
    delivery: str | None = None
    language: str | None = None
    seed: int | None = None
    variation: str | None = None

    @property
    def implied_mode(self) -> str | None:
        return self.mode or next((mode for name, mode in _MODE_OF.items() if getattr(self, name)), None)


@dataclass(frozen=True)
class Order:
    settings: Settings
    style: Style = dataclasses.field(default_factory=Style)

    @property
    def options(self) -> dict[str, object]:
        """The provider's options as they are set, by the names of their flags."""
        known = registry.provider("tts", self.settings).options
        return {option: getattr(self.settings, setting) for option, setting in known.items()}

    @property
    def variant(self) -> str | None:
        """None where the provider has no variants, or a named model takes their place."""
        return None if self.settings.mlx_model or "variant" not in self.options else self.settings.mlx_variant

    @property
    def words_a_minute(self) -> int | None:
        rate = self.options.get("rate")
        return rate if isinstance(rate, int) else None

    def protect_reference(self, output: Path) -> None:
        """Refuse an output that is the clone's recording, by any name or link."""
        # Resolved first, as the write is: "new/../voice.wav" does not exist until then.
        reference, target = self.style.reference, output.resolve()
        if reference and reference.exists() and target.exists() and target.samefile(reference):
            raise VocalError(f"{output} is the recording that is being cloned.", "Choose another output.")

    @contextmanager
    def synthesizer(self) -> Iterator[Synthesizer]:
        """Not yet loaded. Leaving the block removes whatever a provider had to store for this voice."""
        if self.settings.speaking_provider == "mlx":
            from vocal.service import mlx

            engine = mlx.synthesizer(self.settings, self.style)
        else:
            engine = registry.synthesizer(self.settings, self.style)
        try:
            yield engine
        finally:
            if close := getattr(engine, "close", None):
                close()


def deliveries() -> dict[str, str]:
    presets: dict[str, str] = table("deliveries")
    return presets


def tidy(text: str) -> str:
    """One spelling for accents, and none of the invisible marks that editors and terminals leave behind."""
    return unicodedata.normalize("NFC", INVISIBLE.sub("", text)).strip()


def resolve(settings: Settings, choices: Choices) -> Order:
    mode = choices.implied_mode or "custom"
    _refuse_mixtures(choices, mode)
    provider = registry.provider("tts", settings)
    if mode not in provider.modes:
        able = [name for name, other in registry.PROVIDERS["tts"].items() if mode in other.modes]
        raise UsageError(
            f"The {settings.speaking_provider} provider has no {mode} mode.",
            f"Use --provider {' or --provider '.join(able)}.",
        )
    settings = registry.with_options(
        "tts",
        settings,
        voice=choices.speaker,
        variant=choices.variant,
        model=choices.model,
        rate=choices.rate,
    )
    if choices.variant:
        settings = dataclasses.replace(settings, mlx_model=None)  # A flag is stronger than a saved model.
    reference, transcript = choices.reference, instruction(choices.transcript, "--transcript")
    if choices.voice:
        saved = voices.load(choices.voice)
        reference = saved.recording
        transcript = transcript or (saved.transcript if "transcript" in provider.styles else None)
    brief = instruction(choices.voice_brief, "--voice-brief")
    if mode == "design" and not brief:
        raise UsageError("The design mode needs a description of the voice.", "Give --voice-brief.")
    if mode == "clone" and not reference:
        raise UsageError(
            "The clone mode needs a recording.", "Give --reference FILE, or a saved --voice NAME."
        )
    delivery = instruction(choices.delivery, "--delivery")
    style = Style(
        mode,
        brief,
        reference and reference.expanduser().absolute(),
        transcript,
        delivery and deliveries().get(delivery.lower(), delivery),
        choices.language and _language(choices.language),
        choices.seed,
        choices.variation,
    )
    return Order(settings, style)


def _refuse_mixtures(choices: Choices, mode: str) -> None:
    for name, its_mode in _MODE_OF.items():
        if getattr(choices, name) and its_mode != mode:
            hint = " For a built-in voice, use --speaker." if name == "voice" and mode == "custom" else ""
            raise UsageError(
                f"--{name.replace('_', '-')} belongs to the {its_mode} mode, and this is the {mode} mode.",
                f"Leave it out, or give only the {its_mode} mode's options.{hint}",
            )
    for one, other in (("voice", "reference"), ("variant", "model")):
        if getattr(choices, one) and getattr(choices, other):
            raise UsageError(f"--{one} and --{other} choose the same thing.", "Give one of them.")


def instruction(text: str | None, flag: str) -> str | None:
    if len(text or "") > MAX_INSTRUCTION_CHARS:
        raise VocalError(f"{flag} is over the limit of {MAX_INSTRUCTION_CHARS:,} characters.", "Shorten it.")
    return tidy(text or "") or None


def _language(given: str) -> str:
    """A code, from a code, a locale or one of the commonest names."""
    codes = {name: code for code, name in table("qwen3-tts")["languages"].items()}
    try:
        return values.language(codes.get(given.strip().lower(), given))
    except ValueError as error:
        raise UsageError(f"{given} is not a language code.", f"Give {error}.") from None
