"""Audio files of any format, read and written in blocks."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np

from vocal.audio.recording import Recording as Recording
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples, join, resampled, silence, to_pcm16
from vocal.errors import VocalError
from vocal.files import staged

FORMATS = {
    "wav": ("wav", "pcm_s16le"),
    "aiff": ("aiff", "pcm_s16be"),
    "flac": ("flac", "flac"),
    "mp3": ("mp3", "libmp3lame"),
    "opus": ("ogg", "libopus"),
    "m4a": ("ipod", "aac"),
    "aac": ("adts", "aac"),
}
"""Extension: container and codec."""


def read(source: Path | BinaryIO, rate_hz: int = SPEECH_RATE_HZ, *, limit_s: float = 3600) -> Samples:
    """All of a recording's sound in memory, with any gaps in its timestamps closed up."""
    with Recording(source, limit_s=limit_s) as recording:
        return join(recording.blocks(rate_hz, keep_time=False))


def format_of(path: Path) -> str:
    """The format that the extension asks for."""
    kind = path.suffix.lower().lstrip(".")
    kind = {"aif": "aiff", "ogg": "opus"}.get(kind, kind)
    if kind not in FORMATS:
        raise VocalError(
            f"Can't tell an audio format from the name {path.name}.",
            f"End it in one of: {', '.join('.' + name for name in FORMATS)}.",
        )
    return kind


class _Sink:
    """Keeps an error such as a full disk from FFmpeg, which would put one with no cause in its place."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.tell = file.tell
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        self._attempt(self._file.write, data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._attempt(self._file.seek, offset, whence)
        return self.tell()

    def _attempt(self, action: Callable[..., int], *arguments: object) -> None:
        try:
            action(*arguments)
        except OSError as error:
            self.error = self.error or error


def encode(chunks: Iterable[Audio], target: BinaryIO, kind: str) -> None:
    """Write a stream of one rate to an open file, in one of FORMATS."""
    sink = _Sink(target)
    for _ in _encoding(chunks, sink, kind):
        if sink.error:
            break
    if sink.error:
        raise sink.error


def encoded(chunks: Iterable[Audio], kind: str) -> Iterator[bytes]:
    """The bytes of a file as they are ready. Only formats with no length in their header come early."""
    buffer, sent = io.BytesIO(), 0
    streams = kind in ("mp3", "opus", "aac")
    for _ in _encoding(chunks, SimpleNamespace(write=buffer.write) if streams else buffer, kind):
        if streams and buffer.tell() > sent:
            yield buffer.getvalue()[sent:]
            sent = buffer.tell()
    yield buffer.getvalue()[sent:]


def _encoding(chunks: Iterable[Audio], target: Any, kind: str) -> Iterator[None]:
    import av

    chunks = iter(chunks)
    first = next(chunks, Audio(silence(0), SPEECH_RATE_HZ))
    container_name, codec = FORMATS[kind]
    rate_hz = 48_000 if kind == "opus" else first.rate_hz
    with av.open(target, "w", format=container_name) as container:
        stream: Any = container.add_stream(codec, rate=rate_hz, layout="mono")
        container.start_encoding()
        for samples in resampled(chain([first], chunks), rate_hz):
            if len(samples):
                frame = av.AudioFrame.from_ndarray(np.clip(samples, -1, 1)[None], format="flt", layout="mono")
                frame.sample_rate = rate_hz
                container.mux(stream.encode(frame))
                yield
        container.mux(stream.encode(None))


@contextmanager
def writing(path: Path, chunks: Iterable[Audio]) -> Iterator[Path]:
    """Encode beside `path` and yield that file. It replaces `path` only if the block succeeds."""
    kind = format_of(path)
    with staged(path) as staging:
        with staging.open("wb") as target:
            encode(chunks, target, kind)
        yield staging


def write(path: Path, chunks: Iterable[Audio]) -> None:
    """Replace `path` atomically, in the format of its extension."""
    with writing(path, chunks):
        pass


def wav_bytes(audio: Audio) -> bytes:
    """A 16-bit WAV, made without the import of PyAV that a turn can't afford."""
    import wave

    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, audio.rate_hz, 0, "NONE", ""))
        file.writeframes(to_pcm16(audio.samples))
    return buffer.getvalue()
