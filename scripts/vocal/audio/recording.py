"""Reads an audio or video file as a player would, in blocks."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, Literal

from vocal.audio import tracks
from vocal.audio.channels import Sides
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, peak
from vocal.errors import VocalError

log = logging.getLogger(__name__)
MAX_FILE_S = 12 * 3600
MAX_PIPE_BYTES = 1_000_000_000
_MAX_TRACKS = 16
_SHORT_BY_S = 0.25
"""A file may end this much before its header says, as when its recorder's last buffer was never written."""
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
        self._opened = ExitStack()
        self._peak = 0.0
        self.sides = Sides()
        """The channels of the blocks that were read last."""
        self.duration_s: float | None = None
        """What the header says, where it says anything."""
        self.fault: VocalError | None = None
        try:
            file = self._opened.enter_context(_open(source)) if isinstance(source, Path) else source
            self._file = file if file.seekable() else self._spooled(file)
            self._read_header()
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def _spooled(self, pipe: BinaryIO) -> BinaryIO:
        """Many formats can't be read without seeking. The copy is on the disk, in a file with no name."""
        import tempfile

        try:
            copy = self._opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            while block := pipe.read(1 << 20):
                if copy.tell() + len(block) > MAX_PIPE_BYTES:
                    raise VocalError(
                        f"{self.name} is over the limit of {MAX_PIPE_BYTES / 1e9:g} GB for a pipe.",
                        "Give the recording as a file.",
                    )
                copy.write(block)
            copy.flush()
        except OSError as error:
            raise VocalError(
                f"Can't copy from the pipe into {tempfile.gettempdir()}: {error.strerror}.",
                "Give the recording as a file, or set TMPDIR to a folder with more room.",
            ) from error
        return copy

    def _read_header(self) -> None:
        import av

        size = self._file.seek(0, io.SEEK_END)
        self._file.seek(0)
        head = self._head = self._file.read(4096)
        if not head:
            raise VocalError(f"{self.name} is empty.", _AGAIN)
        if head.lstrip(b"\xef\xbb\xbf \r\n").startswith(_PLAYLISTS):
            raise VocalError(
                f"{self.name} is a playlist or other text, not audio.", "Give the recording itself."
            )
        sound = _sound_chunk(self._file)
        self._has_stale_length = head[:4] == b"RIFF" and _wav_goes_on(self._file, sound.stop, size)
        self._container = self._open_container()
        if not self._container.streams.audio:
            raise VocalError(f"{self.name} has no audio track.", "Give a file that has sound.")
        self._streams = self._choose_streams()
        # Writers that stream leave a huge placeholder for the length.
        if sound.stop > size and len(sound) < 0x7F00_0000:
            allowed_bytes = min(_SHORT_BY_S * (self._streams[0].bit_rate or 0) / 8, len(sound) / 5)
            if sound.stop - size > allowed_bytes:
                self._cut_off()
        lengths_s = [float(one.duration * one.time_base) for one in self._streams if one.duration]
        if lengths_s and not self._has_stale_length:
            self.duration_s = max(lengths_s)
        elif self._container.duration and not self._has_stale_length:
            self.duration_s = self._container.duration / av.time_base
        self._check_length(self.duration_s or 0)
        # Other containers estimate their length, or give that of their longest track.
        kind = self._container.format.name
        self._length_is_exact = (
            kind == "flac"
            or "m4a" in kind
            or (kind == "mp3" and size < _mp3_bytes(head))
            or ("webm" in kind and len(self._container.streams) == 1)
        )

    def _open_container(self) -> Any:
        import av

        # With no protocol allowed, no container can make FFmpeg open a URL or another file.
        options = {"protocol_whitelist": "none"} | ({"ignore_length": "1"} if self._has_stale_length else {})
        try:
            cursor = tracks.Cursor(self._file)
            container = av.open(cursor, "r", container_options=options, metadata_errors="ignore")
        except (av.FFmpegError, OSError, ValueError) as error:
            if self._head[4:8] == b"ftyp" or self._head.startswith((b"fLaC", b"OggS", b"RIFF", b"FORM")):
                raise self._damage(_AGAIN) from error
            raise VocalError(
                f"{self.name} is not audio, or is damaged.", "Give a recording such as WAV, MP3 or M4A."
            ) from error
        return self._opened.enter_context(container)

    def _has_sound(self, stream: Any) -> bool:
        with self._open_container() as container:
            return tracks.Track(container, stream.index, self._check_length).has_sound()

    def _choose_streams(self) -> list[Any]:
        """The default track, or if that is silent the first that is not, and then those that go with it."""
        default, streams = self._container.streams.best("audio"), list(self._container.streams.audio)
        if len(streams) == 1:
            return streams
        ranked = sorted(streams, key=lambda stream: stream.index != default.index)[:_MAX_TRACKS]
        main = next(filter(self._has_sound, ranked), ranked[0])
        chosen = [main, *(one for one in ranked if one is not main and tracks.plays_with(main, one))]
        if len(chosen) < len(streams):
            log.warning(
                "%s has %d audio tracks, and vocal reads %s. The rest are another language, a commentary, "
                "or past the first %d: export one to hear it.",
                self.name,
                len(streams),
                " and ".join(f"track {streams.index(one) + 1}" for one in chosen),
                _MAX_TRACKS,
            )
        else:
            log.info("%s has %d audio tracks, which are heard together.", self.name, len(streams))
        return chosen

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

    def blocks(self, rate_hz: int = SPEECH_RATE_HZ, *, keep_time: bool = True) -> Iterator[Samples]:
        """The sound as mono blocks of about half a second.

        With `keep_time`, a late start or a gap in the timestamps is silence, so times are a player's.
        """
        containers = [self._container, *(self._open_container() for _ in self._streams[1:])]
        read = [
            tracks.Track(container, stream.index, self._check_length)
            for container, stream in zip(containers, self._streams, strict=True)
        ]
        for block in (
            tracks.mixed(read, rate_hz, self.sides)
            if read[1:]
            else read[0].blocks(rate_hz, keep_time=keep_time, sides=self.sides)
        ):
            self._peak = max(self._peak, peak(block))
            yield block
        position_s, skipped_s = max(one.position_s for one in read), max(one.skipped_s for one in read)
        broke_off = any(one.broke_off for one in read)
        if not position_s and (skipped_s or broke_off):
            raise VocalError(f"{self.name} is damaged: none of its audio can be decoded.", _AGAIN)
        end_s = max(position_s, *(one.last_timestamp_s for one in read))
        if broke_off or (self._length_is_exact and end_s < (self.duration_s or 0) * 0.98 - _SHORT_BY_S):
            self._cut_off()
        if not position_s:
            raise VocalError(f"{self.name} is empty: it has a header and no sound.", _AGAIN)
        if skipped_s > tracks.SHORTEST_GAP_S:
            log.warning("%s is damaged: %.1f s of it could not be decoded.", self.name, skipped_s)

    def report_no_words(self) -> None:
        """Say why a recording that has been read to its end gave an empty transcript."""
        if self._peak < tracks.SILENT_PEAK:
            why = "it is silent. Check the microphone that it was recorded from"
        else:
            why = "it has sound, which may be music, noise, or a language that needs --language"
        log.warning("No speech was found in %s: %s.", self.name, why)


def _open(path: Path) -> BinaryIO:
    if path.is_dir():
        raise VocalError(f"{path} is a folder.", "Give the audio files in it.")
    try:
        return path.open("rb")
    except OSError as error:
        raise VocalError(f"Can't read {path}: {error.strerror}.", "Check the path.") from error


def _sound_chunk(file: BinaryIO) -> range:
    """The bytes in which a WAV or an AIFF says that its sound is. Empty for any other file."""
    file.seek(0)
    kind = file.read(12)[:4]
    order: Literal["little", "big"] = "little" if kind == b"RIFF" else "big"
    for _ in range(100 if kind in (b"RIFF", b"FORM") else 0):
        name, length = file.read(4), int.from_bytes(file.read(4), order)
        if name in (b"data", b"SSND"):
            return range(file.tell(), file.tell() + length)
        file.seek(length + length % 2, io.SEEK_CUR)
    return range(0)


def _mp3_bytes(head: bytes) -> int:
    """How long an MP3 says that it is, or 0. Where more follows, as in joined files, FFmpeg guesses."""
    found = re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", head, re.DOTALL)
    return found.start() + int.from_bytes(found[1]) if found else 0


def _wav_goes_on(file: BinaryIO, end: int, size: int) -> bool:
    """Whether sound follows the `end` that a WAV declares, as when its recorder was killed."""
    if not end:
        return False
    end = file.seek(min(size, end + end % 2))
    after = file.read(8)
    fits = end + int.from_bytes(after[4:], "little") <= size
    is_chunk = fits and re.match(rb"(?!RIFF)[\w ]{4}", after)
    return len(after) == 8 and not is_chunk and not after.startswith((b"ID3", b"TAG"))
