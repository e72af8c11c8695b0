"""Sounds that a transcript may hold, and that say nothing."""

import re


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


HESITATIONS = _set("uh uhh um umm er erm ah eh hm hmm hmmm mm mmm")
_NOISES = HESITATIONS | _set("you ahem cough coughs coughing ugh huh oh ooh ha hah heh haha phew shh beep")


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.lower().replace("’", "'"))


def is_noise(text: str) -> bool:
    """Nothing, a hesitation, or what Whisper writes for a cough. "Uh-huh" and "mm-hmm" are answers."""
    return _NOISES.issuperset(words(text)) and words(text) not in (["uh", "huh"], ["mm", "hmm"])
