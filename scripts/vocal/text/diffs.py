"""A diff as a colleague would tell it: the files and the size, then where each hunk is and what differs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from vocal.text import code, differences, outline, pairing
from vocal.text.folders import Folders
from vocal.text.names import counted, listed
from vocal.text.pairing import Lines
from vocal.text.patches import File, Hunk, Line
from vocal.text.pronunciations import Pronunciations
from vocal.text.secrets import redact

HUNK_WORDS = 70
"""Under half a minute. What makes a hunk longer than this is summed up, and can be asked for."""
_MOST_FILES_NAMED = 4
_MOST_LINES_ABOVE = 100
_MOST_LINES_COMPARED = 400
_LOCK_FILE = re.compile(r".*\.lockb?|.*-lock\.(?:json|yaml)|go\.sum|npm-shrinkwrap\.json|Package\.resolved")
_PROSE_FILE = re.compile(r".*\.(?:md|mdx|rst|adoc)|README|LICENSE|CHANGELOG")
_ENV_FILE = re.compile(r"\.env(?!\.example|\.sample)(?:\..*)?|.*\.env")


@dataclass(frozen=True)
class Change:
    """Lines that go, and those that take their place."""

    gone: Lines
    come: Lines
    place: str
    """The function or heading that they are in."""
    told: str
    """All that differs."""
    brief: str
    """The same if that is short, and otherwise its kind and size."""


class Teller:
    def __init__(self, files: Sequence[File], known: Pronunciations) -> None:
        self._files, self._known, self._folders = files, known, Folders()
        self._folders.note(" ".join(f"{one.path} {one.old_path}" for one in files))

    def name(self, path: str) -> str:
        def said(step: str) -> str:
            return code.words(re.sub(r"__(\w+)__|(?<=\w)-(?=\w)", r" \1", redact(step)).strip(), self._known)

        folders = " slash ".join(map(said, self._folders.telling(path)))
        return said(PurePosixPath(path).name) + f" in {folders}" * bool(folders)

    def size(self) -> str:
        """Such as "A diff of app dot py that removes one line and adds three lines"."""
        names = list(dict.fromkeys(self.name(one.path) for one in self._files if one.path))
        subject = f" of {names[0]}" if len(names) == 1 else f" of {counted(len(names), 'file')}" * bool(names)
        subject += f", {listed(names)}," * (1 < len(names) <= _MOST_FILES_NAMED)
        counts = {
            verb: sum(one.count(sign) for one in self._files)
            for verb, sign in (("removes", "-"), ("adds", "+"))
        }
        sizes = " and ".join(f"{verb} {counted(count, 'line')}" for verb, count in counts.items() if count)
        return f"A diff{subject} that {sizes}" if sizes else f"A diff{subject}".rstrip(",")

    def heading(self, file: File) -> str:
        """The file's name, with whatever has happened to it as a whole."""
        facts = [f"renamed from {self._old_name(file)}"] * bool(file.old_path)
        facts += {"new": ["a new file"], "deleted": ["deleted"]}.get(file.state, [])
        facts += ["binary"] * file.is_binary
        facts += [
            {"100755": "now executable", "100644": "no longer executable"}.get(file.mode, "with a new mode")
        ] * bool(file.mode)
        if file.state == "deleted" and file.hunks:
            facts.append(f"with its {counted(file.count('-'), 'line')}")
        elif is_named_only(file) and file.hunks:
            facts.append(f"a lock file, changes {counted(max(map(file.count, '+-')), 'line')}")
        return ", ".join(filter(None, [self.name(file.path), *facts]))

    def _old_name(self, file: File) -> str:
        old = self.name(file.old_path)
        return old if old != self.name(file.path) else code.words(redact(file.old_path), self._known)

    def hunk(self, changes: Sequence[Change]) -> tuple[str, bool]:
        """Its words, and whether they tell all of it."""
        phrases = [change.told for change in changes]
        for at in sorted(range(len(changes)), key=lambda at: -len(phrases[at])):
            if sum(len(phrase.split()) for phrase in phrases) > HUNK_WORDS:
                phrases[at] = changes[at].brief
        if sum(len(phrase.split()) for phrase in phrases) > HUNK_WORDS and len(changes) > 2:
            return self._summary(changes), False
        said, place = [], ""
        for (now, phrase), same in groupby(zip((change.place for change in changes), phrases, strict=True)):
            times = len(list(same))
            lead = f"in {now}, " if now and now != place else ""
            said.append(sentence(lead + phrase + f", {counted(times, 'time')}" * (times > 1)))
            place = now
        return " ".join(said), phrases == [change.told for change in changes]

    def _summary(self, changes: Sequence[Change]) -> str:
        old = "\n".join(line.text for change in changes for line in change.gone)
        new = "\n".join(line.text for change in changes for line in change.come)
        places = list(dict.fromkeys(change.place for change in changes if change.place))
        return sentence(f"in {listed(places[:3])}, " * bool(places) + self._brief(old, new, False))

    def changes(self, file: File, hunk: Hunk) -> list[Change]:
        is_prose = is_document(file)
        lines = hunk.lines
        runs = [
            [at for at, _ in run]
            for is_changed, run in groupby(enumerate(lines), lambda one: one[1].sign != " ")
            if is_changed
        ]
        found = []
        for run in runs:
            gone, come = (tuple(lines[at] for at in run if lines[at].sign == sign) for sign in "-+")
            above = [
                line.text for line in lines[max(0, run[0] - _MOST_LINES_ABOVE) : run[0]] if line.sign != "-"
            ]
            if is_prose:
                place = outline.heading(above)
            else:
                place = outline.enclosing(
                    [line.text for line in gone or come], above, hunk.section, is_new=not gone
                )
            said = code.words(redact(place).strip("_"), self._known, is_prose=is_prose)
            found += [Change(old, new, said, *words) for old, new, *words in self._parts(file, gone, come)]
        # Blank lines that come and go beside a real change are not worth a phrase.
        return [one for one in found if any(line.text.strip() for line in one.gone + one.come)] or found

    def _parts(self, file: File, gone: Lines, come: Lines) -> Iterator[tuple[Lines, Lines, str, str]]:
        """Each old statement with the new one most like it, and between them those that go or come."""
        for old, new in [(gone, come)] if is_document(file) else pairing.paired(gone, come):
            shift = outline.indent(new[0].text) - outline.indent(old[0].text) if old and new else 0
            is_same = [line.text.strip() for line in old] == [line.text.strip() for line in new]
            # In Python and YAML that changes what a line does.
            verb = ("indents" if shift > 0 else "unindents") if shift and not is_document(file) else ""
            if verb and is_same and old[0].text.strip():
                brief = f"{verb} {counted(len(new), 'line')}"
                yield old, new, f"{verb} {self.reading(file, new)}" if len(new) == 1 else brief, brief
            elif not is_same or [line.text for line in old] != [line.text for line in new]:
                told, brief = self._words(file, old, new)
                yield (
                    old,
                    new,
                    told + f"; and {verb} it" * bool(verb and old[0].text.strip() and new[0].text.strip()),
                    brief,
                )

    def reading(self, file: File, lines: Sequence[Line]) -> str:
        text = shown(file, lines)
        return code.words(text, self._known, is_prose=is_document(file)) or ", ".join(
            map(code.sign, text.split())
        )

    def _words(self, file: File, gone: Lines, come: Lines) -> tuple[str, str]:
        """In full, and in brief."""
        old, new = shown(file, gone), shown(file, come)
        if not (old + new).strip():
            verb = "adds" if len(come) > len(gone) else "removes" if len(come) < len(gone) else ""
            said = (
                f"{verb} {counted(abs(len(come) - len(gone)), 'blank line')}"
                if verb
                else "only whitespace changes"
            )
            return said, said
        brief = self._brief(old, new, is_document(file))
        if not (old.strip() and new.strip()):
            if names := outline.imported(old + new):
                verb = "imports" if new.strip() else "no longer imports"
                return f"{verb} {self._names(names)}", brief
            told = (
                f"{'adds' if new.strip() else 'removes'} {self.reading(file, come if new.strip() else gone)}"
            )
            return told, min(told, brief, key=len)
        phrases = differences.told(old, new, self._known, is_prose=is_document(file))
        if phrases is None:
            told = f"replaces {self.reading(file, gone)}. With: {self.reading(file, come)}"
            return told, min(told, brief, key=len)
        if old != "\n".join(line.text for line in gone) or new != "\n".join(line.text for line in come):
            phrases += ["a secret value changes"] * _hides_a_change(file, gone, come)
        told = "; ".join(phrases) or "only whitespace changes"
        if outline.imported(old) and outline.imported(new):
            told = f"among the imports, {told}"
        # One changed word is always said, however long it is to say.
        is_small = (
            len(phrases) < 2 and len(gone) == len(come) == 1 and abs(len(old.split()) - len(new.split())) < 3
        )
        return told, told if is_small and len(told.split()) <= 2 * HUNK_WORDS else min(told, brief, key=len)

    def _names(self, names: Sequence[str]) -> str:
        said = [code.words(name.strip("_"), self._known) for name in dict.fromkeys(names)]
        return listed(said if len(said) <= 3 else [*said[:2], f"{len(said) - 2} more"])

    def _brief(self, old: str, new: str, is_prose: bool) -> str:
        gone, come = (sum(bool(line.strip()) for line in text.split("\n")) for text in (old, new))
        if outline.imported(f"{old}\n{new}"):
            return "the imports change"
        had, has = ([] if is_prose else outline.defined(text) for text in (old, new))
        lost, gained = [one for one in had if one not in has], [one for one in has if one not in had]
        if gone and come:
            size = f"rewrites {counted(gone, 'line')}" + f" as {counted(come)}" * (come != gone)
        else:
            size = f"{'adds' if come else 'removes'} {counted(come or gone, 'line')}"
        facts = [
            f"{verb} {self._names(names)}"
            for verb, names in (("dropping", lost), ("defining", gained))
            if names
        ]
        return ", ".join([size, *facts])

    def whole(self) -> Iterator[str]:
        """The whole diff, in sentences."""
        yield sentence(self.size())
        for file in self._files:
            heading = self.heading(file)
            if heading and (len(self._files) > 1 or heading != self.name(file.path)):
                yield sentence(heading)
            for hunk in () if is_named_only(file) else file.hunks:
                yield self.hunk(self.changes(file, hunk))[0]


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].rstrip(',. ')}."


def is_document(file: File) -> bool:
    return bool(_PROSE_FILE.fullmatch(PurePosixPath(file.path).name))


def is_named_only(file: File) -> bool:
    """Nobody reads a lock file or a deleted one line by line."""
    return file.state == "deleted" or bool(_LOCK_FILE.fullmatch(PurePosixPath(file.path).name))


def shown(file: File, lines: Sequence[Line]) -> str:
    """Their text, with no secret. Any value in an .env file may be one, whatever its name."""
    text = "\n".join(line.text for line in lines)
    if _ENV_FILE.fullmatch(PurePosixPath(file.path).name):
        text = outline.without_values(text)
    return redact(text, keep_hashes=True)


def _hides_a_change(file: File, gone: Sequence[Line], come: Sequence[Line]) -> bool:
    """Whether two lines that differ are the same once their secrets are out."""
    if len(gone) > _MOST_LINES_COMPARED:
        return False
    old = {"".join(shown(file, [line]).split()): "".join(line.text.split()) for line in gone}
    written = (
        ("".join(shown(file, [line]).split()), "".join(line.text.split()))
        for line in come[:_MOST_LINES_COMPARED]
    )
    is_hidden = any(old.get(said, text) != text for said, text in written)
    return is_hidden or (shown(file, gone) == shown(file, come))
