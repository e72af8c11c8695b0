"""Recordings of any length: cut at pauses into windows, in constant memory, skipping what isn't speech."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from vocal import progress
from vocal.audio.channels import Sides
from vocal.audio.files import Recording
from vocal.audio.samples import SPEECH_RATE_HZ, Framer, Samples, count, join, peak, silence
from vocal.audio.vad import FRAME, SPEECH_OFF, SPEECH_ON, Vad
from vocal.errors import UsageError
from vocal.providers import missed
from vocal.providers.base import Follower, Segment, Transcriber, Transcript, Word, WordTimer
from vocal.providers.missed import Window

Timed = TypeVar("Timed", Segment, Word)
_WINDOW = count(24) // FRAME
_EARLIEST_CUT = count(10) // FRAME
_LONG_PAUSE = count(3) // FRAME
_PAD = count(0.4) // FRAME
_LEAST_SPEECH = 3
_ONE_WORD = count(2) // FRAME
_LEAST_LULL = count(0.8) // FRAME
_FAINT = 0.25
"""Of the level of the speech before it."""


def _frames(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, float]]:
    """Each frame with its speech probability, which is taken at a level that the VAD can hear."""
    # Its noise is amplified too, and a fresh state would take that for speech.
    vad, framer, level = Vad(renews=False), Framer(FRAME), 0.0
    for block in chain(blocks, [silence(_PAD * FRAME)]):
        if frames := framer.feed(block):
            samples = join(frames)
            level = max(peak(samples), level * 0.98 ** (len(samples) / SPEECH_RATE_HZ), 1e-5)
            yield from zip(frames, vad.probabilities(samples * np.float32(max(1, 0.1 / level))), strict=True)


def _with_faint_speech(heard: Iterable[tuple[Samples, float]]) -> Iterator[tuple[Samples, float]]:
    """A VAD that has grown used to a loud speaker misses a faint one, so it hears each lull again alone."""
    lull: list[tuple[Samples, float]] = []
    level = 0.0

    def again() -> Iterator[tuple[Samples, float]]:
        if len(lull) >= _LEAST_LULL and missed.is_speech(
            found := missed.speech(join(frame for frame, _ in lull))
        ):
            lull[:] = zip((frame for frame, _ in lull), found.tolist(), strict=True)
        yield from lull
        lull.clear()

    for frame, probability in heard:
        if probability < SPEECH_ON and 0 < peak(frame) < _FAINT * level:
            lull.append((frame, probability))
            if len(lull) >= 2 * _LONG_PAUSE:
                yield from again()
        else:
            yield from again()
            level = max(peak(frame), 0.999 * level) if probability >= SPEECH_ON else level
            yield frame, probability
    yield from again()


def _best_cut(probabilities: list[float]) -> int:
    """The middle of the quietest half second."""
    width = 15
    smoothed = np.convolve(probabilities[_EARLIEST_CUT:], np.hanning(width), "valid")
    return _EARLIEST_CUT + int(smoothed.argmin()) + width // 2


def windows(blocks: Iterable[Samples], *, trusts_engine: bool = False) -> Iterator[Window]:
    """Stretches that hold speech.

    The VAD misses some lone words, so with `trusts_engine` a recording that short is given whole.
    """
    blocks = iter(blocks)
    head: list[Samples] = []
    while trusts_engine and sum(map(len, head)) <= _ONE_WORD * FRAME:
        if (block := next(blocks, None)) is None:
            yield from [Window(0.0, join(head), silence(0))] * bool(peak(join(head)))
            return
        head.append(block)
    blocks = chain(head, blocks)
    frames: list[Samples] = []
    probabilities: list[float] = []
    first = quiet = 0
    continues = False

    def take(length: int, *, is_cut: bool = False) -> Iterator[Window]:
        nonlocal first, continues
        heard = np.array(probabilities[:length])
        if (heard >= SPEECH_ON).sum() >= _LEAST_SPEECH:
            speech = np.flatnonzero(heard >= SPEECH_OFF)
            # A cut falls where the VAD heard least, which may be a quiet speaker. Nothing is trimmed there.
            start = 0 if continues else max(0, speech[0] - _PAD)
            end = length if is_cut else min(length, speech[-1] + 1 + _PAD)
            yield Window(
                float((first + start) * FRAME / SPEECH_RATE_HZ), join(frames[start:end]), heard[start:end]
            )
        del frames[:length], probabilities[:length]
        first, continues = first + length, is_cut

    for frame, probability in _with_faint_speech(_frames(blocks)):
        frames.append(frame)
        probabilities.append(probability)
        quiet = quiet + 1 if probability < SPEECH_OFF else 0
        if quiet >= _LONG_PAUSE or (quiet >= len(frames) > 2 * _PAD and not continues):
            yield from take(len(frames) - _PAD)
            quiet = _PAD
        elif len(frames) >= _WINDOW:
            yield from take(_best_cut(probabilities), is_cut=True)
    yield from take(len(frames))


def _heard(
    found: Iterable[Window], hear: Callable[[Samples], Transcript], sides: Sides | None, at_once: int
) -> Iterator[tuple[Window, Transcript]]:
    """In order. The next window is read and cut while the engine has those before it."""
    jobs: deque[tuple[Window, Future[list[Transcript]]]] = deque()
    workers = ThreadPoolExecutor(at_once, "longform")

    def oldest() -> Iterator[tuple[Window, Transcript]]:
        window, job = jobs.popleft()
        return ((window, part) for part in job.result() if part.text)

    try:
        for window in found:
            apart = sides.between(window.start_s, len(window.samples)) if sides else []
            jobs.append((window, workers.submit(copy_context().run, missed.everything, window, apart, hear)))
            if len(jobs) > at_once:
                yield from oldest()
        while jobs:
            yield from oldest()
    finally:
        workers.shutdown(wait=False, cancel_futures=True)


def transcribe_blocks(
    blocks: Iterable[Samples],
    transcriber: Transcriber,
    terms: Sequence[str] = (),
    *,
    timestamps: bool = False,
    word_times: bool = False,
    sides: Sides | None = None,
) -> Transcript:
    """Always with segments: phrases if `timestamps`, else one for each window. With words if `word_times`."""
    segments: list[Segment] = []
    words: list[Word] = []
    language, length = None, 0

    def counted() -> Iterator[Samples]:
        nonlocal length
        for block in blocks:
            length += len(block)
            yield block

    hear: Callable[[Samples], Transcript] = partial(
        transcriber.transcribe, terms=terms, timestamps=timestamps or word_times
    )
    if word_times and isinstance(transcriber, WordTimer):
        hear = partial(transcriber.time_words, terms=terms)
    # Parts of a pass use one core only, and a second pass fills the others meanwhile.
    at_once = 2 if isinstance(transcriber, Follower) else 1
    for window, part in _heard(
        windows(counted(), trusts_engine=isinstance(transcriber, Follower)), hear, sides, at_once
    ):
        if word_times and not part.words:
            raise UsageError(
                f"{transcriber.model_id} does not say when each word was spoken.",
                "Leave the words' times out, or use another model or the local provider.",
            )
        language = language or part.language
        # The last window is padded beyond the recording's end.
        end_s, whole = length / SPEECH_RATE_HZ, Segment(0, len(window.samples) / SPEECH_RATE_HZ, part.text)
        segments += (_placed(segment, window.start_s, end_s) for segment in part.segments or [whole])
        words += (_placed(word, window.start_s, end_s) for word in part.words if word_times)
    # Where two people talk at once, each one's sentence stays whole, in the order in which they began.
    segments.sort(key=lambda segment: segment.start_s)
    words.sort(key=lambda word: word.start_s)
    return Transcript(
        " ".join(segment.text for segment in segments), tuple(segments), language, words=tuple(words)
    )


def _placed(part: Timed, by_s: float, end_s: float) -> Timed:
    start_s, stop_s = (round(min(by_s + at_s, end_s), 3) for at_s in (part.start_s, part.end_s))
    return replace(part, start_s=start_s, end_s=stop_s)


def transcribe(
    recording: Recording,
    transcriber: Transcriber,
    terms: Sequence[str] = (),
    *,
    timestamps: bool = False,
    word_times: bool = False,
) -> Transcript:
    """A whole recording, with progress. Afterwards its `duration_s` is exact."""

    def blocks(update: progress.Update) -> Iterator[Samples]:
        done_s = 0.0
        for block in recording.blocks():
            yield block
            update(done_s := done_s + len(block) / SPEECH_RATE_HZ)
        recording.duration_s = done_s

    with progress.task(f"Transcribing {recording.name}", recording.duration_s, "seconds") as update:
        heard = transcribe_blocks(
            blocks(update),
            transcriber,
            terms,
            timestamps=timestamps,
            word_times=word_times,
            sides=recording.sides,
        )
    if not heard.text:
        recording.report_no_words()
    return heard


def quietest(samples: Samples) -> int:
    """The best place to cut speech that is too long for one window."""
    return FRAME * _best_cut(Vad().probabilities(samples[: len(samples) - len(samples) % FRAME]))
