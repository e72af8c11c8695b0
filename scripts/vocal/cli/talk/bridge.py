"""`vocal session bridge`: carries lines of JSON between Claude Code's mod and the session."""

import argparse
import json
import re
import sys
import threading

from vocal import settings
from vocal.cli import runner
from vocal.cli.talk import session
from vocal.session import client, inbox
from vocal.session.wire import Json
from vocal.turn import waiting

_FLAGS = {"stt": "--stt", "tts": "--tts", "duration": "--max-duration"}


def flags_in(typed: str) -> list[str] | None:
    """Those of the options that /vocal was given. None if the skill has to deal with them."""
    flags = []
    for word in typed.split():
        if not (option := re.fullmatch(r"(\w+)=(.*)", word)):
            break
        if option[1] not in _FLAGS:
            return None
        flags.append(f"{_FLAGS[option[1]]}={option[2]}")
    return flags


def _print(message: Json) -> None:
    print(json.dumps(message), flush=True)


def _pass_on(connection: client.Connection) -> None:
    for line in sys.stdin:
        connection.send(json.loads(line))
    connection.hang_up()


def _mourn(agent: Json, chosen: settings.Settings) -> None:
    """The session died. The user may not be looking, and their last words may have outlived it."""
    from vocal.service import client as engines
    from vocal.session import speaking

    if found := waiting.batch(inbox.stored(), agent["key"]):
        _print({"event": "submit", "text": found[0].text, "note": "", "waits": True})
        inbox.erase(found[1])
    lost = f" {waiting.LOST_NOTICE.partition('.')[0]}." * inbox.were_words_lost()
    speaking.play(
        engines.synthesizer(chosen).stream(f"Vocal mode has failed.{lost} Type slash vocal to go on."), chosen
    )


def run(args: argparse.Namespace) -> None:
    typed, agent, chosen = (
        json.loads(sys.stdin.readline())["typed"],
        client.identity(),
        settings.load(args.profile),
    )
    if not chosen.direct_mode or (flags := flags_in(typed or "")) is None:
        return
    if typed is not None:
        session.start(runner.parser_for(session.__name__).parse_args(["start", *flags], args), agent)
    if not (connection := client.attach()):
        return

    def on_event(message: Json) -> None:
        if message["event"] == "ready":
            threading.Thread(target=_pass_on, args=(connection,), daemon=True).start()
        _print(message)

    with connection:
        try:
            connection.ask({"op": "attach", "agent": agent, "greets": typed is not None}, on_event)
        except client.GoneError:
            if not connection.has_hung_up:
                connection.drop_session()
                _mourn(agent, chosen)
