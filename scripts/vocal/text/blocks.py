"""Code blocks and tables. A small one is said by its content, and a large one is named."""

import re

from vocal.text import commands, latex, marks
from vocal.text.names import counted
from vocal.text.pronunciations import Pronunciations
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


def code_block(code: str, info: str) -> str:
    label = label_of(info)
    language = table("speech")["languages"].get(label, "code")
    visible = INVISIBLE.sub("", code)
    lines = visible.strip("\n").split("\n")
    written = [line for line in code.split("\n") if line.strip()]
    if is_diff(code, label):
        return _diff(visible, lines)
    if label == "math" and len(code) <= _SHORT_CHARS:
        return latex.formula(visible)
    if language in ("code", "shell", "text", "output") and (results := _test_results(lines)):
        return f"Test output: {results}"
    if any(TRACE.match(line.lstrip()) for line in lines):
        errors = ERROR.findall(visible)
        return f"A stack trace for `{errors[-1]}`, on screen" if errors else "A stack trace, on screen"
    is_command = is_shell(code, language)
    if is_command and len(written) <= _COMMAND_LINES and len(code) <= commands.LONGEST_CHARS:
        if not written[0].startswith("$ "):
            return commands.final("\n".join(written).strip(" "))
        # After a prompt, a line that has none is the command's output, unless the command goes on.
        if all(line.startswith("$ ") for line in written) or written[0].endswith("\\"):
            return commands.final("\n".join(line.removeprefix("$ ") for line in written))
        return f"{commands.final(written[0][2:])}, which prints {_lines(written[1:])}"
    is_short = len(written) <= _CODE_LINES and len(code) <= _SHORT_CHARS
    # Any value in an .env file may be a secret, whatever its name.
    if is_short and not is_command and label not in ("env", "dotenv") and any(map(str.isalnum, visible)):
        return _lines(written)
    return f"{counted(len(lines), 'line').capitalize()} of {language}, on screen"


def label_of(info: str) -> str:
    return re.split(r"[\s,:{]", info.strip().lower())[0]


def is_diff(code: str, label: str) -> bool:
    return label in ("diff", "patch") or bool(DIFF.search(INVISIBLE.sub("", code[:500])))


def is_shell(code: str, language: str) -> bool:
    first = code.strip().partition("\n")[0]
    return language in ("shell", "PowerShell") or (language == "code" and commands.is_command(first))


def is_small_table(rows: list[list[str]]) -> bool:
    size_chars = sum(len(cell) for row in rows for cell in row)
    return 1 < len(rows) <= _TABLE_ROWS + 1 and len(rows[0]) <= _TABLE_COLUMNS and size_chars <= _TABLE_CHARS


def table_block(rows: list[list[str]]) -> str:
    """`rows` are the cells' words, with the heading first."""
    if not is_small_table(rows):
        return f"A table of {counted(len(rows) - 1, 'row')}, on screen"
    return ". ".join(["A table", *filter(None, table_rows(rows))])


def table_rows(rows: list[list[str]]) -> list[str]:
    """Each row under the heading, with its columns' names."""
    heading, *body = rows
    of_checks = bool(marks.CHECK.search(" ".join([*heading, *(row[0] for row in body)])))
    said = []
    for row in body:
        first, *rest = (marks.in_cell(cell, of_checks).rstrip(".") for cell in without_secrets(heading, row))
        values = ", ".join(f"{name} {cell}" for name, cell in zip(heading[1:], rest, strict=True) if cell)
        said.append(": ".join(filter(None, [f"{heading[0]} {first}".strip() if first else "", values])))
    return said


def without_secrets(heading: list[str], row: list[str]) -> list[str]:
    """A cell's label is its column's name, or the cell before it."""
    labelled = zip(row, heading, ["", *row], strict=False)
    return [REDACTED if _is_secret(cell, name, before) else cell for cell, name, before in labelled]


def _is_secret(cell: str, *labels: str) -> bool:
    return any(redact(f"{label}: {cell}", keep_hashes=True).endswith(f": {REDACTED}") for label in labels)


def _lines(lines: list[str]) -> str:
    return ", ".join(
        commands.span(line.strip().rstrip(":;,{ ")) for line in lines if any(map(str.isalnum, line))
    )


def _test_results(lines: list[str]) -> str:
    bare = (line.strip("=- \t") for line in lines if len(line) <= _SHORT_CHARS)
    found = list(dict.fromkeys(line for line in bare if _RESULT.fullmatch(line)))
    if [line.upper() for line in found] == ["OK"]:
        return ""
    # When not all can be read, a failure is never the one left out.
    chosen = sorted(found, key=lambda line: bool(_FAILURE.search(line)))[-_RESULT_LINES:]
    said = [re.sub(r"^\[\w+\] |`", "", line).replace(" |", ",") for line in found if line in chosen]
    more = (
        [f"And {counted(len(found) - len(said), 'more result')}, on screen"] if len(found) > len(said) else []
    )
    return ". ".join(said + more)


def _diff(code: str, lines: list[str]) -> str:
    from vocal.text import diffs, patches

    if not (files := patches.parse(code)):
        return f"A diff of {counted(len(lines), 'line')}, on screen"
    teller, (file, *others) = diffs.Teller(files, Pronunciations({})), files
    if others or not 0 < file.count("-") + file.count("+") <= _CHANGED_LINES or diffs.is_named_only(file):
        return f"{teller.size()}, on screen"
    told = [teller.hunk(teller.changes(file, hunk)) for hunk in file.hunks]
    if not all(is_whole for _, is_whole in told):
        return f"{teller.size()}, on screen"
    heading = teller.heading(file)
    return " ".join([f"A diff of {heading}." if heading else "A diff.", *(words for words, _ in told)])
