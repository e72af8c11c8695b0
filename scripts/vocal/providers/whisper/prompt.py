"""Terms as a Whisper prompt."""

from collections.abc import Callable, Sequence

BUDGET_TOKENS = 96
"""Whisper takes 223, but each one costs decoder time."""


def for_terms(terms: Sequence[str], count_tokens: Callable[[str], int]) -> str:
    """As many of the first terms as fit. The full stop keeps Whisper punctuating."""
    kept, spent = [], 0
    for term in terms:
        spent += count_tokens(f" {term},")
        if spent > BUDGET_TOKENS:
            break
        kept.append(term)
    return f" {', '.join(kept)}." if kept else ""
