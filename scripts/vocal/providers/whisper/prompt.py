"""What Whisper is shown before it listens, and whether it has only copied that."""

import re
from collections.abc import Callable, Sequence

from vocal.providers.whisper.window import words

BUDGET_TOKENS = 160
"""Whisper takes 223, which with a long utterance would leave too little of its 448 for the words."""
_BEFORE_TOKENS = 32
LONE_WORDS = " No. Two. Stop. Four. Mute. Zero. Slower. Six. Repeat that. Louder. Which one?"
"""One word gives Whisper no sentence to lean on. "Yes" is not among these, since it can approve a command."""


def for_terms(terms: Sequence[str], count_tokens: Callable[[str], int]) -> str:
    """As many of the first terms as fit. The full stop keeps Whisper punctuating.

    Whisper is barred from writing underscores. Shown some, it puts dots and hyphens between plain
    words instead, so it is shown the words apart, and `vocabulary.restore` joins them.
    """
    kept, spent = [], 0
    for term in dict.fromkeys(" ".join(term.replace("_", " ").split()) for term in terms):
        spent += count_tokens(f" {term},")
        if spent > BUDGET_TOKENS:
            break
        kept.append(term)
    return f" {', '.join(kept)}." if kept else ""


def for_name(terms: Sequence[str]) -> str:
    """A first term that is a name, in use. Given the bare word, Whisper seldom expects the same again."""
    if (
        not terms
        or not re.fullmatch(r"[^\W\d]{2,20}( [^\W\d]{2,20})?", name := terms[0])
        or not name.istitle()
    ):
        return ""
    return f" Hey {name}. {name}, go on. Thanks, {name}."


def for_words_before(before: str, count_tokens: Callable[[str], int]) -> str:
    """As many of the last words as fit."""
    kept = before[-8 * _BEFORE_TOKENS :].split()
    while kept and count_tokens(" ".join(kept)) > _BEFORE_TOKENS:
        kept = kept[1 + len(kept) // 8 :]
    return "".join(f" {word}" for word in kept)


def may_be_copy(text: str, terms: Sequence[str], before: str) -> bool:
    """Whether `text` is a list of terms, opens with the words that `before` ends in, or is part of them."""
    hinted = [" ".join(said) for term in terms if (said := words(term))]
    items = [" ".join(said) for item in re.split(r"[,.!?;](?:\s|$)", text) if (said := words(item))]
    listed = "".join("x" if item in hinted else " " for item in items)
    if listed == "xx" or "xxx" in listed:
        return True
    said, earlier = words(text), words(before)[-_BEFORE_TOKENS:]
    overlaps = any(said[:size] == earlier[-size:] for size in range(1, min(len(said), len(earlier)) + 1))
    return bool(before) and (overlaps or not said or f" {' '.join(said)} " in f" {' '.join(earlier)} ")
