"""Markdown as a tree that a page turns into elements, so that no text is ever read as HTML."""

import functools
import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

Node = str | list[Any]
"""Text, or a tag, its attributes and then its children."""

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_IN_A_NAME = re.compile(r"[A-Za-z0-9_/*)\]]")
_INLINE = ("a", "code", "em", "s", "span", "strong")


def _opened(token: Token) -> list[Any]:
    target = str(token.attrs.get("href", ""))
    if token.tag == "a" and target.lower().startswith(("http://", "https://")):
        return ["a", {"href": target}]
    if token.tag == "a" or token.hidden:  # A file's path leads nowhere from a browser.
        return ["span", {}]
    return [token.tag, {"start": token.attrs["start"]} if "start" in token.attrs else {}]


def _is_code(token: Token, before: Token | None) -> bool:
    """Whether marks of emphasis are rather part of a name or a formula, as in `__init__.py` and `2*3*4`."""
    is_inside = before is not None and before.type == "text" and _IN_A_NAME.match(before.content[-1:])
    return token.tag in ("em", "strong") and (token.markup[0] == "_" or bool(is_inside))


def _nodes(tokens: list[Token]) -> list[Node]:
    open_nodes: list[list[Any]] = [[]]
    for before, token in zip([None, *tokens], tokens, strict=False):
        parent = open_nodes[-1]
        if token.nesting > 0:
            node = parent if _is_code(token, before) else _opened(token)
            parent.append(token.markup if node is parent else node)
            open_nodes.append(node)
        elif token.nesting < 0:
            parent += [token.markup] * (open_nodes.pop() is open_nodes[-1])
        elif token.type in ("inline", "image"):  # A picture is its description, and is never fetched.
            parent += _nodes(token.children or [])
        elif token.type in ("fence", "code_block"):
            parent.append(["pre", {}, token.content.rstrip("\n")])
        elif token.type == "code_inline":
            parent.append(["code", {}, token.content])
        elif token.tag:
            parent.append([token.tag, {}])
        elif token.content:
            parent.append(token.content)
    return open_nodes[0]


@functools.lru_cache(maxsize=256)
def tree(markdown: str) -> list[Node]:
    """What is nested too deep to parse, or has nothing to show, is given as it was written."""
    tokens = _PARSER.parse(markdown)
    levels = (one.level for token in tokens for one in (token, *(token.children or ())))
    is_too_deep = max(levels, default=0) >= _PARSER.options["maxNesting"] - 1
    return [["pre", {}, markdown]] if is_too_deep or not tokens else _nodes(tokens)


def text(nodes: list[Node]) -> str:
    """What a reader sees of them, with a line for each block."""
    return "".join(
        node if isinstance(node, str) else text(node[2:]) + "\n" * (node[0] not in _INLINE) for node in nodes
    )
