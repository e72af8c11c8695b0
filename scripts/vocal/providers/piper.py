"""Piper voices, on ONNX Runtime."""

import json
import logging
import re
import shutil
import threading
from collections.abc import Generator
from pathlib import Path
from typing import Any

from vocal import paths
from vocal.audio.samples import Audio, count, join, peak, silence
from vocal.errors import UnavailableError, VocalError
from vocal.providers import models
from vocal.providers.base import Voice, Weights
from vocal.text import alphabets, latex, notation
from vocal.text.clauses import clauses

log = logging.getLogger(__name__)
REPO = "rhasspy/piper-voices"
DEFAULT_VOICE = "en_US-ljspeech-medium"
NATURAL_WPM = 175
"""The rate that leaves a voice's own tempo unchanged. It is also `say`'s default."""
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_SENTENCE_GAP_S = 0.18
_LEVEL = 0.8


def is_piper_voice(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) or name.endswith(".onnx")


def installed() -> list[str]:
    return [name.removeprefix("piper/") for name in models.names() if name.startswith("piper/")]


def _offered() -> dict[str, str]:
    """The suggested voices, then any others in the cache."""
    suggested: dict[str, str] = json.loads((paths.SHIPPED_DIR / "tables/piper-voices.json").read_bytes())
    return suggested | {name: "" for name in installed() if name not in suggested}


def _full_name(wanted: str) -> str:
    """ "john" gives "en_US-john-medium"."""
    if is_piper_voice(wanted):
        return wanted
    for name in _offered():
        if wanted.lower() in (name.lower(), name.split("-")[1].lower()):
            return name
    raise VocalError(
        f"Piper has no voice named {wanted}.",
        f"Pick one from `tts_local.py --list-voices`, or give a full name such as {DEFAULT_VOICE}.",
    )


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


class Piper:
    def __init__(self, voice: str | None, rate_wpm: int | None, *, repeatable: bool = False) -> None:
        self._wanted = voice or DEFAULT_VOICE
        self._is_file = self._wanted.endswith(".onnx")
        self._rate_wpm = rate_wpm
        self._repeatable = repeatable
        self._voice: Any = None
        self._loading = threading.Lock()

    @property
    def model_id(self) -> str:
        return Path(_full_name(self._wanted)).name

    def weights(self) -> Weights:
        if self._is_file:
            return Weights(self._wanted, is_cached=False, is_path=True)
        name = f"piper/{self.model_id}"
        return Weights(name, models.is_installed(name), is_path=False)

    def share(self, loaded: "Piper") -> None:
        self._voice = loaded._voice

    def install(self) -> Path:
        """The .onnx file, downloaded if need be."""
        return Path(self._wanted).expanduser() if self._is_file else install(self.model_id)

    def load(self) -> None:
        with self._loading:
            if self._voice is None:
                self._voice = _load(self.install())

    def check(self) -> str:
        if not any(peak(audio.samples) for audio in self.stream("Ready.")):
            raise UnavailableError(f"The Piper voice {self.model_id} is silent.", "Choose another voice.")
        return f"Piper speaks with {self.model_id}"

    def voices(self) -> list[Voice]:
        here = installed()
        return [
            Voice(name, name, ", ".join(filter(None, [about, "installed" if name in here else ""])))
            for name, about in _offered().items()
        ]

    @property
    def _stretch(self) -> float:
        return NATURAL_WPM / (self._rate_wpm or NATURAL_WPM)

    def speak(self, passage: str) -> Audio:
        """A short text in one piece, with no pause after it."""
        self.load()
        from piper import SynthesisConfig

        config = SynthesisConfig(length_scale=self._voice.config.length_scale * self._stretch, volume=_LEVEL)
        if self._repeatable:
            # The model draws its noise inside ONNX Runtime, where one request can't be given a seed.
            config.noise_scale = config.noise_w_scale = 0.0
        # Piper reads what is between double brackets as phonemes, and stops at a NUL.
        plain = re.sub(r"[\[\]\0]+", " ", passage)
        samples = join(chunk.audio_float_array for chunk in self._voice.synthesize(plain, config))
        return Audio(samples, self._voice.config.sample_rate)

    def readable(self, text: str) -> str:
        """`text` without what this voice gets wrong: "$45" as "dollar 45", or "Chinese letter" for each."""
        if not (named := _NAME.match(self.model_id)):
            self.load()
        language = named[2] if named else self._voice.config.espeak_voice.partition("-")[0]
        if language == "en":
            text = notation.in_words(latex.in_words(text))
        text, lacking = alphabets.readable(text, language)
        if lacking:
            log.warning(
                "The voice %s can't read %s text. Choose one that can.", self.model_id, " or ".join(lacking)
            )
        return text

    def stream(self, text: str) -> Generator[Audio, None, None]:
        self.load()
        for clause in clauses(self.readable(text)):
            audio = self.speak(clause)
            gap_s = _SENTENCE_GAP_S * self._stretch if clause[-1] in ".!?" else 0
            if len(audio.samples):
                yield Audio(join([audio.samples, silence(count(gap_s, audio.rate_hz))]), audio.rate_hz)


def _load(model: Path) -> Any:
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    options = onnxruntime.SessionOptions()
    # Spinning threads would starve the audio callbacks, and an arena keeps its largest size for ever.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    try:
        config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
        session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise UnavailableError(
            f"Can't load the Piper voice {model}: {error}",
            f"{models.REPAIR}, or give a .onnx file with its .onnx.json beside it.",
        ) from error
    return PiperVoice(session=session, config=config, download_dir=paths.cache_dir())
