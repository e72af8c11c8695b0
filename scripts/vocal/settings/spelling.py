"""The setting that a mistyped key was meant for."""

import re

from vocal.settings.model import FIELDS


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower()).removeprefix("vocal")


def advice(key: str) -> str:
    """A fix for a key that names no setting."""
    from difflib import get_close_matches

    known = {_bare(name): field.key for field in FIELDS.values() for name in (field.variable, field.key)}
    close = get_close_matches(_bare(key[:100]), known, 1, 0.7)
    return f"Did you mean {known[close[0]]}?" if close else "Run `vocal settings` for the list."
