"""The models that vocal can fetch, what state each is in, and installing or removing one."""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from vocal.errors import VocalError
from vocal.providers import background, kokoro, local, mlx, models, piper, recognizers, voice_encoder
from vocal.providers.mlx import checkpoints
from vocal.providers.parakeet import engine as parakeet
from vocal.providers.whisper.base import Whisper
from vocal.settings import Settings
from vocal.text.tables import table

State = Literal["installed", "not_installed", "incomplete", "damaged"]
"""incomplete is a download that has not finished. damaged is a model that has lost or changed files."""


@dataclass(frozen=True)
class Model:
    name: str
    """Its name in the cache: the engine, then the model."""
    about: str
    state: State
    size_bytes: int
    """On the disk now."""
    download_bytes: int | None
    """Roughly, where it is known."""
    missing_files: tuple[str, ...]
    in_use: bool
    """The settings that were given choose it."""
    progress: str | None = None
    """How far it is, while it is fetched in the background."""

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "about": self.about,
            "state": self.state,
            "sizeBytes": self.size_bytes,
            "downloadBytes": self.download_bytes,
            "missingFiles": list(self.missing_files),
            "inUse": self.in_use,
            "progress": self.progress,
            "path": str(models.folder(self.name)),
        }


def _whisper(name: str | None = None) -> Whisper:
    return local.whisper(Settings(local_stt_model=name))


def _offered() -> dict[str, tuple[str, int]]:
    """What each suggested model is, and the megabytes of its download."""
    sizes, engine = table("models"), _whisper().engine
    offered = {parakeet.Parakeet.cache_name: (sizes["parakeet"]["about"], sizes["parakeet"]["downloadMB"])}
    offered |= {
        f"{engine}/{name}": (entry["about"], entry["downloadMB"]) for name, entry in sizes["whisper"].items()
    }
    offered[voice_encoder.NAME] = ("tells your voice from others", 16)
    for name, about in table("piper-voices").items():
        offered[f"piper/{name}"] = (f"voice, {about}", sizes["piperMB"][name.rpartition("-")[2]])
    offered[kokoro.CACHE_NAME] = (
        f"voice, {len(kokoro.voice_names())} English speakers",
        kokoro.download_mb(),
    )
    for mode, variants in table("qwen3-tts")["models"].items():
        for variant, name in variants.items():
            offered[f"mlx/{name}"] = (
                f"voice, Apple Silicon, {mode} mode, {variant}",
                sizes["qwenMB"][variant],
            )
    return offered


def for_speaking(settings: Settings, mode: str = "custom") -> str | None:
    """The voice model that these settings would fetch. None for a server, `say` or the user's own file."""
    if settings.speaking_provider == "mlx":
        return checkpoints.chosen(settings, mode).cache_name
    if settings.speaking_provider == "kokoro":
        return kokoro.CACHE_NAME
    if settings.speaking_provider != "local" or local.uses_say(settings):
        return None
    voice = piper.Piper(settings.local_voice, None).model_id
    return None if voice.endswith(".onnx") else f"piper/{voice}"


def needed(settings: Settings) -> list[str]:
    """The models that a conversation would use now, and fetch first if they are not there."""
    hearing = recognizers.transcriber(settings).cache_name if settings.stt_provider == "local" else None
    return [name for name in (hearing, for_speaking(settings)) if name and "/folder/" not in name]


def _describe(
    name: str, offered: dict[str, tuple[str, int]], in_use: list[str], thorough: bool = False
) -> Model:
    folder, missing = models.folder(name), tuple(models.missing_files(name, thorough=thorough))
    state: State = "damaged" if missing else "installed"
    if not folder.exists():
        state, missing = "incomplete" if models.partial(name).exists() else "not_installed", ()
    about, megabytes = offered.get(name, ("", 0))
    size = models.size_bytes(folder) + models.size_bytes(models.partial(name))
    progress = background.read(name).progress if background.is_running(name) else None
    return Model(name, about, state, size, megabytes * 10**6 or None, missing, name in in_use, progress)


def _in_use(settings: Settings) -> list[str]:
    """A mistyped voice in the settings should not stop anyone from looking at the models."""
    try:
        return needed(settings)
    except VocalError:
        return []


def status(name: str, settings: Settings) -> Model:
    """One model, with every file read and compared with its checksum."""
    return _describe(name, _offered(), _in_use(settings), thorough=True)


def listed(settings: Settings) -> list[Model]:
    """The suggested models, then any others that are in the cache or in the settings."""
    offered, in_use = _offered(), _in_use(settings)
    return [_describe(name, offered, in_use) for name in dict.fromkeys([*offered, *models.names(), *in_use])]


def find(wanted: str) -> str:
    """A cache name from itself, its last part, a Whisper size, a voice or a hub name."""
    if wanted.lower() in ("kokoro", *kokoro.voice_names()):
        return kokoro.CACHE_NAME
    if wanted.lower() == parakeet.NAME:
        return parakeet.Parakeet.cache_name
    known = list(dict.fromkeys([*_offered(), *models.names()]))
    word = re.escape(wanted)
    for pattern in (word, rf".+/(whisper-)?{word}|piper/\w+-{word}-\w+"):
        found = [name for name in known if re.fullmatch(pattern, name, re.IGNORECASE)]
        if len(found) == 1:
            return found[0]
        if found:
            raise VocalError(f"{wanted} could mean {' or '.join(found)}.", "Give the whole name.")
    engine, voice = _whisper().engine, wanted.removeprefix("piper/")
    if piper.is_piper_voice(voice) and not voice.endswith(".onnx"):
        return f"piper/{voice}"
    repo = wanted.partition("/")[2] if wanted.count("/") == 2 else wanted
    name = f"mlx/{repo}" if _is_qwen(repo) else f"{engine}/{repo}" if "whisper" in repo.lower() else ""
    if models.is_name(name) and models.is_name(repo) and wanted in (repo, name):
        return name
    raise VocalError(f"There is no model named {wanted}.", "Pick one from `vocal models list`.")


def _is_qwen(name: str) -> bool:
    return "qwen3-tts" in name.lower()


def install(name: str) -> None:
    """Fetch or repair a model, with progress. One that is intact needs no network."""
    background.wait(name)
    if not models.missing_files(name, thorough=True):
        return
    engine, _, source = name.partition("/")
    if engine == "piper":
        piper.install(source)
    elif name == kokoro.CACHE_NAME:
        kokoro.install()
    elif name == parakeet.Parakeet.cache_name:
        parakeet.Parakeet("en").install()
    elif name == voice_encoder.NAME:
        voice_encoder.install()
    elif _is_qwen(source):
        mlx.require_platform()
        checkpoints.Checkpoint(source).install()
    elif engine == _whisper().engine and not source.startswith("folder/"):
        _whisper(source).install()
    else:
        raise VocalError(f"{name} can't be fetched by that name.", "Remove it; its next use makes it again.")


def cached(settings: Settings) -> list[str]:
    """The models in the cache that could be fetched again, intact or not."""
    present = (model.name for model in listed(settings) if model.state in ("installed", "damaged"))
    return [name for name in present if "/folder/" not in name]


def repair(name: str) -> None:
    """As `install`, but a model that was installed without checksums is fetched again too."""
    with models.needing_checksums():
        install(name)


def remove(name: str) -> int:
    """Delete the files that vocal put there, and no others. Returns the bytes freed."""
    from filelock import FileLock, Timeout

    folder, partial = models.folder(name), models.partial(name)
    background.stop(name)
    if not folder.exists() and not partial.exists():
        return 0
    try:
        with FileLock(f"{folder}.lock", timeout=0):
            before = models.size_bytes(folder) + models.size_bytes(partial)
            shutil.rmtree(partial, ignore_errors=True)
            if folder.exists():
                _remove_listed(folder)
            return before - models.size_bytes(folder) - models.size_bytes(partial)
    except Timeout:
        raise VocalError(f"{name} is being installed.", "Stop that, or wait for it to finish.") from None


def _remove_listed(folder: Path) -> None:
    try:
        names = [*json.loads((folder / models.MANIFEST).read_bytes())["files"], models.MANIFEST]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise VocalError(
            f"vocal has no record of putting the files in {folder} there.", "Delete that folder yourself."
        ) from error
    if folder.is_symlink():
        raise VocalError(
            f"{folder} is a link, which vocal did not make.", "Delete what it points to yourself."
        )
    inside = [
        file for name in names if (file := folder / name).parent.resolve().is_relative_to(folder.resolve())
    ]
    for file in inside:
        file.unlink(missing_ok=True)
    parents = {parent for file in inside for parent in file.parents if parent.is_relative_to(folder)}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):  # It holds something of the user's.
            parent.rmdir()
