"""Whether speech between turns is meant for the agent, and for which one."""

import re
from collections.abc import Collection

from vocal.turn.pace import words

_LEAD_INS = frozenset(["hey", "hi", "ok", "okay", "oh", "um", "uh", "er", "ah"])
_CALLS = (["stop"], ["wait"], ["hold", "on"])
_BEFORE_PROJECT = frozenset(["in", "for", "to", "the", "project"])
_SLIPS = {"claude": ("chord", "cord", "chlord", "court", "quad")}
"""What Whisper makes of the default name in accents whose vowel there is that of "lord"."""


def hint(name: str) -> str:
    """Shows a recogniser the name in use. Given the bare word, it seldom expects the same again."""
    return f"Hey {name}. {name}, go on. Thanks, {name}. It works"


def _sound(word: str) -> str:
    """ "Claude", "cloud", "clod" and "clawed" all give "kl_d", and "cold" does not."""
    word = re.sub(r"(?<=[^aeiou])e$", "", word.replace("ph", "f").replace("ck", "k").replace("c", "k"))
    return re.sub(r"(.)\1+", r"\1", re.sub(r"[aeiouy][aeiouwy]*", "_", word))


def _opening(text: str) -> list[str]:
    """The words, each with the punctuation after it, from the first that is no "hey" or "okay"."""
    tokens = re.findall(r"\w+(?:['’]\w+)?[^\w\s]*", text.lower())
    while tokens and words(tokens[0])[0] in _LEAD_INS:
        tokens.pop(0)
    return tokens


def after_name(text: str, name: str) -> str | None:
    """What follows the name that `text` opens with, or None if it does not."""
    tokens, wanted = _opening(text), words(name)
    head, rest = tokens[: len(wanted)], tokens[len(wanted) :]
    said = words(" ".join(head))
    # A word that only sounds like the name must also be set off like one: not "Cloud storage is cheap."
    set_off = not rest or (bool(head) and not head[-1][-1].isalnum())
    is_slip = " ".join(said) in _SLIPS.get(" ".join(wanted), ())
    alike = set_off and (is_slip or list(map(_sound, said)) == list(map(_sound, wanted)))
    return " ".join(rest) if said == wanted or alike else None


def is_call_to_stop(text: str, name: str) -> bool:
    """Whether it opens with "stop", "wait" or "hold on", with or without the name."""
    said = words(after_name(text, name) or " ".join(_opening(text)))
    return any(said[: len(call)] == call for call in _CALLS)


def is_for_agent(text: str, name: str, *, by_name_only: bool = False) -> bool | None:
    """None while the words so far could go either way."""
    if after_name(text, name) is not None or (is_call_to_stop(text, name) and not by_name_only):
        return True
    said = words(" ".join(_opening(text)))
    return None if any(said == whole[: len(said)] for whole in (*_CALLS, words(name))) else False


def project_named(text: str, name: str, projects: Collection[str]) -> str | None:
    """The project in "Claude, in Lighthouse, run the tests". One that is only mentioned does not count."""
    said = words(after_name(text, name) or "")
    while said and said[0] in _BEFORE_PROJECT:
        said.pop(0)
    openings = {"".join(said[:length]).replace("_", "") for length in range(1, 5)}
    named = [project for project in projects if re.sub(r"[\W_]", "", project.lower()) in openings - {""}]
    return max(named, key=len, default=None)
