"""The host's dialogs as spoken questions: a permission, a plan, and a choice among options."""

from collections.abc import Mapping
from typing import Any

from vocal.host.tools import Request
from vocal.settings import Settings
from vocal.text.speakable import speakable
from vocal.turn.asking import CONFIRM
from vocal.turn.requests import Question

_MOST_OPTION_CHARS = 300


def permission(request: Request, who: str = "", *, offers_always: bool = False) -> Question:
    """No question ends on words that would approve, since its end is what a late echo brings back.

    `who` is said only where it is not the agent that the user talks with.
    """
    words = f"{who} asks: {request.words}" if who else request.words[:1].upper() + request.words[1:]
    if request.caution:
        words = f"{words} {request.caution} {CONFIRM}"
        return Question(words, CONFIRM, needs_phrase=True, tail=CONFIRM, details=request.details)
    again = "I need a yes or a no, with nothing else. Which is it?"
    tail = "May it?" + ' You can add: "and don\'t ask again".' * offers_always
    return Question(f"{words} {tail}", again, is_edit=request.is_edit, tail=tail, details=request.details)


def choice(asked: Mapping[str, Any], settings: Settings) -> Question:
    """One of AskUserQuestion's questions. The answer is its labels, or else the user's own words."""
    labels = tuple(str(option["label"]) for option in asked["options"])
    several = bool(asked.get("multiSelect"))
    parts = [str(asked["question"])]
    descriptions = tuple(str(option.get("description") or "") for option in asked["options"])
    for number, (label, description) in enumerate(zip(labels, descriptions, strict=True), 1):
        parts += [f"Option {number}: {label}.", description[:_MOST_OPTION_CHARS]]
    parts.append("Which ones?" if several else "Which will it be?")
    words = speakable("\n\n".join(filter(None, parts)), settings.pronunciations)
    return Question(words, parts[-1], parts[0], labels, several, descriptions=descriptions)


def terms(question: Question) -> tuple[str, ...]:
    """The words of a likely answer. Consent is never expected, or the recogniser would lean towards it."""
    return (*question.options, "One", "Two", "Three") if question.options else ()
