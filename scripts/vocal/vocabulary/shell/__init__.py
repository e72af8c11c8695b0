"""Spoken commands, written as they would be typed.

`stream` turns a transcript into letters, `parse` finds the likeliest reading of them as a tool's words
(see `tools`), and `typed` writes that down. This module decides whether a command was meant at all.
"""

import re
from collections.abc import Iterator

from vocal.vocabulary import english, grammar, sounds
from vocal.vocabulary.heard import Edit
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.shell import tools, typed
from vocal.vocabulary.shell.parse import Parser, Reading
from vocal.vocabulary.shell.stream import STOP, Stream
from vocal.vocabulary.shell.typed import Piece

_RUNS = frozenset(["run", "running", "ran", "rerun", "try", "type", "execute", "command"])
_LEADS = _RUNS | {"", "do", "then", "use", "with"}
_AFTER_COMMAND = frozenset(["", "and", "for", "please", "again", "first", "now"])
_LONE = re.compile(
    r"(dash ?dash|double dash|dash [b-hj-z]\b|head (tilde|caret)|origin slash|"
    r"(tilde|dot) slash|slash (etc|usr|var|tmp)\b)"
)
_SIGN = re.compile("dash|slash|tilde|pipe|dot|-")


def _goes_on(stream: Stream, name: str, at: int) -> bool:
    """Whether one of the tool's subcommands, or a sign, follows closely. Most of English stops here."""
    rest = stream.letters[at : at + 40].partition(STOP)[0]
    return rest.lstrip("-").startswith(tuple(tools.tool(name).subcommands)) or bool(_SIGN.search(rest))


def _openings(stream: Stream, at: int) -> Iterator[Reading]:
    """The tools that may be named from word `at`."""
    start, is_led = stream.words[at].start, stream.before(at) in _LEADS
    for end in range(start + 2, min(start + 16, len(stream.letters)) + 1):
        is_whole = end in stream.ends
        if name := tools.names().get(stream.letters[start:end]):
            if (is_whole and (is_led or name not in tools.english())) or _goes_on(stream, name, end):
                yield Reading(0.0 if is_whole else 0.4, end, name, (Piece(name, "tool"),))
        elif is_whole and is_led:
            said = " ".join(stream.between(start, end))
            for name in tools.by_sound("", "tool").get(sounds.accented(said), []):
                # "Cut" is no way to spell cat, and "get" is one to spell git.
                if name not in tools.english() and len(name) > 2 and _goes_on(stream, name, end):
                    yield Reading(0.3, end, name, (Piece(name, "tool"),))


def _is_meant(stream: Stream, at: int, reading: Reading) -> bool:
    tool, *rest = reading.pieces
    heard, before = stream.between(stream.words[at].start, reading.end), stream.before(at)
    following = stream.word_at(reading.end)
    says_sign = bool({"dash", "slash", "tilde", "pipe"} & set(heard))
    has_flag = any(piece.kind == "flag" for piece in rest)
    has_word = bool(rest) and rest[0].kind in ("subcommand", "tool", "name")
    # "The node slash edge ratio" and "pytest dot config" hold a sign, and no path.
    has_path = before in _LEADS and any(
        piece.kind == "file" or (piece.kind == "sign" and (place or piece.typed in "~+" or before in _RUNS))
        for place, piece in enumerate(rest)
    )
    if "".join(heard).startswith(("sourceslash", "dockercomposedot", "headtild", "headcar")):
        return False  # A path, a file's name or a ref that opens like a tool.
    if heard[1:2] == ["-"] and len("".join(heard[2:3])) > 2 and not says_sign:
        return False  # A name of its own, such as git-lfs or pytest-cov.
    if following in grammar.FINITE and not (has_flag or says_sign):
        return False  # "Docker images are large."
    is_letters = heard[0] == tool.typed or len(heard[0]) == 1
    is_spelt = "".join(heard).startswith(sounds.key(tool.typed)) and (
        is_letters or not english.is_word(heard[0])
    )
    if is_spelt and tool.typed not in tools.english():
        return has_word or has_flag or has_path or (tool.typed == "sudo" and bool(rest))
    # "Make", "go" and "get" open far more sentences than commands.
    is_known = all(piece.kind != "free" for piece in rest)
    if says_sign and ((has_flag and (before in _LEADS or is_known)) or (has_path and (has_word or is_known))):
        return True
    if before not in _LEADS or following not in _AFTER_COMMAND:
        return False
    if tool.typed in tools.ORDERS or heard[0] in grammar.VERBS:
        return is_known and ((has_word or has_path) if before in _RUNS else has_word and not following)
    return (has_word and is_spelt) or ((has_word or has_path) and (is_known or before in _RUNS))


def _readings(stream: Stream, at: int, parser: Parser) -> list[Reading]:
    found = (reading for opening in sorted(_openings(stream, at))[:5] for reading in parser.finish(opening))
    return [one for one in found if _is_meant(stream, at, one)]


def _lone_word(stream: Stream, at: int, parser: Parser) -> list[Reading]:
    """A flag, a ref or a path in a sentence of English."""
    opening = " ".join(word.text for word in stream.words[at : at + 2])
    if not _LONE.match(opening) or stream.before(at) in ("a", "dash"):
        return []
    found = parser.finish(
        Reading(0, stream.words[at].start, "git" if opening[0] in "ho" else "", ()), anywhere=True
    )
    return [one for one in found if one.pieces and " " not in typed.line(one.pieces)]


def edits(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    stream = Stream(text)
    parser = Parser(stream, lexicon)
    done = 0
    for at, word in enumerate(stream.words):
        if word.start < done or not word.is_apart:
            continue
        if readings := _readings(stream, at, parser) or _lone_word(stream, at, parser):
            best = max(readings, key=lambda one: one.merit)
            done = best.end
            end, line = stream.place(best.end), typed.line(best.pieces)
            # In "a Docker image" there is nothing to write but a capital to lose.
            if stream.before(at) in _LEADS or line != text[word.place : end].lower():
                yield word.place, end, line
