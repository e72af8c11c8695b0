"""Markdown as running prose. Code spans keep their backticks; what is better seen is only named."""

import functools
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from vocal.text.names import number_in_words
from vocal.text.tables import table

# The parser is quadratic on some input, so it is given pieces of a bounded size.
_BLOCK_LINES = 200
_INLINE_PIECE = re.compile(r".{1,2000}\Z|.{1,2000}(?:\n|\.\s)|.{1,2000}\s|.{1,2000}", re.DOTALL)
_TAG = re.compile(
    r"<!--.{0,500}?-->|</?(?:(a|b|i|u|s|em|strong|code|kbd|span|su[bp]|mark|small|del|ins)|br|hr|p|div|img|"
    r"details|summary|pre|ul|ol|li|h[1-6]|table|t[rdh]|thead|tbody|blockquote|center)(?:\s[^<>]{0,500})?/?>",
    re.DOTALL,
)
_NOT_SAID = re.compile(r"^\[[ xX]\]\s|^\[![A-Z]+\]|\[\^\w{1,20}\]:?|\*\*+|~~|`")
_TRACE = re.compile(
    r'Traceback \(most recent call last\)|File ".{1,300}", line \d|goroutine \d+ \[|stack backtrace:'
    r"|at (?:.{1,300}\((?:.{1,300}:\d+|Native Method|Unknown Source|<anonymous>)\)|\S{1,300}:\d+:\d+)\s*$"
)
_TRACE_GOES_ON = re.compile(r"\s|Caused by:|\.\.\. \d+ more|[\w./*()-]{1,200}\(.*\)$")
_DIFF = re.compile(r"diff --git |@@ -\d+(?:,\d+)? \+\d|--- \S.*\n\+\+\+ \S")
_DIFF_GOES_ON = re.compile(r"[-+ @\\]|diff |index |(?:new|deleted) file |similarity |rename ")
_ERROR = re.compile(r"^[\w.]{0,200}?([A-Z]\w{0,60}(?:Error|Exception|Interrupt|Exit))\b", re.MULTILINE)


def prose(markdown: str) -> str:
    blocks = [block for block in _blocks(_parse(markdown)) if any(map(str.isalnum, block[0]))]
    said = []
    for number, (text, is_paragraph) in enumerate(blocks, 1):
        is_closed = text.rstrip("\"'”’)` ")[-1:] in ".!?:;,…。！？：、।؟"
        said.append(text if is_closed or (is_paragraph and number == len(blocks)) else text + ".")
    return " ".join(said)


@functools.cache
def _parser() -> MarkdownIt:
    # Without HTML, `List<String>` and `<name>` stay text; real tags are dropped afterwards.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("inline")
    parser.block.ruler.before("table", "pasted", _pasted, {"alt": ["paragraph"]})
    return parser


def _parse(markdown: str) -> tuple[list[Token], dict[str, object]]:
    """Block tokens, and the link definitions that their inline text may use."""
    definitions: dict[str, object] = {}
    tokens: list[Token] = []
    # An indented line would continue the paragraph above it, without a look from `_pasted`.
    lines = [
        " " + line.lstrip() if line[:1].isspace() and _TRACE.match(line.lstrip()) else line
        for line in re.split(r"\r\n?|\n", markdown)
    ]
    start, length = 0, _BLOCK_LINES
    while start < len(lines):
        piece = _parser().parse("\n".join(lines[start : start + length]), definitions)
        tops = [at for at, token in enumerate(piece) if token.level == 0 and token.map]
        if start + length < len(lines) and tops:
            last = piece[tops[-1]]
            if last.map and last.map[0] > 0:
                # The last block may go on, so the next piece starts with it.
                tokens += piece[: tops[-1]]
                start, length = start + last.map[0], _BLOCK_LINES
                continue
            if last.type in ("fence", "code_block", "table_open") and length < 2 * _lines_in(last):
                length *= 2
                continue
        tokens += piece
        start, length = start + length, _BLOCK_LINES
    return tokens, definitions


def _lines_in(token: Token) -> int:
    return token.map[1] - token.map[0] if token.map else 0


def _pasted(state: StateBlock, start: int, stop: int, silent: bool) -> bool:
    """A block rule for a stack trace or a diff that has no fence around it."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] : state.eMarks[number]] if number < stop else ""

    first = line(start).lstrip()
    is_diff = _DIFF.match(f"{first}\n{line(start + 1)}")
    if not is_diff and not _TRACE.match(first):
        return False
    if silent:
        return True
    end = start + 1
    while (_DIFF_GOES_ON if is_diff else _TRACE_GOES_ON).match(line(end)) or _TRACE.match(line(end)):
        end += 1
    if not is_diff and _ERROR.match(line(end)):
        end += 1
    token = state.push("fence", "code", 0)
    token.content, token.map = "\n".join(map(line, range(start, end))), [start, end]
    state.line = end
    return True


def _blocks(parsed: tuple[list[Token], dict[str, object]]) -> Iterator[tuple[str, bool]]:
    """Each block's words, and whether it is an ordinary paragraph."""
    tokens, definitions = parsed
    rows: int | None = None
    number = ""
    for at, token in enumerate(tokens):
        if token.type == "table_open":
            rows = -1
        elif rows is not None:
            rows += token.type == "tr_open"
            if token.type == "table_close":
                yield f"A table of {_count(rows, 'row')}, on screen", False
                rows = None
        elif token.type in ("fence", "code_block"):
            if token.content.strip():
                yield f"{_describe(token.content, token.info)}, on screen", False
        elif token.type == "list_item_open" and token.info:
            number = number_in_words(int(token.info)).capitalize()
        elif token.type == "list_item_close" and number:
            yield number, False
            number = ""
        elif token.type == "inline":
            text = _inline(token.content, definitions)
            yield f"{number}, {text}" if number else text, token.level == 1 and tokens[at - 1].tag == "p"
            number = ""


def _inline(source: str, definitions: dict[str, object]) -> str:
    # The parser would take the stars of 2*3*4 for emphasis, and leave 234.
    source = re.sub(r"(?<=\d)\*\*(?=\d)", "^", source)
    source = re.sub(r"(?<=[^\W_])\*(?=\d)|(?<=\d)\*(?=[^\W_])|(?<=\b[a-z])\*(?=[a-z]\b)", " × ", source)
    said = []
    for piece in _INLINE_PIECE.findall(source):
        text = ""
        for token in _parser().inline.parse(piece, _parser(), definitions, []):
            if token.type == "code_inline":
                said += [_without_tags(text), f"`{token.content.replace('`', ' ')}`"]
                text = ""
            elif token.type == "image":
                text += f"an image of {token.content}" if token.content else "an image"
            else:
                text += " " if token.type in ("softbreak", "hardbreak") else token.content
        said += [_without_tags(text), " " if piece[-1].isspace() else ""]
    return "".join(said).strip()


def _without_tags(text: str) -> str:
    return _NOT_SAID.sub("", _TAG.sub(lambda tag: "" if tag[1] else " ", text))


def _describe(code: str, info: str) -> str:
    language = re.split(r"[\s,:{]", info.strip().lower())[0]
    lines = code.strip("\n").split("\n")
    if language in ("diff", "patch") or _DIFF.search(code[:500]):
        changes = sum(line[:1] in ("+", "-") and line[:4] not in ("+++ ", "--- ") for line in lines)
        return f"A diff of {_count(changes or len(lines), 'line')}"
    if any(_TRACE.match(line.lstrip()) for line in lines):
        errors = _ERROR.findall(code)
        return f"A stack trace for `{errors[-1]}`" if errors else "A stack trace"
    return (
        f"{_count(len(lines), 'line').capitalize()} of {table('speech')['languages'].get(language, 'code')}"
    )


def _count(number: int, noun: str) -> str:
    return f"{number_in_words(number)} {noun}{'' if number == 1 else 's'}"
