"""Which option a learner chose aloud. A doubtful answer is asked for again, and never marked wrong."""

from vocal.text.names import SMALL_NUMBERS
from vocal.tutor import words
from vocal.tutor.activities import Blank
from vocal.tutor.answers import RefusedError

_DIGITS = {word: str(number) for number, word in enumerate((*SMALL_NUMBERS, "twenty"))}
_BEFORE_A_NUMBER = ("number", "no", "option")
"""A recogniser may abbreviate the first, as in "No. 2"."""


def _sounded(text: str) -> list[str]:
    """Without what the ear can't tell: case, punctuation, and whether a number is spelt out."""
    return [_DIGITS.get(word, word) for word in words.plain(text)]


def option(blank: Blank, heard: str) -> str:
    """Saying a word of a minimal pair would test the mouth and not the ear, so there only a number counts."""
    said, options = _sounded(heard), [_sounded(one) for one in blank.options]
    if said and not blank.audio and options.count(said) == 1:
        return blank.options[options.index(said)]
    is_place = len(said) == 2 and said[0] in _BEFORE_A_NUMBER
    is_bare = len(said) == 1 and not any(word.isdigit() for one in options for word in one)
    places = {str(number): one for number, one in enumerate(blank.options, 1)}
    if (is_place or is_bare) and said[-1] in places:
        return places[said[-1]]
    raise RefusedError(f'say "number" and a number from 1 to {len(blank.options)}, or type it')
