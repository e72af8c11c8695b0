"""Spoken commands, written as they would be typed.

`stream` turns a transcript into letters, `parse` finds the likeliest reading of them as a tool's words
(see `tools`), and `typed` writes that down. This module decides whether a command was meant at all.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from vocal.vocabulary import grammar, sounds
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.shell import tools, typed
from vocal.vocabulary.shell.parse import Parser, Reading
from vocal.vocabulary.shell.stream import STOP, Stream
from vocal.vocabulary.shell.typed import Piece

_LEADS = frozenset(
    ["", "run", "running", "ran", "rerun", "try", "type", "execute", "do", "then", "use", "with", "command"]
)
_GLUED_LEAD = re.compile(
    r"\b([Rr]?un|[Tt]r[yi])"
    r"(?=pytest|npm|git[a-z]|docker|cargo|mypy|ruff|kubectl|python|(?:ls|cd|rm|uv|ps)(?:-| dash))"
)
_LONE = re.compile(
    r"(dash ?dash|double dash|dash [a-z]\b|head (tilde|caret)|origin slash|"
    r"(tilde|dot) slash|slash (etc|usr|var|tmp)\b)"
)
_SIGN = re.compile("dash|slash|tilde|pipe|dot|-")
_LIKE_GIT = frozenset(["it", "it's", "hit", "did", "good", "bit", "could"])
_TOOL_LIKENESS = 0.45
_NO_TOOL = frozenset(["now", "can", "could", "please", "the", "i", "we", "let's", "what", "why", "how"])


@dataclass(frozen=True)
class Command:
    start: int
    end: int
    """Its place in the text."""
    pieces: tuple[Piece, ...]
    cost: float

    @property
    def typed(self) -> str:
        return typed.line(self.pieces)

    @property
    def said(self) -> str:
        """In the words that Whisper writes when it spells out signs."""
        return " ".join(piece.said for piece in self.pieces if piece.said)

    @property
    def opening(self) -> str:
        """The tool and its subcommand, as far as they were really heard."""
        sure = takewhile(
            lambda piece: piece.kind in ("tool", "subcommand") and not piece.is_guess, self.pieces
        )
        return " ".join(piece.said for piece in sure)

    @property
    def is_whole(self) -> bool:
        """It is not a lone flag or path, whose tool may have been misheard."""
        return self.pieces[0].kind == "tool"

    @property
    def is_real(self) -> bool:
        """Every word of it is one that the tool or the project has."""
        return all(piece.kind != "free" and piece.is_listed for piece in self.pieces)

    @property
    def is_known(self) -> bool:
        """It is real, and was heard as such."""
        return self.is_real and not any(piece.is_guess for piece in self.pieces)


def _goes_on(stream: Stream, name: str, at: int) -> bool:
    """Whether one of the tool's subcommands, or a sign, follows closely. Most of English stops here."""
    rest = stream.letters[at : at + 40].partition(STOP)[0]
    return rest.lstrip("-").startswith(tuple(tools.tool(name).subcommands)) or bool(_SIGN.search(rest))


def _openings(stream: Stream, at: int, *, loose: bool) -> Iterator[Reading]:
    """The tools that may be named from word `at`."""
    start, is_led = stream.words[at].start, stream.before(at) in _LEADS
    is_named = False
    for end in range(start + 2, min(start + 16, len(stream.letters)) + 1):
        if name := tools.names().get(stream.letters[start:end]):
            is_whole = end in stream.ends
            is_plain = is_whole and name not in tools.english() and stream.letters[start:end] != "get"
            may_be_glued = loose and is_led and name not in tools.english() and end - start > 2
            if is_plain or (is_whole and is_led) or may_be_glued or _goes_on(stream, name, end):
                is_named |= is_plain
                yield Reading(0.0 if is_whole else 0.4, end, name, (Piece(name, tools.said(name), "tool"),))
    word = stream.words[at]
    if (
        loose
        and is_led
        and word.text in _LIKE_GIT
        and stream.letters.startswith(tuple(tools.tool("git").subcommands), word.end)
    ):
        yield Reading(0.5, word.end, "git", (Piece("git", "git", "tool", True),))
    elif loose and is_led and not is_named and stream.words[at].text not in _LEADS:
        for end in stream.next_ends(start, 3):
            said = stream.letters[start:end]
            heard = stream.between(start, end)
            if (
                _LEADS.intersection(heard)
                or heard[0] in _NO_TOOL
                or (len(heard) > 1 and heard[-1] in tools.names())
            ):
                break
            for likeness, key in sounds.like(said, tools.names(), _TOOL_LIKENESS)[:4]:
                if _goes_on(stream, name := tools.names()[key], end):
                    yield Reading(
                        2.5 * (1 - likeness), end, name, (Piece(name, tools.said(name), "tool", True),)
                    )


def _is_meant(stream: Stream, at: int, reading: Reading, *, loose: bool) -> bool:
    tool, *rest = reading.pieces
    heard = stream.between(stream.words[at].start, reading.end)
    says_sign = bool({"dash", "slash", "tilde", "pipe"} & set(heard)) or (loose and "-" in heard)
    may_guess_flag = loose and "dash" in heard and not tool.is_guess
    has_flag = any(piece.kind == "flag" and (may_guess_flag or not piece.is_guess) for piece in rest)
    has_path = any(piece.kind in ("sign", "file") for piece in rest)
    has_word = bool(rest) and rest[0].kind in ("subcommand", "tool", "name")
    following = stream.word_at(reading.end)
    if "".join(heard).startswith(("sourceslash", "dockercomposedot", "headtild", "headcar")):
        return False  # A path, a file's name or a ref that opens like a tool.
    if following in grammar.FINITE and not (has_flag or says_sign):
        return False  # "Docker images are large."
    is_plain_name = tool.typed not in tools.english() and "".join(heard).startswith(sounds.key(tool.typed))
    stands_apart = len(tool.typed) > 3 or heard[0] == tool.typed or says_sign or len(heard[0]) == 1
    if is_plain_name and (stands_apart or (loose and has_word and len(heard) > 1)):
        return has_word or has_flag or has_path or (tool.typed == "sudo" and bool(rest))
    # "Make", "go" and "get" open far more sentences than commands.
    if says_sign and (has_flag or has_path) and not tool.is_guess:
        return True
    if (
        tool.is_guess
        and (has_flag or (has_path and reading.cost < 1.2))
        and all(piece.kind != "free" for piece in rest)
    ):
        return sum(piece.is_guess for piece in rest) <= 1
    if tool.is_guess and not (has_word and not rest[0].is_guess and rest[0].kind == "subcommand"):
        return False
    if has_word and rest[0].typed in tools.JARGON and not rest[0].is_guess:
        return True
    if stream.before(at) not in _LEADS or following not in (
        "",
        "and",
        "for",
        "please",
        "again",
        "first",
        "now",
    ):
        return False
    is_known = all(piece.kind != "free" and (loose or not piece.is_guess) for piece in rest)
    is_order = tool.typed in tools.ORDERS or heard[0] == "get"
    if has_word and not is_order and not tool.is_guess:
        return not rest[0].is_guess or is_known
    is_run = stream.before(at) not in ("", "with", "then", "do", "use")
    return is_known and (has_word or (has_path and (is_run or not is_order))) and not rest[0].is_guess


def _readings(stream: Stream, at: int, parser: Parser) -> list[Reading]:
    found = [
        reading
        for opening in sorted(_openings(stream, at, loose=parser.loose), key=lambda one: one.cost)[:5]
        for reading in parser.finish(opening)
    ]
    meant = (one for one in found if _is_meant(stream, at, one, loose=parser.loose))
    return sorted(meant, key=lambda one: one.merit, reverse=True)


def _lone_word(stream: Stream, at: int, parser: Parser) -> list[Reading]:
    """A flag, a ref or a path in a sentence of English."""
    opening = " ".join(word.text for word in stream.words[at : at + 2])
    if not _LONE.match(opening) or stream.before(at) in ("a", "dash") or opening in ("dash a", "dash i"):
        return []
    found = parser.finish(
        Reading(0, stream.words[at].start, "git" if opening[0] in "ho" else "", ()), anywhere=True
    )
    whole = [one for one in found if one.pieces and " " not in typed.line(one.pieces)]
    return sorted(whole, key=lambda one: one.merit, reverse=True)[:1]


def unglued(text: str) -> str:
    text = re.sub(r"\b(?:had|hit|hat)(?=[ -]tild[ea])", "head", text)
    return _GLUED_LEAD.sub(
        lambda found: {"un": "run ", "tri": "try "}.get(found[1].lower(), f"{found[1]} "), text
    )


def find(text: str, lexicon: Lexicon, *, loose: bool = False) -> Iterator[list[Command]]:
    """The readings of each command in `text`, best first. `loose` allows guesses that need confirming."""
    stream = Stream(text)
    parser = Parser(stream, lexicon, loose=loose)
    done = 0
    for at, word in enumerate(stream.words):
        if word.start < done or not word.is_apart:
            continue
        readings = _readings(stream, at, parser) or _lone_word(stream, at, parser)
        # A guess at a tool gives way to one that is named just after it.
        if (
            readings
            and readings[0].pieces[0].is_guess
            and any(piece.kind == "tool" and not piece.is_guess for piece in readings[0].pieces[1:3])
        ):
            continue
        if readings:
            done = readings[0].end
            yield [Command(word.place, stream.place(one.end), one.pieces, one.cost) for one in readings]
