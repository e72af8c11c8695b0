"""The words that were taught by voice."""

import dataclasses
from contextlib import suppress
from itertools import chain
from typing import Any

from vocal.console.draft import Call
from vocal.errors import VocalError
from vocal.settings import Settings
from vocal.vocabulary import learnt

_forgotten: set[tuple[str, str]] = set()
"""Only these can be put back, since nothing but the user's voice may teach a word."""


def listed() -> dict[str, Any]:
    """A damaged file must not keep the rest of the page from loading."""
    try:
        return {"projects": learnt.by_project()}
    except VocalError as error:
        return {"projects": {}, "problem": {"message": error.message, "fix": error.fix}}


def expected(settings: Settings) -> Settings:
    """The console belongs to no project, so it expects the words of them all."""
    terms = list(settings.vocabulary)
    with suppress(VocalError):  # The list on the page says what is wrong.
        terms += chain.from_iterable(learnt.by_project().values())
    return dataclasses.replace(settings, vocabulary=tuple(dict.fromkeys(terms)))


def forget(call: Call) -> dict[str, Any]:
    project = call.text("project", 4096)
    _forgotten.update((project, term) for term in learnt.remove(project, [call.text("term")]))
    return {}


def restore(call: Call) -> dict[str, Any]:
    project, term = call.text("project", 4096), call.text("term")
    if (project, term) not in _forgotten:
        raise VocalError(
            f"This console did not forget {term}.", "Teach it again, or add it to the vocabulary."
        )
    learnt.add(project, [term])
    return {}
