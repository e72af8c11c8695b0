"""What a plain yes may approve: only what is known to be harmless, or easy to undo.

That is reading, building, testing, and making or editing files in the project. The programs stand in
data/tables/harmless.json. Each function gives the reason why more is needed, or "" if it is not.
"""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from vocal.host import shell
from vocal.host.shell import Step, Word
from vocal.text.tables import table

UNKNOWN = "That may not be reversible."
OUTSIDE = "That is outside the project."
REPLACES = "That replaces a file."
STEERS = "That changes what may run here."
SECRET = "That may hold secrets."
_MOST_MATCHES = 1000
_MOST_FOLDERS = 16


def _matches(key: str, text: str) -> bool:
    return bool(re.fullmatch(table("harmless")[key], text, re.IGNORECASE if key == "steering" else 0))


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def _first(reasons: Iterable[str]) -> str:
    return next(filter(None, reasons), "")


def reading(path: Path) -> str:
    names = (str(path), str(_real(path)))
    return SECRET if any(re.search(table("harmless")["secrets"], name, re.I) for name in names) else ""


def editing(path: Path, project: Path) -> str:
    """Links are followed. The root and the home folder are nobody's project."""
    path, project = _real(path), _real(project)
    if not path.is_relative_to(project) or _real(Path.home()).is_relative_to(project):
        return OUTSIDE
    within = path.relative_to(project)
    return STEERS if any(_matches("steering", part) for part in within.parts) else reading(within)


def running(command: str, project: Path) -> str:
    try:
        return _first(map(_Run(_real(project)).judge, shell.steps(command)))
    except shell.UnknownError:
        return UNKNOWN


def _line(words: Sequence[Word]) -> str:
    """Spaces stand only between words, so no word can pass for several."""
    return " ".join(re.sub(r"\s", "\0", word.text) or "\0" for word in words)


def _after(pattern: str, words: Sequence[Word]) -> Sequence[Word] | None:
    """The words after those that `pattern` matches at the start."""
    found = re.match(rf"(?:{pattern})(?= |$)", _line(words))
    return words[found[0].count(" ") + 1 :] if found else None


def _gives(word: str, option: str) -> bool:
    """Programs take a long option by any start of it, and short ones in a cluster."""
    name = word.partition("=")[0]
    if option.startswith("--"):
        return len(name) > 2 and option.startswith(name)
    return name == option or (len(option) == 2 and bool(re.match(rf"-\w*{option[1]}", word)))


def _arguments(kind: str, words: Sequence[Word]) -> Sequence[Word] | None:
    """Those of a command that the table has under `kind`, with none of the options that it bars."""
    if any(re.fullmatch(pattern, _line(words)) for pattern in table("harmless")[f"{kind}_exactly"]):
        return words[1:]
    for pattern, barred in table("harmless")[kind].items():
        rest = _after(pattern, words)
        if rest is not None and not any(_gives(word.text, option) for word in rest for option in barred):
            return rest
    return None


class _Run:
    """The steps of one command, in order."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._folders = {project}
        """Wherever it may be by now: a `cd` can fail, or be skipped."""
        self._made: list[Path] = []

    def judge(self, step: Step) -> str:
        if not all(_matches("variables", name) for name in step.variables):
            return UNKNOWN
        for sign, word in step.files:
            if word.text != "/dev/null":
                return self._read([word]) if sign == "<" else self._write(word, replaces=sign == ">")
        return self._program(step.words) if step.words else ""

    def _program(self, words: Sequence[Word]) -> str:
        name = re.sub(rf"^(?:{table('harmless')['folders']})", "", words[0].text)
        words = [Word(name), *words[1:]]
        if rest := _after(table("harmless")["wrappers"], words):
            return self._work([]) or (UNKNOWN if rest[0].text == "cd" else self._program(rest))
        if rest := _after("git --no-pager", words):
            return self._program([words[0], *rest])
        if rest := _after(r"git -C \S+", words):
            return self._enter(words[2]) or self._program([words[0], *rest])
        if rest := _after("xargs( -0| -r)*", words):
            # Its arguments are not known, so the program must be harmless with any.
            reads = table("harmless")["reads"].items()
            is_known = any(_after(pattern, rest) is not None for pattern, barred in reads if not barred)
            return self._read(rest) if is_known else UNKNOWN
        if name == "cd" and len(words) == 2:
            return self._enter(words[1])
        if name in ("mkdir", "touch", "tee", "cp", "mv"):
            return self._make(name, words[1:])
        # A wildcard may stand for a file that is named like an option.
        words = [found for word in words for found in self._expanded(word)]
        if (rest := _arguments("reads", words)) is not None:
            return self._read(rest)
        if (rest := _arguments("works", words)) is not None:
            return self._work(rest)
        return UNKNOWN

    def _expanded(self, word: Word) -> list[Word]:
        if not word.expands:
            return [word]
        pattern = os.path.expanduser(word.text)  # noqa: PTH111 (Path's own raises for an unknown user)
        searches = (glob.iglob(pattern, root_dir=folder) for folder in self._folders)  # noqa: PTH207
        found = [name for search in searches for name in islice(search, _MOST_MATCHES)]
        return [Word(name) for name in found or [pattern]]

    def _places(self, text: str) -> list[Path]:
        return [folder / text for folder in self._folders]

    def _enter(self, word: Word) -> str:
        if word.expands or word.text.startswith(("-", "+")) or len(self._folders) > _MOST_FOLDERS:
            return UNKNOWN
        # A shell takes ".." off the path as written, and git goes up from where a link leads.
        places = self._places(word.text)
        self._folders |= {_real(path) for place in places for path in (place, os.path.normpath(place))}
        return ""

    def _read(self, words: Sequence[Word]) -> str:
        found = (one.text for word in words for one in self._expanded(word))
        return _first(reading(place) for text in found for place in self._places(text))

    def _work(self, words: Sequence[Word]) -> str:
        """A project's own tools are trusted within it. Any argument may be a path that they write to."""
        texts = [re.sub(r"^--?[\w-]+=|^-\w(?=[/.~])", "", word.text) for word in words]
        places = [_real(place) for text in ["", *texts] for place in self._places(text[:1000])]
        is_within = all(place.is_relative_to(self._project) for place in places)
        return "" if is_within and not any(text.startswith("~") for text in texts) else OUTSIDE

    def _write(self, word: Word, *, replaces: bool) -> str:
        if word.expands:
            return UNKNOWN
        places = self._places(word.text)
        if reason := _first(editing(place, self._project) for place in places):
            return reason
        # What an earlier step has moved there can't be seen yet, and may be a link.
        if any(_real(place).is_relative_to(made) for place in places for made in self._made):
            return UNKNOWN
        return REPLACES if replaces and any(map(os.path.lexists, places)) else ""

    def _make(self, name: str, words: Sequence[Word]) -> str:
        known = {"mkdir": ("-p",), "tee": ("-a",), "cp": ("-r", "-R")}.get(name, ())
        options = [word.text for word in words if word.text.startswith("-")]
        files = [word for word in words if word.text not in options]
        if not set(options) <= set(known):
            return UNKNOWN
        if name not in ("cp", "mv"):
            return _first(self._write(file, replaces=name == "tee" and not options) for file in files)
        if len(files) != 2 or not any(map(os.path.lexists, self._places(files[0].text))):
            return UNKNOWN
        source, target = files
        if all(map(os.path.isdir, self._places(target.text))) and not target.expands:
            target = Word(f"{target.text}/{source.text.rpartition('/')[2]}")
        reason = self._write(source, replaces=False) or self._write(target, replaces=True)
        self._made += map(_real, self._places(target.text))
        return reason
