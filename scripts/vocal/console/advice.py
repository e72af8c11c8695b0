"""The pace that suits a recording, or why the user's own wait should stay."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_MARGIN_S = 0.2
"""A pace that came closer than this to cutting in would do so on another day."""
_LONGEST_WAIT_S = 30


@dataclass
class Lane:
    """How one way of ending a turn fares. Times count from the start of the recording."""

    name: str
    start_s: float | None = None
    speech_end_s: float | None = None
    ended_s: float | None = None
    reason: str | None = None
    """pause, limit or timeout. None where the turn never ended."""
    cut_off: bool = False
    """Words came after the turn had ended."""
    margin_s: float | None = None
    """The least wait that was left when the speaker went on."""
    text: str = ""

    @property
    def hears_out(self) -> bool:
        """With time to spare at every pause."""
        return not self.cut_off and (self.margin_s is None or self.margin_s >= _MARGIN_S)


def _own_verdict(lane: Lane) -> str:
    if lane.cut_off:
        return f"Your {lane.name} cuts you off."
    if not lane.hears_out:
        return f"Your {lane.name} only just hears you out."
    if not lane.reason:
        return "Your end word never cuts in, but this recording does not end with it."
    return f"Your {lane.name} hears you out."


def wait_that_works_s(lanes: Sequence[Lane], longest_pause_s: float, own: Sequence[Lane] = ()) -> int | None:
    """A fixed wait that hears the speaker out, where no pace does and nothing of their own does either."""
    wait_s = math.ceil(longest_pause_s + 2 * _MARGIN_S)
    is_needed = all(not lane.hears_out and lane.reason == "pause" for lane in (*lanes, *own[-1:]))
    return wait_s if is_needed and wait_s <= _LONGEST_WAIT_S else None


def recommend(
    lanes: Sequence[Lane], longest_pause_s: float, own: Sequence[Lane] = ()
) -> tuple[str | None, str]:
    """A pace and the reason for it. `lanes` are the paces, quickest first, and `own` what replaces them."""
    if lanes[0].reason == "timeout" and lanes[0].cut_off:
        return None, "vocal gave up before you began. Raise the time to begin, to compare the paces."
    if not any(lane.text for lane in lanes):
        return None, "No speech was heard. Check the level meter, and record again."
    if any(lane.reason == "limit" for lane in lanes):
        return None, "The limit on a turn's length cut in first. Raise it to compare the paces."
    if not longest_pause_s:
        pace = None if own else "normal"
        return pace, "You never paused, so this says little. Record again, and stop to think halfway."
    pause, yours = f"your pauses of up to {longest_pause_s:.1f} s", [_own_verdict(lane) for lane in own]
    close = next((lane for lane in lanes if not lane.cut_off and not lane.hears_out), None)
    if best := next((lane for lane in lanes if lane.hears_out), None):
        why = f"It is the quickest pace that waits out {pause}."
        if close and lanes.index(close) < lanes.index(best):
            why = f"It waits out {pause}. {close.name.title()} did too, but only just."
        return best.name, " ".join([why, *yours])
    if own and own[-1].hears_out:
        step = "Keep what you have."
    elif wait_s := wait_that_works_s(lanes, longest_pause_s, own):
        step = f"A fixed wait of {wait_s} s would hear you out, and so would an end word."
    else:
        step = "Set an end word, which waits however long you pause."
    why = f"No pace waits out {pause}."
    if close:
        why = (
            f"{close.name.title()} waited out {pause} with only {close.margin_s:.2f} s to spare, "
            "so it would cut you off on another day."
        )
    return None, " ".join([why, *yours, step])
