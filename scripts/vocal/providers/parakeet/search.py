"""From the encoder's frames to tokens.

The search takes the likeliest token at each step. It branches only to spell out a term, and such a branch
lives only if it spells the whole term, as whole words, and then wins with the term's bonus. So a term
changes no word but into itself, and with no terms the search is greedy.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vocal.audio.samples import Samples
from vocal.providers.base import give_up_if_stale
from vocal.providers.parakeet.network import STATE_WIDTH, Network
from vocal.providers.parakeet.terms import FOR_A_CALL, Terms
from vocal.providers.parakeet.tokens import BLANK, Token, Tokens

_BEAM = 10
_BRANCHES = 3
_SLACK = 3.0
"""A path may trail by this much more than it can gain, as the leader may yet pay for the same sound."""
_MOST_IN_A_FRAME = 10


@dataclass(frozen=True, slots=True)
class _Path:
    frame: int
    tokens: tuple[Token, ...] = ()
    score: float = 0.0
    """Its log probability, with the bonuses that it has earned."""
    begun: tuple[tuple[str, int], ...] = ()
    """The terms under way: the letters so far, and the place of the first token."""
    owes: bool = False
    """It left the likeliest way for one of those."""
    memory: Any = None
    """The predictor's output and state."""
    is_behind: bool = False
    """The predictor has not yet seen the last token."""


class Search:
    def __init__(
        self, network: Network, tokens: Tokens, terms: Terms, barred: Any, before: Sequence[int]
    ) -> None:
        """`before` has the tokens that came before the first frame."""
        self._before, self._opens = before, not before
        self._network, self._tokens, self._terms, self._barred = network, tokens, terms, barred

    def run(self, frames: Samples, first: int) -> tuple[Token, ...]:
        """The tokens from frame `first` on."""
        states, begun = np.zeros((1, STATE_WIDTH), np.float32), _Path(first).begun
        for token in (BLANK, *self._before):
            expected, states = self._network.predict([token], states)
        for token in self._before:
            begun = self._going_on(begun, token, 0, may_begin=True)
        begun = tuple(one for one in begun if one[0] not in self._terms.bonus)
        paths = [_Path(first, begun=begun, memory=(expected[0], states[0]))]
        while (frame := min(path.frame for path in paths)) < len(frames):
            give_up_if_stale()
            due = self._predicted([path for path in paths if path.frame == frame])
            scores = self._network.join(frames[frame : frame + 1], np.stack([path.memory[0] for path in due]))
            paths = [path for path in paths if path.frame > frame]
            for path, logprobs, strides in zip(due, *scores, strict=True):
                paths += self._steps(path, logprobs, strides - strides.max())
            paths = self._pruned(paths)
        ended = (path for path in map(self._at_word_end, paths) if not path.owes)
        return max(ended, key=lambda path: path.score).tokens

    def _predicted(self, paths: list[_Path]) -> list[_Path]:
        if not (behind := [path for path in paths if path.is_behind]):
            return paths
        states = np.stack([path.memory[1] for path in behind])
        memories = zip(*self._network.predict([path.tokens[-1].id for path in behind], states), strict=True)
        return [
            replace(path, memory=next(memories), is_behind=False) if path.is_behind else path
            for path in paths
        ]

    def _steps(self, path: _Path, logprobs: Any, strides: Any) -> Iterator[_Path]:
        is_forced = bool(self._barred[logprobs.argmax()])
        logprobs = np.where(self._barred, -np.inf, logprobs)
        if is_forced:
            # There is a token here, and the doubt is only which of those that are allowed.
            logprobs[BLANK] = -np.inf
            logprobs -= np.logaddexp.reduce(logprobs)
        best = int(logprobs.argmax())
        stride = int(strides.argmax())
        # The likeliest stride is that of the likeliest token. The pieces of a term may fall elsewhere.
        moves = [(at, cost) for at, cost in enumerate(strides.tolist()) if cost > -_SLACK]
        if best == BLANK or path.owes:
            for frames, cost in moves if path.owes else [(stride, 0.0)]:
                score = path.score + float(logprobs[BLANK]) + cost
                yield replace(path, frame=path.frame + max(1, frames), score=score)
        # A term never puts a word where the model hears none.
        if best == BLANK and not path.owes:
            return
        open_terms = {letters for letters, _ in path.begun} | {""}
        spelling = np.concatenate([self._terms.next_tokens(letters) for letters in open_terms])
        spelling = spelling[logprobs[spelling] > logprobs[best] - self._terms.reach.get("", 0) - _SLACK]
        choices = {self._tokens.sound(best): best} if best != BLANK else {}
        for token in spelling[np.argsort(-logprobs[spelling])].tolist():
            if len(choices) <= _BRANCHES:
                choices.setdefault(self._tokens.sound(token), token)
        stays = path.tokens[-_MOST_IN_A_FRAME:]
        is_stuck = len(stays) == _MOST_IN_A_FRAME and stays[0].frame == path.frame
        for token in choices.values():
            logprob = float(np.logaddexp.reduce(logprobs[self._tokens.alike[self._tokens.sound(token)]]))
            is_free = token == best and not path.owes
            for frames, cost in moves if not is_free or self._goes_on(path, token) else [(stride, 0.0)]:
                found = Token(token, path.frame, max(frames, is_stuck), min(0.0, logprob), is_forced)
                is_best = token == best and frames == stride
                yield from self._with_token(replace(path, score=path.score + cost), found, is_best=is_best)

    def _goes_on(self, path: _Path, token: int) -> bool:
        """Whether `token` spells part of a term, and not yet the whole of one."""
        begun = self._going_on(path.begun, token, 0, may_begin=True)
        return bool(begun) and not any(letters in self._terms.bonus for letters, _ in begun)

    def _with_token(self, path: _Path, token: Token, *, is_best: bool) -> Iterator[_Path]:
        is_word_end = self._tokens.pieces[token.id][0] == " " or not self._tokens.letters[token.id]
        if is_word_end:
            path = self._at_word_end(path)
        begun = self._going_on(path.begun, token.id, len(path.tokens), may_begin=not path.owes)
        owes = path.owes or not is_best
        if begun or not owes:
            tokens, score = (*path.tokens, token), path.score + token.logprob
            yield _Path(path.frame + token.frames, tokens, score, begun, owes, path.memory, is_behind=True)

    def _going_on(
        self, begun: tuple[tuple[str, int], ...], token: int, place: int, *, may_begin: bool
    ) -> tuple[tuple[str, int], ...]:
        tried = (*begun, ("", place)) if may_begin else begun
        return tuple((more, first) for letters, first in tried if (more := self._terms.after(letters, token)))

    def _bonus(self, path: _Path, letters: str, first: int) -> float:
        is_call = (
            letters == self._terms.name
            and self._opens
            and len(self._tokens.by_word(path.tokens[:first])) <= 1
        )
        return FOR_A_CALL if is_call else self._terms.bonus.get(letters, 0.0)

    def _at_word_end(self, path: _Path) -> _Path:
        """With the bonus of a term that ends here. Its tokens become as sure as the bonus makes them."""
        bonus, first = max(((self._bonus(path, *one), one[1]) for one in path.begun), default=(0, 0))
        if not bonus or not path.tokens or not self._tokens.letters[path.tokens[-1].id]:
            return path
        logprob = min(sum(token.logprob for token in path.tokens[first:]), -1e-9)
        share = math.log1p(math.expm1(-logprob) * math.exp(-bonus)) / -logprob
        surer = (token._replace(logprob=token.logprob * share) for token in path.tokens[first:])
        return replace(path, tokens=(*path.tokens[:first], *surer), score=path.score + bonus, owes=False)

    def _pruned(self, paths: list[_Path]) -> list[_Path]:
        if len(paths) == 1:
            return paths

        def hope(path: _Path) -> float:
            return path.score + max((self._terms.reach[letters] for letters, _ in path.begun), default=0)

        leader = max((path for path in paths if not path.owes), key=lambda path: path.score)
        # Paths that have come together again will go on alike, so the better one is enough.
        kept: dict[object, _Path] = {}
        for path in sorted(paths, key=hope, reverse=True):
            if path is leader or (len(kept) < _BEAM and hope(path) > leader.score - _SLACK):
                ending = tuple(token.id for token in path.tokens[-2:])
                kept.setdefault((path.frame, ending, path.owes, *(one[0] for one in path.begun)), path)
        return list(kept.values())
