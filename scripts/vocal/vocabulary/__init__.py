"""The words that recognition should expect, and the way back from spoken names to written ones."""

import logging
import re
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from vocal.errors import VocalError
from vocal.text.secrets import redact
from vocal.text.tables import table
from vocal.vocabulary import index, repository, sounds
from vocal.vocabulary.index import Index, Name
from vocal.vocabulary.restore import Lexicon, restore

if TYPE_CHECKING:
    from vocal.settings import Settings

log = logging.getLogger(__name__)
_STATUS_TIMEOUT_S = 1.0
_CHANGED_FILES = 12
_CHANGED_BYTES = 40_000
_REPLY_CHARS = 20_000
_RANKED_TERMS = 60
_FILE_NAME = re.compile(r"[\w-]{2,}(?:\.[\w-]+)*\.[a-z]{1,5}")


@dataclass(frozen=True)
class Vocabulary:
    terms: tuple[str, ...]
    """Hints for the transcriber, the most important first."""
    own: tuple[str, ...] = ()
    """The terms that the user gave."""
    recent: tuple[Name, ...] = ()
    """Names from the last reply, the changed files and the branch, the most important first."""
    root: Path | None = None

    def restore(self, text: str) -> str:
        """`text` with the names in it written as the repository writes them."""
        given = [Name(term, _kind(term)) for term in self.own]
        ranked = [name._replace(weight=1e9 - rank) for rank, name in enumerate([*given, *self.recent])]
        try:
            # Opened only now, since a build may have finished while the user spoke.
            stored = Index.stored(self.root) if self.root else None
            return restore(text, Lexicon([Index.of(ranked), *filter(None, [stored])], frozenset(self.own)))
        except (sqlite3.Error, OSError) as error:
            log.warning("Names were left as heard: %s.", error)
            return text


def gather(
    settings: "Settings",
    *,
    extra: Sequence[str] = (),
    repo: Path | None = None,
    last_reply: str = "",
    remote: bool = False,
) -> Vocabulary:
    """`remote` says that the terms will leave this machine. Restoring never does, so it has every name."""
    if repo and not repo.is_dir():
        raise VocalError(f"{repo} is not a folder.", "Give --repo the folder of your project.")
    own = tuple(dict.fromkeys([*extra, *settings.vocabulary]))
    root = repository.find_root(repo) if repo and settings.repo_vocabulary else None
    recent = list(_mentioned(last_reply))
    ranked = [name.text for name in recent]
    if root:
        try:
            ranked += _from_repository(root, recent)
        except (sqlite3.Error, OSError) as error:
            log.warning("The repository's names are left out: %s.", error)
    if remote and not settings.share_repo_names:
        ranked = []
    # English terms would pull other languages towards English.
    common = table("developer-terms")["terms"] if root and settings.language == "en" else []
    terms = dict.fromkeys([*own, *ranked[:_RANKED_TERMS], *common])
    return Vocabulary(tuple(terms), own, tuple(recent), root)


def _kind(name: str) -> index.Kind:
    return "file" if _FILE_NAME.fullmatch(name) else "identifier"


def _mentioned(reply: str) -> Iterator[Name]:
    """The names in a reply, last first: the question at its end is what the user answers."""
    words = re.findall(r"\w[\w.-]*\w", redact(reply)[-_REPLY_CHARS:] if reply else "", re.ASCII)
    for word in list(dict.fromkeys(reversed(words)))[:2000]:
        if len(word) <= 80 and _kind(word) == "file":
            yield Name(word, "file")
        elif len(word) <= 80:
            yield from (Name(part, "identifier") for part in word.split(".") if repository.is_compound(part))


def _from_repository(root: Path, recent: list[Name]) -> list[str]:
    """Ranked terms. What the index may not hold yet is added to `recent`."""
    status = repository.status(root, timeout_s=_STATUS_TIMEOUT_S)
    index.refresh(root, status)
    changed = [path for _, path in status.changed[:_CHANGED_FILES]]
    found = [repository.identifiers(repository.source(root, path, _CHANGED_BYTES)) for path in changed]
    # Each file takes its turn, so that one long file can't use up the prompt.
    turns = zip_longest(*([name for name in names if names[name]][:50] for names in found))
    defined = [Name(name, "identifier") for name in chain.from_iterable(turns) if name]
    branch = [Name(status.branch, "branch")] if sounds.key(status.branch) != status.branch else []
    fresh = [
        name
        for name in [*chain(*map(index.names_of_path, changed)), *defined, *branch]
        if index.is_safe(name.text)
    ]
    recent += fresh

    def first(kind: index.Kind, count: int) -> list[str]:
        return [name.text for name in fresh if name.kind == kind][:count]

    terms = [*first("file", 4), *first("identifier", 8), *first("branch", 1)]
    if stored := Index.stored(root):
        files = [name for name in stored.top("file", 200) if repository.is_compound(name.text)]
        pairs = zip_longest(files, stored.top("identifier", _RANKED_TERMS))
        terms += [name.text for name in chain.from_iterable(pairs) if name]
    return terms
