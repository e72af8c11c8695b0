"""Code blocks and tables. A small one is said by its content, and a large one is named."""

import re

from vocal.text import commands, latex, marks
from vocal.text.names import number_in_words
from vocal.text.secrets import INVISIBLE, REDACTED, redact
from vocal.text.tables import table

TRACE = re.compile(
    r'Traceback \(most recent call last\)|File ".{1,300}", line \d|goroutine \d+ \[|stack backtrace:'
    r"|at (?:.{1,300}\((?:.{1,300}:\d+|Native Method|Unknown Source|<anonymous>)\)|\S{1,300}:\d+:\d+)\s*$"
)
DIFF = re.compile(r"diff --git |@@ -\d+(?:,\d+)? \+\d|--- \S.*\n\+\+\+ \S")
ERROR = re.compile(r"^[\w.]{0,200}?([A-Z]\w{0,60}(?:Error|Exception|Interrupt|Exit))\b", re.MULTILINE)
_COMMAND_LINES = 2
_CODE_LINES = 3
_CHANGED_LINES = 4
_SHORT_CHARS = 200
_TABLE_ROWS = 5
_TABLE_COLUMNS = 4
_TABLE_CHARS = 400
_RESULT_LINES = 3
_RESULT = re.compile(
    r"(?:(?:Tests?(?: Suites| Files| result)?:? +(?:\w+\. )?)?"
    r"\d+ (?:passed|failed|passing|failing|skipped|errors? in)\b"
    r"|\d+ (?:examples?|tests?|runs?),.* \d+ failures?|(?:\[\w+\] )?Tests run: \d+|Ran \d+ tests? in "
    r"|FAILED \(\w+=\d|OK(?: \(|$)|(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\))$|no tests ran).*",
    re.IGNORECASE,
)
_FAILURE = re.compile(r"\b[1-9]\d* (?:fail|error)|^FAIL|(?:Failures|Errors): [1-9]")
_FILE = re.compile(r"^\+\+\+ (?:b/)?(?!/dev/null)(\S+)|^--- (?:a/)?(\S+).*\n\+\+\+ /dev/null", re.MULTILINE)


def code_block(code: str, info: str) -> str:
    label = re.split(r"[\s,:{]", info.strip().lower())[0]
    language = table("speech")["languages"].get(label, "code")
    visible = INVISIBLE.sub("", code)
    lines = visible.strip("\n").split("\n")
    written = [line for line in code.split("\n") if line.strip()]
    if label in ("diff", "patch") or DIFF.search(visible[:500]):
        return _diff(visible, lines)
    if label == "math" and len(code) <= _SHORT_CHARS:
        return latex.formula(visible)
    if language in ("code", "shell", "text", "output") and (results := _test_results(lines)):
        return f"Test output: {results}"
    if any(TRACE.match(line.lstrip()) for line in lines):
        errors = ERROR.findall(visible)
        return f"A stack trace for `{errors[-1]}`, on screen" if errors else "A stack trace, on screen"
    is_shell = language in ("shell", "PowerShell") or (language == "code" and commands.is_command(written[0]))
    if is_shell and len(written) <= _COMMAND_LINES and len(code) <= commands.LONGEST_CHARS:
        if not written[0].startswith("$ "):
            return commands.final("\n".join(written).strip(" "))
        # After a prompt, a line that has none is the command's output, unless the command goes on.
        if all(line.startswith("$ ") for line in written) or written[0].endswith("\\"):
            return commands.final("\n".join(line.removeprefix("$ ") for line in written))
        return f"{commands.final(written[0][2:])}, which prints {_lines(written[1:])}"
    is_short = len(written) <= _CODE_LINES and len(code) <= _SHORT_CHARS
    # Any value in an .env file may be a secret, whatever its name.
    if is_short and not is_shell and label not in ("env", "dotenv") and any(map(str.isalnum, visible)):
        return _lines(written)
    return f"{_count(len(lines), 'line').capitalize()} of {language}, on screen"


def table_block(rows: list[list[str]]) -> str:
    """`rows` are the cells' words, with the heading first."""
    heading, *body = rows
    size_chars = sum(len(cell) for row in rows for cell in row)
    if not 0 < len(body) <= _TABLE_ROWS or len(heading) > _TABLE_COLUMNS or size_chars > _TABLE_CHARS:
        return f"A table of {_count(len(body), 'row')}, on screen"
    of_checks = bool(marks.CHECK.search(" ".join([*heading, *(row[0] for row in body)])))
    said = []
    for row in body:
        # A cell's label is its column's name, or the cell before it.
        cells = (
            REDACTED if _is_secret(cell, name, before) else marks.in_cell(cell, of_checks).rstrip(".")
            for cell, name, before in zip(row, heading, ["", *row], strict=False)
        )
        first, *rest = cells
        values = ", ".join(f"{name} {cell}" for name, cell in zip(heading[1:], rest, strict=True) if cell)
        said.append(": ".join(filter(None, [f"{heading[0]} {first}".strip() if first else "", values])))
    return ". ".join(["A table", *filter(None, said)])


def _is_secret(cell: str, *labels: str) -> bool:
    return any(redact(f"{label}: {cell}", keep_hashes=True).endswith(f": {REDACTED}") for label in labels)


def _lines(lines: list[str]) -> str:
    return ", ".join(_line(line.strip()) for line in lines if any(map(str.isalnum, line)))


def _line(line: str) -> str:
    if commands.is_command(line):
        return commands.span(line)
    # The easy reading drops most signs, but without this one a condition means its opposite.
    return commands.span(re.sub(r"(?<!\w)!(?=[\w(])", " not ", line.rstrip(":;,{ ")))


def _test_results(lines: list[str]) -> str:
    bare = (line.strip("=- \t") for line in lines if len(line) <= _SHORT_CHARS)
    found = list(dict.fromkeys(line for line in bare if _RESULT.fullmatch(line)))
    if [line.upper() for line in found] == ["OK"]:
        return ""
    # When not all can be read, a failure is never the one left out.
    chosen = sorted(found, key=lambda line: bool(_FAILURE.search(line)))[-_RESULT_LINES:]
    said = [re.sub(r"^\[\w+\] |`", "", line).replace(" |", ",") for line in found if line in chosen]
    more = (
        [f"And {_count(len(found) - len(said), 'more result')}, on screen"] if len(found) > len(said) else []
    )
    return ". ".join(said + more)


def _diff(code: str, lines: list[str]) -> str:
    files = list(dict.fromkeys(new or old for new, old in _FILE.findall(code)))
    subject = "A diff"
    if files:
        subject += (
            f" of `{files[0].replace('`', '')}`" if len(files) == 1 else f" of {_count(len(files), 'file')}"
        )
    headers = {at for at in range(len(lines) - 1) if (lines[at][:4], lines[at + 1][:4]) == ("--- ", "+++ ")}
    body = [line for at, line in enumerate(lines) if at not in headers and at - 1 not in headers]
    removed, added = ([line[1:] for line in body if line.startswith(sign)] for sign in "-+")
    changed = removed + added
    if not changed:
        return f"A diff of {_count(len(lines), 'line')}, on screen"
    sides = [(verb, side) for verb, side in (("removes", removed), ("adds", added)) if side]
    if len(changed) > _CHANGED_LINES or sum(map(len, changed)) > _SHORT_CHARS or len(files) > 1:
        sizes = " and ".join(f"{verb} {_count(len(side), 'line')}" for verb, side in sides)
        return f"{subject} that {sizes}, on screen"
    # The easy reading drops brackets, case and spaces, and those may be all that changed.
    old, new = (re.sub(r"[\W_]", "", "".join(side)).lower() for side in (removed, added))
    said = [
        f"{verb} {_lines(side) if old != new and _lines(side) else _exactly(side)}" for verb, side in sides
    ]
    return f"{subject} {', and '.join(said)}"


def _exactly(lines: list[str]) -> str:
    return commands.final("\n".join(lines)) if any(lines) else _count(len(lines), "blank line")


def _count(number: int, noun: str) -> str:
    return f"{number_in_words(number)} {noun}{'' if number == 1 else 's'}"
