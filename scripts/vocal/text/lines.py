"""Tells the line breaks that a writer meant from those that wrapping made."""

import re

from vocal.text.tables import table

_NARROWEST_PROSE_CHARS = 30
_NARROWEST_UNPUNCTUATED_CHARS = 60


def with_pauses(text: str) -> str:
    """A full stop after each line that is a statement of its own and has no mark at its end."""
    if "\n" not in text:
        return text
    parts = re.split(r"(\n\s*\n)", text)
    parts[::2] = map(_paragraph, parts[::2])
    return "".join(parts)


def _paragraph(text: str) -> str:
    lines = text.split("\n")
    is_prose = text.rstrip("\"'”’)*_` \n")[-1:] in ".!?"
    width = max(_NARROWEST_PROSE_CHARS if is_prose else _NARROWEST_UNPUNCTUATED_CHARS, *map(len, lines))
    joining = table("speech-notation")["cues"]["joining"].split()
    for at in range(len(lines) - 1):
        last, following = lines[at].split()[-1:], lines[at + 1].split()[:1]
        if not last or not following or last[0].rstrip("\"'”’)*_`")[-1:] in ".!?:;,…—–-\\。！？：、":
            continue
        # Wrapping breaks a line only where the next word would not fit. Writers' editors differ a little.
        would_fit = len(lines[at]) + 1 + len(following[0]) < 0.85 * width
        goes_on = last[0] in joining or following[0] in joining or (is_prose and following[0][0].islower())
        if would_fit and not goes_on:
            lines[at] = lines[at].rstrip() + "."
    return "\n".join(lines)
