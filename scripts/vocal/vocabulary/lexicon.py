"""Every name that a turn knows of, looked up by its spelling or its sound."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from vocal.vocabulary import sounds
from vocal.vocabulary.index import Index, Name


@dataclass(frozen=True)
class Lexicon:
    indexes: Sequence[Index]
    own: frozenset[str]
    """Terms that the user gave, which need less evidence."""
    topics: Sequence[Name]
    """Names in the agent's last reply."""
    doubts: Mapping[str, Sequence[str]]
    """Words that the audio did not show to be any name."""
    _spelled: dict[str, list[Name]] = field(default_factory=dict)
    _sounding: dict[tuple[str, float], list[tuple[float, Name]]] = field(default_factory=dict)

    def is_topic(self, name: Name) -> bool:
        return any(topic.text == name.text for topic in self.topics)

    def spelled(self, key: str) -> list[Name]:
        if key not in self._spelled:
            self._spelled[key] = [name for index in self.indexes for name in index.spelled(key)]
        return self._spelled[key]

    def sounding(self, key: str, least: float) -> list[tuple[float, Name]]:
        """Names with at least this likeness to `key`, the likest first."""
        if (key, least) not in self._sounding:
            near = [(name, sounds.key(name.text)) for name in self.topics]
            near += [found for index in self.indexes for found in index.sounding(sounds.outline(key))]
            rated = ((sounds.likeness(key, other), name) for name, other in near)
            self._sounding[key, least] = sorted((pair for pair in rated if pair[0] >= least), reverse=True)
        return self._sounding[key, least]
