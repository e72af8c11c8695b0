"""What the user can ask of the host itself, and what its failures sound like. Pure."""

import re
from dataclasses import dataclass

from vocal.turn import phrases

_ASKS = r"((ok|okay|please|can you|could you|now) )*(?:{})( please| now)?"
_TALK = r"(the |this |our |your )?(conversation|context|chat)"
_FAILURES = {
    "rate_limit": "The model's rate limit has been reached.",
    "overloaded": "The model's servers are overloaded.",
    "server_error": "The model's servers had an error.",
    "authentication_failed": "The model refused your sign-in. That needs the keyboard.",
    "billing_error": "The model refused for a billing reason.",
    "max_output_tokens": "The reply was too long for the model.",
}


@dataclass(frozen=True)
class SlashCommand:
    name: str
    done: str
    arguments: str = ""
    begun: str = ""
    question: str = ""
    """Asked first, where it can't be undone."""


def _match(pattern: str, text: str, name: str) -> re.Match[str] | None:
    return re.fullmatch(_ASKS.format(pattern), phrases.bare(text, name))


def slash_command(text: str, name: str) -> SlashCommand | None:
    """Only a whole utterance counts, so "compact the log format" goes to the agent."""
    if _match(rf"(slash )?compact( {_TALK})?", text, name):
        return SlashCommand("compact", "The conversation is compacted.", begun="Compacting.")
    if _match(rf"slash clear|clear {_TALK}|start a (new|fresh) (conversation|chat)", text, name):
        return SlashCommand(
            "clear", "The conversation is cleared.", question="That forgets this whole conversation. Shall I?"
        )
    if _match(r"(enter|start|use|go into|go to|switch to|turn on) plan(ning)? mode", text, name):
        return SlashCommand("plan", "Plan mode is on.")
    if found := _match(
        r"(switch|change)( the)?( model)? to (the )?(?P<model>opus|sonnet|haiku)( model)?", text, name
    ):
        return SlashCommand("model", f"The model is now {found['model'].title()}.", found["model"])
    return None


def asks_for_more(text: str, name: str) -> bool:
    return bool(_match(r"(go|carry|read) on|continue reading|keep reading|read (me )?the rest", text, name))


def failure(kind: object, name: str) -> str:
    cause = _FAILURES.get(str(kind), "The request to the model failed.")
    return f'{cause} Say "{name}, try again" when you are ready.'
