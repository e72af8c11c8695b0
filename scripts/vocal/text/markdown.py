"""Markdown as running prose. Code spans keep their backticks, and commands are fenced."""

import functools
import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from vocal.text import commands, latex
from vocal.text.blocks import DIFF, ERROR, TRACE, code_block, table_block
from vocal.text.lines import with_pauses
from vocal.text.names import number_in_words
from vocal.text.secrets import INVISIBLE

# The parser is quadratic on some input, so it is given pieces of a bounded size.
_BLOCK_LINES = 200
_INLINE_PIECE = re.compile(r".{1,2000}\Z|.{1,2000}(?:\n|\.\s)|.{1,2000}\s|.{1,2000}", re.DOTALL)
_TAG = re.compile(
    rf"(?P<code>`[^`]*`)|<!--[^{commands.FINAL}]{{0,500}}?-->|</?(?P<name>"
    r"(?P<inline>a|b|i|u|s|em|strong|code|kbd|span|su[bp]|mark|small|del|ins)|br|hr|p|div|img|"
    r"details|summary|pre|ul|ol|li|h[1-6]|table|t[rdh]|thead|tbody|blockquote|center)"
    # Without values, "a<b and c>d" would be a tag with two attributes.
    rf"""(?:\s+(?:open|[\w:-]{{1,40}}=(?:"[^"<>{commands.FINAL}]{{0,500}}"|'[^'<>{commands.FINAL}]{{0,500}}'"""
    r"|[\w#%./:-]{1,500}+))){0,20}\s*/?>"
)
_INTRODUCES_TAG = re.compile(r"\b(?:an?|the|each|every|one|another|with|in|use|add|between) $", re.IGNORECASE)
_CODE_SPAN = re.compile(r"``.{1,1000}?``|`[^`]{1,1000}`|\$\$[^$]{1,1000}\$\$|\\\[.{1,1000}?\\\]", re.DOTALL)
_NOT_SAID = re.compile(r"\[\^\d{1,3}\]:?|\*\*+|~~|`")
_LEADING_MARK = re.compile(r"^\[(?:([ xX])\](?=\s)|!([A-Z]+)\])")
_STRUCK = {"s_open": "(struck out: ", "s_close": ")"}
_DEEPEST_LEVEL = 16
"""The parser silently drops what is deeper than 20 levels, and a list takes two."""
_NESTING = re.compile(r"(?:\s*(?:>|[-+*](?=\s)))*\s*")
_FENCE = re.compile(r"( {0,3})(`{3,}+|~{3,}+)([^`]*)")
_WORDS = re.compile(r"[A-Z][a-z'’]*[,:]? [^={}]*|(?:[\w'’,]+ ){2}[^={}]*")
_SENTENCE = re.compile(r"[*_]*[A-Z][a-z'’]*[,:]?[*_]* [^={}]*[.!?][*_\"”)]*\s*")
_TRACE_GOES_ON = re.compile(r"\s|Caused by:|\.\.\. \d+ more|[\w./*()-]{1,200}\(.*\)$")
_DIFF_GOES_ON = re.compile(r"[-+ @\\]|diff |index |(?:new|deleted) file |similarity |rename ")


def prose(markdown: str) -> str:
    blocks = [block for block in _blocks(parse(markdown)) if any(map(str.isalnum, block[0]))]
    said = []
    for number, (text, is_paragraph) in enumerate(blocks, 1):
        is_closed = text.rstrip("\"'”’)` ")[-1:] in ".!?:;,…。！？：、।؟"
        said.append(text if is_closed or (is_paragraph and number == len(blocks)) else text + ".")
    return " ".join(said)


@functools.cache
def _parser() -> MarkdownIt:
    # Without HTML, `List<String>` and `<name>` stay text; real tags are dropped afterwards.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("inline")
    # "[Warning]: irreversible" would be taken for a link's definition, and not be said.
    parser.validateLink = lambda url: bool(re.search(r"[/#]|\w[.:]\w", url))  # type: ignore[method-assign]
    parser.block.ruler.before("table", "pasted", _pasted, {"alt": ["paragraph"]})
    parser.block.ruler.before("table", "too_deep", _too_deep)
    return parser


def parse(markdown: str) -> tuple[list[Token], dict[str, object]]:
    """Block tokens, and the link definitions that their inline text may use."""
    definitions: dict[str, object] = {}
    tokens: list[Token] = []
    # An indented line would continue the paragraph above it, without a look from `_pasted`.
    lines = [
        " " + line.lstrip() if line[:1].isspace() and TRACE.match(line.lstrip()) else line
        for line in _with_fences_closed(re.split(r"\r\n?|\n", markdown))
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
        if tops and piece[tops[-1]].type.endswith("list_open"):
            # Cut off from their list, its indented lines would be taken for code.
            for at in range(start, min(start + length, len(lines))):
                if lines[at][:1].strip():
                    break
                lines[at] = lines[at].lstrip()
    return tokens, definitions


def _with_fences_closed(written: list[str]) -> list[str]:
    """Sentences stay outside: on a fence's own line, and after code whose fence is never closed."""
    lines: list[str] = []
    opened, fence = 0, ""
    for line in written:
        found = _FENCE.fullmatch(line)
        if not found or not found[2].startswith(fence.strip()):
            lines.append(line)
            continue
        mark, words = found[1] + found[2], [found[3].strip()] * bool(_WORDS.fullmatch(found[3].strip()))
        if not fence:
            lines += [*words, mark] if words else [line]
            opened, fence = len(lines), mark
        elif words or not found[3].strip():
            lines, fence = [*lines, mark, *words], ""
        else:
            lines.append(line)
    prose_at = (at for at in range(opened, len(lines)) if _SENTENCE.fullmatch(lines[at]))
    if fence and (end := next(prose_at, None)):
        return [*lines[:end], fence, *lines[end:]]
    return lines


def _lines_in(token: Token) -> int:
    return token.map[1] - token.map[0] if token.map else 0


def _pasted(state: StateBlock, start: int, stop: int, silent: bool) -> bool:
    """A block rule for a stack trace or a diff that has no fence around it."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] : state.eMarks[number]] if number < stop else ""

    first = line(start).lstrip()
    is_diff = DIFF.match(f"{first}\n{line(start + 1)}")
    if not is_diff and not TRACE.match(first):
        return False
    if silent:
        return True
    end = start + 1
    while (_DIFF_GOES_ON if is_diff else _TRACE_GOES_ON).match(line(end)) or TRACE.match(line(end)):
        end += 1
    if not is_diff and ERROR.match(line(end)):
        end += 1
    token = state.push("fence", "code", 0)
    token.content, token.map = "\n".join(map(line, range(start, end))), [start, end]
    state.line = end
    return True


def _too_deep(state: StateBlock, start: int, stop: int, silent: bool) -> bool:
    """A block rule that takes each line as it is, once lists or quotations are nested too deep to parse."""
    if state.level < _DEEPEST_LEVEL:
        return False
    line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    state.push("inline", "", 0).content = _NESTING.sub("", line, count=1)
    state.line = start + 1
    return True


def rows(tokens: Sequence[Token], start: int) -> list[list[str]]:
    """The cells, as written, of the table that opens at `start`."""
    found: list[list[str]] = []
    for token in map(tokens.__getitem__, range(start, len(tokens))):
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            found.append([])
        elif token.type == "inline":
            found[-1].append(token.content)
    return found


def _blocks(parsed: tuple[list[Token], dict[str, object]]) -> Iterator[tuple[str, bool]]:
    """Each block's words, and whether it is an ordinary paragraph."""
    tokens, definitions = parsed
    number, in_table = "", False
    for at, token in enumerate(tokens):
        if token.type == "table_open":
            yield (
                table_block([[_inline(cell, definitions) for cell in row] for row in rows(tokens, at)]),
                False,
            )
        if in_table := token.type == "table_open" or (in_table and token.type != "table_close"):
            continue
        if token.type in ("fence", "code_block"):
            if token.content.strip():
                yield code_block(token.content, token.info), False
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
    source = _LEADING_MARK.sub(_leading_mark, source)
    # A line break inside code or a formula is a space in it.
    source = _CODE_SPAN.sub(lambda code: code[0].replace("\n", " "), source)
    source = with_pauses(source)
    source = commands.outside_code(source, latex.in_words)
    source = commands.outside_code(source, commands.with_backticks)
    source = commands.outside_code(source, _with_products)
    said = []
    for piece in _INLINE_PIECE.findall(source):
        text = ""
        for token in _parser().inline.parse(piece, _parser(), definitions, []):
            if token.type == "code_inline":
                said += [_plain(text), commands.span(token.content)]
                text = ""
            elif token.type in _STRUCK:
                text += _STRUCK[token.type]
            elif token.type == "image":
                text += f"an image of {token.content}" if token.content else "an image"
            else:
                text += " " if token.type in ("softbreak", "hardbreak") else token.content
        said += [_plain(text), " " if piece[-1].isspace() else ""]
    return _without_tags("".join(said)).strip()


def _leading_mark(mark: re.Match[str]) -> str:
    """A task's box, or the kind of an alert."""
    return f"{mark[2].capitalize()}:" if mark[2] else "To do:" if mark[1] == " " else "Done:"


def _with_products(source: str) -> str:
    """The parser would take the stars of 2*3*4 for emphasis, and leave 234."""
    source = re.sub(r"(?<=\d)\*\*(?=\d)", "^", source)
    return re.sub(r"(?<=[^\W_])\*(?=\d)|(?<=\d)\*(?=[^\W_])|(?<=\b[a-z])\*(?=[a-z]\b)", " × ", source)


def _plain(text: str) -> str:
    return _NOT_SAID.sub("", INVISIBLE.sub("", text))


def _without_tags(text: str) -> str:
    """Drops the tags that mark the text up, and names those that it talks about."""
    closed = set(re.findall(r"</(\w+)>", text))
    opened: set[str] = set()

    def said(tag: re.Match[str]) -> str:
        if not (name := tag["name"]):
            return tag["code"] or " "
        before, after = text[max(0, tag.start() - 12) : tag.start()], text[tag.end() : tag.end() + 12]
        is_closing = tag[0].startswith("</")
        stands_alone = not before[-1:].strip("( ") and not after[:1].strip(" .,;:!?)")
        if is_closing or name in closed:
            is_named = name not in opened if is_closing else bool(_INTRODUCES_TAG.search(before))
        else:
            is_named = name not in ("br", "hr", "img") or bool(_INTRODUCES_TAG.search(before))
        is_called_tag = re.match(r" (?:tag|element)", after)
        in_sentence = re.search(r"[\w,] \(?$", before) or (not is_closing and re.match(r" [a-z]", after))
        if stands_alone and in_sentence and (is_named or is_called_tag):
            spelled = name.upper() if len(name) < 3 else name
            return f"{'closing ' * is_closing}{spelled}{'' if is_called_tag else ' tag'}"
        opened.add(name)
        return "" if tag["inline"] else " "

    return _TAG.sub(said, text)
