"""Serve spoken turns to any agent, as an MCP server on stdin and stdout."""

import argparse
import time
from typing import Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from vocal import __version__
from vocal.cli import options, runner
from vocal.cli.hosts import turns
from vocal.cli.ranges import whole_number
from vocal.cli.talk import report, session
from vocal.cli.talk.converse import MAX_SAY_CHARS

INSTRUCTIONS = (
    "Talk with the user by voice, only once they ask to. Then give every reply through converse until they "
    "stop: they do not hear ordinary messages."
)
CONVERSE = """Speak `say` (Markdown) aloud, then listen for the user's answer. Say one to three short \
sentences, and put code and detail on screen. Transcripts can be wrong: ask before anything hard to undo.
The result begins with one of:
[voice-input] The user's words. Act on them, then reply with converse. A `continuation` note means that they \
replace the last ones; `meanwhile`, said while you worked; `Not spoken`, what the user never heard.
[voice-pending] Call again at once, without `say`.
[voice-silence] Call again without `say`. The third time in a row, call end.
[voice-stopped] The user has ended it. Sum up in text.
[voice-error] Show it, and stop.
The user can't stop your other tools by voice, so call this between long steps."""
_PROGRESS_EVERY_S = 2.0
_LOOK_EVERY_S = 0.01
_MAY_BE_DROPPED_S = 10.0
"""No host gives up on a call sooner."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--call-limit",
        type=whole_number(1, 3600),
        default=50,
        metavar="S",
        help="return from every call within this time, which must be under the host's limit (default 50)",
    )
    session.add_choices(parser)


def _result(text: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)], is_error=text.startswith("[voice-error]"))


class _Tools:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._turn: turns.PendingTurn | None = None
        """The turn whose result no call has returned yet."""
        self._latest_call: object = None
        self._uncertain: tuple[str, str] | None = None
        """The reply and the words of a long call, which the host may have dropped without cancelling it."""

    def _drop_turn(self) -> None:
        if turn := self._turn:
            turn.cancel()
            self._turn = None

    async def converse(
        self, context: Context[Any, Any], say: str = "", listen: bool = True
    ) -> CallToolResult:
        if len(say) > MAX_SAY_CHARS or not (say.strip() or listen):
            problem = f"Give up to {MAX_SAY_CHARS:,} characters to say, or listen."
            return _result(report.failure_text(problem, "Change the call."))
        # A host that gives up on a call may never say so. Its next call then takes the turn over.
        self._latest_call = call = object()
        # A model that has had the words answers them. One that listens again or retries may not have.
        reply, (uncertain, self._uncertain) = say, (self._uncertain, None)
        is_missed = uncertain and say in ("", uncertain[0])
        missed = (
            f"\nearlier: if your last call gave no result, you missed this: {uncertain[1]}"
            if uncertain and is_missed
            else ""
        )
        if say.strip() or (self._turn and self._turn.is_empty):
            self._drop_turn()
        began_at, told_at = time.monotonic(), 0.0
        try:
            while (
                self._latest_call is call
                and (waited_s := time.monotonic() - began_at) < self._args.call_limit
            ):
                if not self._turn or self._turn.is_over.is_set():
                    lapsed = self._turn.turn if self._turn else None
                    self._turn, say = turns.PendingTurn(self._args, say, listen, lapsed), ""
                if (text := self._turn.take()) is not None:
                    taken, self._turn = self._turn, None
                    with anyio.CancelScope(shield=True):
                        await anyio.to_thread.run_sync(taken.is_over.wait)
                    if waited_s > _MAY_BE_DROPPED_S and taken.turn and taken.turn.text:
                        self._uncertain = reply, taken.turn.text
                    return _result(text + missed)
                if time.monotonic() - told_at > _PROGRESS_EVERY_S:
                    told_at = time.monotonic()
                    await context.report_progress(waited_s, message=self._turn.state)
                await anyio.sleep(_LOOK_EVERY_S)
        except anyio.get_cancelled_exc_class():
            if self._latest_call is call:
                self._drop_turn()
            raise
        return _result(turns.PENDING + missed)

    async def end(self) -> str:
        self._latest_call = None
        self._drop_turn()
        return await anyio.to_thread.run_sync(turns.leave, self._args)


def run(args: argparse.Namespace) -> None:
    runner.exit_with_parent()
    options.check_repo(args.repo)
    tools = _Tools(args)
    server = MCPServer("vocal", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    harmless = ToolAnnotations(destructive_hint=False, open_world_hint=False)
    for tool, description in (
        (tools.converse, CONVERSE),
        (tools.end, "End the talk, and close the microphone."),
    ):
        server.add_tool(tool, description=description, annotations=harmless, structured_output=False)
    server.run()
