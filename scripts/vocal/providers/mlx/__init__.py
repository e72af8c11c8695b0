"""The `mlx` provider: Qwen3-TTS on mlx-audio, for Apple Silicon."""

from importlib.util import find_spec

from vocal.errors import UnavailableError
from vocal.providers.base import Style, Synthesizer
from vocal.settings import Settings


def is_importable() -> bool:
    """Whether this environment has mlx-audio. For users, only that of tts_mlx.py does."""
    return find_spec("mlx_audio") is not None


def unsupported() -> UnavailableError:
    return UnavailableError(
        "The mlx provider needs a Mac with Apple Silicon and macOS 14 or later.",
        "Use the local provider (tts_local.py), or elevenlabs for a designed or cloned voice.",
    )


def synthesizer(settings: Settings, style: Style) -> Synthesizer:
    """The engine in this process. `service.mlx` reaches it from every other environment."""
    if not is_importable():
        raise unsupported()
    from vocal.providers.mlx.qwen import Qwen

    return Qwen(settings, style)
