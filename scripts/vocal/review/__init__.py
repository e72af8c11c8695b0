"""What a reply or a permission left on screen, as steps that can be heard one at a time. Pure."""

import re
from collections.abc import Mapping

from vocal.text import patches

_FENCED = re.compile(r"\s*(`{3,}|~{3,})(?:diff|patch)[ \t]*\r?\n((?:(?!\n\1).)*)(?:\n\1\s*)?", re.DOTALL)


def whole_diff(text: str, pronunciations: Mapping[str, str]) -> str | None:
    """The words for a text that is a diff and nothing else, with a fence or without."""
    fenced = _FENCED.fullmatch(text)
    if not (fenced or patches.is_patch(text)) or not (files := patches.parse(fenced[2] if fenced else text)):
        return None
    from vocal.text.diffs import Teller
    from vocal.text.pronunciations import Pronunciations

    return " ".join(Teller(files, Pronunciations(pronunciations)).whole())
