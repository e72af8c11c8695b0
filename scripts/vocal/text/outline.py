"""The shape of a piece of code in any common language: its definitions, imports and statements.

A hunk or a snippet is seldom a whole program, so this goes by keywords, brackets and indentation.
"""

import re
from collections.abc import Iterator, Sequence

from vocal.text.secrets import REDACTED

_LONGEST_LINE_CHARS = 300
_MOST_STATEMENT_LINES = 8
_DEFINITION = re.compile(
    r"\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|async|abstract|final)\s+)*(?:"
    r"(?:def|class|function\*?|func|fun|fn|struct|enum|interface|trait|impl|module)\s+(?:\([^)]*\)\s*)?(\w+)"
    r"\s*(?:[({:<\[]|$|extends|implements|for)"
    r"|(?:const|let|var)\s+(\w+)\s*=\s*(?:async\s*)?(?:function\b|(?:\([^)]*\)|\w+)\s*=>)"
    r"|(?:[\w<>\[\]*&:]+\s+){0,3}\*?"
    r"(?!(?:if|for|while|switch|catch|with|return|function)\b)(\w+)"
    r"\s*\([^()\"']*\)\s*(?::[^{=]+|throws [\w, ]+)?\{\s*$)"
)
_IMPORT = re.compile(
    r"from\s+[\w.]+\s+import\s+\(?([\w, ]+)\)?"
    r"|import\s+(?:type\s+)?([\w*{}, ]+?)\s+from\s+['\"][^'\"]+['\"];?"
    r"|(?:import|use|using|#include)\s+['\"<]?([\w.:/]+(?: as \w+)?)['\">]?;?"
    r"|(?:const|let|var)\s+([\w{}, ]+?)\s*=\s*require\(['\"][^'\"]+['\"]\);?"
)
_STRING = re.compile(r"""(["'])(?:\\.|(?!\1).){0,500}?\1|(?:^|\s)(?:#|//) .*""")


def indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


def definition(line: str) -> str:
    found = _DEFINITION.match(" ".join(line[:_LONGEST_LINE_CHARS].split()))
    return next(filter(None, found.groups())) if found else ""


def defined(text: str) -> list[str]:
    """The outermost definitions."""
    found = [(indent(line), name) for line in text.split("\n") if (name := definition(line))]
    outermost = min((depth for depth, _ in found), default=0)
    return [name for depth, name in found if depth == outermost]


def enclosing(lines: Sequence[str], above: Sequence[str], section: str, *, is_new: bool) -> str:
    """The definition that `lines` are in. `section` is the last unindented line before `above`."""
    first = next((line for line in lines if line.strip()), "")
    if not is_new and (name := definition(first)) and len(lines) == 1:
        return name
    # The bracket that closes a signature is level with its "def".
    depth = indent(first) + first.lstrip().startswith(")")
    for line in [*reversed(above), section]:
        if line.strip() and indent(line) < depth and not line.lstrip().startswith((")", "{")):
            if name := definition(line):
                return name
            depth = indent(line)
    return ""


def section(lines: Sequence[str]) -> str:
    """The line that defines what the last of `lines` is in, as a hunk's header has it."""
    depth = None
    for line in filter(str.strip, reversed(lines)):
        if (depth is None or indent(line) < depth) and not line.lstrip().startswith(")"):
            if definition(line):
                return line[:_LONGEST_LINE_CHARS].strip()
            depth = indent(line)
    return ""


def heading(above: Sequence[str]) -> str:
    return next((line.lstrip("# ") for line in reversed(above) if re.match(r"#{1,6} \w", line)), "")


def imported(text: str) -> list[str]:
    """The names, if `text` is nothing but imports."""
    found = [
        _IMPORT.fullmatch(line.strip()[:_LONGEST_LINE_CHARS]) for line in text.split("\n") if line.strip()
    ]
    lists = [next(filter(None, one.groups())) for one in found if one]
    names = [name.strip("{} ") for names in lists for name in names.split(",")]
    return list(filter(None, names)) if all(found) else []


def without_values(settings: str) -> str:
    return re.sub(r"(?m)=[ \t]*\S.*$", f"={REDACTED}", settings)


def statements(lines: Sequence[str], *, joins_blocks: bool = True) -> Iterator[range]:
    """The lines of each. A block's opening goes with its first statement, and its end with its last."""
    start, depth, is_open = None, 0, False
    for at, line in enumerate(lines):
        bare = _STRING.sub("x", line[:_LONGEST_LINE_CHARS]).strip()
        if not line.strip():
            continue
        is_closer = not bare.strip(")]};, ")
        if (
            start is not None
            and not is_closer
            and (not (depth > 0 or is_open) or at - start >= _MOST_STATEMENT_LINES)
        ):
            yield range(start, at)
            start, depth = None, 0
        start = at if start is None else start
        # A block's brace, as after "=> {", starts new statements even inside a call.
        depth = (
            0
            if bare.endswith("{") and not bare.endswith(("= {", "({"))
            else max(0, depth + sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}")))
        )
        opens_block = bare.endswith((":", "{", " then", " do")) or bare.startswith("@")
        is_open = bare.endswith(("\\", "|", "&&")) or (opens_block and joins_blocks)
    if start is not None:
        yield range(start, len(lines))
