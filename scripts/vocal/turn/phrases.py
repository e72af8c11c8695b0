"""Words that steer the conversation instead of being passed on."""

import re

from vocal.text.fillers import words
from vocal.turn import address

_FAREWELL = re.compile(
    r"((ok|okay|please|thanks|thank you|that's all|that is all|for (now|today)) )*"
    r"((stop|exit) (vocal|voice) mode|exit vocal|good ?bye)( (for )?now)?( please)?"
)


def bare(text: str, name: str | None) -> str:
    """The words alone, without the agent's name before or after them."""
    said = " ".join(words((name and address.after_name(text, name)) or text))
    return said.removesuffix(f" {' '.join(words(address.proper(name)))}") if name else said


def is_farewell(text: str, name: str | None = None) -> bool:
    """Whether the utterance ends vocal mode, and nothing else."""
    return bool(_FAREWELL.fullmatch(bare(text, name)))


def is_only_name(text: str, name: str) -> bool:
    return address.after_name(text, name) == ""


def says_its_me(text: str, name: str) -> bool:
    """The way back in for a user whose voice was left out. With no session there is no name to check."""
    said = " ".join(words(address.after_name(text, name) or "" if name else text))
    return bool(re.fullmatch(r"(\w+ ){0,2}" * (not name) + r"(it's|its|it is|this is) me", said))


def before_end_word(text: str, end_word: str) -> str | None:
    """`text` without its final `end_word`, or None if it does not end on it."""
    phrase = r"\W+".join(re.escape(word) for word in words(end_word))
    match = re.search(rf"\b{phrase}\W*$", text, re.IGNORECASE) if phrase else None
    return text[: match.start()].rstrip(" ,;:-—") if match else None
