"""Which Qwen3-TTS model serves a mode and variant, and how it gets onto the disk. Needs no MLX."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vocal.errors import UnavailableError
from vocal.providers import models
from vocal.providers.base import Voice
from vocal.settings import Settings
from vocal.text.tables import table

MODEL_TYPES = {"custom": "custom_voice", "design": "voice_design", "clone": "base"}
"""Each mode has a model of its own, which names its kind in config.json."""


def read_config(folder: Path) -> dict[str, Any]:
    fix = "Give the folder of a Qwen3-TTS model in MLX format, or its hub name."
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError) as error:
        raise UnavailableError(f"{folder} has no readable config.json.", fix) from error
    if not isinstance(config, dict) or config.get("model_type") != "qwen3_tts":
        raise UnavailableError(f"{folder} does not hold a Qwen3-TTS model.", fix)
    return config


@dataclass(frozen=True)
class Checkpoint:
    source: str
    """A hub name or a folder."""

    @property
    def _given_folder(self) -> Path | None:
        folder = Path(self.source).expanduser()
        return folder.resolve() if folder.is_dir() else None

    @property
    def model_id(self) -> str:
        return self._given_folder.name if self._given_folder else self.source

    @property
    def cache_name(self) -> str | None:
        """None for a folder of the user's."""
        if self._given_folder:
            return None
        models.folder(self.source)  # Refuses a mistyped folder in the user's own words.
        return f"mlx/{self.source}"

    def on_disk(self) -> Path | None:
        name = self.cache_name
        if name is None:
            return self._given_folder
        return models.folder(name) if models.is_installed(name) else None

    def install(self) -> Path:
        """The folder to load, downloading the first time."""
        return self.on_disk() or models.install(f"mlx/{self.source}", self._download)

    def _download(self, into: Path) -> None:
        # The small file first, so that a wrong name doesn't cost gigabytes.
        models.download(self.source, ["config.json"], into)
        read_config(into)
        models.download(self.source, ["*.json", "*.txt", "*.safetensors"], into)

    def speakers(self) -> list[Voice]:
        """The model's own list where it is on the disk, and the published one until then."""
        published = {
            name.lower(): Voice(name, name, about) for name, about in table("qwen3-tts")["speakers"].items()
        }
        folder = self.on_disk()
        if folder is None:
            return list(published.values())
        names = read_config(folder).get("talker_config", {}).get("spk_id") or {}
        known = [voice for name, voice in published.items() if name in names]
        return known + [Voice(name, name) for name in names if name not in published]


def chosen(settings: Settings, mode: str) -> Checkpoint:
    return Checkpoint(settings.mlx_model or table("qwen3-tts")["models"][mode][settings.mlx_variant])
