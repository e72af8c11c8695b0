"""The session's answers to Claude Code's hooks.

The host does not take a hook's output for the user's words, so a hook only says that words are waiting,
and names the command that fetches them. An agent that is not in vocal mode always gets an empty answer.
"""

import re
from collections.abc import Callable, Mapping

from vocal import paths
from vocal.host import asks, commands, modes, own_command, tools
from vocal.host.bridge import Bridge
from vocal.host.permissions import Permissions, decision, identity
from vocal.session.resident import Resident
from vocal.session.server import Call
from vocal.session.wire import Json
from vocal.turn import requests as r

_TURN = f'"{paths.SKILL_DIR}/bin/vocal" converse'
_FETCH = f"Run {_TURN} to hear them, before anything else."
_READ = "They come as the next message. Read that before anything else."
_HAND_BACK = "Start no more tools. End now, and tell the main agent that the user's words are waiting."
_SHOWN_CHARS, _MOST_REPLY_CHARS, _MESSAGE_CHARS = 500, 9000, 100


def _before_tool(verdict: str, reason: str) -> Json:
    return decision("PreToolUse", permissionDecision=verdict, permissionDecisionReason=reason)


class Hooks:
    """Each method turns an event of the host into requests, and their answers into the hook's output."""

    def __init__(self, resident: Resident, bridges: Mapping[str, Bridge]) -> None:
        self._resident, self._bridges = resident, bridges
        self._cleared: dict[object, str] = {}
        """By their host's process, the agents whose conversation is about to get a new id."""
        self._permissions = Permissions(resident, self._what_now)
        self._modes: dict[str, str] = {}
        self._handlers: dict[str, Callable[[str, Json, Call], Json | None]] = {
            "before-tool": self._before_tool,
            "after-tool": self._after_tool,
            "heard": self._heard,
            "permission": self._permissions.answer,
            "stop": self._stop,
            "wake": self._wake,
            "typed": self._typed,
            # The host has been waiting for a while, as it does after Esc, which brings no `stop`.
            "idle": lambda key, event, call: call.ask(r.Report(call.number, key, "idle")),
            "end": self._end,
            "fresh": self._fresh,
            "failed": self._failed,
            "denied": self._denied,
            "dialog": self._dialog,
        }

    def answer(self, call: Call) -> Json:
        event = call.request["event"]
        if event.get("source") == "clear" and (key := self._cleared.pop(call.request.get("pid"), None)):
            self._resident.aliases[event["session_id"]] = key
        agent = self._resident.agent(event.get("session_id"))
        if agent and (mode := event.get("permission_mode")) and not event.get("agent_id"):
            before, self._modes[agent[0]] = self._modes.get(agent[0], ""), mode
            self._announce(agent[0], modes.change(before, mode))
        output = agent and self._handlers[call.request["hook"]](agent[0], event, call)
        return {"output": output or None}

    def _announce(self, key: str, words: str) -> None:
        if words:
            self._resident.loop.post(r.Announce(0, words, key))

    def _denied(self, key: str, event: Json, call: Call) -> None:
        self._announce(key, modes.refusal(self._permissions.request(key, event)))

    def _dialog(self, key: str, event: Json, call: Call) -> None:
        """The host says that it waits. A dialog that has come as a permission is being asked already."""
        if event.get("notification_type") == "permission_prompt" and self._resident.view.questions:
            return
        what = commands.brief(str(event.get("message", "")), _MESSAGE_CHARS, {})
        if bridge := self._bridges.get(key):
            bridge.take({"event": "dialog", "what": what})
        else:
            self._announce(key, modes.needs_key(what))

    def _what_now(self, key: str, event: Json) -> str:
        if event.get("agent_id"):
            return _HAND_BACK
        return _READ if key in self._bridges and not self._bridges[key].uses_converse else _FETCH

    def _typed(self, key: str, event: Json, call: Call) -> None:
        """The host also makes prompts of vocal's words, and of its own news, which it writes as markup."""
        prompt, bridge = str(event.get("prompt", "")).strip(), self._bridges.get(key)
        if prompt and not prompt.startswith("<") and not (bridge and prompt == bridge.submitted.strip()):
            call.ask(r.Report(call.number, key, "key"))
        call.ask(r.Report(call.number, key, "typed"))

    def _end(self, key: str, event: Json, call: Call) -> None:
        if event.get("reason") == "clear":
            self._cleared[call.request.get("pid")] = key
        call.ask(
            r.Report(call.number, key, "idle")
            if event.get("reason") == "clear"
            else r.Leave(call.number, key, is_last_out=True)
        )

    def _fresh(self, key: str, event: Json, call: Call) -> Json:
        """After /clear or a compaction, the model no longer has the skill's rules."""
        skill = (
            (paths.SKILL_DIR / "SKILL.md").read_text().replace("${CLAUDE_SKILL_DIR}", str(paths.SKILL_DIR))
        )
        how = "with messages" if key in self._bridges else "by command"
        rules = skill[skill.index("## How to talk") :]
        return decision("SessionStart", additionalContext=f"Vocal mode is on already, {how}.\n\n{rules}")

    def _failed(self, key: str, event: Json, call: Call) -> None:
        if event.get("agent_id"):
            return
        if bridge := self._bridges.get(key):
            bridge.take({"event": "failed", "kind": event.get("error")})
        else:
            call.ask(r.Announce(call.number, asks.failure(event.get("error"), self._resident.view.name), key))
        call.ask(r.Report(call.number, key, "idle"))

    def _before_tool(self, key: str, event: Json, call: Call) -> Json | None:
        name, given = event["tool_name"], event["tool_input"]
        command = str(given.get("command", "")) if name == "Bash" else ""
        kind = own_command.kind(command)
        call.ask(r.Report(call.number, key, "hooked"))
        if kind is own_command.Kind.BROKEN_OUT:
            return _before_tool(
                "deny", f"Nothing may follow the line {own_command.DELIMITER}. Reword the reply."
            )
        if kind is own_command.Kind.OWN:
            reply = own_command.reply_in(command)[:_MOST_REPLY_CHARS]
            return _before_tool("allow", "A turn of vocal mode.") | (
                {"systemMessage": reply} if reply else {}
            )
        # The mod kills a command with TaskStop, while the "stop" that asked for it is still waiting.
        if own_command.fetches_words(command) or (name == "TaskStop" and key in self._bridges):
            return None
        if name == "SubagentHandback":  # In auto mode, this is how a subagent ends.
            return None
        answer = call.ask(r.BeforeTool(call.number, key, bool(event.get("agent_id"))))
        is_unasked = event.get("permission_mode") in modes.UNASKED and name in tools.CHANGING
        warned = None
        if is_unasked and answer.get("unsure") and not answer["waiting"]:
            warned = self._permissions.give_time(key, event, call, answer["unsure"])
        if (answer := warned or answer).get("waiting"):
            refusal = _before_tool("deny", self._permissions.words_wait(key, event))
            return refusal | {"systemMessage": "vocal held this back, because you spoke."}
        if answer.get("unheard"):
            return _before_tool("ask", "A word of the spoken order was in doubt.")
        if self._permissions.outruns_rule(key, event):
            return _before_tool("ask", "This goes beyond what was allowed by voice.")
        call.answer({"output": None})  # Putting the call into words takes time, and the tool need not wait.
        doing = tools.activity(name, given, self._resident.settings.pronunciations)
        call.send(r.Report(call.number, key, "doing", doing))
        if is_unasked and not warned and (words := modes.step(self._permissions.request(key, event))):
            bridge = self._bridges.get(key)
            bridge.take({"event": "progress", "words": words}) if bridge else self._announce(key, words)
        return None

    def _after_tool(self, key: str, event: Json, call: Call) -> None:
        call.ask(r.Report(call.number, key, "ran", identity(event)))

    def _heard(self, key: str, event: Json, call: Call) -> Json | None:
        """For the screen alone, where the host folds a command's output away."""
        response = event.get("tool_response")
        printed = str(response.get("stdout", "")) if isinstance(response, dict) else ""
        words = re.search(r"^\[voice-input\]\n(.*)", printed, re.MULTILINE)
        if words and own_command.fetches_words(str(event["tool_input"].get("command", ""))):
            return {"systemMessage": f"You said: {words[1][:_SHOWN_CHARS]}"}
        return None

    def _stop(self, key: str, event: Json, call: Call) -> Json | None:
        match call.ask(r.BeforeRest(call.number, key, bool(event.get("stop_hook_active")))):
            case {"waiting": True}:
                return {"decision": "block", "reason": f"The user's words are waiting. {_FETCH}"}
            case {"owes_reply": True}:
                reason = (
                    f"Vocal mode is on, and the user has not heard your reply. Say it with {_TURN} --say."
                )
                return {"decision": "block", "reason": reason}
        return None

    def _wake(self, key: str, event: Json, call: Call) -> Json | None:
        """Runs in the background from the same moment as `_stop`, for as long as the agent rests."""
        is_called = call.ask(r.Wake(call.number, key))
        return (
            {"reason": f"The user has called you, and their words are waiting. {_FETCH}"}
            if is_called
            else None
        )
