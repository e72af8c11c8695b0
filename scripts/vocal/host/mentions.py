"""A file as context: "at sign" and its path. The host expands no such mention in a plugin's prompt."""

import os
import re
from pathlib import Path

_MENTION = re.compile(r"(?:\bat[ -](?:sign|symbol),? |(?<!\S)@)([\w./-]{0,200}[\w/])", re.IGNORECASE)


def written(text: str, folder: Path) -> tuple[str, str]:
    """The words with each mention as it is typed, and a note for the model. The file must exist."""
    named: list[str] = []

    def typed(found: re.Match[str]) -> str:
        if not os.path.exists(folder / found[1]):  # noqa: PTH110 (Path's own raises for a name that is too long)
            return found[0]
        named.append(found[1])
        return f"@{found[1]}"

    text = _MENTION.sub(typed, text)
    return text, f"The user gave this as context, so read it first: {', '.join(named)}" if named else ""
