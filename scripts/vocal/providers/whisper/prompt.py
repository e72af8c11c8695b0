"""Terms as a Whisper prompt."""

from collections.abc import Callable, Sequence

BUDGET_TOKENS = 160
"""Whisper takes 223, which with a long utterance would leave too little of its 448 for the words."""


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
