"""The words that recognition should expect, and the way back from spoken names to written ones."""

import logging
import re
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from vocal.errors import VocalError
from vocal.text.secrets import redact
from vocal.text.tables import table
from vocal.vocabulary import index, learnt, punctuation, repository, sounds, spelling
from vocal.vocabulary.index import Index, Name
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.naming import Doubts
from vocal.vocabulary.restore import restore
from vocal.vocabulary.shell import tools

if TYPE_CHECKING:
    from vocal.settings import Settings

log = logging.getLogger(__name__)
_STATUS_TIMEOUT_S = 1.0
_CHANGED_FILES = 12
_CHANGED_BYTES = 40_000
_REPLY_CHARS = 20_000
_TOPICS = 30
_LOCAL_TERMS = 10
"""More than these from the repository cost Whisper time, and bring no more names out right."""
_RANKED_TERMS = 50
_MOST_USED: dict[index.Kind, int] = {"identifier": 800, "file": 180, "branch": 20}
_HINTED_LEARNT = 12
"""The newest. Older ones are still found in words that sound like them."""
_PROPER_NAMES = 3
# A spelling belongs to the word before it, and Whisper puts full stops between letters.
_SENTENCE_END = re.compile(
    rf"(?<=\w\w[.!?])(?<!new paragraph\.)(?<!new line\.)"
    rf"(?= (?!{spelling.CUE} |[A-Z][-.,]|(?:{punctuation.SAID})\b))",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(r"[\w-]{2,}(?:\.[\w-]+)*\.[a-z]{1,5}")


@dataclass(frozen=True)
class Vocabulary:
    terms: tuple[str, ...]
    """Hints for the transcriber, the most important first."""
    own: tuple[str, ...] = ()
    """The terms that the user gave or taught."""
    mentioned: tuple[Name, ...] = ()
    """Names in the agent's last reply."""
    changed: tuple[Name, ...] = ()
    """The branch and the names in changed files, which the index may not hold yet."""
    root: Path | None = None
    _doubts: dict[str, Doubts] = field(default_factory=dict, compare=False, init=False, repr=False)
    """Those of each restored sentence, so that the end of a long turn finds the work done."""

    @cached_property
    def _recent(self) -> Index:
        recent = [*(Name(term, _kind(term)) for term in self.own), *self.mentioned, *self.changed]
        return Index.of(name._replace(weight=1e9 - rank) for rank, name in enumerate(recent))

    def _restored(self, sentence: str) -> tuple[str, Doubts]:
        try:
            # Opened only now, since a build may have finished while the user spoke.
            stored = Index.stored(self.root) if self.root else None
            indexes = [self._recent, *filter(None, [stored])]
            text, doubts = restore(sentence, Lexicon(indexes, frozenset(self.own), self.mentioned[:_TOPICS]))
        except (sqlite3.Error, OSError) as error:
            log.warning("Names were left as heard: %s.", error)
            return sentence, {}
        self._doubts[text.strip()] = doubts
        return text, doubts

    def restore(self, text: str) -> str:
        """`text` with its names, commands and spelt words written as they would be typed."""
        return "".join(self._restored(one)[0] for one in sentences(text))

    def open_doubts(self, text: str) -> Doubts:
        """The words of a restored `text` that may have been a name, and the candidates for each."""
        found: Doubts = {}
        for one in sentences(text):
            found |= self._doubts[one.strip()] if one.strip() in self._doubts else self._restored(one)[1]
        return found


def sentences(text: str) -> list[str]:
    """Parts that can be restored one by one. Each keeps the space before it."""
    return _SENTENCE_END.split(text)


def gather(
    settings: "Settings",
    *,
    extra: Sequence[str] = (),
    repo: Path | None = None,
    last_reply: str = "",
    remote: bool = False,
    takes_many: bool = False,
) -> Vocabulary:
    """`remote` says that the terms will leave this machine. Restoring never does, so it has every name.

    `takes_many` says that the recogniser looks terms up, and has no short prompt to fit them in.
    """
    if repo and not repo.is_dir():
        raise VocalError(f"{repo} is not a folder.", "Give --repo the folder of your project.")
    given, taught = [*extra, *settings.vocabulary], _taught(repo)
    own = tuple(dict.fromkeys([*given, *taught]))
    root = repository.find_root(repo) if repo and settings.repo_vocabulary else None
    mentioned = tuple(_mentioned(last_reply))
    ranked = [*_proper_names(last_reply), *(name.text for name in mentioned)]
    changed: tuple[Name, ...] = ()
    rest: list[str] = []
    if root:
        try:
            status = repository.status(root, timeout_s=_STATUS_TIMEOUT_S)
            index.refresh(root, status)
            changed = _changed(root, status)
            ranked += _ranked(root, changed, remote=remote)
            rest = [*ranked, *_most_used(root)] if takes_many and not remote else []
        except (sqlite3.Error, OSError) as error:
            log.warning("The repository's names are left out: %s.", error)
    if remote and not settings.share_repo_names:
        ranked = []
    # English terms would pull other languages towards English.
    common = table("developer-terms")["terms"] if root and settings.language == "en" else []
    commands = tools.phrases() if common and takes_many and not remote else ()
    ranked = list(dict.fromkeys(ranked))[: _RANKED_TERMS if remote else _LOCAL_TERMS]
    terms = dict.fromkeys([*given, *taught[:_HINTED_LEARNT], *ranked, *common, *rest, *commands])
    return Vocabulary(tuple(terms), own, mentioned, changed, root)


def _taught(repo: Path | None) -> list[str]:
    try:
        return learnt.terms(learnt.project_of(repo))
    except VocalError as error:
        log.warning("The learnt words are left out. %s", error.message)
        return []


def _proper_names(reply: str) -> list[str]:
    """The last few words of a reply that have a capital in mid-sentence."""
    found = re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,20}\b(?![.-]\w)", redact(reply)[-600:] if reply else "")
    return list(dict.fromkeys(reversed(found)))[:_PROPER_NAMES]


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


def _changed(root: Path, status: repository.Status) -> tuple[Name, ...]:
    paths = [path for _, path in status.changed[:_CHANGED_FILES]]
    found = [repository.identifiers(repository.source(root, path, _CHANGED_BYTES)) for path in paths]
    # Each file takes its turn, so that one long file can't use up the prompt.
    turns = zip_longest(*([name for name in names if names[name]][:50] for names in found))
    defined = [Name(name, "identifier") for name in chain.from_iterable(turns) if name]
    branch = [Name(status.branch, "branch")] if sounds.key(status.branch) != status.branch else []
    every = [*chain.from_iterable(map(index.names_of_path, paths)), *defined, *branch]
    return tuple(name for name in every if index.is_safe(name.text))


def _ranked(root: Path, changed: Sequence[Name], *, remote: bool) -> list[str]:
    def first(kind: index.Kind, count: int) -> list[str]:
        return [name.text for name in changed if name.kind == kind and name.text[0] != "_"][:count]

    terms = [*first("file", 3), *first("identifier", 5), *first("branch", 1)]
    if stored := Index.stored(root):
        files = [name for name in stored.top("file", 200) if repository.is_compound(name.text)]
        pairs = zip_longest(files, stored.top("identifier", _RANKED_TERMS))
        most_used = [name.text for name in chain.from_iterable(pairs) if name and name.text[0] != "_"]
        # A few names out of thousands are seldom the ones said, and make Whisper glue plain words together.
        terms += most_used if remote or len(most_used) <= _LOCAL_TERMS else []
    return terms


def _most_used(root: Path) -> list[str]:
    stored = Index.stored(root)
    return (
        [name.text for kind, most in _MOST_USED.items() for name in stored.top(kind, most)] if stored else []
    )
