"""The place that the user has reached in what an agent left on screen. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vocal.turn import consent, controls, following, phrases
from vocal.turn.controls import Control
from vocal.turn.requests import Question
from vocal.turn.rules import Rules

if TYPE_CHECKING:  # The parsers take longer to import than a turn takes to start.
    from vocal.review.screen import Thing
    from vocal.review.steps import Step

_MOST_TEXTS = 20
_MOST_QUOTED_CHARS = 300
_HOW = "Say next, back or skip."
_HOW_TO_OPEN = 'For the lines themselves, say "read it".'
_END = "That's the end."


@dataclass
class _Level:
    steps: list["Step"]
    at: int = 0


class Reading:
    """One for each agent. Each move gives the words to say."""

    def __init__(self) -> None:
        self._source = ""
        """The text that is being read."""
        self._texts: dict[int, str] = {}
        """What the agent has written since it last got words, by caller."""
        self._things: list[Thing] = []
        self._thing = self._remarks = 0
        self._levels: list[_Level] = []
        """The steps of the open thing, then of the step that was opened in turn."""
        self._is_asked = False
        self._hints = {_HOW, _HOW_TO_OPEN}

    @property
    def step(self) -> "Step | None":
        return self._levels[-1].steps[self._levels[-1].at] if self._levels else None

    @property
    def has_more(self) -> bool:
        is_inside = any(level.at + 1 < len(level.steps) for level in self._levels)
        return is_inside or self._thing + 1 < len(self._things)

    @property
    def _can_resume(self) -> bool:
        """After one remark and its answer, a bare "next" is still about this, unless that asked something."""
        return self.has_more and self._remarks <= 1 and not self._is_asked

    def is_of(self, question: Question) -> bool:
        return bool(self._levels) and question.details == self._source

    def note_reply(self, caller: int, text: str) -> None:
        if text.strip():
            self._texts = dict([*(self._texts | {caller: text}).items()][-_MOST_TEXTS:])
            self._is_asked = text.rstrip('*_"”) \n').endswith("?")

    def forget_replies(self) -> None:
        """The agent may now change what it showed, so that is not offered again as if it were current."""
        self._texts = {}

    def note_remark(self) -> None:
        self.forget_replies()
        self._remarks += 1

    def take(
        self, text: str, control: Control | None, rules: Rules, details: str | None, *, is_heard: bool
    ) -> str | None:
        """The words to say, or None if `text` is no move here.

        `details` are those of the agent's open question, if it has one. `is_heard` is set while a step is
        the last thing that was said.
        """
        is_here = self.step is not None and (not details or details == self._source)
        kind = controls.kind_to_read(text, rules.name)
        if control is Control.READ and (kind or not (is_here and is_heard)):
            opened = self._open(details or "", kind, dict(rules.pronunciations))
            return opened or (self._here() if is_here and not kind and self._can_resume else None)
        if not is_here:
            return None
        if (
            is_heard
            and not control
            and self.has_more
            and following.is_following(phrases.bare(text, rules.name))
        ):
            # "Okay" between two hunks asks for the next. Beside a permission it may mean more than that.
            return None if details is not None and consent.of(text, rules.name) else self._move(Control.NEXT)
        if is_heard and (control in controls.MOVES or control is Control.REPEAT):
            return self._move(control)
        # "Skip it" may be the answer to a question that has been put since.
        moves = controls.MOVES if details is None else (Control.NEXT, Control.BACK) if details else ()
        resumes = control is Control.READ_ON or (self._can_resume and control in moves)
        return self._move(control) if resumes and self.has_more else None

    def _open(self, details: str, kind: str, pronunciations: Mapping[str, str]) -> str | None:
        """A permission's `details`, or else the last thing that was summed up. None if there is none."""
        from vocal.review import screen

        texts = [details] if details else [*self._texts.values()]
        found = [(text, screen.things(text, pronunciations, is_whole=bool(details))) for text in texts]
        if kind == "plan" and texts and not details:
            found = [(texts[-1], screen.things(texts[-1], pronunciations, is_whole=True))]
        choices = [
            (thing.is_summed_up, number, at)
            for number, (_, things) in enumerate(found)
            for at, thing in enumerate(things)
            if details or kind in ("", thing.kind)
        ]
        if not choices:
            return None
        _, number, at = max(choices)
        self._source, things = found[number]
        self._things = [one for one in things if one.is_summed_up or one is things[at]]
        at = self._things.index(things[at])
        return "Say back for what comes before this. " * bool(at) + self._enter(at)

    def _enter(self, thing: int) -> str:
        size, steps = self._things[thing].open()
        self._thing, self._levels, self._remarks = thing, [_Level(steps)] * bool(steps), 0
        return " ".join(filter(None, [size, self._hint(_HOW) if len(steps) > 1 else "", self._here()]))

    def _hint(self, words: str) -> str:
        is_new = words in self._hints
        self._hints.discard(words)
        return words * is_new

    def _here(self) -> str:
        if not (step := self.step):
            return "There is nothing in it to read."
        self._remarks, self._is_asked = 0, False
        is_last = not self.has_more and (len(self._levels) > 1 or len(self._levels[0].steps) > 1)
        return " ".join(
            filter(None, [step.speech, self._hint(_HOW_TO_OPEN) if step.is_brief else "", _END * is_last])
        )

    def _move(self, control: Control | None) -> str:
        level, step = self._levels[-1], self.step
        assert step
        match control:
            case Control.READ if step.parts and (parts := step.parts()):
                self._levels.append(_Level(parts))
            case Control.NEXT | Control.READ_ON:
                return self._advance(level.at + 1)
            case Control.SKIP if len(self._levels) > 1:
                return self._advance(len(level.steps))
            case Control.SKIP:
                later = range(level.at + 1, len(level.steps))
                others = (at for at in later if not step.group or level.steps[at].group != step.group)
                return self._advance(next(others, len(level.steps)))
            case Control.BACK if level.at:
                level.at -= 1
            case Control.BACK if len(self._levels) > 1:
                self._levels.pop()
            case Control.BACK:
                return self._enter(self._thing - 1) if self._thing else f"This is the first. {self._here()}"
            case Control.ENOUGH:
                self._levels, self._things = [], []
                return "Okay."
        return self._here()

    def _advance(self, to: int) -> str:
        level = self._levels[-1]
        if to < len(level.steps):
            level.at = to
            return self._here()
        if len(self._levels) > 1:
            self._levels.pop()
            return self._advance(self._levels[-1].at + 1)
        if self._thing + 1 < len(self._things):
            return self._enter(self._thing + 1)
        level.at = len(level.steps) - 1
        return _END

    def note(self) -> list[str]:
        """For the agent, beside a remark."""
        if not (step := self.step):
            return []
        quoted = f": {step.written[:_MOST_QUOTED_CHARS]!r}" if step.written else "."
        return [f"reading: the user was last hearing {step.place}{quoted}"]
