"""Several open questions: which is next, which one words are about, and when one is asked again."""

from collections.abc import Sequence

from vocal.turn import address, consent
from vocal.turn.agents import Agent
from vocal.turn.asking import Asking, State, Step
from vocal.turn.consent import Consent
from vocal.turn.result import Turn

_AWAY_S = 120.0


def _awake(questions: Sequence[Asking]) -> list[Asking]:
    return [one for one in questions if one.request.question.is_aloud and one.state is not State.DORMANT]


def due(questions: Sequence[Asking]) -> list[Asking]:
    """One at a time for each agent. One that went unanswered is in nobody's way."""
    first = {one.agent.key: one for one in reversed(_awake(questions))}
    return [one for one in first.values() if one.is_due]


def addressed(questions: Sequence[Asking], agent: Agent | None, current: object) -> Asking | None:
    """The one of this agent's that has the room, or else is nearest to having it."""
    own = [one for one in questions if one.agent is agent and one.request.question.is_aloud]
    return next(iter([one for one in own if one is current] or _awake(own) or own), None)


def recall(questions: Sequence[Asking], turn: Turn, agent: Agent | None, silent_s: float) -> None:
    """The user has spoken to `agent`, so what they left unanswered is asked again.

    That is once for each absence, since they may mean to leave it. Words that object end it instead.
    """
    for one in questions:
        name = one.request.rules.name
        refuses = consent.of(turn.raw_text, name) in (Consent.NO, Consent.NO_BECAUSE)
        if (
            one.agent is agent
            and turn.arrived != "answer"
            and (refuses or address.stop_in(turn.raw_text, name))
        ):
            one.outlasts_words = False
        elif one.state is State.DORMANT:
            is_due = silent_s > _AWAY_S or not one.was_recalled
            one.outlasts_words, one.was_recalled = is_due, True
            if is_due:
                one.step(Step.CALLED)
