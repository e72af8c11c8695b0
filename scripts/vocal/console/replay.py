"""One recording through the real turn logic at each pace, and the pace that suits it."""

import dataclasses
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np

from vocal import progress
from vocal.audio.files import Recording
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, peak, silence
from vocal.audio.vad import FRAME, Vad
from vocal.console.draft import Call
from vocal.console.loaded import engines
from vocal.providers import registry
from vocal.providers.base import Transcriber, Transcript
from vocal.session import alone
from vocal.session.driver import Driver
from vocal.session.links.file import FileLink
from vocal.settings import Settings
from vocal.settings.model import PACES
from vocal.turn import events
from vocal.turn.endpoint import Endpointer
from vocal.turn.rules import Rules

MAX_REPLAY_S = 120
_AFTER = count(31)
"""Silence added to the recording: enough for the longest wait that can be set."""
_PAUSE_S = 0.3
"""A shorter gap is a breath, and tests no pace."""
_MARGIN_S = 0.2
"""A pace that came closer than this to cutting in would do so on another day."""
_BARS = 240
_REMEMBERED = 2000
_transcripts: OrderedDict[object, Transcript] = OrderedDict()
_remembering = threading.Lock()


class _Remembering:
    """Recognises each stretch once, so that another pace or a redraw costs no time or credit."""

    def __init__(self, engine: Transcriber, key: str) -> None:
        self._engine = engine
        self._key = key
        self.model_id, self.load, self.check = engine.model_id, engine.load, engine.check
        self.failure: Exception | None = None
        """The driver carries on after a failure, which would draw a wait that is not the pace's own."""

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        key = (self._key, tuple(terms), timestamps, hashlib.sha256(samples.tobytes()).digest())
        with _remembering:
            if key not in _transcripts:
                try:
                    _transcripts[key] = self._engine.transcribe(samples, terms=terms, timestamps=timestamps)
                except Exception as error:
                    self.failure = error
                    raise
                if len(_transcripts) > _REMEMBERED:
                    _transcripts.popitem(last=False)
            return _transcripts[key]


@dataclass
class Lane:
    """How one way of ending a turn fares. Times count from the start of the recording."""

    name: str
    start_s: float | None = None
    speech_end_s: float | None = None
    ended_s: float | None = None
    reason: str | None = None
    cut_off: bool = False
    """Words came after the turn had ended."""
    margin_s: float | None = None
    """The least wait that was left when the speaker went on."""
    text: str = ""


def _seconds(position: int) -> float:
    return position / SPEECH_RATE_HZ


def _lane(name: str, samples: Samples, engine: _Remembering, settings: Settings) -> Lane:
    lane, left = Lane(name), None
    rules = Rules.of(settings, billed=registry.provider("stt", settings).remote)

    def on_event(event: events.Event) -> None:
        if isinstance(event, events.Heard) and lane.reason:
            lane.cut_off = True
        elif isinstance(event, events.Ended) and not lane.reason and event.reason != "asked":
            lane.reason, lane.ended_s = event.reason, _seconds(driver.machine.position)

    link, ears = FileLink(join([samples, silence(_AFTER)])), alone.ears(settings, engine)
    with (
        Driver(link, dataclasses.replace(rules, max_wait_s=None), ears, on_event=on_event) as driver,
        progress.task(f"Replaying: {name}", _seconds(len(samples)), "seconds") as update,
    ):
        driver.keeps_lost_audio, endpointer = False, driver.machine.endpointer
        driver.begin()
        while not lane.cut_off and (endpointer.start is not None or endpointer.position <= len(samples)):
            turn = driver.step()
            if engine.failure:
                raise engine.failure
            update(_seconds(min(endpointer.position, len(samples))))
            if turn:
                lane.text = lane.text or turn.text
                driver.begin()
            elif endpointer.start is not None and not lane.reason:
                lane.start_s, lane.speech_end_s = _seconds(endpointer.start), _seconds(endpointer.speech_end)
                if left is not None and endpointer.wait is None:
                    lane.margin_s = min(_seconds(left), lane.margin_s or float("inf"))
                    left = None
                left = endpointer.remaining or left
    return lane


def _speech(samples: Samples, settings: Settings) -> list[list[float]]:
    """What the endpointer takes for speech, as starts and ends."""
    endpointer = Endpointer(Rules.of(settings))
    spans: list[list[float]] = []
    whole = join([samples, silence(FRAME - len(samples) % FRAME)])
    for probability in Vad().probabilities(whole):
        voiced = endpointer.voiced
        endpointer.feed(probability)
        if gained := endpointer.voiced - voiced:
            start_s, end_s = _seconds(endpointer.position - gained), _seconds(endpointer.position)
            if spans and start_s - spans[-1][1] < _PAUSE_S:
                spans[-1][1] = end_s
            else:
                spans.append([start_s, end_s])
    return spans


def recommend(lanes: Sequence[Lane], longest_pause_s: float) -> tuple[str | None, str]:
    """A pace and the reason for it. `lanes` are the paces, quickest first."""
    if not any(lane.text for lane in lanes):
        return None, "No speech was heard. Check the level meter, and record again."
    if any(lane.reason == "limit" for lane in lanes):
        return None, "The limit on a turn's length cut in first. Raise it to compare the paces."
    if not longest_pause_s:
        return "normal", "You never paused, so this says little. Record again, and stop to think halfway."
    pause = f"your pauses of up to {longest_pause_s:.1f} s"
    whole = [lane for lane in lanes if not lane.cut_off]
    if not whole:
        return lanes[-1].name, f"Even that cuts into {pause}. Set an end word or a fixed wait."
    best = next((lane for lane in whole if lane.margin_s is None or lane.margin_s >= _MARGIN_S), whole[-1])
    if best is not whole[0]:
        return best.name, f"It waits out {pause}. {whole[0].name.title()} did too, but only just."
    return best.name, f"It is the quickest pace that waits out {pause}."


def replay(call: Call, file: BinaryIO, name: str) -> dict[str, Any]:
    settings = call.settings("stt")
    with Recording(file, name=name, limit_s=MAX_REPLAY_S) as recording:
        samples = join(recording.blocks())
    engine = _Remembering(engines.transcriber(settings), engines.key("stt", settings))
    adaptive = dataclasses.replace(settings, trailing_silence_s=None, end_word=None)
    lanes = [_lane(pace, samples, engine, adaptive.replace(pace=pace)) for pace in PACES]
    speech = _speech(samples, settings)
    gaps_s = [after[0] - before[1] for before, after in pairwise(speech)]
    pace, why = recommend(lanes, max(gaps_s, default=0.0))
    if settings != adaptive:
        lanes.append(_lane("end word" if settings.end_word else "fixed wait", samples, engine, settings))
    return {
        "durationS": _seconds(len(samples)),
        "peaks": [round(peak(part), 4) for part in np.array_split(samples, _BARS)],
        "speech": speech,
        "lanes": [
            {
                "name": lane.name,
                "startS": lane.start_s,
                "speechEndS": lane.speech_end_s,
                "endedS": lane.ended_s,
                "reason": lane.reason,
                "cutOff": lane.cut_off,
                "text": lane.text,
            }
            for lane in lanes
        ],
        "recommended": pace,
        "why": why,
    }
