"""Whether a run passes its unit's checkpoint. It is worked out from the stored rows each time."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from vocal.tutor.sittings import Attempt
from vocal.tutor.units import Checkpoint

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Decision:
    status: Literal["passed", "failed", "provisional", "undecided"]
    score: float | None
    """The mean over the checkpoint's activities that have a score."""
    pass_score: float
    min_score: float
    pending: list[str]
    missing: list[str]
    below_min: list[str]


def decide(checkpoint: Checkpoint, attempts: Sequence[Attempt]) -> Decision:
    counted = [attempt for attempt in attempts if attempt.activity.id in checkpoint.activities]
    scores = {attempt.activity.id: attempt.score for attempt in counted if attempt.score is not None}
    pending = [attempt.activity.id for attempt in counted if attempt.status == "pending_llm"]
    missing = [name for name in checkpoint.activities if name not in scores and name not in pending]
    low = [name for name, score in scores.items() if score + _ROUNDING < checkpoint.min_score]
    mean = fmean(scores.values()) if scores else None
    passes = mean is not None and mean + _ROUNDING >= checkpoint.pass_score and not low
    return Decision(
        "undecided" if missing else "provisional" if pending else "passed" if passes else "failed",
        mean,
        checkpoint.pass_score,
        checkpoint.min_score,
        pending,
        missing,
        low,
    )
