"""Where the time goes between the user's last sound and the reply's first."""

from collections.abc import Sequence

import numpy as np

PARTS = ("endpointing", "stt", "llm", "tts", "output")
Latency = dict[str, int | None]
"""Milliseconds for each of PARTS and their `total`. None stands for a part that was skipped."""


def between(marks: Sequence[float | None]) -> Latency:
    """`marks` are the six moments that bound the five parts. Only a turn with all of them has a total."""
    origin = next((mark for mark in marks if mark is not None), 0.0)
    # Rounding the moments, not the parts, keeps the sum exact.
    at_ms = [None if mark is None else round(1000 * (mark - origin)) for mark in marks]
    parts: Latency = {
        name: None if start is None or end is None else end - start
        for name, start, end in zip(PARTS, at_ms, at_ms[1:], strict=False)
    }
    return parts | {"total": None if None in at_ms else at_ms[-1]}


def describe(latency: Latency) -> str:
    return "  ".join(f"{name} {'-' if ms is None else f'{ms} ms'}" for name, ms in latency.items())


def summarise(turns: Sequence[Latency]) -> dict[str, dict[str, float | None]]:
    summary = {}
    for name in (*PARTS, "total"):
        values = [ms for turn in turns if (ms := turn[name]) is not None]
        ranks = {
            f"p{rank}": round(float(np.percentile(values, rank)), 1) if values else None for rank in (50, 95)
        }
        summary[name] = {"count": len(values), **ranks}
    return summary
