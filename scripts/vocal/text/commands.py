"""Finds the shell commands in a reply, and fences them off from the rewriting of prose."""

import functools
import re
from collections.abc import Callable

from vocal.text import exact
from vocal.text.pronunciations import Pronunciations
from vocal.text.secrets import INVISIBLE
from vocal.text.tables import table

FINAL = "\x01"
"""Stands on both sides of a fenced command. It is invisible, so the text has none of its own left."""
LONGEST_CHARS = 400
_SPAN = re.compile(rf"(``[^\n]{{1,1000}}?``|`[^`]{{1,1000}}`|{FINAL}[^{FINAL}]*{FINAL})")
_LEAD = re.compile(r"(?:[A-Z_][A-Z0-9_]*=\S* +)*")
_PROGRAM = re.compile(r"[a-z][\w.-]*|[~.]{0,2}/\S+")
_NOT_ARGUMENTS = re.compile(r"[-+*/:=!]?=|func\b|\(|[-+*/%] ")
_SHELL_ARGUMENT = re.compile(
    r"(?:[a-z][\w-]* ){0,3}(?:--?[A-Za-z][\w-]*(?:[ =]|$)|[~.]{0,2}/[\w.]|~/|\$[A-Z({])"
)
_KEYWORDS = {"return", "yield", "import", "from", "require", "include", "case", "not", "else", "new", "in"}
_SHELL_SYNTAX = re.compile(r"; ?(?:do|then|done|fi)\b|\d>&\d|/dev/null|(?:^|[ =\"])\$\([a-z]+[ )]")
_FRAGMENT = re.compile(
    r"-[A-Za-z]{2,}|-[A-Z]|\$\{?[A-Z_?@]\w*\}?|~/?|[~.]{0,2}/\*?|(?:\|\|?|&&|\d?>>?) ?/\S+"
)
_IN_PROSE = re.compile(
    r"(?<![^\s(])([a-z][a-z0-9-]{1,20})(?= )"
    r"(?=((?: [a-z][a-z-]{0,20}){0,2}? --?[A-Za-z][\w-]{0,40}+(?:=[\w./~-]{0,200}\w)?"
    r"(?: (?=-{1,2}[A-Za-z]|[\w.-]{0,99}(?:[/~$^]|\*(?!\*))|[\w-]{0,99}\.\w)"
    r"(?:(?!\*\*(?!/)|[.:]+(?:[\s)]|\*\*|$))[\w./~*$^=:@-]){1,200}){0,20}))"
)


def is_command(code: str) -> bool:
    code = INVISIBLE.sub("", code).strip()
    if code.startswith("$ ") or _SHELL_SYNTAX.search(code):
        return True
    program, _, rest = " ".join(_LEAD.sub("", code, count=1).split()).partition(" ")
    if not rest or (_NOT_ARGUMENTS.match(rest) and not (program in _programs() and rest[0] in "*/")):
        return False
    if program in _programs() or re.match(r"[~.]{0,2}/", program):
        return True
    return bool(_PROGRAM.fullmatch(program) and program not in _KEYWORDS and _SHELL_ARGUMENT.match(rest))


def final(command: str) -> str:
    if len(command) > LONGEST_CHARS:
        return "a long command, on screen"
    # As hexadecimal, nothing in it can be taken for markup.
    return f"{FINAL}{command.encode(errors='surrogatepass').hex()}{FINAL}"


def in_words(fenced: str, pronunciations: Pronunciations) -> str:
    """The exact words of what `final` put between its marks."""
    command = bytes.fromhex(fenced).decode(errors="surrogatepass")
    return exact.command(command, pronounce=pronunciations.in_command)


def span(code: str) -> str:
    """Inline code: a command or a piece of one is fenced, and any other is between backticks."""
    if is_command(code) or _FRAGMENT.fullmatch(code):
        return final(code.strip(" ").removeprefix("$ "))
    return f"`{INVISIBLE.sub('', code).replace('`', ' ')}`"


def outside_code(markdown: str, change: Callable[[str], str]) -> str:
    """`markdown`, with `change` made to all but its code spans."""
    pieces = _SPAN.split(markdown)
    pieces[::2] = map(change, pieces[::2])
    return "".join(pieces)


def with_backticks(prose: str) -> str:
    """Puts backticks around a known program with a flag, as far as what follows can't be English."""
    pieces, done = [], 0
    for found in _IN_PROSE.finditer(prose) if " -" in prose else ():
        if found.start() >= done and found[1] in _programs():
            pieces += [prose[done : found.start()], f"`{found[1]}{found[2]}`"]
            done = found.end(2)
    return "".join([*pieces, prose[done:]])


@functools.cache
def _programs() -> frozenset[str]:
    return frozenset(table("speech")["programs"])
