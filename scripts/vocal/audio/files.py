"""Audio files of any format, read and written in blocks."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, NoReturn

import numpy as np

from vocal.audio.samples import (
    SPEECH_RATE_HZ,
    Audio,
    Downmix,
    Resampler,
    Samples,
    join,
    resampled,
    silence,
    to_pcm16,
)
from vocal.errors import VocalError
from vocal.files import staged

MAX_FILE_S = 12 * 3600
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
_PLAYLISTS = (b"#EXTM3U", b"[playlist]", b"ffconcat", b"http://", b"https://", b"<?xml", b"v=0")
_AGAIN = "Export or copy the recording again."


class Recording:
    """An audio or video file, judged by its content and never by its name. Use it in a `with`."""

    def __init__(self, source: Path | BinaryIO, *, name: str = "", limit_s: float = MAX_FILE_S) -> None:
        self.name = name or (str(source) if isinstance(source, Path) else "The audio")
        self._limit_s = limit_s
        self._file = _open(source) if isinstance(source, Path) else source
        self._owns_file = isinstance(source, Path)
        self._container: Any = None
        self.duration_s: float | None = None
        """What the header says, where it says anything."""
        try:
            self._read_header()
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        if self._container:
            self._container.close()
        if self._owns_file:
            self._file.close()

    def _read_header(self) -> None:
        import av

        if not self._file.seekable():
            self._file = io.BytesIO(self._file.read())
        size = self._file.seek(0, io.SEEK_END)
        self._file.seek(0)
        head = self._file.read(4096)
        self._file.seek(0)
        if not head:
            raise VocalError(f"{self.name} is empty.", _AGAIN)
        if head.lstrip(b"\xef\xbb\xbf \r\n").startswith(_PLAYLISTS):
            raise VocalError(
                f"{self.name} is a playlist or other text, not audio.", "Give the recording itself."
            )
        if _declared_size(head) > size + 1:
            self._cut_off()
        try:
            # With no protocol allowed, no container can make FFmpeg open a URL or another file.
            options = {"protocol_whitelist": "none"}
            self._container = av.open(_Unnamed(self._file), "r", options=options, metadata_errors="ignore")
        except (av.FFmpegError, OSError, ValueError) as error:
            if head[4:8] == b"ftyp" or head.startswith((b"fLaC", b"OggS", b"RIFF", b"FORM")):
                self._cut_off()
            raise VocalError(
                f"{self.name} is not audio, or is damaged.", "Give a recording such as WAV, MP3 or M4A."
            ) from error
        if not self._container.streams.audio:
            raise VocalError(f"{self.name} has no audio track.", "Give a file that has sound.")
        self._stream = self._container.streams.best("audio")
        if self._stream.duration:
            self.duration_s = float(self._stream.duration * self._stream.time_base)
        elif self._container.duration:
            self.duration_s = self._container.duration / av.time_base
        self._check_length(self.duration_s or 0)
        # Other containers estimate their length, or give that of their longest track.
        kind = self._container.format.name
        self._length_is_exact = (
            kind == "flac"
            or "m4a" in kind
            or (kind == "mp3" and (b"Xing" in head or b"Info" in head))
            or ("webm" in kind and len(self._container.streams) == 1)
        )

    def _cut_off(self) -> NoReturn:
        raise VocalError(f"{self.name} is cut off or damaged: it ends before its audio does.", _AGAIN)

    def _check_length(self, seconds: float) -> None:
        if seconds > self._limit_s:
            raise VocalError(
                f"{self.name} is longer than the limit of {self._limit_s / 60:g} minutes.",
                "Split it into shorter files.",
            )

    def _frames(self) -> Iterator[Any]:
        import av

        fifo, layout, convert = av.AudioFifo(), None, av.AudioResampler()
        try:
            for frame in self._container.decode(self._stream):
                if layout != (layout := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    yield from filter(None, [fifo.read()])
                    fifo, convert = av.AudioFifo(), av.AudioResampler("flt")
                for converted in convert.resample(frame):
                    converted.pts = None
                    fifo.write(converted)
                if fifo.samples >= frame.sample_rate // 2:
                    yield fifo.read()
        except av.FFmpegError:
            self._cut_off()
        yield from filter(None, [fifo.read()])

    def blocks(self, rate_hz: int = SPEECH_RATE_HZ) -> Iterator[Samples]:
        """The sound as mono blocks of about half a second."""
        decoded_s, layout = 0.0, None
        downmix, resampler = Downmix(), Resampler(rate_hz, rate_hz)
        for frame in self._frames():
            channels = len(frame.layout.channels)
            if layout != (layout := (channels, frame.sample_rate)):
                yield resampler.feed(silence(0), last=True)
                downmix, resampler = Downmix(), Resampler(frame.sample_rate, rate_hz)
            decoded_s += frame.samples / frame.sample_rate
            self._check_length(decoded_s)
            frames = np.nan_to_num(frame.to_ndarray().reshape(-1, channels), posinf=0, neginf=0)
            yield resampler.feed(downmix.feed(frames))
        if self._length_is_exact and decoded_s < (self.duration_s or 0) * 0.98 - 0.25:
            self._cut_off()
        if not decoded_s:
            raise VocalError(f"{self.name} is empty: it has a header and no sound.", _AGAIN)
        yield resampler.feed(silence(0), last=True)


class _Unnamed:
    """Hides a file's name from FFmpeg, which would trust its extension."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell


def _open(path: Path) -> BinaryIO:
    if path.is_dir():
        raise VocalError(f"{path} is a folder.", "Give the audio files in it.")
    try:
        return path.open("rb")
    except OSError as error:
        raise VocalError(f"Can't read {path}: {error.strerror}.", "Check the path.") from error


def _declared_size(head: bytes) -> int:
    """The size in a WAV or AIFF header. Writers that stream leave a huge placeholder there."""
    if head[:4] not in (b"RIFF", b"FORM"):
        return 0
    size = int.from_bytes(head[4:8], "little" if head[:4] == b"RIFF" else "big")
    return size if size < 0x7F00_0000 else 0


def read(source: Path | BinaryIO, rate_hz: int = SPEECH_RATE_HZ, *, limit_s: float = 3600) -> Samples:
    """A whole recording in memory."""
    with Recording(source, limit_s=limit_s) as recording:
        return join(recording.blocks(rate_hz))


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


def encode(chunks: Iterable[Audio], target: BinaryIO, kind: str) -> None:
    """Write a stream of one rate to an open file, in one of FORMATS."""
    for _ in _encoding(chunks, target, kind):
        pass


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
