"""Which local recogniser hears now: the larger one once it is on the disk, and until then the quick one."""

import dataclasses
import logging
import math
import os
import shutil
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from vocal import launch, paths
from vocal.errors import UnavailableError, VocalError
from vocal.providers import background, local, models
from vocal.providers.base import Transcriber
from vocal.providers.parakeet import clips
from vocal.providers.parakeet import engine as parakeet
from vocal.settings import Settings
from vocal.settings.model import Default
from vocal.text.tables import table

if TYPE_CHECKING:
    from vocal.providers.whisper.base import Whisper

log = logging.getLogger(__name__)
LEAST_MEMORY_GB = 3.5
"""A machine that is sold with 4 GB reports a little less."""
LEAST_DISK_GB = 4.5
"""The download, the converted model, and a gigabyte to spare."""
SLOWEST_SENTENCE_S = 1.0


def _is_left_to_vocal(settings: Settings) -> bool:
    return isinstance(settings.larger_stt_model, Default) or settings.larger_stt_model == "auto"


def only(settings: Settings, model: str | None) -> Settings:
    """Settings under which that model hears, whatever else arrives on the disk."""
    return dataclasses.replace(settings, local_stt_model=model, larger_stt_model="off")


def _engine(settings: Settings, model: str | None) -> "Whisper | parakeet.Parakeet":
    return local.transcriber(only(settings, model))


def larger(settings: Settings) -> str | None:
    """The model that takes over, if one does. Only one that the user named displaces one that they chose."""
    name, language = settings.larger_stt_model, settings.language
    if _is_left_to_vocal(settings):
        # With `auto` the speech may be in any language, and Parakeet can't tell when it lacks one.
        return parakeet.NAME if language in parakeet.LANGUAGES and not settings.local_stt_model else None
    if name == parakeet.NAME:
        return name if language in (*parakeet.LANGUAGES, "auto") else None
    return None if name == "off" or (name.endswith(".en") and language not in ("en", "auto")) else name


def for_files(settings: Settings) -> Settings:
    """Nobody waits on a file as on a turn, so where Parakeet lacks the language a slower Whisper hears."""
    is_unchosen = (
        settings.stt_provider == "local" and _is_left_to_vocal(settings) and not settings.local_stt_model
    )
    if not is_unchosen or larger(settings):
        return settings
    try:
        _engine(settings, "small").install()
    except UnavailableError as error:
        log.warning("%s Using a smaller model, which makes more mistakes.", error.message)
        return settings
    return only(settings, "small")


def awaited(settings: Settings) -> str | None:
    """The cache name of the model that takes over, as long as it can't yet."""
    if not (name := larger(settings)) or (weights := _engine(settings, name).weights()).is_path:
        return None
    if not weights.is_cached or background.is_running(weights.key):
        return weights.key
    return weights.key if _is_left_to_vocal(settings) and background.read(weights.key).is_too_slow else None


def chosen(settings: Settings) -> Settings:
    """Settings that keep to the model that hears now."""
    return only(settings, (not awaited(settings) and larger(settings)) or settings.local_stt_model)


def takes_many_terms(settings: Settings) -> bool:
    """Parakeet looks them up as it hears, and the others have only a short prompt."""
    return settings.stt_provider == "local" and chosen(settings).local_stt_model == parakeet.NAME


def transcriber(settings: Settings) -> "Whisper | parakeet.Parakeet":
    return local.transcriber(chosen(settings))


def download_mb(cache_name: str) -> int | None:
    sizes = table("models")
    known = (
        sizes[parakeet.NAME]
        if cache_name == parakeet.Parakeet.cache_name
        else sizes["whisper"].get(cache_name.partition("/")[2])
    )
    return int(known["downloadMB"]) if known else None


def _obstacle(settings: Settings, name: str) -> str | None:
    """Why it is not to be fetched unasked."""
    if settings.stt_provider != "local":
        return f"{settings.stt_provider} transcribes"
    if background.read(name).is_too_slow and models.is_installed(name):
        return "it is too slow on this machine"
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        return "HF_HUB_OFFLINE is set"
    if not _is_left_to_vocal(settings):
        return None
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < LEAST_MEMORY_GB * 1e9:
        return "it needs a machine with 4 GB of memory"
    disk = next(folder for folder in models.folder(name).parents if folder.exists())
    if shutil.disk_usage(disk).free + models.size_bytes(models.partial(name)) < LEAST_DISK_GB * 1e9:
        return f"it needs {LEAST_DISK_GB:g} GB free in {paths.cache_dir()}"
    return None


def eventual(settings: Settings) -> Settings:
    """Settings that keep to the model that will hear once every download that is due is done."""
    name = awaited(settings)
    return only(settings, larger(settings)) if name and not _obstacle(settings, name) else chosen(settings)


def fetch(settings: Settings, tell: Callable[[str], None] | None = None) -> None:
    """Have the larger model fetched in the background, if that is due. It returns at once.

    `tell` gets sentences that are fit to be said aloud. Without it they go to stderr, with more detail.
    """
    if not (name := awaited(settings)) or background.is_running(name) or _obstacle(settings, name):
        return
    record = background.read(name)

    def say(spoken: str, detail: str) -> None:
        tell(spoken) if tell else log.warning("%s %s", spoken, detail)

    try:
        if record.attempts and not record.is_failure_told:
            background.write(name, dataclasses.replace(record, is_failure_told=True))
            say("The more accurate speech model did not download. I'll try again later.", record.failure)
        words, variables = launch.module(__name__)
        how = [*words, name, larger(settings) or "", settings.language], variables
        if not record.retry_in_s and background.start(name, how) and not record.attempts:
            size_mb = download_mb(name) or 0
            size = f", {size_mb / 1000:.1f} gigabytes" if size_mb >= 1000 else f", {size_mb} megabytes"
            say(
                f"I'm downloading a more accurate speech model in the background{size * bool(size_mb)}.",
                "`vocal models list` shows its progress. To do without it, run "
                f"`vocal settings largerSttModel=off` and `vocal models remove {larger(settings)}`.",
            )
    except (OSError, VocalError) as error:
        log.debug("%s can't be fetched: %s", name, error)  # The cache may be read-only.


def outlook(settings: Settings) -> str | None:
    """A sentence on the larger model, while it does not hear."""
    if not (name := awaited(settings)):
        return None
    record, model = background.read(name), larger(settings)
    if background.is_running(name):
        return f"{model} takes over when it is ready ({record.progress})."
    if obstacle := _obstacle(settings, name):
        return f"{model} does not take over, as {obstacle}."
    by_hand = f"`vocal models install {model}` fetches it now."
    if record.attempts:
        when = f"in {math.ceil(record.retry_in_s / 60)} min" if record.retry_in_s else "at the next turn"
        return f"{model} did not download, and is tried again {when}. {record.failure} {by_hand}"
    return f"{model} is fetched in the background from the next turn on. {by_hand}"


def wait(settings: Settings) -> None:
    """Return once the model that hears is the one that will go on hearing, which may take a download."""
    fetch(settings)
    if name := awaited(settings):
        background.wait(name)
    if (name := awaited(settings)) and not _obstacle(settings, name):
        model = larger(settings)
        raise UnavailableError(
            f"{model} did not download. {background.read(name).failure}",
            f"Run `vocal models install {model}`.",
        )


def sentence_s(engine: Transcriber, clock: Callable[[], float] = time.perf_counter) -> float:
    """How long the engine takes over a short sentence, at best."""
    times_s = []
    for _ in range(3):
        started_s = clock()
        engine.transcribe(clips.shipped("proof"))
        times_s.append(clock() - started_s)
    return min(times_s)


def main() -> None:
    name, model, language = sys.argv[2:]

    def install() -> bool:
        (engine := _engine(Settings(language=language), model)).install()
        # This thread's own time, since a build that runs beside it says nothing of the machine.
        return model != parakeet.NAME or sentence_s(engine, time.thread_time) <= SLOWEST_SENTENCE_S

    background.work(name, install)
