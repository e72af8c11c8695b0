"""How well the phrases that matter now fit a sound, beside what the recogniser made of it unprompted.

A word said alone gives a recogniser no sentence to lean on, so it writes "Guess." as readily as "Yes.".
Asked about both, it can tell. That takes a pass of the decoder for each, so it is done only in doubt.
"""

import re
from collections.abc import Collection, Sequence

import jellyfish

from vocal.audio.samples import Samples
from vocal.providers.base import Judge, Transcript

_SURE = 0.85
"""A transcript with this confidence is not questioned, unless it is spelt nearly as a phrase is."""
_NEARLY, _ALIKE = 0.8, 0.5
_LEAST_RIVAL = -2.5
"""A transcript that fits worse than this is a bad guess, and to beat it proves nothing."""
_MOST_WORDS = 3
_MOST_PHRASES = 3


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower()))


def _likeness(first: str, second: str) -> float:
    """From 0 to 1, by spelling or by sound."""
    pairs = [(first, second), (jellyfish.metaphone(first), jellyfish.metaphone(second))]
    return max(1 - jellyfish.levenshtein_distance(a, b) / max(len(a), len(b), 1) for a, b in pairs)


def is_alike(text: str, phrase: str) -> bool:
    """Whether it could be a slip for `phrase`, word for word."""
    said, wanted = _plain(text), _plain(phrase)
    return said.count(" ") == wanted.count(" ") and _likeness(said, wanted) >= _ALIKE


def _margins(judge: Judge, samples: Samples, free: str, texts: Sequence[str], hint: str) -> list[float]:
    free_logprob, *logprobs = judge.weigh(samples, [free, *texts], terms=[hint] if hint else []) or [0.0]
    return [logprob - max(free_logprob, _LEAST_RIVAL) for logprob in logprobs]


def whole(
    judge: Judge,
    samples: Samples,
    heard: Transcript,
    phrases: Sequence[str],
    *,
    expected: bool,
    hints: Collection[str],
) -> dict[str, float]:
    """For the phrases that the whole utterance may be: their log probability less that of `heard`.

    Unless one of them is `expected`, only those like `heard` are tried. Those among the `hints` are shown to
    the model, which then does not hold their rarity against them, and leans their way.
    """
    said = _plain(heard.text)
    if not said or said in map(_plain, phrases):
        return {}
    likeness = {phrase: _likeness(said, _plain(phrase)) for phrase in phrases}
    least = _NEARLY if heard.confidence >= _SURE else 0 if expected else _ALIKE
    # A sentence gives the recogniser context, so it can only be a slip for one that is nearly the same.
    is_short = {one: max(len(said.split()), len(one.split())) <= _MOST_WORDS for one in phrases}
    tried = (one for one in phrases if likeness[one] >= (least if is_short[one] else _NEARLY))
    nearest = sorted(tried, key=lambda one: -likeness[one])
    # Each ends alike, so that the words alone differ, and a phrase pays for any that it leaves out.
    free, *texts = (f"{text.strip(' .!?,…-')}." for text in (heard.text, *nearest[:_MOST_PHRASES]))
    hint = ". ".join(one for one in phrases if one in hints and one in nearest)
    margins = _margins(judge, samples, free, texts, hint) if texts else []
    return dict(zip(nearest, margins, strict=False))


def opening(judge: Judge, samples: Samples, lead: str, head: str, name: str) -> dict[str, float]:
    """The same for `name` in place of `head`, which the words `lead` come before."""
    if _plain(head) in ("", _plain(name)):
        return {}
    end = "." * (head.count(" ") > name.count(" "))  # The name then pays for a word that it leaves out.
    margins = _margins(judge, samples, lead + head + end, [lead + name + end], f"Hey {name}. {name}, go on")
    return dict(zip([name], margins, strict=False))
