"""Sentences for the vocabulary benchmark. Names are drawn at random, so that none is chosen to pass."""

import ast
import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vocal.errors import VocalError
from vocal.text import names
from vocal.text.speakable import speakable
from vocal.text.tables import table
from vocal.vocabulary import repository

_MIX = ("function", "class", "function", "file", "function")
_REPLY_NAMES = 5
_SOURCE_BYTES = 1_000_000


@dataclass(frozen=True)
class Sentence:
    spoken: str
    name: str = ""
    """As the repository writes it. A plain sentence has none."""
    reply: str = ""
    """What an agent might have said just before: several names, this one among them."""


class Package:
    def __init__(self, root: Path) -> None:
        found: dict[str, set[str]] = {kind: set() for kind in _MIX}
        self._docstrings = []
        for path in sorted(repository.files(root, tracked=True) + repository.files(root, tracked=False)):
            if not path.endswith(".py") and (code := repository.source(root, path, _SOURCE_BYTES)):
                found["file"].add(Path(path).name)
                for name, is_defined in repository.identifiers(code).items():
                    if is_defined:
                        found["class" if name[0].isupper() else "function"].add(name)
            for node in _definitions(root, path):
                self._docstrings.append(ast.get_docstring(node) or "")
                if isinstance(node, ast.Module):
                    found["file"].add(Path(path).name)
                else:
                    found["class" if isinstance(node, ast.ClassDef) else "function"].add(node.name)
        self._names = {
            kind: sorted(name for name in of_kind if name[0] != "_" and len(names.parts(name)) > 1)
            for kind, of_kind in found.items()
        }
        if not all(self._names.values()):
            raise VocalError(
                f"{root} lacks functions, classes or files with names of several words.",
                "Give --repo a folder of source code.",
            )

    def naming(self, count: int, seed: int) -> list[Sentence]:
        draw = random.Random(seed)
        pools = {kind: itertools.cycle(draw.sample(pool, len(pool))) for kind, pool in self._names.items()}
        frames = {kind: itertools.cycle(table("vocabulary-sentences")[kind]) for kind in self._names}
        sentences = []
        for kind in itertools.islice(itertools.cycle(_MIX), count):
            name = next(pools[kind])
            mentioned = [name, *(draw.choice(self._names[other]) for other in _MIX[: _REPLY_NAMES - 1])]
            draw.shuffle(mentioned)
            reply = f"I looked at {', '.join(f'`{one}`' for one in mentioned)}. What next?"
            sentences.append(
                Sentence(next(frames[kind]).format(speakable(f"`{name.strip('_')}`")), name, reply)
            )
        return sentences

    def prose(self) -> list[str]:
        """The plain English sentences of its docstrings, which are full of the words in its names."""
        paragraphs = (" ".join(part.split()) for text in self._docstrings for part in text.split("\n\n"))
        sentences = (sentence for part in paragraphs for sentence in re.split(r"(?<=[.:]) ", part))
        return sorted({text for text in sentences if re.fullmatch(r"[A-Z][a-z]*(?:,? [a-z]+){3,}\.", text)})


def _definitions(
    root: Path, path: str
) -> Iterator[ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]:
    if not path.endswith(".py"):
        return
    try:
        tree = ast.parse(repository.source(root, path, _SOURCE_BYTES))
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield node
