"""What became of each utterance: its words beside those that the agent was left with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from vocal.text.fillers import HESITATIONS
from vocal_bench import scores

_RUN = 2
"""One word more or less inside a sentence is a mishearing, as of "some one" for "someone"."""


@dataclass(frozen=True)
class Message:
    at_s: float
    text: str
    replaces: str = ""


def standing(messages: Sequence[Message]) -> str:
    """Without those that the agent was told to replace."""
    kept: list[str] = []
    for message in messages:
        if kept and kept[-1] == message.replaces:
            kept.pop()
        kept.append(message.text)
    return " ".join(kept)


def changes(said: str, given: str) -> dict[str, int]:
    """Words that were lost, that came twice, that nobody said, and that were misheard or run together.

    The normaliser drops hesitations, so "a" that was heard as "uh" would seem to be lost.
    """
    spelt_out = re.sub(r"\w+", lambda word: "hum" if word[0].lower() in HESITATIONS else word[0], given)
    return min(_changes(said, given), _changes(said, spelt_out), key=lambda counts: counts["lost"])


def _changes(said: str, given: str) -> dict[str, int]:
    old, new = (scores.normalizer()(text).split() for text in (said, given))
    counts = {"words": len(old), "lost": 0, "doubled": 0, "added": 0, "misheard": 0}
    for kind, start, stop, new_start, new_stop in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind == "equal":
            continue
        more = (new_stop - new_start) - (stop - start)
        is_edge = kind == "delete" and (start == 0 or stop == len(old))
        letters, new_letters = len("".join(old[start:stop])), len("".join(new[new_start:new_stop]))
        if (more <= -_RUN and 2 * new_letters < letters) or is_edge:
            counts["lost"] -= more
        elif more >= _RUN and new_letters > 2 * letters:
            is_repeat = f" {' '.join(new[new_start:new_stop])} " in f" {' '.join(old)} "
            counts["doubled" if is_repeat else "added"] += more
        else:
            counts["misheard"] += max(stop - start, 1)
    return counts
