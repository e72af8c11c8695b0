"""One-word answers, which give Whisper no sentence to lean on.

It is shown the usual answers, and the chances that it gave to its first word decide among them. An answer
needs less of a chance where it is expected, or sounds like what was written. Consent is the exception,
because a "yes" can approve a command: it is never hinted at, and never chosen over any other kind of word.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

import jellyfish

from vocal.providers.whisper import coverage
from vocal.providers.whisper.window import Decoded, Stretch, words
from vocal.text.tables import table

LONGEST_S = 1.8
"""Of a recording that may be one word, with the silence around it."""
_ONE_WORD_SPEECH_S = 0.9
_USUAL_SHARE = 0.3
_EXPECTED_SHARE = 0.05
"""An answer wins with this share of the chance of what was written."""
_ALIKE_FACTOR = 0.1
"""The audio says nothing of how to spell a sound, so both limits fall by this much for one that is alike."""
_LEAST_CHANCE = 0.05
_CLEAR_CHANCE = 0.5
_SURE_CHANCE = 0.8


def is_consent(text: str) -> bool:
    return bool(set(words(text)[:1]) & set(table("short-answers")["consent"]))


@functools.cache
def _known() -> dict[str, tuple[str, ...]]:
    """Each answer, with the ways that a dictionary writes it."""
    listed = table("short-answers")
    numbers = {name: (name, str(value)) for value, name in enumerate(listed["numbers"])}
    return {answer: (answer, *listed["variants"].get(answer, ())) for answer in listed["answers"]} | numbers


def is_known(text: str) -> bool:
    return " ".join(words(text)) in _known()


def _sounds_alike(first: str, second: str) -> bool:
    return jellyfish.metaphone(first) == jellyfish.metaphone(second)


def hint() -> str:
    """The full stops keep Whisper writing its own, which the end of the turn is judged by."""
    return str(table("short-answers")["hint"])


def may_be_copy(text: str) -> bool:
    return bool(set(words(text)[:1]) & set(words(hint())))


def _chance(stretch: Stretch, decoded: Decoded, spellings: Sequence[str]) -> float:
    assert decoded.opening is not None
    tokenizer = stretch.model.tokenizer("en")
    forms = {f" {form}" for word in spellings for form in (word, word.capitalize())}
    return float(
        sum(decoded.opening[found[0]] for form in forms if len(found := tokenizer.encode(form)) == 1)
    )


def choose(stretch: Stretch, decoded: Decoded, terms: Sequence[str]) -> Decoded | None:
    """The answer, if the audio is one word of a known few."""
    said = words(decoded.text)
    if decoded.opening is None or not said or decoded.text[0] in "([*":
        return None
    # A short window makes Whisper say a lone word again and again.
    if len(said) > 1 and (said[0] != said[1] or coverage.speech_s(stretch) > _ONE_WORD_SPEECH_S):
        return None
    known = _known()
    chances = {answer: _chance(stretch, decoded, forms) for answer, forms in known.items()}
    written = float(decoded.opening[decoded.tokens[0]])
    answer = next((answer for answer, forms in known.items() if said[0] in forms), None)
    if answer is None:
        expected = {term.lower() for term in terms}
        if said[0] in expected:
            return None
        rivals = [
            answer
            for answer, chance in chances.items()
            for share in [_EXPECTED_SHARE if expected.intersection(known[answer]) else _USUAL_SHARE]
            for factor in [_ALIKE_FACTOR if _sounds_alike(answer, said[0]) else 1]
            if is_consent(answer) == is_consent(said[0])
            and chance >= factor * max(share * written, _LEAST_CHANCE)
        ]
        answer = max(rivals, key=chances.__getitem__, default=None)
    if answer is None and len(said) == 1:
        return None
    answer = answer or said[0]
    chance = max(chances.get(answer, 0), written if answer == said[0] else 0)
    if decoded.no_speech > 0.6 and chance < _CLEAR_CHANCE:
        return None
    if chance < _SURE_CHANCE and not coverage.speech_s(stretch):
        return replace(decoded, text="")  # The hints put a word to a noise.
    # As if over the word and its full stop. Consent is never made surer than it was.
    logprob = math.log(max(chance, _LEAST_CHANCE)) / 2
    mark = "?" if decoded.text.endswith("?") else "."
    return replace(
        decoded,
        text=answer.capitalize() + mark,
        logprob=min(logprob, decoded.logprob) if is_consent(answer) else logprob,
        no_speech=0.0,
        ran_on=False,
        last_word_probability=chance,
    )
