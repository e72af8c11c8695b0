"""The audio tracks of a file, each decoded as a player would, and several of them as one sound."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, BinaryIO

import numpy as np

from vocal.audio.channels import Mixer, Sides
from vocal.audio.samples import Resampler, Samples, count, join, silence

SHORTEST_GAP_S = 0.1
"""Timestamps are rounded, and a recorder's clock drifts."""
SILENT_PEAK = 1e-4
_BLOCK_S = 0.5
_LONGEST_GAP_S = 3600
"""A longer jump is a clock that was set anew, and not a silence."""
_ASIDES = {"dub", "comment", "visual_impaired", "descriptions"}


class Cursor:
    """A file with a position of its own, and no name: FFmpeg would trust the extension."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._position = file, 0

    def read(self, size: int = -1) -> bytes:
        self._file.seek(self._position)
        data = self._file.read(size)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(self._position)
        self._position = self._file.seek(offset, whence)
        return self._position

    def tell(self) -> int:
        return self._position


class Track:
    """It reads its container once, from the start. `check_length` raises where the seconds are too many."""

    def __init__(self, container: Any, index: int, check_length: Callable[[float], None]) -> None:
        self._container, self._index, self._check_length = container, index, check_length
        self.position_s = self.last_timestamp_s = self.skipped_s = 0.0
        self.broke_off = False

    def _frames(self) -> Iterator[Any]:
        """A player passes over a packet that it can't decode, such as the tags between two joined MP3s."""
        import av

        failures = 0
        try:
            for packet in self._container.demux(self._container.streams[self._index]):
                try:
                    yield from packet.decode()
                    failures = 0
                except av.FFmpegError:
                    # One bad packet is a seam, and a run of them is lost sound.
                    if (failures := failures + 1) > 1:
                        self.skipped_s += float((packet.duration or 0) * (packet.time_base or 0))
        except av.FFmpegError:
            self.broke_off = True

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
            if abs(late_s) > SHORTEST_GAP_S:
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
        self.last_timestamp_s = due_s

    def has_sound(self) -> bool:
        return any(max(map(np.ptp, block.T)) > SILENT_PEAK for _, _, block in self._decoded())

    def blocks(self, rate_hz: int, *, keep_time: bool, sides: Sides | None = None) -> Iterator[Samples]:
        layout, mixer, resampler = None, Mixer(), Resampler(rate_hz, rate_hz)
        for gap_s, from_hz, frames in self._decoded():
            self.position_s += gap_s + len(frames) / from_hz
            if sides:
                sides.keep(frames, from_hz, self.position_s)
            if layout != (layout := (frames.shape[1], from_hz)):
                yield resampler.feed(silence(0), last=True)
                mixer, resampler = Mixer(), Resampler(from_hz, rate_hz)
            if keep_time:
                self._check_length(self.position_s)
                for left in range(count(gap_s, from_hz), 0, -count(_BLOCK_S, from_hz)):
                    yield resampler.feed(silence(min(left, count(_BLOCK_S, from_hz))))
            yield resampler.feed(mixer.feed(frames))
        yield resampler.feed(silence(0), last=True)


def _even(blocks: Iterator[Samples], length: int) -> Iterator[Samples]:
    held = silence(0)
    for block in blocks:
        held = join([held, block])
        while len(held) >= length:
            yield held[:length]
            held = held[length:]
    if len(held):
        yield held


def mixed(tracks: Sequence[Track], rate_hz: int, sides: Sides) -> Iterator[Samples]:
    """In step, as if each were a channel of one track."""
    mixer, length = Mixer(), count(_BLOCK_S, rate_hz)
    each = [_even(track.blocks(rate_hz, keep_time=True), length) for track in tracks]
    for at, blocks in enumerate(zip_longest(*each, fillvalue=silence(0))):
        longest = max(map(len, blocks))
        frames = np.stack([np.pad(block, (0, longest - len(block))) for block in blocks], axis=1)
        sides.keep(frames, rate_hz, (at * length + longest) / rate_hz)
        yield mixer.feed(frames)


def plays_with(main: Any, other: Any) -> bool:
    """Whether a stream is another microphone of the same scene. A dub or a commentary would talk over it."""
    marks = {mark.name for mark in getattr(other, "disposition", ())}  # Early PyAV 14 has none.
    languages = {stream.metadata.get("language", "und") for stream in (main, other)} - {"und"}
    return len(languages) < 2 and not marks & _ASIDES
