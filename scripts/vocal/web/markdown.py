"""Markdown as a tree that a page turns into elements, so that no text is ever read as HTML."""

import functools
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

Node = str | list[Any]
"""Text, or a tag, its attributes and then its children."""

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _opened(token: Token) -> list[Any]:
    target = str(token.attrs.get("href", ""))
    if token.tag == "a" and target.lower().startswith(("http://", "https://")):
        return ["a", {"href": target}]
    if token.tag == "a" or token.hidden:  # A file's path leads nowhere from a browser.
        return ["span", {}]
    return [token.tag, {"start": token.attrs["start"]} if "start" in token.attrs else {}]


def _nodes(tokens: list[Token]) -> list[Node]:
    open_nodes: list[list[Any]] = [[]]
    for token in tokens:
        parent = open_nodes[-1]
        if token.nesting > 0:
            parent.append(node := _opened(token))
            open_nodes.append(node)
        elif token.nesting < 0:
            open_nodes.pop()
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
