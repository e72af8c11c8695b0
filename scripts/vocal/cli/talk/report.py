"""A turn's result, as an agent reads it."""

import json
import logging
import sys
from typing import Any

from vocal.cli import runner
from vocal.errors import VocalError
from vocal.turn.result import Turn

log = logging.getLogger(__name__)
_MARKERS = {"speech": "input", "truncated": "input", "silence": "silence", "stop": "stopped"}


def as_json(turn: Turn, began: float = runner.STARTED_AT) -> dict[str, Any]:
    first_audio_s = max(0, turn.sounded_at - began) if turn.sounded_at else 0
    parts_s = {"first_audio": first_audio_s, "endpointing": turn.endpointing_s, "stt": turn.stt_s}
    return {
        "outcome": turn.outcome,
        "text": turn.text,
        "raw_text": turn.raw_text,
        "arrived": turn.arrived,
        **({"replaces": turn.replaces} if turn.replaces else {}),
        "interrupted": turn.interrupted,
        "spoken": turn.spoken,
        "unspoken": turn.unspoken,
        "half_duplex": turn.half_duplex,
        "latency_ms": {part: round(1000 * seconds) for part, seconds in parts_s.items()},
        **({"notes": turn.notes} if turn.notes else {}),
    }


def notes(turn: Turn) -> list[str]:
    found = []
    if turn.text and turn.arrived == "continuation":
        found.append(f"continuation: the user went on. This is all of it, in place of: {turn.replaces}")
    elif turn.text and turn.arrived == "meanwhile":
        found.append("meanwhile: the user said this since your last turn.")
    if turn.outcome == "truncated":
        found.append("truncated: the time limit cut the speaker off.")
    if turn.unspoken:
        found.append(f"{'interrupted' if turn.interrupted else 'silenced'}. Not spoken: {turn.unspoken}")
    return found + turn.notes


def text(turn: Turn) -> str:
    marker = _MARKERS[turn.outcome]
    return f"[voice-{marker}]" + (f"\n{turn.text}" if marker == "input" else "")


def failure_text(message: str, fix: str, heard: str = "") -> str:
    return f"[voice-error]\n{message} {fix}" + (f"\nHeard so far: {heard}" if heard else "")


def result(turn: Turn, to_json: bool) -> None:
    print(json.dumps(as_json(turn)) if to_json else text(turn))
    sys.stdout.flush()
    # Plain stdout is the transcript alone. An agent sees these lines too.
    for note in [] if to_json else notes(turn):
        log.warning("%s", note)


def failure(error: VocalError, to_json: bool) -> int:
    turn: Turn = getattr(error, "turn", Turn())
    if to_json:
        print(json.dumps(as_json(turn) | {"outcome": "error", "error": error.message, "fix": error.fix}))
    else:
        print(failure_text(error.message, error.fix, turn.text))
    sys.stdout.flush()
    return runner.report(error)
