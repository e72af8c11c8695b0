"""What clients ask of the core. Each answer is a `Tell` to the same caller."""

from dataclasses import dataclass
from typing import Literal

from vocal.turn.rules import Rules

Reported = Literal["hooked", "direct", "indirect", "typed", "key", "idle", "doing", "ran"]


@dataclass(frozen=True)
class Request:
    caller: int


@dataclass(frozen=True)
class ForAgent(Request):
    """One for an agent that has not joined gets an empty answer."""

    key: str


@dataclass(frozen=True)
class Join(Request):
    key: str
    project: str = ""
    pid: int | None = None


@dataclass(frozen=True)
class Leave(ForAgent):
    is_last_out: bool = False
    """The session ends if no other agent is left."""


@dataclass(frozen=True)
class Configure(Request):
    """The rules between turns, and for the session's own words."""

    rules: Rules


@dataclass(frozen=True)
class Converse(ForAgent):
    """Say `words` unless some of the user's are waiting, and answer with the user's."""

    rules: Rules
    words: str = ""
    reply: str = ""
    """As it was written, for the screen."""
    listens: bool = True
    is_streamed: bool = False
    """The caller brings the speech, whose words are not all known yet."""
    is_in_step: bool = False
    """The caller runs the loop itself, so no sound is older than its request."""
    is_whole: bool = True
    """Otherwise `More` follows."""
    is_written: bool = False
    """It is the agent's ordinary text, and no command of its own."""


@dataclass(frozen=True)
class More(Request):
    """Of this caller's reply. If it turns out to await no answer, it is progress, and dropped when stale."""

    words: str
    reply: str
    is_last: bool
    awaits_answer: bool


@dataclass(frozen=True)
class Collect(ForAgent):
    """Answer with the user's next words, and leave the room to others meanwhile."""


@dataclass(frozen=True)
class Confirm(Request):
    """The answer has been passed on. Only now do its words count as delivered."""


@dataclass(frozen=True)
class HangUp(Request):
    """The caller no longer waits. Words that it has not confirmed are kept for the next."""


@dataclass(frozen=True)
class Enter(Request):
    """Skip the rest of the reply, or end the listening now."""


@dataclass(frozen=True)
class Settle(Request):
    """The last utterance is complete: what follows it is a new one."""


@dataclass(frozen=True)
class Discard(Request):
    """Forget the speech that is under way."""


@dataclass(frozen=True)
class SendLeftOut(Request):
    """Deliver the speech that was left out between these positions, as "send that" does."""

    start: int
    end: int


@dataclass(frozen=True)
class BeforeTool(ForAgent):
    """Answer once the user is surely not speaking to the agent, with whether words are `waiting`."""

    is_subagent: bool = False
    pause_s: float = 0.0
    """Listen for this long first. The answer also has the `unsure` words of the order, if there are any."""


@dataclass(frozen=True)
class BeforeRest(ForAgent):
    """The same for the end of the agent's turn, and whether it `owes_reply`."""

    was_sent_back: bool = False


@dataclass(frozen=True)
class Wake(ForAgent):
    """Answer when words are `waiting` for the agent at rest."""


@dataclass(frozen=True)
class Report(ForAgent):
    """What the host has seen. `detail` puts a tool call into words, or is the identity of one that ran."""

    what: Reported
    detail: str = ""


@dataclass(frozen=True)
class Question:
    words: str
    again: str
    """Said after an answer that was in doubt."""
    written: str = ""
    options: tuple[str, ...] = ()
    """A question with none asks for a permission."""
    takes_several: bool = False
    needs_phrase: bool = False
    """A plain yes is not enough."""
    is_edit: bool = False
    """The user may allow every edit for the rest of the conversation."""
    is_repeatable: bool = False
    """The same for this kind of command."""
    tail: str = ""
    """The end of `words`, which only says how to answer."""
    identity: str = ""
    """Of the tool call that it is about."""
    is_subagents: bool = False
    is_aloud: bool = True
    """Otherwise it is only shown, and left to the keyboard."""
    details: str = ""
    """Markdown of the exact thing, to be read on request: a fenced `sh` or `diff` block, or a plan."""
    descriptions: tuple[str, ...] = ()
    """Of the options, for the screen."""


@dataclass(frozen=True)
class Ask(ForAgent):
    """Answer with the user's `consent` or `choice`, or that other words are `waiting`."""

    question: Question
    rules: Rules


@dataclass(frozen=True)
class Announce(Request):
    """Have the session say this for itself, at the next chance."""

    words: str
    key: str = ""
    """The agent that it is about."""


@dataclass(frozen=True)
class Microphone(Request):
    is_open: bool


@dataclass(frozen=True)
class Quit(Request):
    forgets: bool = False
    """Nobody is left to fetch the waiting words."""
