"""What the user is told of the host's permission mode, and of what happens in it unasked. Pure."""

from vocal.host.tools import Request

_MATTERS = {
    "auto": "Auto mode is on, so edits run without asking.",
    "acceptEdits": "Edits now run without asking.",
    "dontAsk": "In this mode, whatever would need your permission is refused.",
    "bypassPermissions": "Warning: permissions are bypassed. Every command runs without asking.",
}
UNASKED = ("auto", "acceptEdits", "bypassPermissions")
"""The modes in which files change with no dialog."""


def change(before: str, now: str) -> str:
    """Nothing for a mode in which everything is asked, unless the last one was not."""
    if now == before:
        return ""
    return _MATTERS.get(now, "Changes are asked about again." * (before in UNASKED and now == "default"))


def step(request: Request) -> str:
    """Nothing for a command that only reads, builds or tests."""
    return f"Next, {request.words}" if request.is_edit or request.caution else ""


def doubt(request: Request, unsure: list[str]) -> str:
    """It does not say "stop", since its echo would then be taken for the user's."""
    return f"I may have misheard {' and '.join(unsure[:3])}. Unless you object, next, {request.words}"


def refusal(request: Request) -> str:
    """To the host, a plugin's prompt need not be the user's consent, and that is its rule to make."""
    return (
        f"Auto mode refused this: {request.words} Spoken words may not count as your consent there."
        " If you want it, type the order, or leave auto mode with shift tab."
    )


def needs_key(what: str = "") -> str:
    return f"{what.rstrip('. ') or 'Claude Code has opened a dialog'}. Only a key will do."
