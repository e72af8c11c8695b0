"""One recording through the real turn logic at each pace."""

import copy
import dataclasses
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np

from vocal import progress
from vocal.audio.files import Recording
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, peak, silence
from vocal.audio.vad import FRAME, Vad
from vocal.console import learnt
from vocal.console.advice import Lane, recommend, wait_that_works_s
from vocal.console.draft import Call
from vocal.console.loaded import engines
from vocal.console.remembering import Remembering
from vocal.console.session_waits import Pause, waits
from vocal.hearing import changeover
from vocal.hearing.utterance import Recognizer
from vocal.providers import registry
from vocal.session import alone
from vocal.session.conversation import Conversation
from vocal.session.links.file import FileLink
from vocal.settings import Settings
from vocal.settings.model import PACES
from vocal.turn import commands
from vocal.turn.endpoint import Endpointer
from vocal.turn.result import Turn
from vocal.turn.rules import Rules

MAX_REPLAY_S = 120
_AFTER = count(31)
"""Silence added to the recording: enough for the longest wait that can be set."""
_PAUSE_S = 0.3
"""A shorter gap is a breath, and tests no pace."""
_BARS = 240


def _seconds(position: int) -> float:
    return position / SPEECH_RATE_HZ


def _rules(settings: Settings, *, stays_open: bool = False) -> Rules:
    return Rules.of(settings, billed=registry.provider("stt", settings).remote, stays_open=stays_open)


@contextmanager
def _replaying(
    name: str, samples: Samples, engine: Remembering, settings: Settings, rules: Rules
) -> Iterator[tuple[Conversation, Callable[[], Turn | None]]]:
    """A conversation with an open turn on the recording, and a function that takes one step."""
    link = FileLink(join([samples, silence(_AFTER)]))
    recognizer = Recognizer(engine, alone.names(settings), keeps_lost_audio=False)
    with (
        Conversation.over(link, rules, recognizer) as conversation,
        progress.task(f"Replaying: {name}", _seconds(len(samples)), "seconds") as update,
    ):

        def step() -> Turn | None:
            turn = conversation.step()
            if engine.failure:
                raise engine.failure
            update(_seconds(min(conversation.floor.position, len(samples))))
            return turn

        conversation.begin()
        yield conversation, step


def _lane(name: str, samples: Samples, engine: Remembering, settings: Settings) -> Lane:
    lane, left, rules = Lane(name), None, _rules(settings)

    def on_event(event: commands.Command) -> None:
        reason: str | None = None
        if isinstance(event, commands.WordsSoFar) and lane.reason:
            lane.cut_off = True
        elif isinstance(event, commands.Ended) and event.reason != "asked":
            reason = event.reason
        elif isinstance(event, commands.Closed) and event.timed_out:
            reason = "timeout"
        if reason and not lane.reason:
            lane.reason, lane.ended_s = reason, _seconds(conversation.floor.position)

    with _replaying(name, samples, engine, settings, rules) as (conversation, step):
        conversation.loop.subscribers.append(on_event)
        endpointer = conversation.floor.endpointer
        while not lane.cut_off and (
            conversation.is_hearing or endpointer.start is not None or endpointer.position <= len(samples)
        ):
            if turn := step():
                lane.text = lane.text or turn.text
                # It listens on, only to learn whether words were lost.
                conversation.begin(rules=dataclasses.replace(rules, max_wait_s=None))
            elif endpointer.start is not None and not lane.reason:
                lane.start_s, lane.speech_end_s = _seconds(endpointer.start), _seconds(endpointer.speech_end)
                if left is not None and endpointer.wait is None:
                    lane.margin_s = min(_seconds(left), math.inf if lane.margin_s is None else lane.margin_s)
                    left = None
                left = endpointer.remaining or left
    return lane


def _pauses(samples: Samples, engine: Remembering, settings: Settings) -> list[Pause]:
    """Every pause of the recording taken as one utterance, which is how a session joins what follows one."""
    pauses: list[Pause] = []
    endless = dataclasses.replace(
        _rules(settings),
        end_word=None,
        fixed_wait_s=2 * MAX_REPLAY_S,
        max_wait_s=None,
        max_duration_s=2 * MAX_REPLAY_S,
    )

    def on_event(event: commands.Command) -> None:
        if isinstance(event, commands.WordsSoFar):
            pauses.append(Pause(copy.copy(endpointer)))

    with _replaying("a session", samples, engine, settings, endless) as (conversation, step):
        conversation.loop.subscribers.append(on_event)
        endpointer = conversation.floor.endpointer
        while endpointer.position <= len(samples) + count(1):
            step()
            if pauses and not pauses[-1].until and endpointer.speech_end > pauses[-1].endpointer.speech_end:
                pauses[-1].until = endpointer.position
    return pauses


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


def replay(call: Call, file: BinaryIO, name: str) -> dict[str, Any]:
    settings = learnt.expected(call.settings("stt"))
    with Recording(file, name=name, limit_s=MAX_REPLAY_S) as recording:
        samples = join(recording.blocks())
    hearing = changeover.now(engines.transcriber(settings))
    engine = Remembering(hearing, f"{engines.key('stt', settings)} {hearing.model_id}")
    adaptive = dataclasses.replace(settings, trailing_silence_s=None, end_word=None)
    paces = {pace: adaptive.replace(pace=pace) for pace in PACES}
    own = {}  # Weakest first: an end word replaces a fixed wait.
    if settings.trailing_silence_s:
        own["fixed wait"] = dataclasses.replace(settings, end_word=None)
    if settings.end_word:
        own["end word"] = settings
    lanes = [_lane(name, samples, engine, chosen) for name, chosen in (paces | own).items()]
    speech = _speech(samples, settings)
    gaps_s = [after[0] - before[1] for before, after in pairwise(speech)]
    findings = lanes[: len(paces)], max(gaps_s, default=0.0), lanes[len(paces) :]
    pace, why = recommend(*findings)
    # A fixed wait or an end word is the same in a session, and so are the time to begin and the limit.
    in_session = {lane.name for lane in lanes[: len(paces)] if lane.reason == "pause"}
    pauses = _pauses(samples, engine, settings) if in_session else []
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
                "session": waits(pauses, _rules(paces[lane.name], stays_open=True))
                if lane.name in in_session
                else [],
            }
            for lane in lanes
        ],
        "recommended": pace,
        "why": why,
        "fixedWaitS": wait_that_works_s(*findings),
    }
