"""List the terms that recognition expects, add to them, or remove some, those learnt by voice too."""

import argparse
import json
import logging
from collections.abc import Sequence
from pathlib import Path

from vocal.errors import UsageError, VocalError
from vocal.settings import overrides, preferences, values

log = logging.getLogger(__name__)
_TRIES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action", nargs="?", choices=("list", "add", "remove"), default="list", help="default: list"
    )
    parser.add_argument(
        "terms", nargs="*", metavar="TERM", help="a word or phrase; commas and lines part terms"
    )
    parser.add_argument("--repo", type=Path, metavar="DIR", help="the project whose learnt words are meant")
    parser.add_argument("--json", action="store_true", help="print JSON")


def _saved() -> list[str]:
    return list(preferences.values().get("vocabulary", ()))


def _edit(terms: Sequence[str], *, adds: bool, profile: str | None) -> None:
    from vocal.vocabulary.learnt import without

    for tries_left in reversed(range(_TRIES)):
        revision = preferences.revision(preferences.read())
        changes = {"vocabulary": [*without(_saved(), terms), *(terms if adds else ())] or None}
        try:
            preferences.save(changes, expected_revision=revision)
            break
        except preferences.StaleError:
            if not tries_left:
                raise
    for warning in overrides.about(changes, profile):
        log.warning("%s", warning)


def run(args: argparse.Namespace) -> None:
    from vocal.vocabulary import learnt

    try:
        terms = values.terms("\n".join(args.terms))
    except ValueError as error:
        raise UsageError(f"The terms must be {error}.", "Give fewer, or shorter ones.") from error
    if bool(terms) == (args.action == "list"):
        fix = "Use add or remove to change them." if terms else f"Run `vocal vocabulary {args.action} TERM`."
        raise UsageError("list takes no terms." if terms else "No term was given.", fix)
    if args.repo and not args.repo.is_dir():
        raise VocalError(f"{args.repo} is not a folder.", "Give --repo the folder of your project.")
    project = learnt.project_of(args.repo or Path.cwd())
    if args.action == "remove":
        if unknown := learnt.without(terms, [*_saved(), *learnt.terms(project)]):
            raise VocalError(
                f"{', '.join(unknown)} is not in the vocabulary, so nothing was removed.",
                "Run `vocal vocabulary list` in the project that learnt it.",
            )
        for holder in {project, learnt.NO_PROJECT}:
            learnt.remove(holder, terms)
    if terms:
        _edit(terms, adds=args.action == "add", profile=args.profile)
    listed = {"saved": _saved(), "learnt": learnt.terms(project)}
    if args.json:
        return print(json.dumps(listed | {"project": project or None}, ensure_ascii=False))
    for origin, found in listed.items():
        for term in found:
            print(f"{term}\t{origin}")
    return None
