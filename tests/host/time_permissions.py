"""How long the default voice takes to ask fifty permissions. Run this file with `tests/run -s`."""

import statistics

import numpy as np

from support.projects import furnish
from support.tool_calls import calls
from vocal.host import dialogs, tools


def sounding_s(pieces):
    """From the first sound to the last."""
    loud = np.flatnonzero(np.abs(np.concatenate([piece.samples for piece in pieces])) > 0.01)
    return (loud[-1] - loud[0]) / pieces[0].rate_hz


def test_time_to_ask(piper, tmp_path, home):
    root, times = furnish(tmp_path, home), {False: [], True: []}
    for name, given in calls(root):
        question = dialogs.permission(tools.request(name, given, str(root), {}))
        seconds = sounding_s(list(piper.stream(question.words)))
        times[question.needs_phrase].append(seconds)
        print(f"{seconds:4.1f} s  {question.words}")
    for kind, found in (
        ("all", times[False] + times[True]),
        ("harmless", times[False]),
        ("risky", times[True]),
    ):
        print(f"{kind}: {len(found)}, median {statistics.median(found):.1f} s, longest {max(found):.1f} s")
