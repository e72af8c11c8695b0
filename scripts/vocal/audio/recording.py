"""Reads an audio or video file as a player would, in blocks."""

import io
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from vocal.audio.channels import Mixer
from vocal.audio.samples import SPEECH_RATE_HZ, Resampler, Samples, count, peak, silence
from vocal.errors import VocalError

log = logging.getLogger(__name__)
MAX_FILE_S = 12 * 3600
_BLOCK_S = 0.5
_SHORTEST_GAP_S = 0.1
"""Timestamps are rounded, and a recorder's clock drifts."""
_LONGEST_GAP_S = 3600
"""A longer jump is a clock that was set anew, and not a silence."""
_SILENT_PEAK = 1e-4
_PLAYLISTS = (b"#EXTM3U", b"[playlist]", b"ffconcat", b"http://", b"https://", b"<?xml", b"v=0")
_AGAIN = "Export or copy the recording again."


class Recording:
    """An audio or video file, judged by its content and never by its name. Use it in a `with`."""

    def __init__(
        self, source: Path | BinaryIO, *, name: str = "", limit_s: float = MAX_FILE_S, salvage: bool = False
    ) -> None:
        """A file that is cut off raises, unless `salvage`: then what it has is read, and `fault` is set."""
        self.name = name or (str(source) if isinstance(source, Path) else "The audio")
        self._limit_s = limit_s
        self._salvage = salvage
        self._file = _open(source) if isinstance(source, Path) else source
        self._owns_file = isinstance(source, Path)
        self._container: Any = None
        self._peak = self._skipped_s = self._last_timestamp_s = 0.0
        self._broke_off = False
        self.duration_s: float | None = None
        """What the header says, where it says anything."""
        self.fault: VocalError | None = None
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
        head = self._head = self._file.read(4096)
        if not head:
            raise VocalError(f"{self.name} is empty.", _AGAIN)
        if head.lstrip(b"\xef\xbb\xbf \r\n").startswith(_PLAYLISTS):
            raise VocalError(
                f"{self.name} is a playlist or other text, not audio.", "Give the recording itself."
            )
        if _declared_size(head) > size + 1:
            self._cut_off()
        self._has_stale_length = _wav_goes_on(self._file, size)
        self._open_container()
        if not self._container.streams.audio:
            raise VocalError(f"{self.name} has no audio track.", "Give a file that has sound.")
        self._track = self._container.streams.best("audio").index
        if len(self._container.streams.audio) > 1:
            self._choose_track()
        stream = self._container.streams[self._track]
        if stream.duration and not self._has_stale_length:
            self.duration_s = float(stream.duration * stream.time_base)
        elif self._container.duration and not self._has_stale_length:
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

    def _open_container(self) -> None:
        import av

        if self._container:
            self._container.close()
        self._file.seek(0)
        # With no protocol allowed, no container can make FFmpeg open a URL or another file.
        options = {"protocol_whitelist": "none"} | ({"ignore_length": "1"} if self._has_stale_length else {})
        try:
            self._container = av.open(
                _Unnamed(self._file), "r", container_options=options, metadata_errors="ignore"
            )
        except (av.FFmpegError, OSError, ValueError) as error:
            if self._head[4:8] == b"ftyp" or self._head.startswith((b"fLaC", b"OggS", b"RIFF", b"FORM")):
                raise self._damage(_AGAIN) from error
            raise VocalError(
                f"{self.name} is not audio, or is damaged.", "Give a recording such as WAV, MP3 or M4A."
            ) from error

    def _choose_track(self) -> None:
        """The default track, or if that is silent, the first that is not."""
        default = self._track
        for track in dict.fromkeys([default, *(stream.index for stream in self._container.streams.audio)]):
            self._track = track
            has_sound = any(max(map(np.ptp, block.T)) > _SILENT_PEAK for _, _, block in self._decoded())
            self._open_container()
            if has_sound:
                if track != default:
                    log.info("The default audio track of %s is silent, so another is read.", self.name)
                return
        self._track = default

    def _damage(self, fix: str) -> VocalError:
        return VocalError(f"{self.name} is cut off or damaged: it ends before its audio does.", fix)

    def _cut_off(self) -> None:
        if not self._salvage:
            raise self._damage(f"{_AGAIN} `vocal transcribe` reads the part that is there.")
        self.fault = self._damage(f"The part that is there was read. {_AGAIN}")

    def _check_length(self, seconds: float) -> None:
        if seconds > self._limit_s:
            raise VocalError(
                f"{self.name} is longer than the limit of {self._limit_s / 60:g} minutes.",
                "Split it into shorter files.",
            )

    def _frames(self) -> Iterator[Any]:
        """A player passes over a packet that it can't decode, such as the tags between two joined MP3s."""
        import av

        self._skipped_s, self._broke_off, failures = 0.0, False, 0
        try:
            for packet in self._container.demux(self._container.streams[self._track]):
                try:
                    yield from packet.decode()
                    failures = 0
                except av.FFmpegError:
                    # One bad packet is a seam, and a run of them is lost sound.
                    if (failures := failures + 1) > 1:
                        self._skipped_s += float((packet.duration or 0) * (packet.time_base or 0))
        except av.FFmpegError:
            self._broke_off = True

    def _decoded(self) -> Iterator[tuple[float, int, Samples]]:
        """Blocks with a column per channel, each after the gap that comes before it and its rate."""
        import av

        gap_s = decoded_s = 0.0

        def block() -> Iterator[tuple[float, int, Samples]]:
            nonlocal gap_s
            if held := fifo.read():
                samples: Any = held.to_ndarray().reshape(held.samples, -1)
                yield gap_s, held.sample_rate, np.nan_to_num(samples, posinf=0, neginf=0)
                gap_s = 0.0

        fifo, layout, convert = av.AudioFifo(), None, av.AudioResampler()
        # MP4 and Matroska count from zero. A broadcast's clock starts anywhere.
        is_from_zero = re.search("mp4|matroska", self._container.format.name)
        due_s = 0.0 if is_from_zero else (self._container.start_time or 0) / av.time_base
        for frame in self._frames():
            late_s = 0.0 if frame.time is None else frame.time - due_s
            if abs(late_s) > _SHORTEST_GAP_S:
                yield from block()
                gap_s += late_s if 0 < late_s <= _LONGEST_GAP_S else 0
                due_s += late_s
            if layout != (layout := (frame.format.name, frame.layout.name, frame.sample_rate)):
                yield from block()
                fifo, convert = av.AudioFifo(), av.AudioResampler("flt")
            due_s += frame.samples / frame.sample_rate
            self._check_length(decoded_s := decoded_s + frame.samples / frame.sample_rate)
            for converted in convert.resample(frame):
                converted.pts = None
                fifo.write(converted)
            if fifo.samples >= _BLOCK_S * frame.sample_rate:
                yield from block()
        yield from block()
        self._last_timestamp_s = due_s

    def blocks(self, rate_hz: int = SPEECH_RATE_HZ, *, keep_time: bool = True) -> Iterator[Samples]:
        """The sound as mono blocks of about half a second.

        With `keep_time`, a late start or a gap in the timestamps is silence, so times are a player's.
        """
        position_s, layout = 0.0, None
        mixer, resampler = Mixer(), Resampler(rate_hz, rate_hz)
        for gap_s, from_hz, frames in self._decoded():
            position_s += gap_s + len(frames) / from_hz
            if layout != (layout := (frames.shape[1], from_hz)):
                yield resampler.feed(silence(0), last=True)
                mixer, resampler = Mixer(), Resampler(from_hz, rate_hz)
            if keep_time:
                self._check_length(position_s)
                for left in range(count(gap_s, from_hz), 0, -count(_BLOCK_S, from_hz)):
                    yield resampler.feed(silence(min(left, count(_BLOCK_S, from_hz))))
            mixed = mixer.feed(frames)
            self._peak = max(self._peak, peak(mixed))
            yield resampler.feed(mixed)
        if not position_s and (self._skipped_s or self._broke_off):
            raise VocalError(f"{self.name} is damaged: none of its audio can be decoded.", _AGAIN)
        end_s = max(position_s, self._last_timestamp_s)
        if self._broke_off or (self._length_is_exact and end_s < (self.duration_s or 0) * 0.98 - 0.25):
            self._cut_off()
        if not position_s:
            raise VocalError(f"{self.name} is empty: it has a header and no sound.", _AGAIN)
        if self._skipped_s > _SHORTEST_GAP_S:
            log.warning("%s is damaged: %.1f s of it could not be decoded.", self.name, self._skipped_s)
        yield resampler.feed(silence(0), last=True)

    def report_no_words(self) -> None:
        """Say why a recording that has been read to its end gave an empty transcript."""
        tracks = [stream.index for stream in self._container.streams.audio]
        if self._peak < _SILENT_PEAK:
            why = "it is silent. Check the microphone that it was recorded from"
        elif len(tracks) > 1:
            number = tracks.index(self._track) + 1
            why = f"audio track {number} of {len(tracks)} was read. Export the track that has the speech"
        else:
            why = "it has sound, which may be music, noise, or a language that needs --language"
        log.warning("No speech was found in %s: %s.", self.name, why)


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


def _wav_goes_on(file: BinaryIO, size: int) -> bool:
    """Whether sound follows the end that a WAV declares, as when its recorder was killed."""
    file.seek(0)
    if file.read(12)[:4] != b"RIFF":
        return False
    for _ in range(100):
        name, length = file.read(4), int.from_bytes(file.read(4), "little")
        end = file.seek(min(size, file.tell() + length + length % 2))
        if name == b"data":
            after = file.read(8)
            fits = end + int.from_bytes(after[4:], "little") <= size
            is_chunk = fits and re.match(rb"(?!RIFF)[\w ]{4}", after)
            return len(after) == 8 and not is_chunk and not after.startswith((b"ID3", b"TAG"))
    return False
