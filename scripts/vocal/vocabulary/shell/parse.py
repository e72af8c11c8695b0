"""The cheapest ways to read a run of letters as one command.

A reading grows piece by piece. A word that the tool or the project has costs nothing, an unknown word
costs more, and a word that only sounds like a known one costs by how far off it is.
"""

import functools
import heapq
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from vocal.text import names
from vocal.vocabulary import grammar, heard, sounds
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.shell import numbers, tools
from vocal.vocabulary.shell.stream import STOP, TYPED, Stream
from vocal.vocabulary.shell.typed import Kind, Piece

_BEAM = 4
_BEAM_COST = 1.2
_MOST_PIECES = 40
_CLEAR_LEAD = 0.2
_FREE_COST = 0.9
_SPLIT_COST = 0.3
_SIGNS = {
    **{"slash": "/", "forwardslash": "/", "dot": ".", "period": ".", "colon": ":", "underscore": "_"},
    **{"tilde": "~", "tilda": "~", "caret": "^", "carrot": "^", "equals": "=", "plus": "+", "star": "*"},
    **{
        "asterisk": "*",
        "atsign": "@",
        "pipe": "|",
        "andand": "&&",
        "doubleampersand": "&&",
        "greaterthan": ">",
    },
}
_DASHES = re.compile(r"-*(?:(?:double)?(?:dash|hyphen|minus)-*){1,3}|-+")
_MISHEARD_DASHES = re.compile(r"(?:dash)?(?:[a-z]{0,2}ash|dot|dat|tach|that)(?:dash)?")
_CAPITAL = re.compile(r"capital|uppercase|big")
_LETTER_NAMES = {
    **{"be": "b", "bee": "b", "see": "c", "sea": "c", "dee": "d", "gee": "g", "eye": "i", "jay": "j"},
    **{
        "kay": "k",
        "el": "l",
        "em": "m",
        "en": "n",
        "end": "n",
        "in": "n",
        "and": "n",
        "oh": "o",
        "pee": "p",
        "cue": "q",
    },
    **{"queue": "q", "are": "r", "or": "r", "our": "r", "tea": "t", "you": "u", "ex": "x", "why": "y"},
}
_FLAG_OPENERS = frozenset(
    [
        "no",
        "with",
        "without",
        "max",
        "min",
        "skip",
        "ignore",
        "show",
        "allow",
        "disable",
        "enable",
        "only",
        "keep",
        "use",
        "log",
        "fail",
    ]
)
_ENDINGS = (
    grammar.SMALL_WORDS
    | grammar.FINITE
    | {"first", "just", "too", "here", "that's", "it's", "until", "while", "one"}
) - {"a", "i"}
_COINING = frozenset(["-b", "-c", "mkdir", "touch", "tag"])


class Reading(NamedTuple):
    cost: float
    end: int
    tool: str
    pieces: tuple[Piece, ...]

    @property
    def merit(self) -> float:
        return 0.2 * self.end - self.cost


Step = tuple[float, int, Piece | None]
"""Its cost, the letter at which it ends, and what it adds."""


def _say(word: str) -> str:
    """ "--no-edit" gives "dash dash no edit"."""
    for sign, said in (
        (r"^--", "dash dash "),
        (r"^-", "dash "),
        (r"\.", " dot "),
        ("/", " slash "),
        (":", " colon "),
        ("[-_]", " "),
    ):
        word = re.sub(sign, said, word)
    return " ".join(word.lower().split())


class Parser:
    def __init__(self, stream: Stream, lexicon: Lexicon, *, loose: bool) -> None:
        self._stream = stream
        self._lexicon = lexicon
        self.loose = loose
        # Many readings pass through the same letter, and what can start there is the same for them all.
        self._matches = functools.cache(self._find_matches)
        self._project = functools.cache(self._find_in_project)

    def finish(self, opening: Reading, *, anywhere: bool = False) -> list[Reading]:
        """The readings that go on from `opening` to a place where a command can end."""
        waiting: defaultdict[int, list[Reading]] = defaultdict(list, {opening.end: [opening]})
        finished = []
        while waiting:
            best: dict[tuple[str, ...], Reading] = {}
            for reading in sorted(waiting.pop(min(waiting)), reverse=True):
                best[tuple(piece.typed for piece in reading.pieces)] = reading
            least = min(best.values()).cost
            for reading in heapq.nsmallest(_BEAM, best.values()):
                if reading.cost > least + _BEAM_COST:
                    break
                if reading.end in self._stream.ends and (anywhere or self._may_end(reading)):
                    finished.append(reading)
                if len(reading.pieces) >= (6 if anywhere else _MOST_PIECES):
                    continue
                for cost, end, piece in self._steps(reading):
                    tool = piece.typed if piece and piece.kind == "tool" else reading.tool
                    cost += reading.cost + (0 if end in self._stream.ends else _SPLIT_COST)
                    waiting[end].append(
                        Reading(cost, end, tool, (*reading.pieces, piece) if piece else reading.pieces)
                    )
        return finished

    def _may_end(self, reading: Reading) -> bool:
        following = self._stream.word_at(reading.end)
        is_cut_off = reading.pieces[-1].kind == "sign" and reading.pieces[-1].typed not in "./~^*"
        return not is_cut_off and (
            not following or following in _ENDINGS | {"a", "i"} or self._after_comma(reading.end)
        )

    def _after_comma(self, at: int) -> bool:
        word = self._stream.words[self._stream.index(at)]
        return word.start == at and word.follows_comma

    def _steps(self, reading: Reading) -> Iterator[Step]:
        stream, at = self._stream, reading.end
        if not (word := stream.word_at(at)):
            return
        if word == TYPED:
            written = stream.words[stream.index(at)].written
            yield 0, at + 1, Piece(written, written, "flag" if written[0] == "-" else "typed")
            return
        last = reading.pieces[-1] if reading.pieces else Piece("", "", "flag")
        yield from self._message(reading, last)
        yield from self._flags(reading, last)
        yield from self._matches(
            at, "", "sign", may_guess=self.loose and len(word) > 3 and word not in _ENDINGS
        )
        if last.typed == "+" and word[0] in "xrw":
            yield 0, at + 1, Piece(word[0], word[0], "word")
        if word == "v" and (version := numbers.read(stream.between(at, stream.next_ends(at, 10)[-1])[1:]))[1]:
            yield 0, stream.next_ends(at, 10)[version[1]], Piece(f"v{version[0]}", f"v{version[0]}", "number")
        if word == "-":
            yield 0.3, at + 1, None
            return
        wants_subcommand = last.kind == "tool" and bool(tools.tool(reading.tool).subcommands)
        may_guess = wants_subcommand or last.kind == "sign" or word not in _ENDINGS | {"dash"}
        if not any(piece.kind == "subcommand" for piece in reading.pieces[-3:]) and last.kind != "sign":
            yield from self._matches(at, reading.tool, "subcommand", may_guess=wants_subcommand)
        if self._after_comma(at) and not wants_subcommand and last.kind not in ("flag", "sign"):
            return
        is_new = not _COINING.isdisjoint(piece.typed for piece in reading.pieces)
        for cost, end, piece in (
            *self._matches(at, reading.tool, "word", may_guess=may_guess and not is_new),
            *self._project(
                at,
                reading.tool == "git",
                last.typed == "-k",
                may_guess=self.loose and may_guess and not is_new,
            ),
            *self._other_tool(reading, last, may_guess=may_guess),
        ):
            if piece and tools.may_follow(reading.tool, piece.typed, last.typed):
                yield cost + 0.05, end, piece
        ends = stream.next_ends(at, 8)
        digits, used = numbers.read([word, *stream.between(at, ends[-1])[1:]])
        if used:
            yield 0.1, ends[used - 1], Piece(digits, digits, "number")
        elif last.typed in ("~", "-n", "-j") and (digit := {"to": "2", "too": "2", "for": "4"}.get(word)):
            yield 0.2, ends[0], Piece(digit, digit, "number")
        elif (
            word not in _SIGNS
            and word != "dash"
            and (word not in _ENDINGS or (last.kind == "sign" and last.typed != "."))
        ):
            yield from self._free(at, word, last, wants_subcommand)

    def _free(self, at: int, word: str, last: Piece, wants_subcommand: bool) -> Iterator[Step]:
        whole = self._stream.words[self._stream.index(at)]
        if word in ("a", "i") and whole.start == at and len(self._stream.word_at(whole.end)) > 1:
            return
        # "Dash bfix" may be a flag and a word, but "dotted" and "difference" hold no "dot" or "diff".
        may_split = last.kind == "flag" or last.typed == "/"
        if whole.start == at or (may_split and names.is_pronounceable(word)):
            cost = 0.3 if len(word) == 1 else _FREE_COST + 1.3 * wants_subcommand
            follows_typed = self._stream.letters[at - 1] == TYPED
            keeps_case = (
                whole.start == at
                and len(word) > 1
                and (follows_typed or not whole.written.istitle())
                and last.kind != "sign"
            )
            typed = whole.written if keeps_case else word
            yield (
                cost,
                at + len(word),
                Piece(heard.extension(word) if last.typed == "." else typed, word, "free"),
            )

    def _find_matches(self, at: int, tool: str, kind: Kind, *, may_guess: bool) -> list[Step]:
        def piece(word: str, key: str, is_guess: bool) -> Piece:
            return Piece(word, key if kind == "sign" else _say(word), kind, is_guess)

        known = _SIGNS if kind == "sign" else tools.known(tool, kind)
        letters, ends = self._stream.letters, self._stream.next_ends(at, 6)
        steps: list[Step] = [
            (0, end, piece(known[key], key, False))
            for end in range(at + 1, min(max(ends, default=at), at + 30) + 1)
            if letters[end - 1] != "-" and (key := letters[at:end].replace("-", "")) in known
        ]
        if not may_guess or any(end in self._stream.ends and end - at > 3 for _, end, _ in steps):
            return steps
        least, price = (0.5, 1.9) if self.loose else (0.7, 4.0)
        for end in self._guessed_ends(at, 3):
            near = sounds.like(letters[at:end].replace("-", ""), known, 0.5)[:2]
            if not self.loose and len(near) > 1 and near[0][0] - near[1][0] < _CLEAR_LEAD:
                continue  # "Stas" may be status or stash, and only the audio can tell.
            for likeness, key in (pair for pair in near if pair[0] >= least):
                steps.append((0.2 + price * (1 - likeness), end, piece(known[key], key, True)))
        return steps

    def _guessed_ends(self, at: int, most: int) -> list[int]:
        """A guess must not swallow the English after a command, or the next flag."""
        ends = self._stream.next_ends(at, most)
        stops = (_ENDINGS | {"dash", "me"}) - {"to", "in", "at", "it"}
        return ends[:1] + [
            end
            for _, end in takewhile(lambda pair: self._stream.word_at(pair[0]) not in stops, pairwise(ends))
        ]

    def _other_tool(self, reading: Reading, last: Piece, *, may_guess: bool) -> Iterator[Step]:
        """As in "uv run pytest", and as a package in "pip install pytest"."""
        runs = last.typed in ("run", "exec", "-m", "|", "&&", "dlx") or tools.runs_another(last.typed)
        if runs or last.kind in ("subcommand", "flag", "word", "name") or last.typed == "grep":
            for cost, end, piece in self._matches(reading.end, "", "tool", may_guess=runs and may_guess):
                if runs:
                    yield cost, end, piece
                elif piece and len(piece.typed) > 3 and piece.typed not in tools.english():
                    yield cost, end, piece._replace(kind="word")

    def _find_in_project(self, at: int, branches: bool, identifiers: bool, *, may_guess: bool) -> list[Step]:
        wanted = {"file", "folder", "tool", "branch" if branches else "", "identifier" if identifiers else ""}
        steps: list[Step] = []
        for end in self._stream.next_ends(at, 8):
            words = [self._stream.word_at(at), *self._stream.between(at, end)[1:]]
            if words[0] in ("slash", "colon", "dash") or words[-2:] == ["dash", "dash"]:
                break
            if words[-1] in ("-", "dash", *_SIGNS):
                continue
            keys = heard.keys([word for word in words if word not in ("-", "colon")])
            found = [(1.0, name) for key in keys for name in self._lexicon.spelled(key)]
            if not found and may_guess and at in self._stream.ends and end in self._guessed_ends(at, 4):
                found = [pair for pair in self._lexicon.sounding(keys[0], 0.6) if pair[1].kind in wanted][:2]
            for likeness, name in found:
                # "tests slash unit" is a path, whatever tests_unit may be.
                if name.kind in wanted and ("slash" in words) <= ("/" in name.text):
                    kind: Kind = "file" if name.kind == "file" and "." in name.text else "name"
                    cost = 0.2 + 2 * (1 - likeness) if likeness < 1 else -0.03
                    steps.append((cost, end, Piece(name.text, _say(name.text), kind, likeness < 1)))
        return steps

    def _flags(self, reading: Reading, last: Piece) -> Iterator[Step]:
        letters = self._stream.letters
        if dashes := _DASHES.match(letters, reading.end):
            price = 0.0
        elif self.loose and (dashes := _MISHEARD_DASHES.match(letters, reading.end)):
            price = 0.7
        else:
            return
        # Of "dash dash", a hyphen that Whisper wrote may stand for one, both, or neither.
        is_hyphen, at = "-" in dashes[0], dashes.end()
        is_double = len(re.findall("ash|hyphen|minus|double|d[oa]t", dashes[0])) > 1 or (
            is_hyphen and len(dashes[0]) > 1
        )
        word = self._stream.word_at(at)
        if not word or word == TYPED:
            return
        steps: list[Step] = []
        for cost, end, piece in self._matches(at, reading.tool, "flag", may_guess=True):
            assert piece
            fits = is_hyphen or is_double == piece.typed.startswith("--")
            # "Dash dash am and" is a misheard --amend, and never -am.
            if fits or len(piece.typed) > 3:
                steps.append((cost + (0 if fits else 0.6), end, piece))
        if not is_double:
            steps += self._short_flags(at) if not price or len(word) <= 3 else ()
        if len(word) > 1 and word.isalpha():
            ends = self._stream.next_ends(at, 3)
            end = ends[0]
            if word in _FLAG_OPENERS and len(ends) > 1:
                end = ends[-1] if letters[ends[0]] == "-" else ends[1]
            flag = "--" + "-".join(filter(str.isalnum, [word, *self._stream.between(at, end)[1:]]))
            unlisted = Piece(flag, _say(flag), "flag", not is_double, is_listed=False)
            steps.append((_FREE_COST + 0.25 * self.loose + (0 if is_double else 0.9), end, unlisted))
        if is_double and at in self._stream.ends and self._stream.word_at(at) in ("dot", "dash"):
            steps.append((0.5, at, Piece("--", "dash dash", "flag")))
        if not is_double and not price and last.kind in ("free", "word", "name", "number") and len(word) > 2:
            yield 0.2, at, Piece("-", "dash", "sign")
        for cost, end, piece in steps:
            assert piece
            yield cost + price + 0.2 * is_hyphen, end, piece._replace(is_guess=piece.is_guess or price > 0)

    def _short_flags(self, at: int) -> Iterator[Step]:
        stream, flag, said, cost = self._stream, "-", "dash", -0.3
        digits, used = numbers.read([stream.word_at(at)])
        if used:
            yield 0.2, at + len(stream.word_at(at)), Piece(f"-{digits}", f"dash {digits}", "flag")
            return
        while len(flag) <= 5:
            if capital := _CAPITAL.match(stream.letters, at):
                at, said = capital.end(), f"{said} capital"
            word = stream.word_at(at)
            if not (word.isascii() and word.isalpha()):
                return
            is_named = word in _LETTER_NAMES and at in stream.ends and (flag == "-" or word not in _ENDINGS)
            if flag != "-" and at in stream.ends and len(word) > 1 and not (is_named or capital):
                return
            letter = _LETTER_NAMES[word] if is_named else word[0]
            at += len(word) if is_named else 1
            flag, said = flag + (letter.upper() if capital else letter), f"{said} {letter}"
            cost += 0.25 if len(word) == 1 and flag[2:] and at - 1 in stream.ends else 0.45
            yield cost + 0.3 * (len(flag) > 3), at, Piece(flag, said, "flag")

    def _message(self, reading: Reading, last: Piece) -> Iterator[Step]:
        """What follows "quote", or `git commit -m`, keeps its own words."""
        stream = self._stream
        first = stream.index(reading.end)
        is_quoted = stream.word_at(reading.end) == "quote"
        if not (
            is_quoted
            or (
                reading.tool == "git"
                and last.typed in ("-m", "-am", "--message")
                and any(piece.typed in ("commit", "stash", "tag") for piece in reading.pieces)
            )
        ):
            return
        if stream.words[first].start != reading.end:
            return
        said = list(takewhile(lambda word: word.text != STOP, stream.words[first + is_quoted :]))
        closing = re.search(r"(?:end|close|un)?quote|dashdash", "".join(word.text for word in said))
        end = said[0].start + closing.start() if closing else said[-1].end if said else 0
        if kept := [word for word in said if word.end <= end]:
            message = "".join(
                (", " if word.follows_comma else " " * word.is_apart) + word.written for word in kept
            ).lstrip(", ")
            end += len(closing[0]) if closing and closing[0] != "dashdash" else 0
            yield -0.5, end, Piece(message, f"quote {message} end quote" if is_quoted else message, "message")
