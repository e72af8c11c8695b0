"""What a productive answer is scored on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from vocal import paths
from vocal.errors import VocalError
from vocal.tutor import documents
from vocal.tutor.documents import FieldError, Line, Name, Note, Part

FORMAT_VERSION = 1


class Dimension(Part):
    id: Name
    description: Line
    bands: list[Line] = Field(min_length=2, max_length=11)
    """From the worst, which scores 0, in even steps to the best, which scores 1."""


class Rubric(Part):
    version: Literal[1]
    credit: Note = ""
    dimensions: list[Dimension] = Field(min_length=1, max_length=10)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if twice := documents.repeated(dimension.id for dimension in self.dimensions):
            raise FieldError("dimensions", f"has {twice} twice")
        return self


def folders(chosen: Path | None, unit_path: Path | None = None) -> list[Path]:
    """The chosen folder alone, or else `rubrics/` beside the unit and then the shipped ones."""
    beside = [unit_path.parent / "rubrics"] if unit_path else []
    return [chosen] if chosen else [*beside, paths.SHIPPED_DIR / "rubrics"]


def load(name: str, places: Sequence[Path]) -> Rubric:
    for path in (place / f"{name}.json" for place in places):
        if path.exists():
            try:
                return Rubric.model_validate(documents.read(path, "rubric", FORMAT_VERSION))
            except ValidationError as error:
                raise documents.invalid(path, "rubric", documents.problems(error)) from None
    raise VocalError(
        f"The rubric {name}.json is missing from {' and '.join(map(str, places))}.",
        "Name its folder with --rubrics.",
    )
