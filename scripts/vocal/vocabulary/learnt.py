"""The words that the user has taught by voice, kept for each project."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from vocal import files, paths
from vocal.errors import VocalError
from vocal.vocabulary import repository

FORMAT_VERSION = 1
MOST_TERMS = 500
"""Of one project. The oldest make room."""
NO_PROJECT = ""
"""Holds what was taught outside any project, which is expected everywhere."""


def path() -> Path:
    return paths.data_dir() / "vocabulary.json"


def project_of(folder: Path | None) -> str:
    root = repository.find_root(folder) if folder else None
    return str(root) if root else NO_PROJECT


def by_project() -> dict[str, list[str]]:
    """Each project's folder with its terms, the newest first."""
    file = path()
    fix = "Repair it, or move it away to start afresh. It has not been changed."
    try:
        stored = json.loads(files.read_text(file)) if file.exists() else {"version": 1, "projects": {}}
    except (ValueError, RecursionError) as error:
        raise VocalError(f"{file} is damaged: {error}.", fix) from error
    match stored:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise VocalError(f"{file} was written by a newer vocal.", "Update vocal.")
        case {"version": 1, "projects": dict(projects)} if all(
            isinstance(listed, list) and all(isinstance(term, str) for term in listed)
            for listed in projects.values()
        ):
            return projects
    raise VocalError(f"{file} is damaged: it does not hold a list of terms for each project.", fix)


def terms(project: str) -> list[str]:
    """What is expected in `project`."""
    stored = by_project()
    return list(dict.fromkeys([*stored.get(project, []), *stored.get(NO_PROJECT, [])]))


def _change(project: str, change: Callable[[list[str]], list[str]]) -> list[str]:
    """Gives the terms that went."""
    from filelock import FileLock

    with FileLock(paths.runtime_dir() / "vocabulary.lock"):
        stored = by_project()
        before = stored.get(project, [])
        if (after := change(before)) != before:
            projects = {name: listed for name, listed in (stored | {project: after}).items() if listed}
            text = json.dumps({"version": FORMAT_VERSION, "projects": projects}, indent=2)
            files.write_text(path(), text + "\n", private=True)
    return [term for term in before if term not in after]


def without(listed: Sequence[str], unwanted: Sequence[str]) -> list[str]:
    """Whatever their case."""
    gone = {term.casefold() for term in unwanted}
    return [term for term in listed if term.casefold() not in gone]


def add(project: str, new: Sequence[str]) -> None:
    """For what the user's own voice has taught. Nothing else may call it."""
    _change(project, lambda listed: [*dict.fromkeys(new), *without(listed, new)][:MOST_TERMS])


def remove(project: str, unwanted: Sequence[str]) -> list[str]:
    """Gives the terms that were there."""
    return _change(project, lambda listed: without(listed, unwanted))
