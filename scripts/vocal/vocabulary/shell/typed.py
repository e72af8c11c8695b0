"""The pieces of a command, and how they are joined into a line."""

import shlex
from collections.abc import Sequence
from typing import Literal, NamedTuple

Kind = Literal[
    "tool", "subcommand", "flag", "word", "name", "file", "number", "sign", "free", "typed", "message"
]
"""A word is one of the tool's, a name or file is the project's, and a free word is known to neither."""
_ARGUMENTS = ("word", "name", "file", "number", "free", "typed")
_JOINS = frozenset("/.:_=@-~^+*")
_TAKES_BRANCH = frozenset(["checkout", "switch", "branch", "merge", "rebase"])


class Piece(NamedTuple):
    typed: str
    kind: Kind


def _is_attached(before: Piece, piece: Piece, after: Piece | None) -> bool:
    if before.typed == "HEAD~":
        return piece.kind == "number"
    if before.kind == "sign":
        opens_word = before.typed == "." and piece.typed == "."
        return before.typed in _JOINS and (opens_word or piece.kind != "flag") and piece.typed[0] not in "|&>"
    if piece.kind != "sign":
        return piece.kind == before.kind == "free" and len(piece.typed) == len(before.typed) == 1
    if piece.typed in ("~", "^"):
        return before.kind in _ARGUMENTS and not (after and after.typed == "/")
    if piece.typed == ".":
        return before.kind in _ARGUMENTS and bool(after and after.kind in (*_ARGUMENTS, "tool"))
    return piece.typed in ":=@_-" or (piece.typed == "/" and before.kind in _ARGUMENTS)


def _link(pieces: Sequence[Piece], at: int) -> str:
    """What joins two plain words that are parts of one new name."""
    if "free" not in (pieces[at - 1].kind, pieces[at].kind):
        return " "
    if not {pieces[at - 1].kind, pieces[at].kind} <= {"free", "word", "name", "number"}:
        return " "
    earlier = [piece.typed for piece in pieces[:at]]
    if earlier[0] == "git" and ("/" in earlier[-4:] or _TAKES_BRANCH.intersection(earlier[1:2])):
        is_base = {earlier[-1], pieces[at].typed} & {"origin", "main", "master", "develop", "HEAD"}
        return " " if is_base or pieces[at].kind == "name" else "-"
    is_python_file = [piece.typed for piece in pieces[at + 1 : at + 3]] == [".", "py"]
    return "_" if is_python_file and ("/" in earlier[-2:-1] or earlier[-1] == "test") else " "


def line(pieces: Sequence[Piece]) -> str:
    text = ""
    for at, piece in enumerate(pieces):
        after = pieces[at + 1] if at + 1 < len(pieces) else None
        if at and not _is_attached(pieces[at - 1], piece, after):
            text += _link(pieces, at)
        if piece.kind != "message":
            text += piece.typed
        else:
            text += shlex.quote(piece.typed) if set(piece.typed) & set('"$`\\!') else f'"{piece.typed}"'
    return text
