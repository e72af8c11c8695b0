"""Whether a choice of provider, language, model or voice can work, found out before it is saved.

`vocal settings` and the console both save through here, so they refuse and warn alike.
"""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from vocal import settings as all_settings
from vocal.errors import RemoteError, VocalError
from vocal.providers import registry
from vocal.settings import Settings, checks, overrides, preferences
from vocal.settings.model import KEYS, parse_keys

_HUB_TIMEOUT_S = 5


def applied(settings: Settings, changes: Mapping[str, Any], where: str) -> Settings:
    """As `preferences.save` would leave them: null and "" mean the default."""
    defaults = {KEYS[key].name: getattr(Settings(), KEYS[key].name) for key in changes if key in KEYS}
    return dataclasses.replace(settings, **defaults | parse_keys(changes, where))


def _unknown(what: str, wanted: str, names: Iterable[str]) -> VocalError:
    by_word = {word.lower(): name for name in names for word in (name, *name.split("-")[1:2])}
    close = get_close_matches(wanted.lower(), by_word, 1)
    some = ", ".join(list(dict.fromkeys(by_word.values()))[:8])
    fix = f"Did you mean {by_word[close[0]]}?" if close else f"Choose one such as {some}."
    return VocalError(f"There is no {what} named {wanted}.", fix)


def _is_on_hub(repo: str, file: str) -> bool:
    import huggingface_hub as hub

    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(repo, file), timeout=_HUB_TIMEOUT_S)
    except Exception as error:
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
            return False
        raise RemoteError("Hugging Face did not answer.", "Check the network.") from error
    return True


def _providers(settings: Settings, online: bool) -> None:
    for kind in registry.PROVIDERS:
        registry.provider(kind, settings)


def _language(settings: Settings, online: bool) -> None:
    from vocal.providers import language_codes, local
    from vocal.providers.parakeet.engine import Parakeet

    language_codes.require_known(settings.language, by_whisper=settings.stt_provider == "local")
    if settings.stt_provider != "local":
        return
    if isinstance(engine := local.transcriber(settings), Parakeet):
        engine.require_language()
    elif engine.model_id.endswith(".en"):
        engine.spoken_language(["en"])


def _recognizer(settings: Settings, online: bool) -> None:
    from vocal.providers import local, models
    from vocal.text.tables import table

    engine = local.transcriber(settings)
    weights, name = engine.weights(), engine.model_id
    offered = ["parakeet", *table("models")["whisper"]]
    if weights.is_path or weights.is_cached or name in offered:
        return
    if not models.is_name(name) or (online and not _is_on_hub(name, "config.json")):
        sizes = [model.removeprefix("openai/whisper-") for model in offered]
        raise _unknown("recognition model or folder", name, offered if "/" in name else sizes)


def _larger_recognizer(settings: Settings, online: bool) -> None:
    if settings.larger_stt_model not in ("auto", "off"):
        _recognizer(settings.replace(local_stt_model=settings.larger_stt_model), online)


def _local_voice(settings: Settings, online: bool) -> None:
    from vocal.providers import local, piper

    if not (wanted := settings.local_voice):
        return
    engine = registry.synthesizer(settings.replace(tts_provider="local"))
    names = [voice.id for voice in engine.voices()]
    if local.uses_say(settings):
        exists = _works(engine.load)
    elif wanted.endswith(".onnx"):
        if not Path(wanted).expanduser().is_file():
            raise VocalError(f"There is no file {wanted}.", "Give the whole path of a Piper .onnx file.")
        return
    elif piper.is_piper_voice(wanted):
        exists = wanted in names or not online or _is_on_hub(piper.REPO, piper.hub_path(wanted))
    else:
        exists = _works(lambda: engine.model_id)
    if not exists:
        raise _unknown("local voice", wanted, names)


def _kokoro_voice(settings: Settings, online: bool) -> None:
    from vocal.providers import kokoro

    if (wanted := settings.kokoro_voice) and not _works(lambda: kokoro.Kokoro(wanted, None).model_id):
        raise _unknown("Kokoro voice", wanted, kokoro.voice_names())


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except VocalError:
        return False
    return True


def _mlx_voice(settings: Settings, online: bool) -> None:
    from vocal.providers.mlx import checkpoints

    checkpoint, wanted = checkpoints.chosen(settings, "custom"), settings.mlx_voice
    names = [voice.id for voice in checkpoint.speakers()]
    # A model of the user's own may have other speakers, which are not known until it is on the disk.
    is_known = not settings.mlx_model or checkpoint.on_disk()
    if wanted and is_known and wanted.lower().replace(" ", "_") not in map(str.lower, names):
        raise _unknown("Qwen3-TTS speaker", wanted, names)


def _elevenlabs_voice(settings: Settings, online: bool) -> None:
    from vocal.providers.elevenlabs import voices
    from vocal.providers.elevenlabs.account import Account

    # An id may be that of a library voice, which the account can use without listing it.
    if not online or not (wanted := settings.elevenlabs_voice) or voices.looks_like_id(wanted):
        return
    listed = list(voices.listed(Account(settings)))
    if not _works(lambda: voices.match(wanted, listed)) and not any(
        wanted.casefold() in voice.name.casefold() for voice in listed
    ):
        raise _unknown("ElevenLabs voice", wanted, [voice.name.split(" - ")[0] for voice in listed])
    voices.match(wanted, listed)  # Part of a name may match several.


_CHECKS: dict[str, tuple[Callable[[Settings, bool], None], ...]] = {
    "sttProvider": (_providers, _language),
    "ttsProvider": (_providers,),
    "language": (_language,),
    "localSttModel": (_recognizer, _language),
    "largerSttModel": (_larger_recognizer,),
    "localVoice": (_local_voice,),
    "localTtsEngine": (_local_voice,),
    "kokoroVoice": (_kokoro_voice,),
    "mlxVoice": (_mlx_voice,),
    "elevenlabsVoice": (_elevenlabs_voice,),
}


def check(key: str, settings: Settings, *, online: bool = False) -> None:
    """Raise if the value of `key` can't work. `online` lets a name be looked up on its server."""
    for one in _CHECKS.get(key, ()):
        one(settings, online)


def mlx_lack() -> str | None:
    """Why the mlx provider can't speak on this machine, if it can't."""
    from vocal.providers import mlx

    try:
        mlx.require_platform()
    except VocalError as error:
        return f"{error.message} Choose another, or vocal can't speak here."
    return None


def unready(settings: Settings) -> dict[str, str]:
    """The keys that choose a provider which can't work yet, or not on this machine, each with what to do."""
    lack = mlx_lack() if settings.tts_provider == "mlx" else None
    return checks.unready(settings) | ({"ttsProvider": lack} if lack else {})


def save(
    changes: Mapping[str, Any], profile: str | None, where: str, revision: str | None = None
) -> list[str]:
    """Save all of `changes` or none. Gives warnings about those that may not do what the user expects."""
    try:
        before = all_settings.load(profile)
    except VocalError:
        before = Settings()  # This save may be the one that mends them.
    changed, warnings = applied(before, changes, where), []
    # Going back to a default is never refused, so that there is always a way out of a bad value.
    for key in (key for key, value in changes.items() if value not in (None, "")):
        try:
            check(key, changed, online=True)
        except RemoteError as error:
            warnings.append(f"{key} is saved, but could not be checked. {error.message}")
    preferences.save(changes, expected_revision=revision)
    lacks = unready(all_settings.load(profile))
    warnings += dict.fromkeys(lack for key, lack in lacks.items() if key in changes)
    return warnings + overrides.about(changes, profile)
