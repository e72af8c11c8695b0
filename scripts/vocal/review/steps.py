"""A diff, a block of code, a table or a list as steps."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from vocal.text import code, diffs, exact, outline
from vocal.text.diffs import Change, Teller, sentence
from vocal.text.patches import File, Line
from vocal.text.pronunciations import Pronunciations
from vocal.text.secrets import redact

_LONGEST_COMMAND_CHARS = 160
_PROSE_CHARS = 300
_BLOCK_WORD = re.compile(r"\b(if|for|while|try|with|def|function|class|switch|match)\b")
_GOES_ON = re.compile(r"[}\s]*(?:else|elif|except|catch|finally|case)\b")


@dataclass(frozen=True)
class Step:
    speech: str
    written: str = ""
    """What it tells of, as text with no secret in it."""
    file: str = ""
    lines: tuple[int, int] | None = None
    """The first and the last: of `file` as it will be, or else of the block."""
    label: str = ""
    """Such as "hunk 2 of 5"."""
    group: str = ""
    """What "skip" leaves: a file, a definition or a section."""
    parts: Callable[[], list["Step"]] | None = None
    """The same at greater length, if there is more to it."""
    is_brief: bool = False
    """Its speech leaves some of it to `parts`."""

    @property
    def place(self) -> str:
        """Such as "hunk 2 of 5, src/app.py, lines 10-12"."""
        first, last = self.lines or (0, 0)
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        where = [self.file, lines + " of the block" * (not self.file)] if self.lines else [self.file]
        return ", ".join(filter(None, [self.label, *where]))


def numbered(steps: Sequence[Step], noun: str) -> list[Step]:
    return [replace(step, label=f"{noun} {at} of {len(steps)}") for at, step in enumerate(steps, 1)]


def of_diff(files: Sequence[File], known: Pronunciations) -> tuple[str, list[Step]]:
    """What is said first, and a step for each hunk."""
    teller, steps = Teller(files, known), []
    for file in files:
        heading = teller.heading(file)
        is_news = len(files) > 1 or heading != teller.name(file.path)
        lead = sentence(heading) if heading and is_news else ""
        if diffs.is_named_only(file) or not file.hunks:
            hunks = partial(_hunks, teller, file) if file.hunks else None
            steps.append(Step(lead, file=file.path, group=file.path, parts=hunks))
        else:
            first, *rest = _hunks(teller, file)
            steps += [replace(first, speech=f"{lead} {first.speech}".lstrip()), *rest]
    return sentence(teller.size()), numbered(steps, "hunk")


def _hunks(teller: Teller, file: File) -> list[Step]:
    steps = []
    for hunk in file.hunks:
        changes = teller.changes(file, hunk)
        lines = [line for change in changes for line in change.gone + change.come]
        parts = partial(_in_full, teller, file, changes)
        said, is_whole = teller.hunk(changes)
        steps.append(replace(_at(file, lines, said), parts=parts, is_brief=not is_whole))
    return steps


def _at(file: File, lines: Sequence[Line], speech: str) -> Step:
    texts = diffs.shown(file, lines).split("\n")
    written = "\n".join(f"{line.sign}{text}" for line, text in zip(lines, texts, strict=False))
    numbers = [line.number for line in lines if line.sign == "+"] or [lines[0].number]
    return Step(
        speech, written, file.path, (min(numbers), max(numbers)) if all(numbers) else None, group=file.path
    )


def _in_full(teller: Teller, file: File, changes: Sequence[Change]) -> list[Step]:
    """Every removed and added line of a hunk, a statement at a time."""
    steps = []
    for change in changes:
        for side, verb in ((change.gone, "Removed"), (change.come, "Added")):
            # Secrets go before it is cut up, since a label may be on the line above its value.
            texts = diffs.shown(file, side).split("\n")
            side = tuple(line._replace(text=text) for line, text in zip(side, texts, strict=False))
            pieces = paragraphs(texts) if diffs.is_document(file) else statements(texts)
            for number, (rows, lead) in enumerate(pieces):
                lines = side[rows.start : rows.stop]
                said = f"{verb}: " * (number == 0 or verb == "Removed") + lead + teller.reading(file, lines)
                steps.append(_at(file, lines, sentence(said)))
    return numbered(steps, "statement")


def paragraphs(lines: Sequence[str]) -> Iterator[tuple[range, str]]:
    start, size_chars = 0, 0
    for end, line in enumerate(lines, 1):
        size_chars += len(line.strip())
        is_due = not line.strip() or size_chars > _PROSE_CHARS or line.lstrip().startswith("|")
        if is_due or end == len(lines):
            yield from [(range(start, end), "")] * bool(size_chars)
            start, size_chars = end, 0


def statements(lines: Sequence[str]) -> Iterator[tuple[range, str]]:
    """Each with words for the block that has ended before it, since indentation can't be heard."""
    blocks: list[tuple[int, str]] = []
    for rows in outline.statements(lines):
        first, ended = lines[rows.start], ""
        while blocks and outline.indent(first) < blocks[-1][0] + (not _GOES_ON.match(first)):
            ended = blocks.pop()[1]
        for line in lines[rows.start : rows.stop]:
            if line.rstrip().endswith((":", "{", " then", " do")) and not _GOES_ON.match(line):
                word = _BLOCK_WORD.search(line)
                blocks.append((outline.indent(line), word[1] if word else "block"))
        yield rows, f"after the {ended}, " if ended and not outline.definition(first) else ""


def of_code(source: str, known: Pronunciations, *, is_prose: bool = False) -> list[Step]:
    lines = redact(source, keep_hashes=True).split("\n")
    steps, group = [], ""
    each_line = ((range(at, at + 1), "") for at, line in enumerate(lines) if line.strip())
    for rows, lead in each_line if is_prose else statements(lines):
        text = "\n".join(lines[rows.start : rows.stop])
        group = next(
            filter(None, map(outline.definition, text.split("\n"))), group if outline.indent(text) else ""
        )
        said = code.words(text, known, is_prose=is_prose) or exact.path(text.strip())
        steps.append(Step(sentence(lead + said), text, lines=(rows.start + 1, rows.stop), group=group))
    return numbered(steps, "line" if is_prose else "statement")


def of_shell(source: str) -> list[Step]:
    """Character for character, as a permission needs. A long line is cut between its commands."""
    steps = []
    lines = redact(source, keep_hashes=True).split("\n")
    for number, line in enumerate(lines, 1):
        for part in _cut(line) if line.strip() else ():
            steps.append(Step(f"{exact.command(part)}.", part, lines=(number, number)))
    return numbered(steps, "part")


def _cut(line: str) -> Iterator[str]:
    """Each part starts with the operator that joins it on, so the parts are the whole line."""
    while len(line) > _LONGEST_COMMAND_CHARS:
        head = line[:_LONGEST_COMMAND_CHARS]
        joints = [found.start() for found in re.finditer(r" (?:&&|\|\|?) |; ", head)]
        spaces = [found.start() for found in re.finditer(" ", head)]
        unquoted = [
            at for at in joints or spaces if not (head.count('"', 0, at) % 2 or head.count("'", 0, at) % 2)
        ]
        end = max(unquoted or spaces or [0]) or len(head)
        yield line[:end]
        line = line[end:]
    yield line
