"""Terms as a Whisper prompt."""

import re
from collections.abc import Callable, Sequence

from vocal.providers.whisper.window import words

BUDGET_TOKENS = 160
"""Whisper takes 223, which with a long utterance would leave too little of its 448 for the words."""
_BEFORE_TOKENS = 32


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


def for_words_before(before: str, count_tokens: Callable[[str], int]) -> str:
    """As many of the last words as fit."""
    kept = before[-8 * _BEFORE_TOKENS :].split()
    while kept and count_tokens(" ".join(kept)) > _BEFORE_TOKENS:
        kept = kept[1 + len(kept) // 8 :]
    return "".join(f" {word}" for word in kept)


def says_signs(terms: Sequence[str]) -> bool:
    """Hints that spell out "dash dash" ask for the signs as words. Whisper's own hyphens lose their count."""
    return any("dash dash" in term or "slash slash" in term for term in terms)


def may_be_copy(text: str, terms: Sequence[str]) -> bool:
    """Whether `text` opens with the first hint, is nothing but hints, or lists three in a row."""
    hinted = [" ".join(said) for term in terms if (said := words(term))]
    items = [" ".join(said) for item in re.split(r"[,.!?;](?:\s|$)", text) if (said := words(item))]
    listed = "".join("x" if item in hinted else " " for item in items)
    return bool(items) and (items[0] in hinted[:1] or " " not in listed or "xxx" in listed)


def echoes(text: str, before: str) -> bool:
    """Whether `text` opens with the words that `before` ends in, or is nothing but a part of them."""
    said, earlier = words(text), words(before)
    overlaps = any(said[:size] == earlier[-size:] for size in range(1, min(len(said), len(earlier)) + 1))
    return overlaps or f" {' '.join(said)} " in f" {' '.join(earlier[-_BEFORE_TOKENS:])} "
