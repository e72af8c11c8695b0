"""The agents that share a session, and the calls of their hosts that wait on the user."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from vocal.text.names import counted
from vocal.turn import requests as r
from vocal.turn.reading import Reading

THINKING_S = 120.0
"""How long after its last sign of life an agent still counts as working."""
_TOOL_S = 600.0


@dataclass
class Agent:
    key: str
    project: str
    pid: int | None = None
    """Its host's process, where that is known."""
    last_reply: str = ""
    doing: str = ""
    """Its latest tool call, in words."""
    is_hooked: bool = False
    """Its host asks the session before each tool, and can wake it."""
    is_direct: bool = False
    """Its host takes words as messages, and has its text spoken."""
    owes_reply: bool = False
    """It has been given words, and has not spoken since."""
    is_resting: bool = False
    """Its turn in the host is over."""
    waker: int | None = None
    """The one caller that may wake it."""
    busy_until: float = 0.0
    unsure: tuple[str, ...] = ()
    """The doubted words of what it has been told since it last rested."""
    closed_ask: r.Ask | None = None
    """Its host has stopped waiting for this one. If the tool then runs, a key allowed it."""
    reading: Reading = field(default_factory=Reading)

    def acts(self, now: float, for_s: float = THINKING_S) -> None:
        self.is_resting, self.busy_until = False, now + for_s

    def rests(self) -> None:
        self.is_resting, self.busy_until, self.unsure = True, 0.0, ()


def _window(agent: Agent, agents: Collection[Agent]) -> int:
    """Its number among those in its project, or 0 if it is the only one."""
    alike = [one.key for one in agents if one.project == agent.project]
    return alike.index(agent.key) + 1 if len(alike) > 1 and agent.key in alike else 0


def by_address(agents: Collection[Agent], addressee: Agent | None) -> dict[str, Agent]:
    """What each can be called. A name that several share means the `addressee`, or one in its project."""
    found = {}
    project = addressee and addressee.project
    for agent in sorted(agents, key=lambda one: (one.project == project, one is addressee)):
        found[agent.project] = agent
        for said in (number, counted(number)) if (number := _window(agent, agents)) else ():
            found[f"window {said}"] = found[f"{agent.project} window {said}"] = agent
    return found


class Speakers:
    """With several agents, says which one speaks whenever that changes."""

    def __init__(self, agents: Mapping[str, Agent]) -> None:
        self._agents = agents
        self._last: Agent | None = None

    def introduce(self, agent: Agent, form: str = "In {}:") -> list[str]:
        last, self._last = self._last, agent
        if agent is last or len(self._agents) < 2:
            return []
        which = f", window {number}" if (number := _window(agent, self._agents.values())) else ""
        return [form.format(re.sub(r"[\W_]+", " ", agent.project).strip() + which)]


@dataclass(frozen=True)
class Hold:
    """A step of the agent's that waits until the user is surely not speaking to it."""

    request: r.BeforeTool | r.BeforeRest
    agent: Agent
    at: float
    since: int

    def release(self, now: float, *, has_words: bool) -> dict[str, Any]:
        request, agent = self.request, self.agent
        if isinstance(request, r.BeforeTool):
            if not has_words and not request.is_subagent:
                agent.acts(now, _TOOL_S)
            return {"waiting": has_words} | ({"unsure": list(agent.unsure)} if agent.unsure else {})
        if agent.is_direct:
            return {}
        if has_words and not request.was_sent_back:
            return {"waiting": True}
        if agent.owes_reply:
            agent.owes_reply = False  # Once is enough: the agent may have its reasons.
            return {"owes_reply": True}
        agent.rests()
        return {}
