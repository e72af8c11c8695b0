"""Every name that a turn knows of, looked up by its spelling or its sound."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from vocal.vocabulary import sounds
from vocal.vocabulary.index import Index, Name


@dataclass(frozen=True)
class Lexicon:
    indexes: Sequence[Index]
    own: frozenset[str]
    """Terms that the user gave, which need less evidence."""
    topics: Sequence[Name]
    """Names in the agent's last reply."""
    _spelled: dict[str, list[Name]] = field(default_factory=dict)

    @cached_property
    def plain_terms(self) -> list[str]:
        """The user's terms that are words, such as a person's or a product's name."""
        return [term for term in self.own if len(term) > 3 and term.isalpha()]

    def is_topic(self, name: Name) -> bool:
        return any(topic.text == name.text for topic in self.topics)

    def spelled(self, key: str) -> list[Name]:
        if key not in self._spelled:
            self._spelled[key] = [name for index in self.indexes for name in index.spelled(key)]
        return self._spelled[key]

    def sounding(self, heard: str, least: float) -> list[tuple[float, Name]]:
        """Names with at least this likeness to `heard`, the likest first."""
        near = [*self.topics, *(name for index in self.indexes for name in index.sounding(heard))]
        rates = {text: rate for rate, text in sounds.like(heard, {name.text for name in near}, least)}
        return sorted(((rates[name.text], name) for name in near if name.text in rates), reverse=True)
