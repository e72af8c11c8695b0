"""Keep the microphone open across turns, so that nothing said to the agent is lost."""

import argparse
import fcntl
import json
import select
import subprocess
import sys
from pathlib import Path

from vocal import launch
from vocal.cli import options
from vocal.cli.ranges import whole_number
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.host import version
from vocal.page import address
from vocal.session import choices, client, differences, inbox, wire
from vocal.session.wire import Json
from vocal.turn import waiting

_START_S = 180.0


def _add_port(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=whole_number(0, 65535),
        help="the page's port (default 8766, or a free one if that is taken)",
    )


def add_choices(parser: argparse.ArgumentParser) -> None:
    """The flags that `start` reads, but for --owner."""
    add = parser.add_argument
    add("--link", choices=("device", "browser"), help="this machine's devices (the default), or a browser's")
    _add_port(parser)
    add("--name", dest="agent_name", metavar="WORD", help="what addresses the agent (default Claude)")
    options.add_turn(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(
        dest="action", required=True, metavar="start|status|heard|page|mute|unmute|stop|replay"
    )
    start = actions.add_parser("start", help="open the microphone, unless a session has it already")
    start.add_argument(
        "--owner",
        type=int,
        metavar="PID",
        help="end with this process (default: the agent's host or the shell)",
    )
    start.add_argument("--record", type=Path, metavar="FILE", help="write its events there, with no audio")
    add_choices(start)
    actions.add_parser("status", help="say whether the microphone is open").add_argument(
        "--json", action="store_true", help="print JSON"
    )
    actions.add_parser("heard", help="list the last minute's speech, and what became of it").add_argument(
        "--json", action="store_true", help="print JSON"
    )
    _add_port(actions.add_parser("page", help="print the address of the session's page"))
    actions.add_parser("mute", help="close the microphone, and keep the session")
    actions.add_parser("unmute", help="open the microphone again")
    actions.add_parser("stop", help="end the session")
    replay = actions.add_parser("replay", help="check that a recording still gives the same commands")
    replay.add_argument("file", type=Path, metavar="FILE", help="what --record wrote")
    actions.add_parser("bridge")  # What hooks/mod.js runs.
    actions.add_parser("serve")  # What `start` runs in the background, with its orders on stdin.


def status() -> Json:
    if not (record := wire.running()):
        return {"open": False, "microphone": "closed"}
    known = {"open": True, "pid": record["pid"], "current": record.get("build") == launch.build()}
    try:
        return known | {"responding": True} | client.request("status")
    except UnavailableError:
        return known | {"responding": False, "microphone": "open"}


def describe(found: Json) -> str:
    if not found["open"]:
        return "No session is open, so the microphone is closed between commands."
    if not found["responding"]:
        return f"A session (pid {found['pid']}) has the microphone and is frozen: run `vocal session stop`."
    if found.get("no_signal"):
        state = f'Its microphone gives only zeros. It says: "{found["problem"]}"'
    elif found["problem"]:
        state = f"It waits for its devices to come back: {found['problem']}"
    elif found.get("awaits_page"):
        state = "It waits for a browser to open its page and press Start." + " It is muted." * found["muted"]
    elif found["microphone"] == "closed":
        state = "It is muted, and the microphone is closed."
    elif found["muted"]:
        state = 'The microphone is open, and only "unmute" is listened for.'
    else:
        state = f'The microphone is open. Between turns, begin with "{found["name"]}".'
    state += f" {found['larger_model']}" if found.get("larger_model") else ""
    return f"A session is open (pid {found['pid']}, ending with pid {found['owner']}). {state}"


def _spawn(orders: Json) -> None:
    words, variables = launch.command("session", "serve")
    with client.log_path().open("wb") as journal:
        process = subprocess.Popen(
            words,
            env=variables | launch.FEW_HEAPS,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=journal,
            start_new_session=True,
        )
    assert process.stdin and process.stdout
    try:
        with process.stdin:
            process.stdin.write(json.dumps(orders).encode())
        # It prints one line: once the microphone delivers sound, or to say why it can't.
        said = process.stdout.readline() if select.select([process.stdout], [], [], _START_S)[0] else b""
        if not said:
            raise UnavailableError("The session did not start.", f"See {client.log_path()}.")
    except BaseException:
        process.terminate()
        raise
    if failure := json.loads(said).get("error"):
        raise client.rebuilt(*failure)


def start(args: argparse.Namespace, agent: Json) -> Json:
    """Open a session unless one is open, and join it. Gives its status."""
    from vocal.audio import permission
    from vocal.providers import registry
    from vocal.providers.base import LocalModel
    from vocal.session import owner

    chosen = choices.of(vars(args))
    settings = choices.resolved(chosen, chosen)
    options.check_repo(args.repo)
    pid = owner.Owner(owner.default() if args.owner is None else args.owner).pid
    # Two agents that start at the same moment get one session.
    with wire.path("starting").open("ab") as starting:
        fcntl.flock(starting, fcntl.LOCK_EX)
        if (record := wire.running()) and not all(map(status().get, ("responding", "current"))):
            client.end(record, patience_s=1)
        if (record_to := vars(args).get("record")) and wire.running():
            raise UsageError(
                "A session is open already.", "Run `vocal session stop`, then start it with --record."
            )
        if not wire.running():
            # Any dialog or download happens here, where the user can see it.
            if args.link != "browser":
                permission.require(settings.input_device)
            for engine in (registry.synthesizer(settings), registry.transcriber(choices.local(settings))):
                if isinstance(engine, LocalModel):
                    engine.install()
            _spawn(
                {
                    "owner": pid,
                    "choices": chosen,
                    "vocab": options.vocab(args),
                    "agent": agent,
                    "link": args.link,
                    "port": args.port,
                    "record": record_to and str(record_to.absolute()),
                }
            )
    return client.request("join", agent=agent)


def directions(port: int | None = None) -> str:
    return address.directions(**client.request("page", port=port))


def _start(args: argparse.Namespace) -> None:
    link = start(args, client.identity(args.repo))["link"]
    if args.link not in (None, link):
        raise UsageError(
            f"A session is open already, on the {link} link.",
            "Run `vocal session stop`, then start it again.",
        )
    print(describe(status()))
    chosen = choices.of(vars(args))
    if differing := differences.warning(choices.resolved(chosen, chosen)):
        print(differing)
    if link == "browser":
        print(directions())
    if too_old := version.complaint():
        print(too_old)


def _stop() -> None:
    if record := wire.running():
        client.end(record)
    if not wire.running():
        wire.remove_signs()  # A killed session leaves them behind.
    print("The session has ended, and the microphone is closed." if record else "No session is open.")
    left = inbox.stored()
    if unheard := [entry.turn for entry in left if entry.turn.text and entry.turn.outcome != "stop"]:
        print(f"Said to the agent and never fetched: {waiting.merged(unheard).text}")
    for failure in filter(None, (entry.turn.failure for entry in left)):
        print(*failure[:2])
    inbox.erase([entry.name for entry in left])
    if inbox.were_words_lost():
        print("Some words for the agent were lost when the session was killed.")


def _heard(*, as_json: bool) -> None:
    found = client.request("heard")
    if as_json:
        return print(json.dumps(found, ensure_ascii=False))
    for one in found["utterances"]:
        outcome = one["outcome"].replace("_", " ") + (f" ({one['reason']})" if one["reason"] else "")
        print(f"{one['ago_s']} s ago", outcome, one["text"] or f"[{one['speaker']} speech]", sep="\t")
    return None if found["utterances"] else print("Nothing was heard in the last minute.")


def _replay(path: Path) -> None:
    from vocal.session import recording

    events = 0
    for line, before, now in recording.replay(path):
        events += 1
        if before != now:
            print(json.dumps({"line": line, "recorded": before, "replayed": now}, indent=2))
            raise VocalError(f"Line {line} now gives other commands.", "They are printed above.")
    print(f"{events} events gave the same commands.")


def run(args: argparse.Namespace) -> None:
    if args.action == "serve":
        from vocal.cli.talk import serve_session

        serve_session.run(json.load(sys.stdin))
    elif args.action == "bridge":
        from vocal.cli.talk import bridge

        bridge.run(args)
    elif args.action == "start":
        _start(args)
    elif args.action == "replay":
        _replay(args.file)
    elif args.action == "heard":
        _heard(as_json=args.json)
    elif args.action == "page":
        print(directions(args.port))
    elif args.action == "stop":
        _stop()
    elif args.action == "status":
        found = status()
        print(json.dumps(found) if args.json else describe(found))
    else:
        client.request(args.action)
        print(describe(status()))
