"""The tutor's JSON files: reading one, and saying in its author's terms what is wrong with it."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from vocal import files
from vocal.errors import VocalError

MAX_BYTES = 1_000_000
MOST_PROBLEMS = 20
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=64)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Note = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Passage = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=6000)]
_PLAINER = {
    "missing": "is missing",
    "extra_forbidden": "is not a known field",
    "model_type": "should be an object",
    "dict_type": "should be an object",
    "string_unicode": "holds half of a Unicode character",
}


class Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class FieldError(ValueError):
    """Raised by a check that looks at several fields, to name the one at fault."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(problem)
        self.field = field


def repeated(values: Iterable[str]) -> str | None:
    return next((value for value, times in Counter(values).items() if times > 1), None)


def problems(error: ValidationError) -> list[str]:
    """Each as "field: what is wrong", with a field such as `questions[1].answer`."""
    found = []
    for one in error.errors():
        cause = one.get("ctx", {}).get("error")
        steps = [*one["loc"], cause.field] if isinstance(cause, FieldError) else one["loc"]
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
        problem = str(cause or _PLAINER.get(one["type"]) or one["msg"].partition(" ")[2])
        found.append(f"{field}: {problem}" if field else problem)
    return found


def invalid(path: Path, what: str, found: Sequence[str]) -> VocalError:
    more = [f"and {len(found) - MOST_PROBLEMS} more"] if len(found) > MOST_PROBLEMS else []
    lines = "".join(f"\n  {line}" for line in [*found[:MOST_PROBLEMS], *more])
    return VocalError(
        f"{path} is not a valid {what}:{lines}", "Correct the file. references/lessons.md has the format."
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if (twice := repeated(name for name, _ in pairs)) is not None:
        raise ValueError(f"the key {twice!r} occurs twice in one object")
    return dict(pairs)


def read(path: Path, what: str, version: int) -> dict[str, Any]:
    text = files.read_text(path, limit_bytes=MAX_BYTES)
    try:
        found = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise VocalError(f"{path} is not valid JSON: {error}.", "Correct the file.") from error
    if not isinstance(found, dict):
        raise invalid(path, what, ["it should be one JSON object"])
    if type(theirs := found.get("version", version)) is not int or theirs != version:
        raise VocalError(
            f"{path} has version {json.dumps(theirs)[:20]}, and this vocal reads version {version}.",
            "Update vocal, or correct `version`.",
        )
    return found
