"""A unit: its activities, its checkpoint, and what practice may be generated for it."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from vocal import paths
from vocal.errors import VocalError
from vocal.tutor import activities, documents
from vocal.tutor.activities import TYPES, ActivityError, AnyActivity, Level
from vocal.tutor.documents import FieldError, Line, Name, Note, Part

FORMAT_VERSION = 1
MOST_ACTIVITIES = 200


class Checkpoint(Part):
    """Passed when the mean score of these activities reaches `pass_score`, and none is below `min_score`."""

    activities: list[Name] = Field(min_length=1, max_length=MOST_ACTIVITIES)
    pass_score: float = Field(ge=0, le=1)
    min_score: float = Field(0.0, ge=0, le=1)


class Policy(Part):
    """What a model may write as practice."""

    types: list[Annotated[str, Field(json_schema_extra={"enum": [*TYPES]})]] = Field(max_length=len(TYPES))
    max_level: Level
    max_items: int = Field(ge=1, le=20, description="In one sitting")

    @field_validator("types")
    @classmethod
    def _check(cls, types: list[str]) -> list[str]:
        if unknown := [name for name in types if name not in TYPES]:
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(TYPES)}")
        return list(dict.fromkeys(types))


class Unit(Part):
    """A lesson for `vocal unit`."""

    schema_address: Note = Field("", alias="$schema")
    version: Literal[1]
    id: Name
    title: Line
    credit: Note = ""
    language: str = Field("en", pattern=r"^[a-z]{2,3}$")
    level: Level
    goals: list[Line] = Field([], max_length=20)
    activities: list[Annotated[AnyActivity, Field(discriminator="type")]] = Field(
        min_length=1, max_length=MOST_ACTIVITIES
    )
    checkpoint: Checkpoint
    practice: Policy

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [activity.id for activity in self.activities]
        if twice := documents.repeated(names):
            raise FieldError(f"activity {twice}: id", "is used twice")
        if taken := [name for name in names if name.startswith("gen-")]:
            raise FieldError(
                f"activity {taken[0]}: id", "begins with gen-, which is kept for generated items"
            )
        if unknown := [name for name in self.checkpoint.activities if name not in names]:
            raise FieldError("checkpoint.activities", f"there is no activity {', '.join(unknown)}")
        if twice := documents.repeated(self.checkpoint.activities):
            raise FieldError("checkpoint.activities", f"has {twice} twice")
        return self


def schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Unit.model_json_schema()


def shipped() -> dict[str, Path]:
    found = sorted((paths.SHIPPED_DIR / "units").glob("*.json"))
    return {path.stem: path for path in found if not path.stem.endswith("-responses")}


def find(name: str) -> Path:
    """A file, or else a shipped unit of that name."""
    path = Path(name) if Path(name).is_file() else shipped().get(name)
    if path is None:
        raise VocalError(f"There is no unit {name}.", f"Give a file, or one of {', '.join(shipped())}.")
    return path


def _activity_problems(entries: Any) -> list[str]:
    found = []
    for number, entry in enumerate(entries[:MOST_ACTIVITIES] if isinstance(entries, list) else [], 1):
        try:
            activities.parse(entry)
        except ActivityError as error:
            name = entry.get("id") if isinstance(entry, dict) else None
            is_named = isinstance(name, str) and name.isprintable() and 0 < len(name) <= 64
            found += [f"activity {name if is_named else f'number {number}'}: {one}" for one in error.problems]
    return found


def load(path: Path) -> Unit:
    fields = documents.read(path, "unit", FORMAT_VERSION)
    if "responses" in fields and "activities" not in fields:
        raise VocalError(f"{path} is a script of answers, not a unit.", "Give it to --script.")
    try:
        return Unit.model_validate(fields)
    except ValidationError as error:
        # Pydantic knows an activity by its place in the list, and its author knows it by its id.
        others = [one for one in documents.problems(error) if not one.startswith("activities[")]
        raise documents.invalid(path, "unit", others + _activity_problems(fields.get("activities"))) from None
