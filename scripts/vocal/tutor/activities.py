"""The kinds of activity, each with what makes one valid.

Their docstrings and descriptions go into the schema, which authors and the model that writes practice read.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import Field, ValidationError, model_validator

from vocal.tutor import documents, words
from vocal.tutor.documents import FieldError, Line, Name, Note, Part, Passage

Level = Literal["A1", "A2", "B1", "B2", "C1", "C2"]
LEVELS: tuple[Level, ...] = get_args(Level)
GAP = re.compile(r"_{3,}")
MOST_BLANKS = 20
Options = Annotated[list[Line], Field(min_length=2, max_length=MOST_BLANKS)]
Accepted = Annotated[list[Line], Field(min_length=1, max_length=20)]


@dataclass(frozen=True)
class Blank:
    """One thing to answer. Every objective activity is a list of these."""

    prompt: str
    accepted: Sequence[str]
    options: Sequence[str] = ()
    audio: str = ""

    @property
    def label(self) -> str:
        """The prompt as it stands before an answer."""
        return self.prompt if self.prompt[-1] in ".?!:" else f"{self.prompt}:"


def _check_distinct(field: str, texts: Sequence[str]) -> None:
    if twice := documents.repeated(texts):
        raise FieldError(field, f"has {twice!r} twice")


def _check_among(field: str, answers: Sequence[str], options: Sequence[str], source: str) -> None:
    for answer in answers:
        if answer not in options:
            raise FieldError(field, f"{answer!r} is not the text of one of `{source}`")


def _check_worded(field: str, texts: Sequence[str]) -> None:
    if not all(map(words.key, texts)):
        raise FieldError(field, "needs a word, not punctuation alone")


class Activity(Part):
    skill: ClassVar[str]
    id: Name
    type: str
    level: Level | None = Field(None, description="The unit's, if left out")
    instructions: Line


class Objective(Activity):
    explanation: Note = Field("", description="Shown after a wrong answer")

    def blanks(self) -> list[Blank]:
        raise NotImplementedError


class Choice(Objective):
    """One question. `answer` is the text of the one right option."""

    skill = "grammar and vocabulary"
    type: Literal["choice"]
    question: Line
    options: Options
    answer: Line

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_distinct("options", self.options)
        _check_among("answer", [self.answer], self.options, "options")
        return self

    def blanks(self) -> list[Blank]:
        return [Blank(self.question, [self.answer], self.options)]


class GapFill(Objective):
    """`text` has ___ for each gap. `answers` has, for each gap in turn, the list of what is accepted."""

    skill = "grammar and vocabulary"
    type: Literal["gap_fill"]
    text: Passage
    answers: list[Accepted] = Field(min_length=1, max_length=MOST_BLANKS)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (gaps := len(GAP.findall(self.text))) != len(self.answers):
            raise FieldError(
                "answers", f"has {len(self.answers)} entries for the {gaps} gaps (___) in `text`"
            )
        _check_worded("answers", [one for accepted in self.answers for one in accepted])
        return self

    def blanks(self) -> list[Blank]:
        return [Blank(f"Gap {number}", accepted) for number, accepted in enumerate(self.answers, 1)]


class Ordering(Objective):
    """`items` are shown jumbled. `answer` has the same texts in the right order."""

    skill = "grammar and vocabulary"
    type: Literal["ordering"]
    items: Options
    answer: Options

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sorted(self.items) != sorted(self.answer):
            raise FieldError("answer", "should have exactly the texts of `items`")
        if self.items == self.answer:
            raise FieldError("items", "are in the right order already")
        return self

    def blanks(self) -> list[Blank]:
        return [Blank(f"Place {number}", [item], self.items) for number, item in enumerate(self.answer, 1)]


class Matching(Objective):
    """`answer` has, for each of `left` in turn, the text of its partner in `right`, which is jumbled."""

    skill = "grammar and vocabulary"
    type: Literal["matching"]
    left: Options
    right: Options
    answer: Options

    @model_validator(mode="after")
    def _check(self) -> Self:
        for field in ("left", "right", "answer"):
            _check_distinct(field, getattr(self, field))
        if len(self.answer) != len(self.left):
            raise FieldError("answer", f"has {len(self.answer)} entries for the {len(self.left)} of `left`")
        _check_among("answer", self.answer, self.right, "right")
        return self

    def blanks(self) -> list[Blank]:
        return [
            Blank(one, [partner], self.right) for one, partner in zip(self.left, self.answer, strict=True)
        ]


class Pair(Part):
    options: Options
    answer: Line = Field(description="The option that is spoken")

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_worded("options", self.options)
        _check_distinct("options", [words.key(option) for option in self.options])
        _check_among("answer", [self.answer], self.options, "options")
        return self


class MinimalPairs(Objective):
    """Words that differ in one sound. The learner hears one, and says which."""

    skill = "listening"
    type: Literal["minimal_pairs"]
    pairs: list[Pair] = Field(min_length=1, max_length=MOST_BLANKS)

    def blanks(self) -> list[Blank]:
        return [
            Blank(f"Pair {number}", [pair.answer], pair.options, audio=pair.answer)
            for number, pair in enumerate(self.pairs, 1)
        ]


class Question(Part):
    """With `options`, `answers` has the text of the right one. With none, it has each accepted answer."""

    question: Line
    options: list[Line] = Field([], max_length=MOST_BLANKS)
    answers: Accepted

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.options:
            _check_worded("answers", self.answers)
            return self
        _check_distinct("options", self.options)
        _check_among("answers", self.answers, self.options, "options")
        if set(self.answers) == set(self.options):
            raise FieldError("options", "need a wrong one among them")
        return self


class _Set(Objective):
    text: Passage
    questions: list[Question] = Field(min_length=1, max_length=MOST_BLANKS)

    def blanks(self) -> list[Blank]:
        return [Blank(one.question, one.answers, one.options) for one in self.questions]


class ReadingSet(_Set):
    """A text to read, and questions on it."""

    skill = "reading"
    type: Literal["reading_set"]


class ListeningSet(_Set):
    """A text that is spoken at most `max_plays` times, and questions on it."""

    skill = "listening"
    type: Literal["listening_set"]
    max_plays: int = Field(2, ge=1, le=10)


class Productive(Activity):
    rubric: Name
    points: list[Line] = Field([], max_length=10, description="What a full answer covers")


class GuidedSpeaking(Productive):
    """The learner speaks on a task."""

    skill = "speaking"
    type: Literal["guided_speaking"]


class GuidedWriting(Productive):
    """The learner writes on a task."""

    skill = "writing"
    type: Literal["guided_writing"]
    min_words: int = Field(ge=1, le=1000)
    max_words: int = Field(ge=1, le=1000)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.max_words < self.min_words:
            raise FieldError("max_words", "is below `min_words`")
        return self


class Mediation(Productive):
    """The learner passes on what `source` says, in their own words, for someone else."""

    skill = "mediation"
    type: Literal["mediation"]
    source: Passage
    mode: Literal["spoken", "written"] = "written"


class Roleplay(Productive):
    """A conversation. The partner opens with the first of `lines`, and with no model says them all."""

    skill = "speaking"
    type: Literal["roleplay"]
    partner: Line = Field(description="Who the partner is")
    lines: list[Line] = Field(min_length=1, max_length=MOST_BLANKS)
    max_turns: int = Field(6, ge=1, le=MOST_BLANKS)


class Pronunciation(Activity):
    """The learner reads `target` aloud."""

    skill = "intelligibility"
    type: Literal["pronunciation"]
    target: Line
    homophones: list[Options] = Field([], max_length=20, description="Groups of words that sound the same")

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_worded("target", [self.target])
        if any(len(words.split(word)) != 1 for group in self.homophones for word in group):
            raise FieldError("homophones", "should each be one word")
        return self


AnyActivity = (
    Choice | GapFill | Ordering | Matching | MinimalPairs | ReadingSet | ListeningSet
    | GuidedSpeaking | GuidedWriting | Mediation | Roleplay | Pronunciation
)  # fmt: skip
TYPES: dict[str, type[Activity]] = {
    get_args(kind.model_fields["type"].annotation)[0]: kind for kind in get_args(AnyActivity)
}


class ActivityError(ValueError):
    def __init__(self, problems: list[str]) -> None:
        super().__init__("; ".join(problems[:5]))
        self.problems = problems


def parse(fields: Any) -> Activity:
    """The one check of an activity, whether an author or a model wrote it. Raises ActivityError."""
    if not isinstance(fields, dict):
        raise ActivityError(["should be an object"])
    if not isinstance(name := fields.get("type"), str) or name not in TYPES:
        raise ActivityError([f"type: should be one of {', '.join(TYPES)}"])
    try:
        return TYPES[name].model_validate(fields)
    except ValidationError as error:
        raise ActivityError(documents.problems(error)) from None
