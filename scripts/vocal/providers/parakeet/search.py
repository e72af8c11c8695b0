"""From the encoder's frames to tokens.

The search takes the likeliest token at each step. It branches only to spell out a term, and such a branch
lives only if it spells the whole term, as whole words, and then wins with the term's bonus. So a term
changes no word but into itself, and with no terms the search is greedy.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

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
_SURE = math.log(0.9)
_TOLL = math.log(0.75)
"""What a branch pays at the least, so that no term replaces words of which the model is surer than this."""
_MOST_IN_A_FRAME = 10


class _Begun(NamedTuple):
    """A term under way."""

    letters: str
    first: int
    """The place of its first token."""
    score: float
    """The path's, before that token."""


class _Path(NamedTuple):
    frame: int
    memory: Any
    """The predictor's output and state."""
    is_behind: bool = False
    """The predictor has not yet seen the last token."""
    tokens: tuple[Token, ...] = ()
    score: float = 0.0
    begun: tuple[_Begun, ...] = ()
    owes: bool = False
    """It left the likeliest way for one of the terms that it has begun."""
    last_term: tuple[str, int] = ("", 0)
    """Its letters, and the place after its last token."""


def _boosted(logprob: float, bonus: float) -> float:
    """With its odds raised by `bonus`. It stays a probability, so adding a term to a path never pays."""
    return -math.log1p(math.expm1(min(-logprob, 100)) * math.exp(-bonus))


class Search:
    def __init__(
        self, network: Network, tokens: Tokens, terms: Terms, barred: Any, before: Sequence[int]
    ) -> None:
        """`before` has the tokens that came before the first frame."""
        self._before = before
        self._network, self._tokens, self._terms, self._barred = network, tokens, terms, barred

    def run(self, frames: Samples, first: int) -> tuple[Token, ...]:
        """The tokens from frame `first` on."""
        paths = [self._start(first)]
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

    def _start(self, frame: int) -> _Path:
        states = np.zeros((1, STATE_WIDTH), np.float32)
        for token in (BLANK, *self._before):
            expected, states = self._network.predict([token], states)
        path = _Path(frame, (expected[0], states[0]))
        for token in self._before:
            path = path._replace(begun=self._going_on(path, token))
        return path._replace(begun=tuple(one for one in path.begun if one.letters not in self._terms.bonus))

    def _predicted(self, paths: list[_Path]) -> list[_Path]:
        if not (behind := [path for path in paths if path.is_behind]):
            return paths
        states = np.stack([path.memory[1] for path in behind])
        memories = zip(*self._network.predict([path.tokens[-1].id for path in behind], states), strict=True)
        return [
            path._replace(memory=next(memories), is_behind=False) if path.is_behind else path
            for path in paths
        ]

    def _steps(self, path: _Path, logprobs: Any, strides: Any) -> Iterator[_Path]:
        if is_forced := bool(self._barred[logprobs.argmax()]):
            # There is a token here, and the doubt is only which of those that are allowed.
            logprobs = np.where(self._barred, -np.inf, logprobs)
            logprobs[BLANK] = -np.inf
            logprobs -= np.logaddexp.reduce(logprobs)
        best, stride = int(logprobs.argmax()), int(strides.argmax())
        # The likeliest stride is that of the likeliest token. The pieces of a term may fall elsewhere.
        moves = [(at, cost) for at, cost in enumerate(strides.tolist()) if cost > -_SLACK]
        if path.owes:
            for frames, cost in moves:
                score = path.score + float(logprobs[BLANK]) + cost
                yield path._replace(frame=path.frame + max(1, frames), score=score)
        elif best == BLANK:  # A term never puts a word where the model hears none.
            yield path._replace(frame=path.frame + max(1, stride))
            return
        stays = path.tokens[-_MOST_IN_A_FRAME:]
        is_stuck = len(stays) == _MOST_IN_A_FRAME and stays[0].frame == path.frame
        for token in self._choices(path, logprobs, best):
            alike = self._tokens.alike[self._tokens.sound(token)]
            logprob = min(0.0, float(np.logaddexp.reduce(logprobs[alike])))
            is_word_end = self._tokens.pieces[token][0] == " " or not self._tokens.letters[token]
            now = self._at_word_end(path) if is_word_end else path
            begun = self._going_on(now, token)
            is_sure = token == best and not now.owes and logprob > _SURE
            for frames, cost in moves if begun and not is_sure else [(stride, 0.0)]:
                owes = now.owes or token != best or frames != stride
                found = Token(token, path.frame, max(frames, is_stuck), logprob, is_forced)
                if begun or not owes:
                    # Doubt about a comma says nothing of the words.
                    paid = logprob + cost if owes or self._tokens.letters[token] else 0.0
                    tokens, score = (*now.tokens, found), now.score + paid
                    yield _Path(
                        path.frame + found.frames,
                        path.memory,
                        True,
                        tokens,
                        score,
                        begun,
                        owes,
                        now.last_term,
                    )

    def _choices(self, path: _Path, logprobs: Any, best: int) -> Iterable[int]:
        """The likeliest token, and the likeliest of those that spell a term, in one case each."""
        choices = {self._tokens.sound(best): best} if best != BLANK else {}
        open_terms = {"", *(one.letters for one in path.begun)}
        spelling = np.concatenate([self._terms.next_tokens(letters) for letters in open_terms])
        spelling = spelling[logprobs[spelling] > -self._terms.reach.get("", 0) - _SLACK]
        for token in spelling[np.argsort(-logprobs[spelling])].tolist():
            if len(choices) > _BRANCHES:
                break
            choices.setdefault(self._tokens.sound(token), token)
        return choices.values()

    def _going_on(self, path: _Path, token: int) -> tuple[_Begun, ...]:
        tried = path.begun if path.owes else (*path.begun, _Begun("", len(path.tokens), path.score))
        return tuple(
            one._replace(letters=more) for one in tried if (more := self._terms.after(one.letters, token))
        )

    def _gain(self, path: _Path, term: _Begun, bonus: float) -> float:
        logprob = min(0.0, path.score - term.score)
        return _boosted(logprob, bonus) - logprob

    def _bonus(self, path: _Path, term: _Begun) -> float:
        if term.letters == path.last_term[0] and term.first <= path.last_term[1] + 1:
            return 0.0  # The model stutters readily.
        is_name = term.letters == self._terms.name and not self._before
        if is_name and len(self._tokens.by_word(path.tokens[: term.first])) <= 1:
            return FOR_A_CALL
        return self._terms.bonus.get(term.letters, 0.0)

    def _at_word_end(self, path: _Path) -> _Path:
        """With the bonus of a term that ends here. Its tokens become as sure as the bonus makes them."""
        whole = [(bonus, term) for term in path.begun if (bonus := self._bonus(path, term))]
        if not whole or not path.tokens or not self._tokens.letters[path.tokens[-1].id]:
            return path
        bonus, term = max(whole)
        is_call = bonus == FOR_A_CALL
        toll = _TOLL if path.owes and not is_call else 0.0
        logprob = min(sum(token.logprob for token in path.tokens[term.first :]), -1e-9)
        share = _boosted(logprob, bonus) / logprob
        surer = (token._replace(logprob=token.logprob * share) for token in path.tokens[term.first :])
        return path._replace(
            tokens=(*path.tokens[: term.first], *surer),
            score=path.score + self._gain(path, term, bonus) + toll,
            owes=False,
            last_term=(term.letters, len(path.tokens)),
        )

    def _pruned(self, paths: list[_Path]) -> list[_Path]:
        if len(paths) == 1:
            return paths

        def hope(path: _Path) -> float:
            gains = (self._gain(path, term, self._terms.reach[term.letters]) for term in path.begun)
            return path.score + max(gains, default=0)

        leader = max((path for path in paths if not path.owes), key=lambda path: path.score)
        # Paths that have come together again will go on alike, so the better one is enough.
        kept: dict[object, _Path] = {}
        for hoped, path in sorted(zip(map(hope, paths), paths, strict=True), key=lambda pair: -pair[0]):
            if path is leader or (len(kept) < _BEAM and hoped > leader.score - _SLACK):
                ending = tuple(token.id for token in path.tokens[-2:])
                kept.setdefault((path.frame, ending, path.owes, *(one.letters for one in path.begun)), path)
        return list(kept.values())
