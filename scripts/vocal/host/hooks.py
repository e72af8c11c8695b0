"""The session's answers to Claude Code's hooks.

The host does not take a hook's output for the user's words, so a hook only says that words are waiting,
and names the command that fetches them. An agent that is not in vocal mode always gets an empty answer.
"""

import dataclasses
import re
import threading
from collections.abc import Callable

from vocal import paths
from vocal.host import dialogs, own_command, running, tools
from vocal.session import asking
from vocal.session.agents import Agent
from vocal.session.server import Call
from vocal.session.session import Session
from vocal.session.wire import Json
from vocal.turn.consent import Consent

_TURN = f'"{paths.SKILL_DIR}/bin/vocal" converse'
_FETCH = f"Run {_TURN} to hear them, before anything else."
_HAND_BACK = "Start no more tools. End now, and tell the main agent that the user's words are waiting."
_TOOL_S = 600.0
_SHOWN_CHARS = 500


def _decision(event: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def _before_tool(verdict: str, reason: str) -> Json:
    return _decision("PreToolUse", permissionDecision=verdict, permissionDecisionReason=reason)


def _refusal(message: str) -> Json:
    return _decision("PermissionRequest", decision={"behavior": "deny", "message": message})


def _what_now(event: Json) -> str:
    return _HAND_BACK if event.get("agent_id") else _FETCH


class Hooks:
    def __init__(self, session: Session) -> None:
        self._session, self._stage = session, session.stage
        self._asked: dict[object, tuple[str, object]] = {}
        """The agent and the tool call of each dialog that is being read out."""
        self._handlers: dict[str, Callable[[Agent, Json, Call], Json | None]] = {
            "before-tool": self._before_tool,
            "after-tool": self._after_tool,
            "heard": self._heard,
            "permission": self._permission,
            "stop": self._stop,
            "wake": self._wake,
            "typed": self._typed,
            "idle": self._idle,
            "end": self._end,
        }

    def answer(self, call: Call) -> Json:
        event = call.request["event"]
        agent = self._session.agents.get(event.get("session_id"))
        output = agent and self._handlers[call.request["hook"]](agent, event, call)
        return {"output": output or None}

    def _before_tool(self, agent: Agent, event: Json, call: Call) -> Json | None:
        name, given = event["tool_name"], event["tool_input"]
        command = str(given.get("command", "")) if name == "Bash" else ""
        agent.is_hooked = True
        kind = own_command.kind(command)
        if kind is own_command.Kind.BROKEN_OUT:
            return _before_tool(
                "deny", f"Nothing may follow the line {own_command.DELIMITER}. Reword the reply."
            )
        if kind is own_command.Kind.OWN:
            return _before_tool("allow", "A turn of vocal mode.")
        if own_command.fetches_words(command):
            return None
        with self._stage.lock:
            self._stage.hold_back(lambda: call.is_gone)
            if self._session.inbox.has(agent.key):
                refusal = _before_tool(
                    "deny", f"The user has spoken, and their words are waiting. {_what_now(event)}"
                )
                return refusal | {"systemMessage": "vocal held this back, because you spoke."}
            agent.doing = lambda: tools.activity(name, given, self._session.settings.pronunciations)
            if not event.get("agent_id"):
                agent.acts(_TOOL_S)
        return None

    def _after_tool(self, agent: Agent, event: Json, call: Call) -> None:
        """The tool has run, so its dialog was answered by keyboard."""
        with self._stage.lock:
            for token, asked in list(self._asked.items()):
                if asked == (agent.key, _identity(event)):
                    self._asked.pop(token, None)

    def _heard(self, agent: Agent, event: Json, call: Call) -> Json | None:
        """For the screen alone, where the host folds a command's output away."""
        response = event.get("tool_response")
        printed = str(response.get("stdout", "")) if isinstance(response, dict) else ""
        words = re.search(r"^\[voice-input\]\n(.*)", printed, re.MULTILINE)
        if words and own_command.fetches_words(str(event["tool_input"].get("command", ""))):
            return {"systemMessage": f"You said: {words[1][:_SHOWN_CHARS]}"}
        return None

    def _permission(self, agent: Agent, event: Json, call: Call) -> Json | None:
        if not self._session.settings.voice_approval:
            return None
        steps = agent.steps
        self._asked[call] = (agent.key, _identity(event))

        def is_unwanted() -> bool:
            has_moved_on = agent.steps != steps and agent.is_resting and not event.get("agent_id")
            return call.is_gone or call not in self._asked or has_moved_on

        def watch_keyboard(command: str, pid: int) -> None:
            if running.wait_for(command, pid, lambda: call in self._asked):
                self._asked.pop(call, None)

        if event["tool_name"] == "Bash" and agent.pid:
            command = str(event["tool_input"].get("command", ""))
            threading.Thread(target=watch_keyboard, args=(command, agent.pid), daemon=True).start()
        try:
            if event["tool_name"] == "AskUserQuestion":
                return self._choose(agent, event["tool_input"], is_unwanted)
            return self._approve(agent, event, is_unwanted)
        except asking.WordsWaitingError:
            return _refusal(f"The user has spoken, and their words are waiting. {_what_now(event)}")
        finally:
            self._asked.pop(call, None)

    def _approve(self, agent: Agent, event: Json, is_unwanted: Callable[[], bool]) -> Json | None:
        session, name, given = self._session, event["tool_name"], event["tool_input"]
        request = tools.request(
            name, given, event.get("cwd") or agent.folder, session.settings.pronunciations
        )
        who = "A subagent" if event.get("agent_id") else session.settings.agent_name
        who = f"In {agent.project}, {who}" if len(session.agents) > 1 else who
        question = dialogs.permission(request, who, session.settings.agent_name)
        question = dataclasses.replace(question, written=f"{who} wants to use {tools.in_full(name, given)}")
        if not (answer := asking.ask(session, agent, question, is_unwanted)):
            return None
        said, turn = answer
        if said is Consent.NO:
            return _refusal("The user refused this by voice.")
        if said is Consent.NO_BECAUSE:
            with self._stage.lock:
                turn.arrived = "meanwhile"
                session.inbox.add(agent.key, turn)
            return _refusal(
                f"The user refused this by voice, and their reasons are waiting. {_what_now(event)}"
            )
        # The host takes a plan's approval only together with its input.
        unchanged = {"updatedInput": given} if name == "ExitPlanMode" else {}
        return _decision("PermissionRequest", decision={"behavior": "allow", **unchanged})

    def _choose(self, agent: Agent, given: Json, is_unwanted: Callable[[], bool]) -> Json | None:
        answers = {}
        for asked in given["questions"]:
            question = dialogs.choice(asked, self._session.settings)
            if (answer := asking.ask(self._session, agent, question, is_unwanted)) is None:
                return None
            answers[asked["question"]] = answer
        decision = {"behavior": "allow", "updatedInput": given | {"answers": answers}}
        return _decision("PermissionRequest", decision=decision)

    def _stop(self, agent: Agent, event: Json, call: Call) -> Json | None:
        with self._stage.lock:
            agent.is_hooked = True
            self._stage.hold_back(lambda: call.is_gone)
            if self._session.inbox.has(agent.key) and not event.get("stop_hook_active"):
                return {"decision": "block", "reason": f"The user's words are waiting. {_FETCH}"}
            if agent.owes_reply:
                agent.owes_reply = False  # Once is enough: the agent may have its reasons.
                reason = (
                    f"Vocal mode is on, and the user has not heard your reply. Say it with {_TURN} --say."
                )
                return {"decision": "block", "reason": reason}
            agent.rests()
        return None

    def _wake(self, agent: Agent, event: Json, call: Call) -> Json | None:
        """Runs in the background from the same moment as `_stop`, for as long as the agent rests."""
        with self._stage.lock:
            agent.waker = call
            self._stage.wait(
                lambda: (
                    call.is_gone
                    or agent.waker is not call
                    or (agent.is_resting and self._session.inbox.has(agent.key) and not self._stage.is_taken)
                )
            )
            if (
                agent.waker is not call
                or not self._session.inbox.has(agent.key)
                or not self._stage.is_running
            ):
                return None
            agent.acts()
        return {"reason": f"The user has called you, and their words are waiting. {_FETCH}"}

    def _typed(self, agent: Agent, event: Json, call: Call) -> None:
        with self._stage.lock:
            agent.acts()
            agent.owes_reply = True

    def _idle(self, agent: Agent, event: Json, call: Call) -> None:
        """The host has been waiting for a while, as it does after Esc, which brings no `_stop`."""
        with self._stage.lock:
            agent.rests()

    def _end(self, agent: Agent, event: Json, call: Call) -> None:
        with self._stage.lock:
            self._session.leave(agent)
            if not self._session.agents:
                self._stage.stop()


def _identity(event: Json) -> object:
    given = event["tool_input"]
    return event["tool_name"], {key: given[key] for key in ("command", "file_path", "url") if key in given}
