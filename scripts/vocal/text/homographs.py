"""Respells the English words that espeak-ng says in the wrong sense: "live", "read" and "A"."""

import re

_ADVERBS = r"(?: (?:now|already|not|still|also|just|then|first|finally|all|both|never|\w{3,12}ly)){0,3}"
_LIVE = re.compile(
    r"((?:\b(?:am|is|are|was|were|be|been|being|go|goes|going|went|gone|stays?)(?:n['’]t)?|['’](?:s|re))"
    r"(?<!let['’]s)"
    r"(?: (?:it|they|we|(?:the|this|that|your)(?: \w{1,20}){1,2}(?= live(?: yet| now)?\?)))?"
    rf"{_ADVERBS} l)ive\b",
    re.IGNORECASE,
)
_READ = re.compile(rf"(?:\b(\w+)(?:['’]t)? )?\b(?:I|[Ww]e|[Ii]t|[Ss]?[Hh]e){_ADVERBS} (?:re-?)?read\b(?!-)")
_BEFORE_PRESENT = re.compile(
    r"(?i)(?:can|could|shall|should|may|might|must|will|won|would|do|does|did)n?"
    r"|lets?|makes?|have|if|unless|until|before|while|whenever|once"
)
_HABIT = re.compile(r"\b(?:usually|normally|generally|typically|currently|now|still|never)\b")
_AFTER_NO_ARTICLE = (
    "is|was|has|and|or|to|in|of|at|if|as|with|becomes|equals|plus|minus|times|dot|divided|modulo|not"
    "|less than|greater than|(?:double|triple) equals"
)
_LETTER_A = re.compile(
    rf"(?:(?<=\w )|(?<=\w, ))A(?= [a-z\d]| [A-Z]\b)|(?<![\w-])A(?= (?:{_AFTER_NO_ARTICLE})\b(?!-))"
)
_PLURAL = re.compile(r"\bIDs\b|\b[A-Z][A-Z\d]{2,}[A-Z]s\b")
"""The s of these is not said."""


def respelled(clause: str) -> str:
    clause = _LETTER_A.sub("eigh", clause)
    clause = _PLURAL.sub(lambda word: "I D's" if word[0] == "IDs" else word[0].lower(), clause)
    return _READ.sub(_read, _LIVE.sub(r"\1yve", clause))


def _read(found: re.Match[str]) -> str:
    """Someone who says "I read the log" has done so, unless it is a question, a condition or a habit."""
    is_present = _BEFORE_PRESENT.fullmatch(found[1] or "") or _HABIT.search(found[0])
    return (
        found[0]
        if is_present
        else re.sub(r"(?:(re)-?)?read$", lambda word: "re-red" if word[1] else "red", found[0])
    )
