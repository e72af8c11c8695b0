"""From the encoder's frames to tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vocal.audio.samples import Samples
from vocal.providers.base import give_up_if_stale
from vocal.providers.parakeet.network import STATE_WIDTH, Network
from vocal.providers.parakeet.tokens import BLANK, Token

_MOST_IN_A_FRAME = 10


def search(network: Network, frames: Samples, first: int, before: Sequence[int], barred: Any) -> list[Token]:
    """The tokens from frame `first` on, which follow the tokens `before`."""
    states = np.zeros((1, STATE_WIDTH), np.float32)
    for token in (BLANK, *before):
        expected, states = network.predict([token], states)
    found: list[Token] = []
    at = first
    while at < len(frames):
        give_up_if_stale()
        (logprobs,), (strides,) = network.join(frames[at : at + 1], expected)
        token, stride = int(np.where(barred, -np.inf, logprobs).argmax()), int(strides.argmax())
        if token != BLANK:
            found.append(Token(token, at, stride, float(logprobs[token]), bool(barred[logprobs.argmax()])))
            expected, states = network.predict([token], states)
        is_stuck = len(found) >= _MOST_IN_A_FRAME and found[-_MOST_IN_A_FRAME].frame == at
        at += max(stride, token == BLANK or is_stuck)
    return found
