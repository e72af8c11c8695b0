"""Answers in JSON, by the best means that a provider has."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from vocal.errors import RemoteError, VocalError
from vocal.providers import remote
from vocal.providers.llm import levels, schemas
from vocal.providers.llm.base import Level, Message, Shape
from vocal.providers.llm.model import Model

T = TypeVar("T")
log = logging.getLogger(__name__)
_UNSUPPORTED = (400, 404, 405, 415, 422, 500, 501)
"""How servers refuse a field that they don't know. Some local ones answer 500."""


class ContentError(Exception):
    """Raised by a question's `read` for an answer that has the right shape and says something wrong."""


class UnusableError(VocalError):
    """The provider answers, but not with what was asked for."""


@dataclass(frozen=True)
class Question(Generic[T]):
    name: str
    schema: dict[str, Any]
    system: str
    text: str
    read: Callable[[Any], T]
    """Raises ValueError for the wrong shape, or ContentError."""
    limit_chars: int = 8000


def _complaint(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return "; ".join(
            f"{'.'.join(map(str, one['loc'])) or 'the answer'}: {one['msg']}" for one in error.errors()[:5]
        )
    return str(error)


def _with_schema(question: Question[T]) -> str:
    schema = json.dumps(question.schema, ensure_ascii=False, separators=(",", ":"))
    demand = f"Answer with one JSON object of this schema, and nothing else:\n{schema}"
    return f"{question.system}\n\n{demand}".strip()


def _exchange(model: Model, question: Question[T], level: Level, *, repairs_shape: bool) -> T:
    """Ask, and after a wrong answer say what was wrong and ask once more."""
    # A server that enforces a schema may still not show it to the model, so the prompt always has it.
    system, shape = _with_schema(question), Shape(question.name, question.schema, level)
    messages = [Message("user", question.text)]
    text = model.complete(system, messages, shape, question.limit_chars)
    try:
        return question.read(schemas.json_in(text))
    except (ValueError, ContentError) as error:
        if isinstance(error, ValueError) and not repairs_shape:
            raise
        repair = f"That answer was refused: {_complaint(error)}. Give the whole JSON object again, corrected."
    messages += [Message("assistant", text.strip() or "(nothing)"), Message("user", repair)]
    return question.read(schemas.json_in(model.complete(system, messages, shape, question.limit_chars)))


class Structured:
    """Steps down a level when one is refused or ignored, and stays at the one that then works."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._levels = levels.to_try(model.settings)

    def ask(self, question: Question[T]) -> T:
        """Raises UnusableError, or RemoteError if the provider can't be reached."""
        for index, level in enumerate(self._levels):
            is_last = level is self._levels[-1]
            try:
                answer = _exchange(self.model, question, level, repairs_shape=is_last)
            except RemoteError as error:
                if is_last or error.status not in _UNSUPPORTED:
                    raise
                fault = error.message
            except (ValueError, ContentError) as error:
                fault = remote.quoted(_complaint(error), self.model.endpoint.key)
                if isinstance(error, ContentError):
                    break
            else:
                self._levels = self._levels[index:]
                return answer
            log.debug("No answer by %s: %s", level.label, fault)
        raise UnusableError(
            f"The model's answer could not be used{fault}.",
            "Run `vocal probe --structured`, or choose a stronger model.",
        )


class _Facts(BaseModel, strict=True, extra="forbid"):
    """The question does not name these fields, so only a model that was given the schema can know them."""

    capital_city_name: str
    cat_leg_count: int


_TEST = Question(
    "facts",
    schemas.object_of({"capital_city_name": {"type": "string"}, "cat_leg_count": {"type": "integer"}}),
    "",
    "What is the capital of France, and how many legs has a cat? Be brief.",
    _Facts.model_validate,
    limit_chars=1500,
)


def _test(model: Model, level: Level) -> None:
    if level is Level.PROMPT_ALONE:
        _exchange(model, _TEST, level, repairs_shape=True)
        return
    system = _with_schema(_TEST) if level is Level.JSON_MODE else ""
    shape = Shape(_TEST.name, _TEST.schema, level)
    # Nothing is forgiven here: a code fence or an introduction shows that the mode was ignored.
    _Facts.model_validate_json(
        model.complete(system, [Message("user", _TEST.text)], shape, _TEST.limit_chars)
    )


def survey(model: Model) -> dict[Level, str | None]:
    """What is wrong at each level, or None where it works. Some gateways drop a field in silence."""
    faults: dict[Level, str | None] = dict.fromkeys(Level, "not in this protocol")
    for level in levels.of_protocol(model.settings):
        try:
            _test(model, level)
            faults[level] = None
        except RemoteError as error:
            faults[level] = error.message
        except ValueError:
            faults[level] = "accepted, but the answer was not the JSON asked for"
    return faults
