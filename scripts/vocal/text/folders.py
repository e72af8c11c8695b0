"""Keeps track of the files that a reply names, so that two of one name can be told apart."""

import re
from collections import defaultdict

_DEEPEST_STEPS = 8
_IN_EVERY_FOLDER = re.compile(r"__(?:init|main)__\.py|index\.[jt]sx?|mod\.rs|(?:page|layout|route)\.[jt]sx?")
_FILE = re.compile(r"(?<![\w./\\:@~-])[\w./\\@~-]{1,500}+")


class Folders:
    def __init__(self) -> None:
        self._parents: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)

    def note(self, text: str) -> None:
        for found in _FILE.findall(text):
            if "/" in found or "\\" in found:
                steps = _steps(found.rstrip("."))
                for count in range(1, len(steps)):
                    self._parents[steps[-count:]].add(steps[-count - 1])

    def telling(self, path: str) -> list[str]:
        """The last folders of `path`, as many as it takes to tell it from the others."""
        steps = _steps(path)
        forks = [count for count in range(1, len(steps)) if len(self._parents.get(steps[-count:], ())) > 1]
        depth = max(forks, default=1 if steps and _IN_EVERY_FOLDER.fullmatch(steps[-1]) else 0)
        return list(steps[-depth - 1 : -1])


def _steps(path: str) -> tuple[str, ...]:
    return tuple(step for step in re.split(r"[/\\]", path) if step.strip(".~"))[-_DEEPEST_STEPS:]
