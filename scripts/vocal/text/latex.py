"""Simple LaTeX between dollar signs or escaped brackets, in words."""

import functools
import re
import unicodedata
from itertools import pairwise
from typing import Any

from vocal.text.tables import table

# As in Pandoc, no space is just inside a single dollar sign, and no digit follows: "$5 or $6" is money.
MATH = re.compile(
    r"\$\$([^$]{1,500})\$\$|\\\(([^\n]{1,500}?)\\\)|\\\[(?=[^\]]{0,500}[\\^=]\W?\w)([^$]{1,500}?)\\\]"
    r"|(?<![\w$\\])\$(?![\s({]|[A-Z_]{3}|\d[^$]{0,300}?\s[A-Za-z]{2})([^$\n`]{1,300})(?<![\s\\/:(-])\$(?![\w{(])"
)
_GROUP = r"(?:\{([^{}]*)\}|(\\[A-Za-z]+|\d+|\w))"
_COMMAND_OR_PAIR = re.compile(r"\\(?:text|math|operator|begin|end)[a-z]*\{[^{}]*\}|\\[A-Za-z]+|\b[a-z]{2}\b")
_TOKEN = re.compile(r"\\(?:text|math|operator)[a-z]*\{[^{}]*\}|\\[A-Za-z]+|\\.|\S")
_JOINS = re.compile(r"[-+*/]|\\(?:pm|mp|cdot|times|div|frac)")
_TOO_HARD = "a formula, on screen"


def in_words(text: str) -> str:
    return MATH.sub(lambda found: formula(next(filter(None, found.groups()))), text)


def formula(source: str) -> str:
    from pylatexenc.latexwalker import LatexWalkerError

    source = re.sub(r"\\[dt]frac", r"\\frac", source.replace("^\\circ", " degrees "))
    source = re.sub(r"\\sqrt\[(\w+)\]", r" root \1 of ", source)
    source = re.sub(rf"(\\(?:sum|prod|int))_{_GROUP}\^{_GROUP}", r"\1 from \2\3 to \4\5 of ", source)
    source = re.sub(r"\^(?:[23](?!\d)|\{[23]\})", _small_power, source)
    source = _with_groups_said(re.sub(r"\\(?:left|right)\b\.?", "", source))
    # Or "2x" would be read as "2 times", and "4s" as seconds.
    source = re.sub(r"(?<=\d) ?(?=[A-Za-z](?![A-Za-z]))", " times ", source)
    source = _COMMAND_OR_PAIR.sub(_apart, source)
    try:
        plain = _converter().latex_to_text(source, tolerant_parsing=False)
    # The library raises the ordinary errors too, for a command that lacks an argument.
    except (LatexWalkerError, RecursionError, LookupError, TypeError, ValueError, AttributeError):
        return _TOO_HARD
    # For others it gives back the command's template, unfilled.
    if "%s" in plain or "%(" in plain:
        return _TOO_HARD
    plain = re.sub(r"\b([fghOP])\(", r"\1 of (", unicodedata.normalize("NFKC", plain))
    plain = re.sub(r"(\b\w|\))\(", r"\1 times (", plain)
    signs = table("speech-notation")["math"]
    words = " ".join("".join(f" {signs[sign]} " if sign in signs else sign for sign in plain).split())
    # A voice takes a lone "a" for the article, and says the letter if it is joined to the next word.
    return re.sub(r"\b[aA] (?=\w)", "A-", re.sub("(?: ,)+", ",", words).strip(", ")) or _TOO_HARD


def _with_groups_said(source: str) -> str:
    """Names the start and end of each group of several terms, or "a plus b over c" would be two formulas."""
    opened: list[list[re.Match[str]]] = [[]]
    added: list[tuple[int, str]] = []
    for token in _TOKEN.finditer(source):
        if token[0] in "{([":
            opened[-1].append(token)
            opened.append([])
        elif token[0] in "})]" and len(opened) > 1:
            inside = [one[0] for one in opened.pop()]
            is_product = token[0] == "}" and re.fullmatch(r"[\d.]+[^\d.].*", "".join(inside))
            # A sign at the start, or after a comma, belongs to the term that follows it.
            joins = any(_JOINS.fullmatch(one) and before != "," for before, one in pairwise(inside))
            if joins or is_product or inside[:1] == ["\\frac"]:
                added += [(opened[-1][-1].end(), " open paren "), (token.start(), " , close paren , ")]
        else:
            opened[-1].append(token)
    for at, words in sorted(added, reverse=True):
        source = source[:at] + words + source[at:]
    return source


def _small_power(found: re.Match[str]) -> str:
    return " squared " if "2" in found[0] else " cubed "


def _apart(found: re.Match[str]) -> str:
    """Two letters that touch are two variables, and not a word."""
    return found[0] if found[0][0] == "\\" or found[0] in ("to", "of", "if") else " ".join(found[0])


@functools.cache
def _converter() -> Any:
    from pylatexenc import latex2text

    macros = latex2text.get_default_latex_context_db()
    macros.add_context_category(
        "spoken",
        prepend=True,
        macros=[
            latex2text.MacroTextSpec(name, f" {said} ")
            for name, said in table("speech-notation")["macros"].items()
        ],
    )
    # A command that the library does not know is said by its name, and not left out.
    macros.set_unknown_macro_spec(latex2text.MacroTextSpec("", lambda node: f" {node.macroname} "))
    return latex2text.LatexNodes2Text(macros)
