"""Piper voices, on ONNX Runtime."""

import json
import re
import shutil
from pathlib import Path
from typing import Any, ClassVar

from vocal import paths
from vocal.audio.samples import Audio, join
from vocal.errors import UnavailableError, VocalError
from vocal.providers import models
from vocal.providers.base import Voice, Weights
from vocal.providers.onnx_voice import OnnxVoice, for_espeak, session
from vocal.text.tables import table

REPO = "rhasspy/piper-voices"
DEFAULT_VOICE = "en_US-ljspeech-medium"
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_LEVEL = 0.8


def is_piper_voice(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) or name.endswith(".onnx")


def installed() -> list[str]:
    return [name.removeprefix("piper/") for name in models.names() if name.startswith("piper/")]


def _offered() -> dict[str, str]:
    """The suggested voices, then any others in the cache."""
    suggested: dict[str, str] = table("piper-voices")
    return suggested | {name: "" for name in installed() if name not in suggested}


def _full_name(wanted: str) -> str:
    """ "john" gives "en_US-john-medium"."""
    if is_piper_voice(wanted):
        return wanted
    for name in _offered():
        if wanted.lower() in (name.lower(), name.split("-")[1].lower()):
            return name
    fix = f"Pick one from `vocal speakers`, or give a full name such as {DEFAULT_VOICE}."
    if wanted.lower() in table("kokoro")["voices"]:
        fix = "It is one of Kokoro's: choose that provider too, as with --tts kokoro."
    raise VocalError(f"Piper has no voice named {wanted}.", fix)


def hub_path(name: str) -> str:
    """Where REPO keeps the voice with this full name."""
    match = _NAME.fullmatch(name)
    assert match
    locale, family, speaker, quality = match.groups()
    return f"{family}/{locale}/{speaker}/{quality}/{name}.onnx"


def install(name: str) -> Path:
    """The .onnx file of the voice with this full name."""
    remote = hub_path(name)

    def build(into: Path) -> None:
        models.download(REPO, [f"{remote}.json", remote], into)
        for suffix in (".json", ""):
            (into / f"{remote}{suffix}").replace(into / f"{name}.onnx{suffix}")
        shutil.rmtree(into / remote.partition("/")[0])

    return models.install(f"piper/{name}", build) / f"{name}.onnx"


class Piper(OnnxVoice):
    engine = "Piper"
    _gaps_s: ClassVar = dict.fromkeys(".!?", 0.18)

    def __init__(self, voice: str | None, rate_wpm: int | None, *, repeatable: bool = False) -> None:
        super().__init__(rate_wpm)
        self._wanted = voice or DEFAULT_VOICE
        self._is_file = self._wanted.endswith(".onnx")
        self._repeatable = repeatable

    @property
    def model_id(self) -> str:
        return Path(_full_name(self._wanted)).name

    def weights(self) -> Weights:
        if self._is_file:
            return Weights(self._wanted, is_cached=False, is_path=True)
        name = f"piper/{self.model_id}"
        return Weights(name, models.is_installed(name), is_path=False)

    def install(self) -> Path:
        """The .onnx file, downloaded if need be."""
        return Path(self._wanted).expanduser() if self._is_file else install(self.model_id)

    def voices(self) -> list[Voice]:
        here = installed()
        return [
            Voice(name, name, ", ".join(filter(None, [about, "installed" if name in here else ""])))
            for name, about in _offered().items()
        ]

    def speak(self, passage: str) -> Audio:
        self.load()
        from piper import SynthesisConfig

        config = SynthesisConfig(length_scale=self._model.config.length_scale * self._stretch, volume=_LEVEL)
        if self._repeatable:
            # The model draws its noise inside ONNX Runtime, where one request can't be given a seed.
            config.noise_scale = config.noise_w_scale = 0.0
        chunks = self._model.synthesize(for_espeak(passage), config)
        return Audio(join(chunk.audio_float_array for chunk in chunks), self._model.config.sample_rate)

    def _language(self) -> str:
        if named := _NAME.match(self.model_id):
            return named[2]
        self.load()
        return str(self._model.config.espeak_voice.partition("-")[0])

    def _open(self, installed: Path) -> Any:
        return _load(installed)


def _load(model: Path) -> Any:
    from piper import PiperConfig, PiperVoice

    try:
        config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
        return PiperVoice(session=session(model), config=config, download_dir=paths.cache_dir())
    except Exception as error:
        raise UnavailableError(
            f"Can't load the Piper voice {model}: {error}",
            f"{models.REPAIR}, or give a .onnx file with its .onnx.json beside it.",
        ) from error
