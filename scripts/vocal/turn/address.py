"""Whom the words are for: the agent by name, or whoever can stop it."""

import re
from collections.abc import Collection
from enum import Enum

from vocal.text.fillers import HESITATIONS, words
from vocal.vocabulary import sounds

_LEAD_INS = HESITATIONS | {"hey", "hi", "hello", "ok", "okay", "oh"}
_OUTBURST = (
    r"(?:(?:no|nope|oh|whoa|woah|hey|ok|okay|um|uh|ah|oops|sorry|please|just|actually|now|god|damn|shit"
    r"|(?:can|could|would|will) you|i said|let's"
    r"|you (?:can|should|need to|have to)|i (?:need|want) you to) )*"
)
_STOP = re.compile(
    rf"{_OUTBURST}(?:"
    r"stop(?! (?:by|over|off|in|listening)\b)|wait(?! (?:for (?:me|us)|(?:till|until) you (?:see|hear))\b)"
    r"|(?:hold|hang) on(?! to\b)|hold (?:it|up|off|everything)|halt|abort|(?:don't|do not) "
    r"(?:do|touch|run|delete|remove|drop|change|edit|push|commit|merge|deploy|send|install|overwrite|write"
    r"|continue|proceed|go (?:on|ahead)|you dare)"
    r"|cancel (?:that|it|this)|(?:cancel|pause|freeze|don't|(?:that's )?enough|cut it out|knock it off)$"
    r"|pause (?:that|it|there|for)|not so fast)\b"
)
_LAST_STOP = re.compile(rf"{_OUTBURST}(?:(?:stop(?: it| that| now)?|wait|hold on|hang on|abort|please) ?)+")
_KILL = re.compile(
    rf"{_OUTBURST}(?:(?:stop|abort|halt|cancel)(?: (?:(?:the|that|this) command|it|that|this|everything))?"
    r"(?: (?:right )?now)?(?: please)?(?: |$))+"
    # A recogniser often leaves out the mark after "stop", so a reason that follows has to show where it is.
    r"(?:$|(?:wrong|no|not|don't|do not|wait|that's|it's|you're|you|i|we|we're|is|use)\b)"
)
LONGEST_OUTCRY_WORDS = 10
"""A longer utterance that ends on "stop" is telling a story."""


class Stop(Enum):
    WAIT = "as people also say to each other: wait, hang on"
    HOLD = "a stop that may be a task: stop the server"
    KILL = "a stop that is about what is running"


def proper(name: str) -> str:
    """ "Jarvis", from "Hey Jarvis"."""
    *before, last = name.split() or [""]
    return " ".join([*(word for word in before if word.lower() not in _LEAD_INS), last])


def _split(text: str, name: str) -> tuple[str, str, str]:
    """Any "hey" or "okay", then the words that stand where the name would, and then the rest."""
    wanted = words(proper(name))
    tokens = list(re.finditer(r"(?i:o\.k\b\.?)|\w+(?:['’]\w+)?", text))
    lead_ins = _LEAD_INS.difference(wanted)
    while tokens and tokens[0][0].lower().replace(".", "") in lead_ins:
        tokens.pop(0)
    head = tokens[: len(wanted)]
    start, end = (head[0].start(), head[-1].end()) if head else (len(text), len(text))
    return text[:start], text[start:end], text[end:]


def after_name(text: str, name: str) -> str | None:
    """What follows the name that `text` opens with, or None if it does not."""
    lead, head, rest = _split(text, name)
    said, wanted = words(head), words(proper(name))
    # Whoever chose "OK Computer" does not want "Computer science is hard" to count.
    is_whole = said == wanted and (proper(name) == name or bool(words(lead)))
    # A word that only sounds like the name must also be set off like one: not "Cloud storage is cheap."
    is_set_off = not re.match(r"[\s-]*\w", rest) or rest.startswith(" -")
    is_alike = is_set_off and bool(said) and sounds.is_alike(" ".join(said), " ".join(wanted))
    return re.sub(r"^\W+", "", rest).lower() if wanted and (is_whole or is_alike) else None


def _clauses(text: str, name: str) -> list[str]:
    called = " ".join(words(proper(name)))
    parts = (" ".join(words(part)) for part in re.split(r"[,.!?;:—…]", after_name(text, name) or text))
    return [part for part in parts if part and part != called]


def stop_in(text: str, name: str) -> Stop | None:
    """The ordinary ways to say stop, which anyone may."""
    clauses = _clauses(text, name)
    openings = (" ".join(clauses[: at + 1]) for at in range(min(len(clauses), LONGEST_OUTCRY_WORDS)))
    is_brief = 0 < len(" ".join(clauses).split()) <= LONGEST_OUTCRY_WORDS
    ends_on_one = is_brief and clauses[-1] != "please" and _LAST_STOP.fullmatch(clauses[-1])
    if not (ends_on_one or any(map(_STOP.match, openings))):
        return None
    if any(map(_KILL.match, clauses)):
        return Stop.KILL
    return Stop.WAIT if {"stop", "halt", "abort", "cancel", "don't"}.isdisjoint(words(text)) else Stop.HOLD


def project_named(text: str, name: str, projects: Collection[str]) -> str | None:
    """The project in "Claude, in Lighthouse, run the tests". One that is only mentioned does not count."""
    said = words(after_name(text, name) or "")
    while said and said[0] in ("in", "for", "to", "the", "project"):
        said.pop(0)
    openings = {"".join(said[:length]).replace("_", "") for length in range(1, 7)}
    named = [project for project in projects if re.sub(r"[\W_]", "", project.lower()) in openings - {""}]
    return max(named, key=len, default=None)
