"""What there is to read in a text: its diffs, code, commands, tables and lists, or else its paragraphs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from markdown_it.token import Token

from vocal.review import steps
from vocal.review.steps import Step
from vocal.text import blocks, commands, markdown, outline, patches
from vocal.text.clauses import has_words
from vocal.text.diffs import sentence
from vocal.text.names import counted
from vocal.text.pronunciations import Pronunciations
from vocal.text.secrets import INVISIBLE, redact
from vocal.text.speakable import speakable
from vocal.text.tables import table

Kind = Literal["diff", "code", "command", "table", "list", "plan"]
Opened = tuple[str, list[Step]]
"""What is said first, and the steps."""


@dataclass(frozen=True)
class Thing:
    kind: Kind
    is_summed_up: bool
    """The voice only named it."""
    open: Callable[[], Opened]


def things(text: str, pronunciations: Mapping[str, str], *, is_whole: bool = False) -> list[Thing]:
    """In the order written. With `is_whole` none of `text` has been spoken, so its prose is read too."""
    tokens, _ = markdown.parse(text)
    known, speak = Pronunciations(pronunciations), partial(speakable, pronunciations=pronunciations)
    found = []
    for at, token in enumerate(tokens):
        if token.type in ("fence", "code_block") and token.content.strip():
            found.append(_block(token, known))
        elif token.type == "table_open":
            rows = markdown.rows(tokens, at)
            found.append(Thing("table", not blocks.is_small_table(rows), partial(_table, rows, speak)))
        elif token.type.endswith("list_open") and token.level == 0:
            end = next(end for end in range(at + 1, len(tokens)) if tokens[end].level == 0)
            found.append(Thing("list", False, partial(_document, "list", tokens[at:end], known, speak)))
        elif token.type == "inline":
            long = [span for span in token.content.split("`")[1::2] if len(span) > commands.LONGEST_CHARS]
            found += [
                Thing("command", True, partial(_command, span)) for span in filter(commands.is_command, long)
            ]
    is_one_block = len(tokens) == 1 and bool(found)
    if is_whole and not is_one_block:
        return [Thing("plan", True, partial(_document, "plan", tokens, known, speak))]
    return found


def _block(token: Token, known: Pronunciations) -> Thing:
    source, label = token.content.strip("\n"), blocks.label_of(token.info)
    language = table("speech")["languages"].get(label, "code")
    is_summed_up = "on screen" in blocks.code_block(token.content, token.info)
    if blocks.is_diff(source, label) and (files := patches.parse(source)):
        return Thing("diff", is_summed_up, partial(steps.of_diff, files, known))
    if blocks.is_shell(source, language):
        return Thing("command", is_summed_up, partial(_command, source))
    source = INVISIBLE.sub("", outline.without_values(source) if label in ("env", "dotenv") else source)
    is_prose = language in ("text", "output", "Markdown")
    size = sentence(f"{counted(len(source.splitlines()), 'line')} of {language}")
    return Thing("code", is_summed_up, lambda: (size, steps.of_code(source, known, is_prose=is_prose)))


def _command(source: str) -> Opened:
    parts = steps.of_shell(source)
    return f"A command in {counted(len(parts), 'part')}." * (len(parts) > 1), parts


def _table(rows: list[list[str]], speak: Callable[[str], str]) -> Opened:
    said = blocks.table_rows(rows)
    found = [
        Step(sentence(speak(row)), _written(rows, at)) for at, row in enumerate(said, 1) if has_words(row)
    ]
    return sentence(f"A table of {counted(len(said), 'row')}"), steps.numbered(found, "row")


def _written(rows: list[list[str]], at: int) -> str:
    return redact(" | ".join(blocks.without_secrets(rows[0], rows[at])), keep_hashes=True)


def _document(
    kind: Kind, tokens: Sequence[Token], known: Pronunciations, speak: Callable[[str], str]
) -> Opened:
    found = steps.numbered(list(_paragraphs(tokens, known, speak)), "item" if kind == "list" else "part")
    size = (
        f"A list of {counted(len(found), 'item')}."
        if kind == "list"
        else f"It has {counted(len(found), 'part')}."
    )
    return size * (len(found) > 1), found


def _paragraphs(
    tokens: Sequence[Token], known: Pronunciations, speak: Callable[[str], str]
) -> Iterator[Step]:
    """A step for each paragraph, item and block. A heading goes with what follows it."""
    lead, group, in_table = "", "", False
    for at, token in enumerate(tokens):
        in_table = token.type == "table_open" or (in_table and token.type != "table_close")
        if token.type == "list_item_open" and token.info:
            lead += f"{counted(int(token.info)).capitalize()}, "
        elif token.type == "inline" and not in_table and has_words(said := speak(token.content)):
            said = said if said[-1] in ".?!:" else f"{said}."
            if tokens[at - 1].type == "heading_open":
                lead, group = f"{lead}{said} ", said
                continue
            yield Step(lead + said, redact(token.content, keep_hashes=True), group=group)
            lead = ""
        elif token.type == "table_open" or (token.type in ("fence", "code_block") and token.content.strip()):
            is_table = token.type == "table_open"
            size, inside = (
                _table(markdown.rows(tokens, at), speak) if is_table else _block(token, known).open()
            )
            for number, step in enumerate(inside):
                yield replace(
                    step,
                    speech=f"{lead}{size} {step.speech}".strip() if number == 0 else step.speech,
                    group=group,
                )
            lead = ""
    if lead:
        yield Step(lead.rstrip(", "), group=group)
