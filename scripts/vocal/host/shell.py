"""A shell command as the programs that it runs, for commands plain enough to be sure of.

The parser is built for editors, so it forgives what a shell would read in another way. Hence every node,
word and gap must be of a known form, and anything else makes the whole command unknown.
"""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_GROUPS = ("program", "list", "pipeline", "subshell", "negated_command")
_PIECES = ("command", "declaration_command", "unset_command", "file_redirect")
_JOINTS = ("&&", "||", "|", "|&", ";", "&", "(", ")", "!", "comment")
_BARE = re.compile(r"(?!=.)[\w@%+=:,./~^*?\[\]-]+")
_QUOTED = re.compile(r'"((?:[^"\\$`]|\\[^\n]|\$[?|]|\$(?="))*)"')
# How agents write a commit's message. The bash of macOS ends it at any bracket that closes no pair.
_PAIR = r"""(?<!\\)\((?:[^()'"`\\\n#]|(?<=\S)#)*\)"""
_MESSAGE = re.compile(rf"""\"\$\(cat <<'(\w+)'\n((?:(?!\1)[^()]|(?![^\n]*\1){_PAIR})*)\n\1\n *\)\"""")


class UnknownError(Exception):
    """What the command does can't be told from its text."""


@dataclass(frozen=True)
class Word:
    text: str
    expands: bool = False
    """The shell turns it into other words: it has a wildcard or a tilde."""


@dataclass(frozen=True)
class Step:
    words: tuple[Word, ...] = ()
    variables: tuple[str, ...] = ()
    """The names of those that are set for it."""
    files: tuple[tuple[str, Word], ...] = ()
    """Each redirection: "<", ">" or ">>", and its file."""
    fed: str = ""
    """A here-document for the step before it."""
    text: str = field(default="", compare=False)
    """As it was written."""


@functools.cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


def steps(command: str) -> list[Step]:
    """In the order written, whatever joins them. Raises UnknownError."""
    if not command.replace("\n", "").replace("\t", "").isprintable():
        raise UnknownError
    source = f"{command}\n".encode()
    root = Parser(_language()).parse(source).root_node
    if root.has_error or (source[: root.start_byte] + source[root.end_byte :]).strip():
        raise UnknownError
    try:
        return list(_steps(root, source))
    except RecursionError:
        raise UnknownError from None


def pieces(command: str) -> list[str]:
    """The text of each program's call and each redirection, however odd the whole. It proves nothing."""
    found, nodes = [], [Parser(_language()).parse(f"{command}\n".encode(errors="replace")).root_node]
    while nodes:
        node = nodes.pop()
        found += [_text(node)] * (node.type in _PIECES)
        nodes += reversed(node.children)
    return found


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _parts(node: Node, source: bytes, gap: bytes) -> list[Node]:
    for before, after in pairwise(node.children):
        if not re.fullmatch(gap, source[before.end_byte : after.start_byte]):
            raise UnknownError
    return node.children


def _steps(node: Node, source: bytes) -> Iterator[Step]:
    if node.type in _GROUPS:
        for part in _parts(node, source, rb"[ \t\n]*"):
            if part.type == "comment" and source[: part.start_byte][-1:].strip():
                raise UnknownError
            if part.type not in _JOINTS:
                yield from _steps(part, source)
    elif node.type == "redirected_statement":
        for part in _parts(node, source, rb"[ \t]*| - "):  # The parser loses the dash of `-F - <<`.
            yield from _steps(part, source)
    elif node.type == "file_redirect":
        yield from _redirection(node, source)
    elif node.type == "heredoc_redirect":
        yield from _here_document(node, source)
    elif node.type == "command":
        step = Step(text=_text(node))
        for part in _parts(node, source, rb"[ \t]+"):
            if part.type == "variable_assignment":
                name, _, *value = part.children
                for one in value:
                    _word(one)
                step = replace(step, variables=(*step.variables, _text(name)))
            else:
                step = replace(step, words=(*step.words, _word(part)))
        yield step
    else:
        raise UnknownError


def _redirection(node: Node, source: bytes) -> Iterator[Step]:
    match [part for part in _parts(node, source, rb"[ \t]*") if part.type != "file_descriptor"]:
        case [sign, target] if sign.type == ">&" and _text(target) in ("1", "2"):
            pass
        case [sign, target] if sign.type in ("<", ">", ">>", "&>", "&>>"):
            yield Step(files=((sign.type.lstrip("&"), _word(target)),), text=_text(node))
        case _:
            raise UnknownError


def _here_document(node: Node, source: bytes) -> Iterator[Step]:
    """Only one in quotes, in which nothing expands. Its end is found here as a shell would find it."""
    found = re.match(rb"<< ?(['\"])(\w+)\1(.*)\n((?:.*\n)*?)\2(?=\n)", source[node.start_byte :])
    if not found or node.start_byte + found.end() != node.end_byte:
        raise UnknownError
    yield Step(fed=found[4].decode())
    at, line_end = (node.start_byte + edge for edge in found.span(3))
    for part in node.children[2:]:  # The parser puts the rest of the first line in here too.
        if part.start_byte < line_end:
            if source[at : part.start_byte].strip() or part.end_byte > line_end:
                raise UnknownError
            yield from () if part.type in _JOINTS else _steps(part, source)
            at = part.end_byte
    if source[at:line_end].strip():
        raise UnknownError


def _word(node: Node) -> Word:
    text = _text(node)
    if node.type in ("command_name", "concatenation"):
        if "".join(map(_text, node.children)) != text:
            raise UnknownError
        parts = [_word(part) for part in node.children]
        return Word("".join(part.text for part in parts), any(part.expands for part in parts))
    if node.type in ("word", "number") and _BARE.fullmatch(text):
        return Word(text, bool(re.search(r"^~|[*?\[]", text)))
    if node.type == "raw_string":
        return Word(text[1:-1])
    if node.type == "string" and (found := _MESSAGE.fullmatch(text)):
        return Word(found[2])
    if node.type == "string" and (found := _QUOTED.fullmatch(text)):
        return Word(re.sub(r'\\(["\\$`])', r"\1", found[1]))
    if text == "$?":
        return Word("0")
    raise UnknownError
