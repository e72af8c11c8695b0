"""What the user can ask of the host itself, and what its failures sound like. Pure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from vocal.turn import address, phrases
from vocal.vocabulary import sounds

_ASKS = r"((ok|okay|please|can you|could you|now) )*(?:{})( please| now)?"
_TALK = r"(the |this |our |your )?(conversation|context|chat)"
_WITHOUT_KEYS = ("init", "code-review", "security-review", "simplify", "verify", "debug")
"""The host's own commands that only start the model on a task. Most others open a panel."""
_MOST_NAME_WORDS = 5
_MODE = (
    r"(auto|accept edits?|bypass( permissions?)?|default|manual|normal|ask|don't ask)( permissions?)? mode"
)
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
    """Empty for what the host lets no plugin do. Then `done` says so."""
    done: str
    arguments: str = ""
    begun: str = ""
    question: str = ""
    """Asked first, where it can't be undone."""


def _match(pattern: str, text: str, name: str) -> re.Match[str] | None:
    return re.fullmatch(_ASKS.format(pattern), phrases.bare(text, name))


def _listed_command(text: str, name: str, listed: Mapping[str, str]) -> SlashCommand | None:
    """The word "slash", the longest name that sounds the same, and its arguments."""
    said = address.after_name(text, name) or text
    if not (found := re.match(r"(?i)\W*?(?:(?:ok|okay|please|now|run)\W+)*(?:slash\W+|/)(.+)", said)):
        return None
    words = found[1].split()
    for count in range(min(len(words), _MOST_NAME_WORDS), 0, -1):
        heard = " ".join(words[:count]).strip(".,:;!?")
        # A plugin's command may go without the plugin's name.
        forms = {one: (one, one.rpartition(":")[2]) for one in listed}
        names = [one for one in listed if sounds.key(one) == sounds.key(heard)] or [
            one for one in listed if any(sounds.is_same(heard, form) for form in forms[one])
        ]
        if len(names) == 1 and "vocal" not in forms[names[0]]:
            spoken = re.sub(r"[\W_]+", " ", names[0])
            if listed[names[0]] == "builtin" and names[0] not in _WITHOUT_KEYS:
                return SlashCommand("", f"Slash {spoken} needs the keyboard.")
            return SlashCommand(names[0], "", " ".join(words[count:]).removesuffix("."), f"Slash {spoken}.")
    return None


def slash_command(text: str, name: str, listed: Mapping[str, str]) -> SlashCommand | None:
    """Only a whole utterance counts, so "compact the log format" goes to the agent.

    `listed` has the source of each command that the host knows.
    """
    if _match(rf"(slash )?compact( {_TALK})?", text, name):
        return SlashCommand("compact", "The conversation is compacted.", begun="Compacting.")
    if _match(rf"slash clear|clear {_TALK}|start a (new|fresh) (conversation|chat)", text, name):
        return SlashCommand(
            "clear", "The conversation is cleared.", question="That forgets this whole conversation."
        )
    if _match(rf"(slash )?rewind( {_TALK})?", text, name):
        forgets = "That forgets your last message and my answer, and leaves the files as they are."
        return SlashCommand("rewind", "The conversation is one message back.", question=forgets)
    enters = "(enter|start|use|go into|go to|switch to|turn on)"
    if _match(rf"slash plan|{enters} plan(ning)? mode", text, name):
        return SlashCommand("plan", "Plan mode is on.", question="That changes the permission mode.")
    if _match(
        rf"{enters} {_MODE}|(leave|exit|turn off) ({_MODE}|plan mode)|change the permission mode", text, name
    ):
        return SlashCommand("", "Only a key changes the permission mode: shift tab.")
    if found := _match(
        r"((switch|change)( the)?( model)? to|slash model) (the )?(?P<model>opus|sonnet|haiku)( model)?",
        text,
        name,
    ):
        return SlashCommand("model", f"The model is now {found['model'].title()}.", found["model"])
    return _listed_command(text, name, listed)


def asks_for_more(text: str, name: str) -> bool:
    return bool(_match(r"(go|carry|read) on|continue reading|keep reading|read (me )?the rest", text, name))


def failure(kind: object, name: str) -> str:
    cause = _FAILURES.get(str(kind), "The request to the model failed.")
    return f'{cause} Say "{name}, try again" when you are ready.'
