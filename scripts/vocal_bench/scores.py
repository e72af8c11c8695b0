"""Percentiles and word error rates. Each is None where there is nothing to measure."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

_UNSPACED = ("zh", "yue", "ja", "th", "lo", "my", "km")
"""Languages that put no space between words. Whisper's evaluation counts their characters."""


def percentile(values: Iterable[float], percent: float) -> float | None:
    """Interpolated linearly between the two nearest ranks."""
    import numpy as np

    listed = list(values)
    return float(np.percentile(listed, percent)) if listed else None


def mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


@functools.cache
def normalizer(language: str = "en") -> Callable[[str], str]:
    """Whisper's: the English one for English, and the basic one otherwise."""
    from whisper_normalizer.basic import BasicTextNormalizer
    from whisper_normalizer.english import EnglishTextNormalizer

    normalize: Callable[[str], str] = (
        EnglishTextNormalizer()
        if language == "en"
        else BasicTextNormalizer(split_letters=language in _UNSPACED, preserve_marks=True)
    )
    # Editors curl apostrophes, and the normaliser would read such a "don't" as two words.
    return lambda text: normalize(text.replace("’", "'"))


@dataclass(frozen=True)
class WordErrors:
    errors: int
    """Substitutions, deletions and insertions."""
    words: int
    """In the reference."""


def word_errors(reference: str, heard: str, language: str = "en") -> WordErrors:
    import jiwer

    said, got = (normalizer(language)(text).split() for text in (reference, heard))
    counts = jiwer.process_words(" ".join(said), " ".join(got))
    return WordErrors(counts.substitutions + counts.deletions + counts.insertions, len(said))


def wer_percent(pairs: Iterable[tuple[str, str]], language: str = "en") -> float | None:
    """All the errors over all the words of (reference, heard) pairs, so a short clip weighs little."""
    counts = [word_errors(reference, heard, language) for reference, heard in pairs]
    return ratio(100 * sum(count.errors for count in counts), sum(count.words for count in counts))
