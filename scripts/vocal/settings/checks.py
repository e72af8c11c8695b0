"""What a save refuses or warns of, though a file that holds it still opens."""

from vocal import environment
from vocal.errors import VocalError
from vocal.settings.model import Settings

MAX_SAMPLE_CHARS = 5000


def require_within(text: str, limit_chars: int) -> None:
    if len(text) > limit_chars:
        raise VocalError(
            f"The text is too long: {len(text):,} characters.", f"Give at most {limit_chars:,} characters."
        )


def require_usable(key: str, settings: Settings) -> None:
    if key == "sampleText":
        require_within(settings.sample_text, MAX_SAMPLE_CHARS)
    if key == "pronunciations":
        for written, said in settings.pronunciations.items():
            if not said.strip():
                raise VocalError(f"The pronunciation of {written} is blank.", "Give it words, or remove it.")


def _lack(provider: str | None, settings: Settings, base_url: str | None) -> str | None:
    if provider == "elevenlabs" and not environment.elevenlabs_api_key():
        return "ElevenLabs won't work until it has a key. Put ELEVENLABS_API_KEY=your-key in ~/.env."
    if provider == "openai" and not base_url:
        return "That provider won't work until it has a server. Run `vocal settings openaiBaseUrl=URL`."
    if provider == "openai" and (name := settings.openai_key_variable) and not environment.variable(name):
        return f"That server won't work until it has a key. Put {name}=your-key in ~/.env."
    return None


def unready(settings: Settings) -> dict[str, str]:
    """The keys that choose a provider which lacks its key or its server, each with what to do."""
    hearing_url = settings.openai_stt_base_url or settings.openai_base_url
    lacks = {
        "sttProvider": _lack(settings.stt_provider, settings, hearing_url),
        "ttsProvider": _lack(settings.tts_provider, settings, settings.openai_base_url),
    }
    return {key: lack for key, lack in lacks.items() if lack}
