"""Recordings of any length: cut at pauses into windows, in constant memory, skipping what isn't speech."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from vocal import progress
from vocal.audio.files import Recording
from vocal.audio.samples import SPEECH_RATE_HZ, Framer, Samples, count, join, peak, silence
from vocal.audio.vad import FRAME, SPEECH_OFF, SPEECH_ON, Vad
from vocal.providers.base import Segment, Transcriber, Transcript

_WINDOW = count(24) // FRAME
_EARLIEST_CUT = count(10) // FRAME
_LONG_PAUSE = count(3) // FRAME
_PAD = count(0.4) // FRAME
_LEAST_SPEECH = 3


def _frames(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, float]]:
    """Each frame with its speech probability, which is taken at a level that the VAD can hear."""
    # Its noise is amplified too, and a fresh state would take that for speech.
    vad, framer, level = Vad(renews=False), Framer(FRAME), 0.0
    for block in chain(blocks, [silence(_PAD * FRAME)]):
        if frames := framer.feed(block):
            samples = join(frames)
            level = max(peak(samples), level * 0.98 ** (len(samples) / SPEECH_RATE_HZ), 1e-5)
            yield from zip(frames, vad.probabilities(samples * np.float32(max(1, 0.1 / level))), strict=True)


def _best_cut(probabilities: list[float]) -> int:
    """The middle of the quietest half second."""
    width = 15
    smoothed = np.convolve(probabilities[_EARLIEST_CUT:], np.hanning(width), "valid")
    return _EARLIEST_CUT + int(smoothed.argmin()) + width // 2


def windows(blocks: Iterable[Samples]) -> Iterator[tuple[float, Samples]]:
    """Stretches that hold speech, each with its start in seconds."""
    frames: list[Samples] = []
    probabilities: list[float] = []
    first = quiet = 0
    continues = False

    def take(length: int, *, is_cut: bool = False) -> Iterator[tuple[float, Samples]]:
        nonlocal first, continues
        heard = np.array(probabilities[:length])
        if (heard >= SPEECH_ON).sum() >= _LEAST_SPEECH:
            speech = np.flatnonzero(heard >= SPEECH_OFF)
            # A cut falls where the VAD heard least, which may be a quiet speaker. Nothing is trimmed there.
            start = 0 if continues else max(0, speech[0] - _PAD)
            end = length if is_cut else min(length, speech[-1] + 1 + _PAD)
            yield float((first + start) * FRAME / SPEECH_RATE_HZ), join(frames[start:end])
        del frames[:length], probabilities[:length]
        first, continues = first + length, is_cut

    for frame, probability in _frames(blocks):
        frames.append(frame)
        probabilities.append(probability)
        quiet = quiet + 1 if probability < SPEECH_OFF else 0
        if quiet >= _LONG_PAUSE or (quiet >= len(frames) > 2 * _PAD and not continues):
            yield from take(len(frames) - _PAD)
            quiet = _PAD
        elif len(frames) >= _WINDOW:
            yield from take(_best_cut(probabilities), is_cut=True)
    yield from take(len(frames))


def transcribe_blocks(
    blocks: Iterable[Samples],
    transcriber: Transcriber,
    terms: Sequence[str] = (),
    *,
    timestamps: bool = False,
) -> Transcript:
    """Always with segments: phrases if `timestamps`, else one for each window."""
    segments: list[Segment] = []
    language, length = None, 0

    def counted() -> Iterator[Samples]:
        nonlocal length
        for block in blocks:
            length += len(block)
            yield block

    for start_s, samples in windows(counted()):
        part = transcriber.transcribe(samples, terms=terms, timestamps=timestamps)
        if part.text:
            language = language or part.language
            for found in part.segments or [Segment(0, len(samples) / SPEECH_RATE_HZ, part.text)]:
                # The last window is padded beyond the recording's end.
                end_s = length / SPEECH_RATE_HZ
                times = (round(min(start_s + at_s, end_s), 3) for at_s in (found.start_s, found.end_s))
                segments.append(Segment(next(times), next(times), found.text))
    return Transcript(" ".join(segment.text for segment in segments), tuple(segments), language)


def transcribe(
    recording: Recording, transcriber: Transcriber, terms: Sequence[str] = (), *, timestamps: bool = False
) -> Transcript:
    """A whole recording, with progress. Afterwards its `duration_s` is exact."""

    def blocks(update: progress.Update) -> Iterator[Samples]:
        done_s = 0.0
        for block in recording.blocks():
            yield block
            update(done_s := done_s + len(block) / SPEECH_RATE_HZ)
        recording.duration_s = done_s

    with progress.task(f"Transcribing {recording.name}", recording.duration_s, "seconds") as update:
        heard = transcribe_blocks(blocks(update), transcriber, terms, timestamps=timestamps)
    if not heard.text:
        recording.report_no_words()
    return heard


def quietest(samples: Samples) -> int:
    """The best place to cut speech that is too long for one window."""
    return FRAME * _best_cut(Vad().probabilities(samples[: len(samples) - len(samples) % FRAME]))
