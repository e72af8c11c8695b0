"""A Claude Code window in vocal mode: the user's words become messages, and its text is spoken.

It is a client of the core, which says when words are ready and when the voice may sound. It has no
thread or clock. From hooks/mod.js it gets `turn`, `text`, `step`, `complete`, `submitted`, `ran`, `killed`,
`halted`, `commands` and `dialog`, and from the hooks `failed`, `dialog` and `progress`. It sends the mod
`submit`, `abort`, `run`, `log` and `status`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from vocal.host import asks, mentions, modes
from vocal.host.asks import SlashCommand
from vocal.host.narration import Narration
from vocal.session.wire import Json
from vocal.text import exact
from vocal.turn import commands as c
from vocal.turn import requests as r
from vocal.turn.asking import CONFIRM
from vocal.turn.result import Turn
from vocal.turn.rules import Rules

REPLACES_NOTE = "The user's latest message is their whole utterance. It takes the place of: "
"""The host puts a note before every message of its turn, so "the next message" would be the hasty one."""
_MOST_NOTE_CHARS, _MOST_SHOWN_CHARS, _MOST_COMMAND_CHARS = 2000, 120, 60
_STATES = {
    "hearing": "hearing you",
    "resting": 'resting: say "{name}"',
    "working": 'working: say "stop" or "{name}"',
    "away": "waiting for its page",
    "no signal": "no sound from the microphone",
    "failed": "waiting for the sound devices",
}


class Session(Protocol):
    @property
    def rules(self) -> Rules: ...

    def caller(self, *, is_guarded: bool = False) -> int:
        """A new one, whose answer goes to `Window.answered`. A guarded one may approve something."""

    def post(self, request: r.Request) -> None: ...


@dataclass
class _Reply:
    narration: Narration
    caller: int | None = None
    is_dropped: bool = False


class Window:
    def __init__(self, key: str, session: Session, tell: Callable[[Json], None], folder: Path) -> None:
        self._key, self._session, self._tell, self._folder = key, session, tell, folder
        self._view, self._status = c.View(), ""
        self._is_running = self._has_acted = self.uses_converse = False
        """A turn of the host is under way, it has called a tool, and it fetches words by command."""
        self.submitted = ""
        """The latest prompt that came from vocal, and so from no key."""
        self._collecting: int | None = None
        self._submitting: int | None = None
        self._speaking: int | None = None
        self._noting: int | None = None
        self._listed: dict[str, str] = {}
        self._dialog = ""
        """The words for an open dialog that only a key can answer."""
        self._confirming: int | None = None
        self._command: SlashCommand | None = None
        self._reply: _Reply | None = None
        self._unheard: list[str] = []
        self._left_out: list[str] = []
        self._stopped: list[str] = []
        self._collect()

    def _report(self, what: r.Reported) -> None:
        self._session.post(r.Report(0, self._key, what))

    def _announce(self, words: str) -> None:
        self._session.post(r.Announce(0, words, self._key))

    def _hang_up(self, caller: int | None) -> None:
        if caller:
            self._session.post(r.HangUp(caller))

    def _collect(self) -> None:
        if not (self._collecting or self._submitting or self.uses_converse):
            self._collecting = self._session.caller()
            self._session.post(r.Collect(self._collecting, self._key))

    def _silence(self) -> None:
        self._hang_up(self._speaking)
        self._hang_up(self._noting)
        self._speaking = self._noting = None

    def _note(self, words: str) -> None:
        """Progress in vocal's own words. It follows the model's, and gives way to any that is newer."""
        self._hang_up(self._noting)
        self._noting = caller = self._session.caller()
        rules = self._session.rules
        self._session.post(r.Converse(caller, self._key, rules, words, words, listens=False, is_written=True))

    def _say(self, words: str, written: str = "", *, is_whole: bool = True) -> int:
        """Whatever it was still saying is stale."""
        self._silence()
        self._speaking = caller = self._session.caller()
        self._session.post(
            r.Converse(
                caller,
                self._key,
                self._session.rules,
                words,
                written or words,
                is_whole=is_whole,
                is_written=True,
            )
        )
        return caller

    def sentence(self, words: str, written: str) -> None:
        self._reply = reply = self._reply or _Reply(Narration(), is_dropped=self._submitting is not None)
        self._speak(reply, reply.narration.add(words), written)

    def step(self, written: str, *, is_final: bool) -> None:
        """The model has ended its text, with its turn or with a tool call."""
        reply, self._reply, self._has_acted = self._reply, None, self._has_acted or not is_final
        if reply:
            self._speak(
                reply, reply.narration.end(is_final=is_final), written, is_last=True, is_final=is_final
            )
            self._left_out = [] if reply.is_dropped else reply.narration.left_out

    def _speak(
        self,
        reply: _Reply,
        sentences: list[str],
        written: str,
        *,
        is_last: bool = False,
        is_final: bool = True,
    ) -> None:
        words = " ".join(sentences)
        if reply.is_dropped:
            self._unheard += sentences
        elif reply.caller is None:
            reply.caller = self._say(words, written, is_whole=False)
        elif words or is_last:
            self._session.post(r.More(reply.caller, words, written, is_last, is_final))

    def host(self, message: Json) -> None:
        match message:
            case {"event": "turn"}:
                self._is_running, self._has_acted, self._reply, self._left_out = True, False, None, []
                self._silence()
                self._report("typed")
            case {"event": "complete", "reason": reason}:
                self._is_running, self.uses_converse, self._reply = False, False, None
                if reason == "aborted":
                    self._silence()
                if reason == "refusal":
                    self._say("The model declined to answer that.")
                self._report("idle")
                self._collect()
            case {"event": "failed", "kind": kind}:
                self._is_running = False
                self._say(asks.failure(kind, self._view.name))
            case {"event": "submitted", "ok": ok}:
                self._deliver(self._submitting)
                if not ok:
                    self._report("idle")
                    self._announce("Claude Code wants a key. Your words are in its box: press Enter.")
            case {"event": "killed", "command": str(line), "ok": ok}:
                named = exact.command(line) if len(line) <= _MOST_COMMAND_CHARS else "the command"
                self._stopped.append(f"I stopped {named}." if ok else f"I could not stop {named}.")
            case {"event": "halted"}:
                self._announce(" ".join(self._stopped) or "Stopped.")
                self._stopped = []
            case {"event": "ran", "ok": ok} if command := self._command:
                self._command = None
                if command.done or not ok:
                    self._say(command.done if ok else "Claude Code would not do that.")
            case {"event": "commands", "listed": dict(listed)}:
                self._listed = listed
            case {"event": "progress", "words": str(words)}:
                self._note(words)
            case {"event": "dialog", "is_open": False}:
                self._dialog = ""
            case {"event": "dialog"} if not self._dialog:
                self._dialog = modes.needs_key(message.get("what", ""))
                self._announce(self._dialog)

    def _deliver(self, caller: int | None, *, collects: bool = True) -> None:
        if caller:
            self._session.post(r.Confirm(caller))
        self._hang_up(caller)
        self._submitting = None if caller == self._submitting else self._submitting
        if collects:
            self._collect()

    def news(self, command: c.Command) -> None:
        words = ""
        match command:
            case c.Halt(self._key) if self._is_running:
                self._is_running = self.uses_converse = False
                self._tell({"event": "abort", "kills": True})
                self._collect()
            case c.Fetching(self._key) if self._is_running:
                # The model has chosen to fetch words by command, and gets them so until its turn ends.
                self._hang_up(self._collecting)
                self.uses_converse, self._collecting = True, None
            case c.Notice(text):
                return self._tell({"event": "log", "text": text})
            case c.View():
                self._view = command
            case c.WordsSoFar(text):
                words = f" · {text[-_MOST_SHOWN_CHARS:]}"
        view = self._view
        status = _STATES.get(view.state, view.state).format(name=view.name) + words
        if status != self._status and (words or view.state != "hearing" or "·" not in self._status):
            self._status = status
            self._tell({"event": "status", "text": status})
        return None

    def answered(self, caller: int, answer: Json) -> None:
        if caller == self._confirming:
            self._confirming = None
            self._run() if answer.get("consent") else self._announce("I left it as it is.")
        if caller not in (self._speaking, self._collecting) or "turn" not in answer:
            return self._hang_up(caller)
        turn = Turn(**answer["turn"])
        if caller == self._collecting:
            self._collecting = None
        else:
            self._speaking = None
            self._unheard += [turn.unspoken] * turn.interrupted
            if self._reply and self._reply.caller == caller:
                self._reply.is_dropped = True
        if turn.failure:
            self._tell({"event": "log", "text": " ".join(turn.failure[:2])})
            if answer["names"]:
                self._announce("I could not make that out. Please say it again.")
        name = self._view.name
        reads_on = bool(self._left_out) and asks.asks_for_more(turn.raw_text, name)
        # A command's arguments have their names as they are spelt.
        said = () if turn.replaces else (turn.text, turn.raw_text)
        command = next(filter(None, (asks.slash_command(text, name, self._listed) for text in said)), None)
        if turn.text and turn.outcome != "stop":
            self._announce(self._dialog)  # They are back, and nothing goes on until it is answered.
        if turn.text and turn.outcome != "stop" and not (reads_on or command):
            return self._submit(caller, turn)
        self._deliver(caller, collects=turn.outcome != "stop")
        if answer["names"] and not self._is_running:
            self._report("idle")
        if command:
            self._begin(command, is_allowed="command" in turn.may)
        return self._read_on() if reads_on else None

    def _submit(self, caller: int, turn: Turn) -> None:
        text, named = mentions.written(turn.text, self._folder)
        notes = [*turn.notes, *filter(None, [named])]
        if turn.replaces:
            notes.append(REPLACES_NOTE + turn.replaces)
            if self._is_running and not self._has_acted:
                self._is_running = False
                self._tell({"event": "abort", "kills": False})
        if unheard := " ".join(self._unheard).strip():
            notes.append(f"The user did not hear this of your reply: {unheard[:_MOST_NOTE_CHARS]}")
        if turn.outcome == "truncated":
            notes.append("The time limit cut the user off. Ask them to go on before you act.")
        self._submitting, self._unheard, self.submitted = caller, [], text
        self._tell({"event": "submit", "text": text, "note": "\n".join(notes), "waits": not self._is_running})

    def _read_on(self) -> None:
        narration = Narration()
        said = [words for sentence in self._left_out for words in narration.add(sentence)]
        self._say(" ".join(said + narration.end(is_final=True)))
        self._left_out = narration.left_out

    def _begin(self, command: SlashCommand, *, is_allowed: bool) -> None:
        self._session.post(r.Settle(0))
        if not command.name:
            return self._announce(command.done)
        self._command = command
        if is_allowed and not command.question:
            return self._run()
        self._confirming = caller = self._session.caller(is_guarded=True)
        asked = command.question or f"Shall I run slash {command.name}?"
        question = r.Question(
            f"{asked} {CONFIRM}", CONFIRM, asked, needs_phrase=bool(command.question), tail=CONFIRM
        )
        return self._session.post(r.Ask(caller, self._key, question, self._session.rules))

    def _run(self) -> None:
        if command := self._command:
            self.submitted = f"/{command.name} {command.arguments}"
            self._tell({"event": "run", "command": command.name, "args": command.arguments})
            self._announce("I'll do that when this work is done." if self._is_running else command.begun)
