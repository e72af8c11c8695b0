"""The larger Whisper, for recordings and for the second listen."""

import logging

from vocal.errors import UnavailableError
from vocal.providers import local, registry
from vocal.providers.base import Transcriber
from vocal.providers.whisper.base import Whisper
from vocal.settings import Settings
from vocal.text.tables import table

log = logging.getLogger(__name__)


def model(settings: Settings) -> Whisper | None:
    """None where it is switched off, or the user has chosen the provider or the model that hears."""
    name = settings.larger_stt_model
    if settings.stt_provider != "local" or name == "off" or (name == "auto" and settings.local_stt_model):
        return None
    if name == "auto":
        name = "small.en" if settings.language == "en" else "small"
    return local.whisper(settings.replace(local_stt_model=name))


def download_size(engine: Whisper) -> str:
    known = table("models")["whisper"].get(engine.model_id)
    return f"{known['downloadMB']} megabytes" if known else "size unknown"


def for_recordings(settings: Settings) -> Transcriber:
    """Nobody waits on a file as they do on a turn. Offline, the quick model is better than none."""
    quick = registry.transcriber(settings)
    if settings.local_stt_model or not (engine := model(settings)):
        return quick
    weights = engine.weights()
    if not weights.is_cached and not weights.is_path:
        log.info("Recordings use %s (%s to download, once).", engine.model_id, download_size(engine))
    try:
        engine.install()
    except UnavailableError as error:
        if settings.larger_stt_model != "auto":
            raise
        log.warning("%s Using %s, which makes more mistakes.", error.message, quick.model_id)
        return quick
    return engine
