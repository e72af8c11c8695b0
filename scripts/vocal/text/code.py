"""Code in the words that a programmer says. Every operator has its own; brackets are mostly pauses."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vocal.text import names
from vocal.text.pronunciations import Pronunciations
from vocal.text.secrets import UUID
from vocal.text.tables import table

PROSE_WORD = re.compile(
    r"(?:Ma?c|De|Di|Du|La|Le|Van|O['’])[A-Z][a-z]+(?:['’]s)?|[ie][A-Z][a-z]+|[A-Z][a-z]?[A-Z]s?"
)
GENERIC = re.compile(r"(?<=\w)<[\w(\[&?'][\w.,()\[\]<>?&*:'| ]{0,200}>(?![\w=])")
"""The brackets of List<String>, which are no comparisons."""
_HASH_CHARS = 4
_LONGEST_NAME_CHARS = 200
_HEX = re.compile(r"(?=.*[a-f])(?=.*\d)[0-9a-f]{7,}|(?=.*[A-F])(?=.*\d)[0-9A-F]{12,}")
_TOKEN = re.compile(
    rf"(?i:{UUID.pattern})|\d+(?:\.\d+)+(?!\w)|\w+(?:['’](?:s|t|d|m|re|ve|ll)\b(?!'))?|\"\"\"|'''|\(\)|\[\]|\{{\}}"
    r"|(?<!\S)/\*\*?(?=\s)|\*/(?!\S)|[=!]==|\.\.\.|(?:\*\*|//|<<|>>>?|&&|\|\||\?\?)=?|[-+*/%&|^<>=!:~]=|[-=]>|\+\+|--|::|\?\.|\.\.|\S"
)
_STRING_END = {quote: re.compile(rf"(?:[^\\\n{quote}]|\\.){{0,500}}+{quote}") for quote in "\"'`"}
_ENDS_IN_WORDS = re.compile(r"[A-Za-z]+,? [A-Za-z]+,? [A-Za-z]+$")
_PAIRS = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    text: str
    words: str
    """Empty or a pause for a sign that goes without saying where it stands."""
    start: int
    is_quoted: bool = False


def short_hash(digest: str) -> str:
    return " ".join(digest[:_HASH_CHARS].upper())


def name(written: str, known: Pronunciations, *, in_code: bool = True) -> str:
    if (said := known.of(written)) is not None:
        return said
    if UUID.fullmatch(written) or _HEX.fullmatch(written):
        return f"an ID starting {short_hash(written)}" if "-" in written else short_hash(written)
    if len(written) > _LONGEST_NAME_CHARS and written.isascii():
        return "a long string"
    if owner := re.fullmatch(r"(.+)(['’][a-z]{1,2})", written):
        return name(owner[1], known, in_code=in_code) + owner[2]
    if "_" not in written and (
        not re.search(r"[a-z\d][A-Z][a-z]|[a-z]{2}[A-Z]|[A-Z]{2}[a-z]{2}", written)
        or (not in_code and PROSE_WORD.fullmatch(written))
    ):
        return written
    if special := re.fullmatch(r"__([^\W_]\w*?)__", written):
        return f"dunder {name(special[1], known)}"
    if (inner := written.strip("_")) != written:
        before, after = written.partition(inner)[::2] if inner else (written, "")
        lead, tail = (["underscore"] * min(len(marks), 3) for marks in (before, after))
        return " ".join([*lead, name(inner, known), *tail]).strip()
    return " ".join(_parts(written, known))


def _parts(written: str, known: Pronunciations) -> Iterator[str]:
    for word in filter(None, written.split("_")):
        if known.of(word) is not None or _HEX.fullmatch(word):
            yield name(word, known)
            continue
        for part in names.parts(word):
            is_acronym = part[:2].isupper() and not written.isupper()
            yield known.of(part) or (part if is_acronym else part.lower())


def sign(written: str) -> str:
    """What a sign is called, whatever it does."""
    known, signs = table("speech")["code"]["operators"], table("speech")["exact"]["signs"]
    if written in known and (len(written) > 1 or written not in signs):
        return str(known[written])
    return " ".join(signs.get(character, character) for character in written)


def words(code: str, known: Pronunciations, *, is_prose: bool = False) -> str:
    return joined(tokens(code, known, is_prose=is_prose))


def joined(said: Iterable[Token]) -> str:
    text = " ".join(token.words for token in said if token.words)
    # Of several pauses in a row the longest is left.
    return (
        re.sub(r"(?: ?[,.](?= |$))+", lambda pauses: max(pauses[0]), text)
        .strip(", ")
        .removeprefix(". ")
        .rstrip(".")
    )


def tokens(code: str, known: Pronunciations, *, is_prose: bool = False) -> list[Token]:
    """`is_prose` is for the text of a document, whose punctuation is only heard as pauses."""
    return list(_Reading(code, known, is_prose))


class _Reading:
    def __init__(self, code: str, known: Pronunciations, is_prose: bool) -> None:
        self._code, self._known = code, known
        self._operators: dict[str, str] = table("speech")["code"]["operators"]
        self._prose_until = len(code) if is_prose else 0
        self._string_until = self._generic_until = 0
        self._open: list[tuple[str, str]] = []
        """Each open bracket's other half, and what is said for that."""

    def __iter__(self) -> Iterator[Token]:
        before, end = "", 0
        for found in _TOKEN.finditer(self._code):
            text, start = found[0], found.start()
            starts_line = not before or "\n" in self._code[end:start]
            is_quoted = start < self._string_until
            said = self._said(text, start, "" if starts_line else before)
            pause = ", " * (starts_line and bool(before) and start >= self._prose_until)
            yield Token(text, (pause + said).strip(), start, is_quoted)
            before, end = text, found.end()

    def _said(self, text: str, start: int, before: str) -> str:
        """`before` is the last token of the same line."""
        end = start + len(text)
        left, right = self._code[start - 1 : start].strip(), self._code[end : end + 1].strip()
        if (own := self._known.own(text)) is not None:
            return own
        if text[0].isalnum() or text[0] == "_":
            return self._word(text, is_prose=start < self._prose_until)
        if end == self._string_until:
            return ", unquote," if start < self._prose_until else ","
        if start < self._prose_until:
            return _in_prose(text, left, right)
        if start < self._string_until:
            return " ".join(["dash"] * len(text)) if not text.strip("-") else sign(text)
        if text in _STRING_END or text in ('"""', "'''"):
            return self._quote(text, end, before)
        if text in ("/*", "/**"):
            close = self._code.find("*/", end)
            self._prose_until = close + 2 if close >= 0 else len(self._code)
            return ", comment,"
        is_comment = text in ("#", "//") and not left and not right
        if is_comment and (text == "#" or before in ("", ";", "{", "}", ",")):
            self._prose_until = self._line_end(end)
            return ", comment,"
        if text[0] in "([{}])":
            return self._bracket(text, end, before, is_joined=bool(left))
        return self._operator(text, start, before, left, right)

    def _line_end(self, at: int) -> int:
        return found if (found := self._code.find("\n", at)) >= 0 else len(self._code)

    def _ends_line(self, at: int) -> bool:
        return not self._code[at : at + 80].partition("\n")[0].strip()

    def _word(self, text: str, *, is_prose: bool) -> str:
        if text.count(".") > 1:
            return text.replace(".", " point " if text.count(".") == 2 else " dot ")
        if re.fullmatch(r"\d{1,3}(?:_\d{3})+", text):
            return text.replace("_", ",")
        # In lower case a voice takes it for the article.
        return "A" if text == "a" and not is_prose else name(text, self._known, in_code=not is_prose)

    def _quote(self, text: str, end: int, before: str) -> str:
        if len(text) > 1:
            if self._ends_line(end):
                return ","
            close = self._code.find(text, end)
            self._prose_until = close + len(text) if close >= 0 else len(self._code)
            return "quote" if before else "docstring,"
        if not (rest := _STRING_END[text].match(self._code, end)):
            return sign(text)
        self._string_until = rest.end()
        if len(re.findall(r"[^\W\d_] [^\W\d_]", rest[0])) > 1:
            self._prose_until = rest.end()
        content = rest[0][:-1]
        return "quote" if content.strip() else "quote space" if content else "empty string"

    def _follows_value(self, before: str) -> bool:
        is_value = before[-1:].isalnum() or before[-1:] in tuple("_)]\"'")
        return is_value and before not in table("speech")["code"]["keywords"]

    def _bracket(self, text: str, end: int, before: str, *, is_joined: bool) -> str:
        is_applied = is_joined and (self._follows_value(before) or before in ("?.", "!", ">"))
        if len(text) > 1:
            return {"()": "parens", "[]": "brackets" if is_applied else "empty list"}.get(
                text, "empty braces"
            )
        if text not in _PAIRS:
            return self._open.pop()[1] if self._open and self._open[-1][0] == text else ","
        closing = ","
        if text == "{":
            said = "," if self._ends_line(end) else "brace"
        elif text == "[":
            said = "at" if is_applied else "list"
        elif is_applied:
            said = "of"
        elif self._ends_line(end) or self._holds_the_condition(end, before):
            said = ""
        else:
            said, closing = "open paren", ", close paren,"
        self._open.append((_PAIRS[text], closing))
        return said

    def _holds_the_condition(self, end: int, before: str) -> bool:
        """In `if (a || b) {` the brackets group nothing, and in `if (a or b) and c:` they do."""
        if before not in ("if", "elif", "while", "for", "switch", "catch", "return"):
            return False
        depth = 1
        for at, character in enumerate(self._code[end : end + 500], end + 1):
            if not (depth := depth + (character == "(") - (character == ")")):
                return not re.match(
                    r" *(?:[-+*/%&|^<>=!?.\[]|(?:and|or|is|in|not|if)\b)", self._code[at : at + 9]
                )
        return True

    def _operator(self, text: str, start: int, before: str, left: str, right: str) -> str:
        end = start + len(text)
        if text == "<" and (generic := GENERIC.match(self._code, start)):
            self._generic_until = max(self._generic_until, generic.end())
        if start < self._generic_until and not text.strip("<>"):
            return "of" if text == "<" else ","
        if text == "," or (text in (":", ";") and self._ends_line(end)):
            return ","
        # A hunk may begin inside a comment, where this ends a sentence.
        if text == "." and not right and _ENDS_IN_WORDS.search(self._code, max(0, start - 60), start):
            return "."
        is_between = self._follows_value(before) and bool(left) == bool(right)
        if text == "--" and right.isalpha() and not left:
            return "dash dash"
        if text == "-" and right.isalpha() and left and len(before) > 1:
            return "dash"
        if text == "!":
            return "not" if right and not (left and self._follows_value(before)) else "bang"
        if text in ("*", "**", "/", "%") and (not is_between or (text == "/" and left)):
            return "double star" if text == "**" else sign(text)
        return self._operators.get(text) or sign(text)


def _in_prose(text: str, left: str, right: str) -> str:
    if text in (".", ",", ";", ":", "!", "?") and not right.isalnum():
        return "." if text in ".!?" else ","
    if text in ("(", ")", "|", "—", "–", "*/") or (text == "-" and not left and not right):
        return ","
    if (
        (text == "-" and left.isalnum())
        or not text.strip("\"'`*[]“”‘’")
        or (text == "#" and not right.isdigit())
    ):
        return ""
    return "dash" if text == "-" else "dash dash" if text == "--" else sign(text)
