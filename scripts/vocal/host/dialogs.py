"""The host's dialogs as spoken questions: a permission, a plan, and a choice among options."""

from collections.abc import Mapping
from typing import Any

from vocal.host.tools import Request
from vocal.session.asking import Question
from vocal.session.result import Turn
from vocal.settings import Settings
from vocal.text.speakable import speakable
from vocal.turn import consent
from vocal.turn.consent import Consent

_MOST_OPTION_CHARS = 300


def permission(request: Request, who: str, name: str) -> Question[tuple[Consent, Turn]]:
    """No question ends on words that would approve, since its end is what a late echo brings back."""
    enough = (Consent.CONFIRMED,) if request.caution else (Consent.YES, Consent.CONFIRMED)

    def judge(turn: Turn, is_fair: bool) -> tuple[Consent, Turn] | None:
        said = consent.of(turn.raw_text, name, turn.confidence)
        is_refusal = said in (Consent.NO, Consent.NO_BECAUSE)
        is_approval = is_fair and said in enough and turn.outcome == "speech" and not turn.notes
        return (said, turn) if said and (is_refusal or is_approval) else None

    if request.caution:
        how = 'Say "I confirm" if you want it, and otherwise refuse.'
        return Question(
            f"{who} wants to {request.words} {request.caution} {how}", how, ("I confirm", "No"), judge
        )
    again = "I need a yes or a no, with nothing else. Which is it?"
    return Question(f"{who} wants to {request.words} May it?", again, ("Yes", "No"), judge)


def choice(asked: Mapping[str, Any], settings: Settings) -> Question[str]:
    """One of AskUserQuestion's questions. The answer is its labels, or else the user's own words."""
    labels = [str(option["label"]) for option in asked["options"]]
    several = bool(asked.get("multiSelect"))
    parts = [str(asked["question"])]
    for number, option in enumerate(asked["options"], 1):
        detail = str(option.get("description") or "")[:_MOST_OPTION_CHARS]
        parts += [f"Option {number}: {option['label']}.", detail]
    parts.append("Which ones?" if several else "Which will it be?")

    def judge(turn: Turn, is_fair: bool) -> str | None:
        picked = consent.choices(turn.raw_text, settings.agent_name, labels, several=several)
        return ", ".join(labels[at] for at in picked) or turn.text

    words = speakable("\n\n".join(filter(None, parts)), settings.pronunciations)
    return Question(words, parts[-1], (*labels, "One", "Two", "Three"), judge, is_guarded=False)
