"""The engines that a run compares: the one that the flags choose, and each `--against` it."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from vocal import settings as all_settings
from vocal.errors import UsageError
from vocal.providers import registry
from vocal.settings import Settings

Choice = dict[str, str]
"""Such as {"profile": "gpu-box"} or {"provider": "local", "model": "small"}."""


@dataclass(frozen=True)
class Candidate:
    label: str
    settings: Settings


def _changes(text: str, keys: Sequence[str]) -> Choice:
    changes = {}
    # A comma that no KEY= follows belongs to the value, as in a voice's name.
    for pair in re.split(r",\s*(?=[\w-]+=)", text):
        key, _, value = (part.strip() for part in pair.partition("="))
        if key not in keys or not value:
            raise UsageError(
                "--against takes KEY=VALUE pairs, with commas between them.",
                f"Use the keys {', '.join(keys)}, as in --against profile=gpu-box.",
            )
        changes[key] = value
    return changes


def _rival(first: Choice, changes: Choice) -> Choice:
    """The first choice with these changes. One provider's model or voice means nothing to another."""
    if "profile" in changes:
        return changes
    if changes.get("provider") not in (None, first.get("provider")):
        return {key: value for key, value in first.items() if key == "profile"} | changes
    return first | changes


def resolve(
    flags: Mapping[str, str | None],
    against: Sequence[str],
    settle: Callable[[Choice], Candidate],
) -> list[Candidate]:
    """Every candidate, each with a label of its own. `flags` has every key that `--against` may use."""
    first = {key: value for key, value in flags.items() if value}
    found: dict[str, Candidate] = {}
    for choice in (first, *(_rival(first, _changes(text, list(flags))) for text in against)):
        candidate = settle(choice)
        label = candidate.label if candidate.label not in found else f"{candidate.label} #{len(found) + 1}"
        # The settings go to another process, and a read-only table can't be pickled.
        table = dict(candidate.settings.pronunciations)
        found[label] = Candidate(label, dataclasses.replace(candidate.settings, pronunciations=table))
    return list(found.values())


def label(*parts: str | None) -> str:
    """Short enough for a heading: a model's name without its owner or folder."""
    return " ".join(part.rstrip("/").rpartition("/")[2] for part in parts if part)


def for_engine(kind: registry.Kind, choice: Choice) -> Candidate:
    options = dict(choice)
    profile, provider = options.pop("profile", None), options.pop("provider", None)
    settings = all_settings.load(profile, **{f"{kind}_provider": provider})
    settings = registry.with_options(kind, settings, **options)
    return Candidate(label(settings.profile, registry.chosen(kind, settings), *options.values()), settings)
