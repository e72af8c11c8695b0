"""Turns in the session for a caller that may only wait so long, and may go away without a word.

A turn runs on its own thread, so it can outlast the call that began it. Its words stay in the session's
inbox until a call that is still waiting takes them, which is why none are lost and none come twice.
"""

import argparse
import dataclasses
import os
import threading
from contextlib import suppress

from vocal.audio.devices import IN_BROWSER
from vocal.cli import options, runner
from vocal.cli.talk import report, session
from vocal.errors import VocalError
from vocal.session import choices, client, inbox, wire
from vocal.turn import waiting
from vocal.turn.result import Turn

_OFFER_S = 2.0
"""How long a result waits to be taken. It then goes back to the session."""
_SHOW = "[voice-page]\nNothing was spoken. Show the user this as text, then repeat your call:\n"
_given_directions: set[str] = set()
PENDING = "[voice-pending]\nThe turn is still under way. Call converse again now, without say."


def worded(turn: Turn, listens: bool = True) -> str:
    """What `converse` prints, with its notes."""
    if turn.failure:
        return report.failure_text(turn.failure[0], turn.failure[1], turn.text)
    return "\n".join([report.text(turn) if listens else "[voice-spoken]", *report.notes(turn)])


def identity(args: argparse.Namespace) -> wire.Json:
    """Not the host's id for the conversation, or its hooks would hold this tool back like any other."""
    return client.identity(args.repo) | {"key": f"mcp-{os.getpid()}", "pid": os.getpid()}


class PendingTurn:
    """One turn. Poll `take` until it gives the result, or `cancel` it."""

    def __init__(self, args: argparse.Namespace, say: str, listens: bool, lapsed: Turn | None) -> None:
        """`lapsed` is the turn before, if nobody took it. The session keeps its words, but not its reply."""
        self._unspoken = lapsed.unspoken if lapsed else ""
        self.state = "starting"
        self.listens = listens
        self.turn: Turn | None = None
        self.is_over = threading.Event()
        self._args, self._say = args, say
        self._connection: client.Connection | None = None
        self._directions = ""
        self._lock = threading.Lock()
        self._is_offered = self._is_taken = self._is_cancelled = False
        self._decided = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def is_empty(self) -> bool:
        """It has ended with nothing to tell, so a later call should listen anew."""
        turn = self.turn
        return bool(
            turn and turn.outcome == "silence" and not (turn.failure or turn.unspoken or self._directions)
        )

    def take(self) -> str | None:
        """The result, at most once."""
        with self._lock:
            if not self._is_offered or not self.turn:
                return None
            self._is_offered, self._is_taken = False, True
            self._decided.set()
        if self._directions:
            _given_directions.add(self._directions)
        return self._directions or worded(self.turn, self.listens)

    def cancel(self) -> None:
        """The reply stops. Whatever the user is saying is heard out, and waits for the next turn."""
        with self._lock:
            self._is_cancelled, self._is_offered = True, False
            self._decided.set()
            if self._connection and not self._is_taken:
                self._connection.hang_up()

    def _offer(self, turn: Turn, *, lapses: bool) -> bool:
        with self._lock:
            turn.unspoken, turn.interrupted = (
                turn.unspoken or self._unspoken,
                turn.interrupted or bool(self._unspoken),
            )
            self.turn, self._is_offered = turn, not self._is_cancelled
        self._decided.wait(_OFFER_S if lapses else None)
        with self._lock:
            self._is_offered = False
            return self._is_taken

    def _open_session(self) -> None:
        """On the browser link if there is no audio device, unless a link was asked for."""
        args = argparse.Namespace(**vars(self._args), owner=os.getpid())
        try:
            session.start(args, identity(args))
        except VocalError as error:
            if args.link or IN_BROWSER not in error.fix:
                raise
            args.link = "browser"
            session.start(args, identity(args))

    def _needs_directions(self) -> bool:
        if not all(map((found := session.status()).get, ("responding", "current"))):
            self._open_session()
            found = session.status()
        if found.get("awaits_page") and (directions := _SHOW + session.directions()) not in _given_directions:
            self._directions = directions
        return bool(self._directions)

    def _converse(self) -> None:
        args, agent = self._args, identity(self._args)
        if not wire.running() and (left := waiting.batch(inbox.stored(), agent["key"])):
            turn = dataclasses.replace(left[0], interrupted=bool(self._say), spoken="", unspoken=self._say)
            self.listens = True
            return inbox.erase(left[1] if self._offer(turn, lapses=True) else [])
        if self._needs_directions():
            self._offer(Turn(), lapses=False)
            return None
        request = {
            "op": "converse",
            "say": self._say,
            "listens": self.listens,
            "is_careful": True,
            "vocab": options.vocab(args),
            "agent": agent,
            "choices": choices.of(vars(args)),
        }
        self.state = "speaking" if self._say else "listening"
        with client.Connection(wire.running() or {}) as connection:
            self._connection = connection
            if self._is_cancelled:
                return None
            answer = connection.ask(request, self._on_event)
            if self._offer(Turn(**answer["turn"]), lapses=bool(answer["names"])):
                connection.confirm()
                inbox.erase(answer["names"])
        return None

    def _on_event(self, message: wire.Json) -> None:
        if self._is_cancelled and self._connection:  # It came before there was a connection to hang up.
            self._connection.hang_up()
        if message["event"] == "listening":
            self.state = "listening"

    def _run(self) -> None:
        try:
            self._converse()
        except Exception as failure:
            turn = Turn()
            turn.fail(runner.explain(failure))
            self._offer(turn, lapses=False)
        finally:
            self.is_over.set()


def leave(args: argparse.Namespace) -> str:
    """Close the microphone, unless another agent is using it."""
    with suppress(VocalError):
        if client.request("leave", key=identity(args)["key"])["projects"]:
            return "Vocal mode is off here. The microphone stays open for another agent."
    if record := wire.running():
        client.end(record)
    return "Vocal mode is off, and the microphone is closed."
