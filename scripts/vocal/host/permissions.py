"""The host's dialogs, from their hook to the user's answer, and the tools that run with no dialog."""

import dataclasses
import json
import threading
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from vocal.hearing.utterance import Expected
from vocal.host import dialogs, harmless, modes, running, standing, tools
from vocal.session import choices
from vocal.session.resident import Resident, rules_for, setup_for
from vocal.session.server import Call
from vocal.session.wire import Json
from vocal.turn import address
from vocal.turn import requests as r

_UNMATCHED = "Chosen aloud, in a voice that vocal could not match to the user's."
_TIME_TO_STOP_S = 2.5


def decision(event: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def identity(event: Json) -> str:
    given = event["tool_input"]
    return json.dumps([event["tool_name"], *(given.get(key) for key in ("command", "file_path", "url"))])


def _allowed(**more: object) -> Json:
    return decision("PermissionRequest", decision={"behavior": "allow", **more})


def _refused(message: str) -> Json:
    return decision("PermissionRequest", decision={"behavior": "deny", "message": message})


class Permissions:
    def __init__(self, resident: Resident, what_now: Callable[[str, Json], str]) -> None:
        """`what_now` tells an agent how to get the user's waiting words."""
        self._resident, self._what_now = resident, what_now
        self._rules: dict[str, set[str]] = defaultdict(set)
        """What each agent's user has said not to ask about again."""
        self._offered: dict[str, set[str]] = defaultdict(set)
        self._has_offered = False

    def request(self, key: str, event: Json) -> tools.Request:
        known, folder = self._resident.settings.pronunciations, event.get("cwd") or ""
        return tools.request(event["tool_name"], event["tool_input"], folder, known, self._root(key, event))

    def words_wait(self, key: str, event: Json) -> str:
        return f"The user has spoken, and their words are waiting. {self._what_now(key, event)}"

    def _root(self, key: str, event: Json) -> str:
        return str(self._resident.folders.get(key) or event.get("cwd") or "")

    def _announce(self, key: str, words: str) -> None:
        self._resident.loop.post(r.Announce(0, words, key))

    def outruns_rule(self, key: str, event: Json) -> bool:
        """Whether a rule that was given by voice might let a command through that is not harmless."""
        command = str(event["tool_input"].get("command", "")) if event["tool_name"] == "Bash" else ""
        return standing.may_cover(self._rules[key], command) and bool(self.request(key, event).caution)

    def give_time(self, key: str, event: Json, call: Call, unsure: list[str]) -> Json | None:
        """Says a step that destroys something, where a word of the order was in doubt, and waits for a stop.

        It gives whether words are `waiting` then, or the warning went `unheard`. None for any other step.
        """
        if not (request := self.request(key, event)).destroys:
            return None
        words, rules = modes.doubt(request, unsure), rules_for(self._resident.settings)
        said = call.ask(r.Converse(call.number, key, rules, words, words, listens=False, is_written=True))
        answer = call.ask(r.BeforeTool(call.number, key, bool(event.get("agent_id")), _TIME_TO_STOP_S))
        return answer | {"unheard": not said or bool(said["turn"]["unspoken"])}

    def _ask(self, key: str, event: Json, call: Call, question: r.Question) -> Json:
        settings = self._resident.settings
        # An answer that can approve something is heard only by the local recogniser, with no names restored.
        settings = settings if question.options else choices.local(settings)
        question = dataclasses.replace(
            question,
            identity=identity(event),
            is_subagents=bool(event.get("agent_id")),
            is_aloud=settings.voice_approval,
        )
        rules = dataclasses.replace(rules_for(settings), end_word=None, fixed_wait_s=None)
        setup = setup_for(self._resident.engines, settings, lambda: Expected(dialogs.terms(question)))
        if not question.is_aloud:
            self._announce(key, modes.needs_key(f"{address.proper(settings.agent_name)} needs an answer"))
            if question.is_subagents:
                return {}  # A subagent's dialog waits for this hook.
        return call.ask(r.Ask(call.number, key, question, rules), setup)

    def _watch_keyboard(self, key: str, event: Json, call: Call, pid: int) -> None:
        if running.wait_for(
            str(event["tool_input"].get("command", "")), pid, lambda: not call.is_gone.is_set()
        ):
            self._resident.loop.post(r.Report(0, key, "ran", identity(event)))

    def _question(self, key: str, event: Json, project: str) -> tuple[r.Question, list[str]]:
        """With the rules that "don't ask again" would add. That is offered aloud once, when a kind recurs."""
        request, root = self.request(key, event), Path(self._root(key, event))
        folder = Path(event.get("cwd") or root)
        rules = (
            []
            if request.caution
            else standing.offered(event, lambda one: not harmless.running(one, root, folder))
        )
        offers = not self._has_offered and not self._offered[key].isdisjoint(rules)
        self._has_offered |= offers
        self._offered[key].update(rules)
        who = "A subagent" if event.get("agent_id") else ""
        question = dialogs.permission(request, who, offers_always=offers)
        who = who or address.proper(self._resident.settings.agent_name)
        who = f"In {project}, {who}" if len(self._resident.view.agents) > 1 else who
        written = f"{who} wants to use {tools.in_full(event['tool_name'], event['tool_input'])}"
        return dataclasses.replace(question, written=written, is_repeatable=bool(rules)), rules

    def answer(self, key: str, event: Json, call: Call) -> Json | None:
        name, agent = event["tool_name"], self._resident.agent(key)
        if not agent:
            return None
        if name == "AskUserQuestion":
            return self._choose(key, event, call)
        _, project, pid = agent
        if name == "Bash" and pid:
            threading.Thread(target=self._watch_keyboard, args=(key, event, call, pid), daemon=True).start()
        question, rules = self._question(key, event, project)
        match self._ask(key, event, call, question):
            case {"consent": True, "always": True} if question.is_edit:
                # The dialog's own second option. It ends with this conversation, and no file records it.
                return _allowed(
                    updatedPermissions=[{"type": "setMode", "mode": "acceptEdits", "destination": "session"}]
                )
            case {"consent": True, "always": True}:
                self._rules[key].update(rules)
                self._announce(key, "I won't ask about that again in this conversation.")
                return _allowed(updatedPermissions=[standing.update(rules)])
            case {"consent": True} as answer:
                self._announce(key, "Allowed, but only this once." * ("always" in answer))
                # The host takes a plan's approval only together with its input.
                return _allowed(updatedInput=event["tool_input"]) if name == "ExitPlanMode" else _allowed()
            case {"consent": False, "waiting": True}:
                return _refused(
                    f"The user refused this by voice. Their reasons are waiting. {self._what_now(key, event)}"
                )
            case {"consent": False}:
                return _refused("The user refused this by voice.")
            case {"waiting": True}:
                return _refused(self.words_wait(key, event))
        return None

    def _choose(self, key: str, event: Json, call: Call) -> Json | None:
        given, answers, notes = event["tool_input"], {}, {}
        for asked in given["questions"]:
            answer = self._ask(key, event, call, dialogs.choice(asked, self._resident.settings))
            if "choice" not in answer:
                return _refused(self.words_wait(key, event)) if answer else None
            answers[asked["question"]] = answer["choice"]
            if answer.get("is_unmatched"):
                notes[asked["question"]] = {"notes": _UNMATCHED}
        return _allowed(updatedInput=given | {"answers": answers} | ({"annotations": notes} if notes else {}))
