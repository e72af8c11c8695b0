"""Which commands a plain yes may approve: only what is known to be harmless, or easy to undo.

That is reading, building, testing, and making or editing files, all within the project. The programs and
their options stand in data/tables/harmless.json. A reason says why more is needed, and is "" if it is not.
"""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from vocal.host import places, shell
from vocal.host.places import first, real
from vocal.host.shell import Step, Word
from vocal.text.tables import table

UNKNOWN = "That may not be reversible."
UNTOLD = "I can't tell all that it does."
FETCHES = "That may fetch a package."
_MOST_CHARS, _MOST_PATH_CHARS = 20_000, 1000
_MOST_MATCHES = 1000
_MOST_FOLDERS = 16


@dataclass(frozen=True)
class Finding:
    step: Step
    program: str
    """With its subcommand and without its wrappers, such as "git add". A redirection has none."""
    reason: str


def findings(command: str, project: Path, folder: Path | None = None) -> list[Finding]:
    """Each step of a command that starts in `folder`. One that can't be told has a reason in any case."""
    run = _Run(real(project), real(folder or project))
    try:
        if len(command) > _MOST_CHARS:
            raise shell.UnknownError
        steps = shell.steps(command)
    except shell.UnknownError:
        found = [one for piece in shell.pieces(command[:_MOST_CHARS]) for one in run.judge_piece(piece)]
        return [*found, Finding(Step(), "", UNTOLD)]
    # Any other `cd` may be skipped, or end with its subshell.
    is_sure = re.match(r"cd [^\n;&|()]+&&", command) and not re.search(r"(?<![&>|])&(?![&>])", command)
    return [run.judge(step, is_sure=bool(is_sure) and at == 0) for at, step in enumerate(steps)]


def running(command: str, project: Path, folder: Path | None = None) -> str:
    return first(found.reason for found in findings(command, project, folder))


def names_harm(command: str) -> bool:
    """Whether any part of it, a script too, has a word for deleting or overwriting. It approves nothing."""
    return bool(re.search(_listed("destroying"), command[:_MOST_CHARS]))


def _listed(key: str) -> Any:
    return table("harmless")[key]


def is_a(key: str, text: str) -> bool:
    return bool(re.fullmatch(_listed(key), text))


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


def _has(words: Sequence[Word], *options: str) -> bool:
    return any(_gives(word.text, option) for word in words for option in options)


def _paths(text: str) -> list[str]:
    """What in a word may be a path: `src` in `--report=html:src`, and `../x` in `-o../x`."""
    value = re.sub(r"^--?[\w-]+=|^-\w+?(?=[/.~].)", "", text[:_MOST_PATH_CHARS])
    parts = dict.fromkeys([value, *re.split("[=:,]", value)])
    return [os.path.expanduser(part) for part in parts if part]  # noqa: PTH111 (Path's raises for "~nobody")


def without_message(words: Sequence[Word]) -> tuple[list[Word], list[str]]:
    """A commit's other words, and the paragraphs of its message."""
    rest, paragraphs, given = [], [], iter(words)
    for word in given:
        if found := re.fullmatch(r"(?s)-([aqsv]*)m(.*)|--message(?:=(.*))?", word.text):
            paragraphs.append(found[2] or found[3] or next(given, Word("")).text)
            rest += [Word(f"-{found[1]}")] * bool(found[1])
        else:
            rest.append(word)
    return rest, paragraphs


class _Run:
    """The steps of one command, in order."""

    def __init__(self, project: Path, folder: Path) -> None:
        self._project = project
        self._folders = {folder}
        """Wherever it may be by now."""
        self._made: list[Path] = []
        self._name = ""

    def judge_piece(self, text: str) -> list[Finding]:
        try:
            return [self.judge(step) for step in shell.steps(text)]
        except shell.UnknownError:
            return [Finding(Step(text=text), text.partition(" ")[0], UNKNOWN)]

    def judge(self, step: Step, *, is_sure: bool = False) -> Finding:
        self._name, before = "", set(self._folders)
        reason = self._program(step.words) if step.words else ""
        if is_sure and self._folders - before and all(map(os.path.isdir, self._folders)):
            self._folders -= before
        if not all(is_a("variables", name) for name in step.variables):
            reason = UNKNOWN
        for sign, word in step.files:
            if word.text != os.devnull:
                reason = self._read([word]) if sign == "<" else self._write(word, replaces=sign == ">")
        return Finding(step, self._name, reason)

    def _program(self, words: Sequence[Word]) -> str:
        self._name = name = re.sub(rf"^(?:{_listed('folders')})", "", words[0].text)
        words = [Word(name), *words[1:]]
        if rest := _after(_listed("wrappers"), words):
            return first([UNKNOWN if rest[0].text == "cd" else self._program(rest), self._stay([])])
        if rest := _after(_listed("fetchers"), words):
            return first([self._program(rest), "" if self._is_installed(rest[0].text) else FETCHES])
        if rest := _after("git --no-pager", words):
            return self._program([words[0], *rest])
        if rest := _after(r"git -C \S+", words):
            return self._enter(words[2]) or self._program([words[0], *rest])
        if rest := _after("xargs( -0| -r)*", words):
            # Its arguments are not known, so the program must be harmless with any.
            return self._program(rest) if is_a("takes_any_name", _line(rest)) else UNKNOWN
        if name == "cd" and len(words) == 2:
            return self._enter(words[1])
        if name in ("mkdir", "touch", "tee", "cp", "mv"):
            return self._make(name, words[1:])
        if is_a("says", name):
            return self._read([word for word in words if word.expands])
        # A wildcard may stand for a file that is named like an option.
        return self._listed_program([found for word in words for found in self._expanded(word)])

    def _listed_program(self, words: Sequence[Word]) -> str:
        for kind, judge in (("reads", self._read_here), ("works", self._stay)):
            if any(re.fullmatch(pattern, _line(words)) for pattern in _listed(f"{kind}_exactly")):
                self._name = re.sub(r" (?![a-z]+( |$)).*", "", _line(words[:4]))
                return judge(words[1:])
            for pattern, options in _listed(kind).items():
                if (rest := _after(pattern, words)) is not None:
                    self._name = _line(words[: len(words) - len(rest)])
                    return self._look(rest, options) if kind == "reads" else self._work(rest, options)
        return UNKNOWN

    def _is_installed(self, tool: str) -> bool:
        return all(
            any((above / "node_modules/.bin" / tool).exists() for above in (folder, *folder.parents))
            for folder in self._folders
        )

    def _expanded(self, word: Word) -> list[Word]:
        if not word.expands:
            return [word]
        pattern = os.path.expanduser(word.text)  # noqa: PTH111 (as above)
        searches = (glob.iglob(pattern, root_dir=folder) for folder in self._folders)  # noqa: PTH207
        found = [name for search in searches for name in islice(search, _MOST_MATCHES)]
        return [Word(name) for name in found or [pattern]]

    def _places(self, *texts: str) -> list[Path]:
        return [folder / text for text in texts for folder in self._folders]

    def _named(self, words: Sequence[Word]) -> Iterator[Path]:
        for word in words:
            for found in self._expanded(word):
                yield from self._places(*_paths(found.text))

    def _enter(self, word: Word) -> str:
        if word.expands or word.text.startswith(("-", "+")) or len(self._folders) > _MOST_FOLDERS:
            return UNKNOWN
        # A shell takes ".." off the path as written, and git goes up from where a link leads.
        found = self._places(word.text)
        self._folders |= {real(path) for place in found for path in (place, os.path.normpath(place))}
        return ""

    def _read(self, words: Sequence[Word]) -> str:
        return first(places.reading(place, self._project) for place in self._named(words))

    def _read_here(self, words: Sequence[Word]) -> str:
        return self._read([Word("."), *words])

    def _look(self, words: Sequence[Word], barred: Sequence[str]) -> str:
        if _has(words, *barred):
            return UNKNOWN
        is_filter = is_a("filters", self._name.partition(" ")[0])
        if is_filter and any(re.search(_listed("reads_variables"), word.text) for word in words):
            return places.SECRET
        return self._read_here(words) or (self._search(words) if is_a("searches", self._name) else "")

    def _search(self, words: Sequence[Word]) -> str:
        """It shows the lines of files that it does not name."""
        is_rg = self._name == "rg"
        if "grep" in self._name and not _has(words, "-r", "-R", "-d", "--recursive", "--dir", "--deref"):
            return ""
        plain = [word.text for word in words if not re.match(r"-|\d+$", word.text)]
        named = self._places(*plain[self._name != "diff" :])
        only = [word.text[10:] for word in words if word.text.startswith("--include=")]
        hidden = not is_rg or _has(words, "-u", "-.", "-g", "--hidden", "--unrestricted", "--glob", "--iglob")
        follows = _has(words, "-R", "-L", "--follow", "--deref") or self._name == "diff"
        return first(
            places.searching(folder, self._project, only=only, hidden=hidden, follows=follows)
            for folder in (named if any(map(os.path.lexists, named)) else self._folders)
        )

    def _stay(self, words: Sequence[Word]) -> str:
        """A project's own tools are trusted within it."""
        is_within = all(places.is_within(place, self._project) for place in self._named([Word("."), *words]))
        return self._read(words) if is_within else places.OUTSIDE

    def _work(self, words: Sequence[Word], options: Mapping[str, str]) -> str:
        """An option that is not known writes to whatever follows it."""
        words = without_message(words)[0] if self._name == "git commit" else words
        if any(re.search(r"://|^(npm|jsr):", word.text) for word in words):
            return FETCHES
        for word, following in zip_longest(words, words[1:], fillvalue=Word("")):
            flag, is_joined, value = word.text.partition("=")
            if not flag.startswith("-") or flag == "-":
                continue
            if any(_gives(flag, barred) for barred in options.get("barred", "").split()):
                return UNKNOWN
            if is_a("known_options", flag) or re.fullmatch(options["known"], flag):
                continue
            # A letter says nothing of what it does, except for this one.
            is_word = flag.startswith("--") or flag in ("-o", *options.get("writes", "").split())
            if not is_word or re.search(_listed("harmful_options"), flag):
                return UNKNOWN
            written = _paths(value if is_joined else following.text)
            if reason := first(self._write(Word(path), replaces=True) for path in written):
                return reason
        return self._stay(words)

    def _write(self, word: Word, *, replaces: bool) -> str:
        if word.expands:
            return UNKNOWN
        found = self._places(word.text)
        if reason := first(places.editing(place, self._project) for place in found):
            return reason
        # What an earlier step has moved there can't be seen yet, and may be a link.
        if any(real(place).is_relative_to(made) for place in found for made in self._made):
            return UNKNOWN
        return places.REPLACES if replaces and any(map(os.path.lexists, found)) else ""

    def _make(self, name: str, words: Sequence[Word]) -> str:
        known = {"mkdir": ("-p",), "tee": ("-a",), "cp": ("-r", "-R")}.get(name, ())
        options = [word.text for word in words if word.text.startswith("-")]
        files = [word for word in words if word.text not in options]
        if not set(options) <= set(known):
            return UNKNOWN
        if name not in ("cp", "mv"):
            return first(self._write(file, replaces=name == "tee" and not options) for file in files)
        if len(files) != 2 or not any(map(os.path.lexists, self._places(files[0].text))):
            return UNKNOWN
        source, target = files
        if all(map(os.path.isdir, self._places(target.text))) and not target.expands:
            target = Word(f"{target.text}/{source.text.rpartition('/')[2]}")
        reason = self._write(source, replaces=False) or self._write(target, replaces=True)
        self._made += map(real, self._places(target.text))
        return reason
