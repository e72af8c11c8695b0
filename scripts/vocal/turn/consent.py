"""What an answer to a question says. A yes must be the whole utterance, and anything in doubt is none."""

import re
from collections.abc import Sequence
from enum import Enum

from vocal.text.fillers import HESITATIONS, words
from vocal.turn import phrases

_AGREES = (
    r"yes|yeah|yep|yup|sure|ok|okay|alright|all right|fine|of course|approved?|allow( (it|that))?|proceed"
    r"|go ahead|go for it|do (it|that)|you (may|can)|((that|it|this) )?(looks|sounds) (good|fine)( to me)?"
    r"|(that|it)('s| is) (fine|ok|okay|good)|(i )?confirm(ed)?( (it|that|this)( (command|request))?)?"
)
_YES = re.compile(
    rf"((oh|um|uh|well|please) )?({_AGREES})( ({_AGREES}|and|with (it|that|this)|please|thanks|thank you))*"
)
_EDITS = r"(file )?(edits?|editing|changes)"
_ASK_NO_MORE = rf"({_YES.pattern}) (and )?((don't|do not|no need to) ask|stop asking)( me)?( again)?"
_ALWAYS = re.compile(rf"{_ASK_NO_MORE}( (for|about) (it|that|this|these|those)( again)?)?")
_ALL_EDITS = re.compile(
    rf"{_ASK_NO_MORE} (for|about) {_EDITS}( again)?"
    rf"|(({_YES.pattern}) (and )?)?(allow|accept|approve|yes to) all {_EDITS}"
    r"( (for|during|in) this (session|conversation))?"
)
_REFUSES = r"no|nope|nah|don't|do not|deny|denied|refuse|reject|stop|cancel|never ?mind|not now"
_NO = re.compile(rf"((ok|okay|oh|um|uh|hmm|please|actually) )*({_REFUSES})\b")
_NEGATIONS = frozenset(words("no not nope nah don't never stop wait cancel deny"))
_NUMBERS = (
    "1|one|won|first|1st",
    "2|two|to|too|second|2nd",
    "3|three|third|3rd",
    "4|four|for|fourth|4th",
    "5|five|fifth|5th",
)
_AROUND_AN_ANSWER = HESITATIONS | frozenset(
    words(
        "ok okay oh please actually thanks thank you do it that the option number choice use take pick "
        "i i'll i'd would like want let's go with"
    )
)


class Consent(Enum):
    YES = "yes"
    CONFIRMED = "the distinct phrase for what can't be undone"
    ALL_EDITS = "yes, and to every edit for the rest of this conversation"
    ALWAYS = "yes, and to its kind for the rest of this conversation"
    NO = "no"
    NO_BECAUSE = "no, with more to say"


APPROVALS = (Consent.YES, Consent.CONFIRMED, Consent.ALL_EDITS, Consent.ALWAYS)


def of(text: str, name: str) -> Consent | None:
    said = phrases.bare(text, name)
    if refusal := _NO.match(said):
        rest = re.sub(rf"\b({_REFUSES})\b", "", said[refusal.end() :]).split()
        return Consent.NO if _AROUND_AN_ANSWER.issuperset(rest) else Consent.NO_BECAUSE
    if text.rstrip().endswith(("?", "...", "…", "-")):
        return None
    for pattern, standing in ((_ALL_EDITS, Consent.ALL_EDITS), (_ALWAYS, Consent.ALWAYS)):
        if pattern.fullmatch(said) and _NEGATIONS.isdisjoint(words(name)):
            return standing
    # The whole text is searched, so that no choice of name can take a "don't" off the front.
    if _NEGATIONS.intersection(words(text)):
        return None
    if not _YES.fullmatch(said) or said.endswith(" and"):
        return None
    return Consent.CONFIRMED if "confirm" in said else Consent.YES


def could_approve(text: str) -> bool:
    """Whether an echo of any part of it could."""
    return bool(re.search(rf"\b({_AGREES})\b", " ".join(words(text))))


def _label(label: str) -> list[str]:
    return words(re.sub(r"\(recommended\)", "", label, flags=re.IGNORECASE))


def _one(said: list[str], labels: Sequence[str]) -> int | None:
    core = [word for word in said if word not in _AROUND_AN_ANSWER]
    spelled = ["".join(_label(label)) for label in labels]
    for attempt in ("".join(said), "".join(core)):
        if attempt and spelled.count(attempt) == 1:
            return spelled.index(attempt)
    if len(core) == 2 and core[1] == "one":  # "The second one."
        core.pop()
    if core == ["last"]:
        return len(labels) - 1
    numbered = [
        at for at, forms in enumerate(_NUMBERS[: len(labels)]) if core and re.fullmatch(forms, " ".join(core))
    ]
    within = [at for at, label in enumerate(labels) if core and set(core) <= set(_label(label))]
    return next((found[0] for found in (numbered, within) if len(found) == 1), None)


def choices(text: str, name: str, labels: Sequence[str], *, several: bool = False) -> list[int]:
    """The options that `text` picks by number or label and says nothing beside. Empty for free words."""
    said = phrases.bare(text, name).split()
    if (whole := _one(said, labels)) is not None:
        return [whole]
    if not several:
        return []
    parts = [words(part) for part in re.split(r",|\band\b", text.lower())]
    found = [_one(part, labels) for part in parts if part]
    return [] if None in found else sorted({at for at in found if at is not None})
