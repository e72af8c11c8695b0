"""The cheapest ways to read a run of letters as one command.

A reading grows piece by piece. A word that the tool or the project has costs nothing, another spelling of
its sounds costs a little, and an unknown word, which stays as it was heard, costs more.
"""

import functools
import heapq
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from vocal.vocabulary import english, grammar, heard, numbers, sounds
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.shell import tools
from vocal.vocabulary.shell.stream import STOP, TYPED, Stream
from vocal.vocabulary.shell.typed import Kind, Piece

_BEAM = 4
_BEAM_COST = 1.2
_MOST_PIECES = 40
_ALIKE_COST = 0.3
_FREE_COST = 0.9
_SPLIT_COST = 0.3
_SIGNS = {"slash": "/", "forwardslash": "/", "dot": ".", "colon": ":", "underscore": "_"}
_SIGNS |= {"tilde": "~", "caret": "^", "equals": "=", "plus": "+", "star": "*", "asterisk": "*"}
_SIGNS |= {"atsign": "@", "pipe": "|", "andand": "&&", "doubleampersand": "&&", "greaterthan": ">"}
_SIGN_SOUNDS = {sounds.accented("tilda"): ["~"], sounds.accented("carrot"): ["^"]}
_DASHES = re.compile(r"-*(?:(?:double)?(?:dash|hyphen|minus)-*){1,3}|-+")
_CAPITAL = re.compile(r"capital|uppercase|big")
# In running speech, "and" is said just as N is, and "our" as R is.
_LETTERS = "bee see dee ef gee eye jay kay el em en and oh pee cue are our ess tea you vee ex why"
_LETTER_NAMES = dict(zip(map(sounds.phones, _LETTERS.split()), "bcdfgijklmnnopqrrstuvxy", strict=True))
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


def _is_no_cluster(word: str) -> bool:
    """ "Dash status" is not -s and the rest, while "dash rf" is two flags."""
    return english.is_word(word) if len(word) > 3 else len(word) == 3 and english.is_common(word)


class Parser:
    def __init__(self, stream: Stream, lexicon: Lexicon) -> None:
        self._stream = stream
        self._lexicon = lexicon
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
            yield 0, at + 1, Piece(written, "flag" if written[0] == "-" else "typed")
            return
        last = reading.pieces[-1] if reading.pieces else Piece("", "flag")
        yield from self._message(reading, last)
        yield from self._flags(reading, last)
        yield from self._matches(at, "", "sign")
        if last.typed == "+" and word[0] in "xrw":
            yield 0, at + 1, Piece(word[0], "word")
        if word == "v" and (version := numbers.read(stream.between(at, stream.next_ends(at, 10)[-1])[1:]))[1]:
            yield 0, stream.next_ends(at, 10)[version[1]], Piece(f"v{version[0]}", "number")
        if word == "-":
            yield 0.3, at + 1, None
            return
        wants_subcommand = last.kind == "tool" and bool(tools.tool(reading.tool).subcommands)
        if not any(piece.kind == "subcommand" for piece in reading.pieces[-3:]) and last.kind != "sign":
            yield from self._matches(at, reading.tool, "subcommand")
        if self._after_comma(at) and not wants_subcommand and last.kind not in ("flag", "sign"):
            return
        for cost, end, piece in (
            *self._matches(at, reading.tool, "word"),
            *self._project(
                at,
                reading.tool == "git",
                last.typed == "-k",
            ),
            *self._other_tool(reading, last),
        ):
            if piece and tools.may_follow(reading.tool, piece.typed, last.typed):
                yield cost + 0.05, end, piece
        ends = stream.next_ends(at, 8)
        digits, used = numbers.read([word, *stream.between(at, ends[-1])[1:]])
        if used:
            yield 0.1, ends[used - 1], Piece(digits, "number")
        elif last.typed in ("~", "HEAD~", "-n", "-j") and (
            digit := {"to": "2", "too": "2", "for": "4"}.get(word)
        ):
            yield 0.2, ends[0], Piece(digit, "number")
        elif (
            word not in _SIGNS
            and word != "dash"
            and (word not in _ENDINGS or (last.kind == "sign" and last.typed in "/:=_-"))
        ):
            yield from self._free(at, word, last, wants_subcommand)

    def _free(self, at: int, word: str, last: Piece, wants_subcommand: bool) -> Iterator[Step]:
        whole = self._stream.words[self._stream.index(at)]
        if word in ("a", "i") and whole.start == at and len(self._stream.word_at(whole.end)) > 1:
            return
        # "Dash bfix" may be a flag and a word, but "dotted" and "difference" hold no "dot" or "diff".
        may_split = last.kind == "flag" or last.typed == "/"
        if whole.start == at or (may_split and english.is_common(word) and not english.is_word(whole.text)):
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
                Piece(heard.extension(word) if last.typed == "." else typed, "free"),
            )

    def _find_matches(self, at: int, tool: str, kind: Kind) -> list[Step]:
        known = _SIGNS if kind == "sign" else tools.known(tool, kind)
        letters, ends = self._stream.letters, self._stream.next_ends(at, 6)
        steps: list[Step] = [
            (0, end, Piece(known[key], kind))
            for end in range(at + 1, min(max(ends, default=at), at + 30) + 1)
            if letters[end - 1] != "-" and (key := letters[at:end].replace("-", "")) in known
        ]
        by_sound = _SIGN_SOUNDS if kind == "sign" else tools.by_sound(tool, kind)
        for end in ends[:3] if at in self._stream.ends else ():
            said = " ".join(self._stream.between(at, end))
            alike = by_sound.get(sounds.accented(said), [])
            # Another vowel makes another word: "git stash pip" is not "git stash pop".
            if kind != "sign" and english.is_word(said):
                alike = [word for word in alike if sounds.is_same(said, word)]
            if len(alike) == 1 and len(said) > 1 and not said.endswith("-"):
                steps.append((_ALIKE_COST, end, Piece(alike[0], kind)))
        return steps

    def _other_tool(self, reading: Reading, last: Piece) -> Iterator[Step]:
        """As in "uv run pytest", and as a package in "pip install pytest"."""
        runs = last.typed in ("run", "exec", "-m", "|", "&&", "dlx") or tools.runs_another(last.typed)
        if runs or last.kind in ("subcommand", "flag", "word", "name") or last.typed == "grep":
            for cost, end, piece in self._matches(reading.end, "", "tool"):
                if runs:
                    yield cost, end, piece
                elif piece and len(piece.typed) > 3 and piece.typed not in tools.english():
                    yield cost, end, piece._replace(kind="word")

    def _find_in_project(self, at: int, branches: bool, identifiers: bool) -> list[Step]:
        wanted = {"file", "folder", "tool", "branch" if branches else "", "identifier" if identifiers else ""}
        steps: list[Step] = []
        for end in self._stream.next_ends(at, 8):
            words = [self._stream.word_at(at), *self._stream.between(at, end)[1:]]
            if words[0] in ("slash", "colon", "dash") or words[-2:] == ["dash", "dash"]:
                break
            if words[-1] in ("-", "dash", *_SIGNS):
                continue
            keys = heard.keys([word for word in words if word not in ("-", "colon")])
            for name in (name for key in keys for name in self._lexicon.spelled(key)):
                if name.kind in wanted and heard.has_signs(name.text, words):
                    kind: Kind = "file" if name.kind == "file" and "." in name.text else "name"
                    steps.append((-0.03, end, Piece(name.text, kind)))
        return steps

    def _flags(self, reading: Reading, last: Piece) -> Iterator[Step]:
        letters = self._stream.letters
        if not (dashes := _DASHES.match(letters, reading.end)):
            return
        # Of "dash dash", a hyphen that Whisper wrote may stand for one, both, or neither.
        is_hyphen, at = "-" in dashes[0], dashes.end()
        is_double = len(re.findall("dash|hyphen|minus|double", dashes[0])) > 1 or (
            is_hyphen and len(dashes[0]) > 1
        )
        word = self._stream.word_at(at)
        if not word or word == TYPED:
            return
        steps: list[Step] = []
        for cost, end, piece in self._matches(at, reading.tool, "flag"):
            assert piece
            fits = is_hyphen or is_double == piece.typed.startswith("--")
            # "Dash dash am and" is a misheard --amend, and never -am.
            if fits or len(piece.typed) > 3:
                steps.append((cost + (0 if fits else 0.6), end, piece))
        if not is_double:
            steps += self._short_flags(at)
        if len(word) > 1 and word.isalpha():
            ends = self._stream.next_ends(at, 3)
            end = ends[0]
            if word in _FLAG_OPENERS and len(ends) > 1:
                end = ends[-1] if letters[ends[0]] == "-" else ends[1]
            flag = "--" + "-".join(filter(str.isalnum, [word, *self._stream.between(at, end)[1:]]))
            steps += [(_FREE_COST, end, Piece(flag, "flag"))] * is_double
        if is_double and at in self._stream.ends and self._stream.word_at(at) in ("dot", "dash"):
            steps.append((0.5, at, Piece("--", "flag")))
        if not is_double and last.kind in ("free", "word", "name", "number") and len(word) > 2:
            yield 0.2, at, Piece("-", "sign")
        for cost, end, piece in steps:
            yield cost + 0.2 * is_hyphen, end, piece

    def _short_flags(self, at: int) -> Iterator[Step]:
        stream, flag, cost = self._stream, "-", -0.3
        digits, used = numbers.read([stream.word_at(at)])
        if used:
            yield 0.2, at + len(stream.word_at(at)), Piece(f"-{digits}", "flag")
            return
        while len(flag) <= 5:
            if capital := _CAPITAL.match(stream.letters, at):
                at = capital.end()
            word = stream.word_at(at)
            if not (word.isascii() and word.isalpha()):
                return
            named = _LETTER_NAMES.get(sounds.phones(word)) if len(word) > 1 else None
            is_named = named and at in stream.ends and (flag == "-" or word not in _ENDINGS)
            if flag != "-" and at in stream.ends and len(word) > 1 and not (is_named or capital):
                return
            if not is_named and at in stream.ends and _is_no_cluster(word):
                return
            letter = named if named and is_named else word[0]
            at += len(word) if is_named else 1
            flag += letter.upper() if capital else letter
            cost += 0.25 if len(word) == 1 and flag[2:] and at - 1 in stream.ends else 0.45
            yield cost + 0.3 * (len(flag) > 3), at, Piece(flag, "flag")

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
        kept = [word for word in said if word.end <= end]
        # With nothing to close it, "and then push it" may be the message or the next order.
        if kept and (closing or not any(word.text in ("and", "then", "but") for word in kept)):
            message = "".join(
                (", " if word.follows_comma else " " * word.is_apart) + word.written for word in kept
            ).lstrip(", ")
            end += len(closing[0]) if closing and closing[0] != "dashdash" else 0
            yield -0.5, end, Piece(message, "message")
