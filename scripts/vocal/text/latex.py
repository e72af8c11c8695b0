"""Simple LaTeX between dollar signs or escaped brackets, in words."""

import functools
import re
import unicodedata
from typing import Any

from vocal.text.tables import table

# As in Pandoc, no space is just inside a single dollar sign, and no digit follows: "$5 or $6" is money.
MATH = re.compile(
    r"\$\$([^$]{1,500})\$\$|\\\(([^\n]{1,500}?)\\\)|\\\[(?=[^\]]{0,500}[\\^=]\W?\w)([^$]{1,500}?)\\\]"
    r"|(?<![\w$\\])\$(?![\s({]|[A-Z_]{3}|\d[^$]{0,300}?\s[A-Za-z]{2})([^$\n`]{1,300})(?<![\s\\/:(-])\$(?![\w{(])"
)
_GROUP = r"(?:\{([^{}]*)\}|(\\[A-Za-z]+|\d+|\w))"
_COMMAND_OR_PAIR = re.compile(r"\\(?:text|math|operator|begin|end)[a-z]*\{[^{}]*\}|\\[A-Za-z]+|\b[a-z]{2}\b")
_TOO_HARD = "a formula, on screen"


def in_words(text: str) -> str:
    return MATH.sub(lambda found: formula(next(filter(None, found.groups()))), text)


def formula(source: str) -> str:
    from pylatexenc.latexwalker import LatexWalkerError

    source = re.sub(r"\\[dt]frac", r"\\frac", source.replace("^\\circ", " degrees "))
    source = re.sub(r"\\sqrt\[(\w+)\]", r" root \1 of ", source)
    source = re.sub(rf"(\\(?:sum|prod|int))_{_GROUP}\^{_GROUP}", r"\1 from \2\3 to \4\5 of ", source)
    source = re.sub(r"\^(?:[23](?!\d)|\{[23]\})", _small_power, source)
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
