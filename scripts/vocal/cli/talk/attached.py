"""`converse` as a client of the open session, and after a session that has failed."""

import argparse
import dataclasses
import logging

from vocal.cli import options
from vocal.cli.talk import report, terminal
from vocal.session import choices, client, inbox
from vocal.session.wire import Json
from vocal.turn import waiting
from vocal.turn.result import Turn, TurnError

log = logging.getLogger(__name__)


def _on_event(message: Json) -> None:
    if message["event"] == "listening":
        terminal.announce_listening()
    else:
        log.warning("%s", message["text"])


def _print(turn: Turn, args: argparse.Namespace) -> int:
    if turn.failure:
        return report.failure(TurnError(turn), args.json)
    if not args.no_listen:
        report.result(turn, args.json)
    return 0


def take_turn(args: argparse.Namespace, reply: str) -> int | None:
    """The exit code, or None if there is no session to hold the turn."""
    if not (connection := client.attach()):
        return None
    request = {
        "op": "converse",
        "say": reply,
        "listens": not args.no_listen,
        "vocab": options.vocab(args),
        "agent": client.identity(args.repo),
        "choices": choices.of(vars(args)),
    }
    with connection:
        try:
            with terminal.on_enter(lambda: connection.send({"event": "enter"})):
                answer = connection.ask(request, _on_event)
        except client.GoneError as error:
            log.warning(
                "%s This turn goes on without it. `vocal session start` opens another.", error.message
            )
            connection.drop_session()
            return None
        code = _print(Turn(**answer["turn"]), args)
        connection.confirm()
        inbox.erase(answer["names"])  # The session does this too, unless it has just been killed.
    return code


def left_behind(args: argparse.Namespace, words: str) -> int | None:
    """Print what a session that is gone had heard for this agent, if anything, in place of a turn."""
    if not (found := waiting.batch(inbox.stored(), client.identity(args.repo)["key"])):
        return None
    turn, names = found
    turn = dataclasses.replace(turn, interrupted=bool(words), spoken="", unspoken=words, sounded_at=None)
    code = _print(turn, args)
    inbox.erase(names)
    return code
