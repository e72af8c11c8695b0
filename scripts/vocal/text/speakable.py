"""An agent's Markdown, as the words that a colleague would say."""

import re
from collections.abc import Mapping
from types import MappingProxyType

from vocal.text import commands, marks, notation
from vocal.text.folders import Folders
from vocal.text.pronunciations import Pronunciations
from vocal.text.secrets import INVISIBLE, redact, redact_around_invisible
from vocal.text.spoken import Reader

_SIMPLE_CODE = re.compile(r"(?<!`)`([^`\s*](?:[^`\n*]*[^`\s*])?)`(?!`)")
_MARKUP = re.compile(
    r"[`*\[<&\\\r\n\0]|\S\$|~~|(?<![^\W_])_|^(?:\s|[-+#>]|\d+[.)]|at |diff |@@|Trace|File |gorou|stack )"
)
_CODE_OR_INVISIBLE = re.compile(rf"(```[^`]{{1,500}}```|`[^`\n]{{1,500}}`)|{INVISIBLE.pattern}")


def speakable(
    markdown: str,
    pronunciations: Mapping[str, str] = MappingProxyType({}),
    *,
    verbatim: bool = False,
    folders: Folders | None = None,
) -> str:
    """Plain words with no secret in them. `pronunciations` go over the shipped table.

    The parts of one reply share `folders`.
    """
    if verbatim:
        return redact(INVISIBLE.sub("", markdown))
    # Invisible characters stay in code for now, since a command names them.
    text = _CODE_OR_INVISIBLE.sub(lambda found: found[1] or "", markdown)
    # Parsing can take a key apart at its underscores, or put one together, so look before and after.
    text = redact_around_invisible(text)[0].rstrip()
    if is_marked_up := _MARKUP.search(_SIMPLE_CODE.sub("x", text)) or INVISIBLE.search(text):
        # A plain sentence is on its way to the speaker sooner than the parser can be imported.
        from vocal.text.markdown import prose

        text = prose(text)
    else:
        text = commands.outside_code(text, commands.with_backticks)
        text = _SIMPLE_CODE.sub(lambda code: commands.span(code[1]), text)
    pieces = marks.in_words(text).split(commands.FINAL)
    known = Pronunciations(pronunciations)
    pieces[1::2] = [commands.in_words(fenced, known) for fenced in pieces[1::2]]
    if is_marked_up:
        pieces[::2] = [redact(piece, keep_hashes=True) for piece in pieces[::2]]
    pieces[::2] = map(known.with_phrases, pieces[::2])
    if notation.is_english(" ".join(pieces)):
        pieces[::2] = map(_with_notation, pieces[::2])
    folders = folders or Folders()
    folders.note(" ".join(pieces[::2]))
    reader = Reader(pronunciations, folders)
    pieces[::2] = map(reader.read, pieces[::2])
    return _joined(pieces)


def _with_notation(text: str) -> str:
    pieces = text.split("`")
    pieces[::2] = map(notation.in_words, pieces[::2])
    pieces[1::2] = map(notation.in_code, pieces[1::2])
    return "`".join(pieces)


def _joined(pieces: list[str]) -> str:
    """Prose and commands by turns. A pause shows where a command ends."""
    said = [pieces[0]]
    for before, command, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        if not before and len(said) > 1:
            said.append(",")
        said += ["" if before.endswith(("(", "“")) else " ", command]
        said += [after if after[:1] in ".,;:!?)”" else f", {after}"]
    return "".join(said).strip()
