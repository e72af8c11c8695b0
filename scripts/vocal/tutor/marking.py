"""The score of an objective activity: the share of its blanks that are right."""

from collections.abc import Sequence

from vocal.tutor import words
from vocal.tutor.activities import Blank, Objective, Ordering
from vocal.tutor.answers import RefusedError, Score


def option_named(text: str, options: Sequence[str]) -> str | None:
    """Options may differ in punctuation alone, as "its" and "it's" do, so an exact match goes first."""
    for form in (str.strip, lambda one: tuple(words.split(one)), words.key):
        if len(found := {option for option in options if form(option) == form(text)}) == 1:
            return found.pop()
    return None


def check_order(activity: Objective, answers: Sequence[str | None]) -> None:
    if isinstance(activity, Ordering):
        for answer in filter(None, answers):
            if answers.count(answer) > activity.items.count(answer):
                raise RefusedError(f"{answer!r} is placed twice")


def _is_right(blank: Blank, answer: str | None) -> bool:
    if answer is None or blank.options:
        return answer in blank.accepted
    return words.key(answer) in map(words.key, blank.accepted)


def mark(activity: Objective, answers: Sequence[str | None]) -> Score:
    """Its comment gives the right answers."""
    blanks = activity.blanks()
    wrong = [
        (blank, given) for blank, given in zip(blanks, answers, strict=True) if not _is_right(blank, given)
    ]
    lines = [f"{blank.label} {blank.accepted[0]} (you: {given or '-'})" for blank, given in wrong]
    if wrong and isinstance(activity, Ordering):
        lines = [f"The order is: {' / '.join(activity.answer)}"]
    if wrong and activity.explanation:
        lines.append(activity.explanation)
    return Score("accuracy", (len(blanks) - len(wrong)) / len(blanks), comment="\n".join(lines))
