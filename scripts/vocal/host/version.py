"""Names a Claude Code that is too old. Such a one does not load the mod, so the mod can't say it."""

import os
import re

LEAST = (2, 1, 345)


def complaint() -> str:
    """Empty unless this command is run by such a host."""
    found = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    if not found or tuple(map(int, found.groups())) >= LEAST:
        return ""
    return (
        f"Tell the user: Claude Code {'.'.join(found.groups())} is too old for vocal's messages, which need"
        f" {'.'.join(map(str, LEAST))}. Replies are slower until they run `claude update`."
    )
