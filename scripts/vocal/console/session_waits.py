"""A recording in a session, where a short wait sends the words and a careful one lets the agent act."""

import copy
from dataclasses import dataclass
from typing import Any

from vocal.audio.samples import SPEECH_RATE_HZ
from vocal.turn.endpoint import Endpointer
from vocal.turn.rules import Rules


@dataclass
class Pause:
    """The turn as it stood at one silence, with the words up to there."""

    endpointer: Endpointer
    until: int | None = None
    """Where the speaker went on."""


def waits(pauses: list[Pause], rules: Rules) -> list[dict[str, Any]]:
    """Both waits at each pause, up to the first in which the agent may act. Times count from the start."""
    found = []
    for pause in pauses:
        endpointer = copy.copy(pause.endpointer)
        endpointer.rules = rules
        endpointer.hear(endpointer.heard)
        assert endpointer.wait is not None
        sends = endpointer.speech_end + endpointer.wait
        acts = max(sends, endpointer.speech_end + endpointer.sure_after)
        positions = {"fromS": endpointer.speech_end, "sendsS": sends, "actsS": acts, "untilS": pause.until}
        found.append({name: at and at / SPEECH_RATE_HZ for name, at in positions.items()})
        if pause.until is None or acts <= pause.until:
            break
    return found
