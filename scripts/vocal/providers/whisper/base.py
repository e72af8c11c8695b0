"""What both Whisper engines share: finding and loading a model, and the calls that it answers."""

import hashlib
import json
import re
import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vocal.audio.samples import Samples, count, silence
from vocal.errors import UnavailableError, UsageError
from vocal.providers import language_codes, models, segments
from vocal.providers.base import Transcript, Weights
from vocal.providers.whisper import languages
from vocal.providers.whisper.passes import Passes
from vocal.providers.whisper.window import Model, Stretch

_SIZES = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v[23])?|large-v3-turbo")


def read_config(folder: Path) -> dict[str, Any]:
    try:
        config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"{folder} has no readable config.json.", "Give the folder of a Whisper model, or its hub name."
        ) from error
    return config


class Whisper(ABC):
    engine: str
    """Names this engine's models in the cache."""
    native_files: tuple[str, ...]
    """The files of a model that is already in this engine's format, its weights first."""

    def __init__(self, model: str | None, language: str) -> None:
        name = model or self.default_model(language)
        self._folder = Path(name).expanduser() if Path(name).expanduser().is_dir() else None
        self._name = f"openai/whisper-{name}" if _SIZES.fullmatch(name) else name
        self.language = language
        self._loaded: Model | None = None
        self._loading = threading.Lock()

    def default_model(self, language: str) -> str:
        return "openai/whisper-base.en" if language == "en" else "openai/whisper-base"

    @abstractmethod
    def convert(self, checkpoint: Path, into: Path) -> None:
        """Write a checkpoint in the Transformers layout in this engine's format."""

    @abstractmethod
    def is_native(self, config: dict[str, Any]) -> bool: ...

    @abstractmethod
    def open(self, folder: Path) -> Model: ...

    @property
    def model_id(self) -> str:
        return self._folder.resolve().name if self._folder else self._name

    @property
    def cache_name(self) -> str:
        if not self._folder:
            models.folder(self._name)
            return f"{self.engine}/{self._name}"
        stamps = [(file.name, file.stat().st_mtime_ns) for file in sorted(self._folder.glob("*.safetensors"))]
        digest = hashlib.sha256(repr((self._folder.resolve(), stamps)).encode()).hexdigest()
        return f"{self.engine}/folder/{digest[:16]}"

    def weights(self) -> Weights:
        name = f"{self.engine}/{self._name}"
        if self._folder:
            return Weights(self.cache_name, is_cached=False, is_path=True)
        return Weights(name, models.is_installed(name), is_path=False)

    def share(self, loaded: "Whisper") -> None:
        self._loaded = loaded._loaded

    def install(self) -> Path:
        """The folder to load, downloading and converting the first time."""
        if self.language not in ("en", "auto"):
            # Found out here, before anyone has spoken.
            language_codes.require_known(self.language, by_whisper=True)
            if self._name.endswith(".en"):
                self.spoken_language(["en"])
        if self._folder and self.is_native(read_config(self._folder)):
            return self._folder
        return models.install(self.cache_name, self._build)

    def _build(self, into: Path) -> None:
        source = self._folder or into / "checkpoint"
        if not self._folder:
            models.download(self._name, ["config.json"], source)
        config = read_config(source)
        if self.is_native(config):
            models.download(self._name, self.native_files, into)
        elif config.get("model_type") == "whisper" and "d_model" in config:
            if not self._folder:
                models.download(
                    self._name, ["tokenizer.json", "model*.safetensors", "gen*_config.json"], source
                )
            try:
                self.convert(source, into)
            except (KeyError, FileNotFoundError) as error:
                raise UnavailableError(
                    f"{self.model_id} is not a whole Whisper checkpoint: it lacks {error}.",
                    "Give a model with config.json, tokenizer.json and model.safetensors.",
                ) from error
        else:
            raise UnavailableError(
                f"{self.model_id} is not a Whisper model that {self.engine} can run.",
                f"Use {self.default_model(self.language)}, or another model in the same layout.",
            )
        shutil.rmtree(into / "checkpoint", ignore_errors=True)

    def load(self) -> None:
        with self._loading:
            if self._loaded is None:
                folder = self.install()
                try:
                    self._loaded = self.open(folder)
                except (RuntimeError, ValueError, OSError) as error:
                    raise UnavailableError(
                        f"Can't load {self.model_id}: {error}", f"{models.REPAIR}, or choose another model."
                    ) from error

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False, before: str = ""
    ) -> Transcript:
        self.load()
        assert self._loaded
        stretch = Stretch(self._loaded, samples)
        language = self.spoken_language(self._loaded.languages) or languages.detect(stretch)
        heard = Passes(language, terms, before).transcribe(stretch, may_be_foreign=self.language != "auto")
        return segments.added(Transcript("", language=language).with_words(heard), timestamps=timestamps)

    def resume(self, samples: Samples, before: str, *, terms: Sequence[str] = ()) -> Transcript:
        return self.transcribe(samples, terms=terms, before=before)

    def check(self) -> str:
        self.transcribe(silence(count(0.5)))
        return f"Whisper {self.model_id} runs on {self.engine}"

    def spoken_language(self, known: Sequence[str]) -> str | None:
        """The language to decode, given those that the model knows. None asks it to detect one."""
        if self.language == "auto":
            return known[0] if len(known) == 1 else None
        if self.language not in known:
            raise UsageError(
                f"{self.model_id} does not know the language {self.language}.",
                "Check the code, and use a multilingual model such as openai/whisper-small.",
            )
        return self.language


def read_weights(checkpoint: Path) -> dict[str, Any]:
    from safetensors.numpy import load_file

    weights: dict[str, Any] = {}
    for file in sorted(checkpoint.glob("model*.safetensors")):
        weights |= {name.removeprefix("model."): value for name, value in load_file(file).items()}
    if not weights:
        raise KeyError("model.safetensors")
    return weights
