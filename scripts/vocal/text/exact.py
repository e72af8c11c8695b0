"""Commands and paths in words from which a listener can write them down, character for character.

The words can be read back in only one way, with no help from commas or case. That holds while no phrase
in the table begins another, and because a word of the text that would begin a phrase is announced.
"""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from vocal.text import names
from vocal.text.secrets import REDACTED, redact_around_invisible
from vocal.text.tables import table

_HASH = re.compile(r"[0-9a-fA-F]{20,}")
_FLAG = re.compile(r"(?<![^\s'\"])[-+]")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LETTERS = re.compile(rf"(?:(?!{REDACTED}|{_HASH.pattern})[A-Za-z])+")
# The letters of `-rf` are options, whatever word they spell.
_NAME = re.compile(r"(?<![A-Za-z0-9])(?<! -)(?<!^-)[A-Za-z][A-Za-z0-9]*")
_RUN = re.compile(r"([^A-Za-z0-9\"'])\1{3,}")
_OPERATOR = re.compile(r" (?:\|\||\||&&|>>|>|<) |; ")
# "dash" starts an argument, so it stands for the space before it too. Any other is a "hyphen".
_DASHES = re.compile(r"(?:^|(?<=[^-]) )(--?)(?!-)")
_LONGEST_PHRASE_WORDS = 3


class _Said(NamedTuple):
    words: str
    kind: Literal["word", "letters", "digits", "sign", "break", "flag", "space"]
    is_lower: bool = False


Pronounce = Callable[[str], str | None]


def command(text: str, *, pronounce: Pronounce | None = None) -> str:
    """The final words for a shell command. They are redacted, and must not be rewritten again.

    `pronounce` may give a word's own sound, which hides its spelling. A permission must not use it.
    """
    return _spoken(text, is_shell=True, pronounce=pronounce)


def path(text: str) -> str:
    """The same for a whole path, in which every space is said."""
    return _spoken(text, is_shell=False)


def hides_something(text: str) -> bool:
    """Whether the words leave part of `text` out: a secret, or the rest of a long hash."""
    return redact_around_invisible(text)[0] != text or bool(_HASH.search(text))


def _spoken(text: str, is_shell: bool, pronounce: Pronounce | None = None) -> str:
    shown, lost_invisible = redact_around_invisible(text)
    said = [_Said("with invisible characters", "break")] if lost_invisible else []
    said += _pieces(shown, is_shell, pronounce)
    words: list[str] = []
    for piece in _announced(_without_plain_spaces(said) if is_shell else said):
        if piece.kind in ("break", "space"):
            words += [",", piece.words, ","]
        elif piece.kind == "flag":
            words += [",", piece.words]
        else:
            # Spelled letters run into the next word unless there is a pause after them.
            words += [piece.words, ","] if piece.kind == "letters" and " " in piece.words else [piece.words]
    spoken = re.sub(r"(?: ,)+", ",", " ".join(filter(None, words))).strip(", ")
    # Before a space, the voice takes the letter A for the article.
    return re.sub(r"\bA ", "A-", spoken) or "empty text"


def _pieces(text: str, is_shell: bool, pronounce: Pronounce | None) -> Iterator[_Said]:
    at, quote = 0, ""
    while at < len(text):
        character, end = text[at], at + 1
        is_escaped = text[at - 1 : at] == "\\" and quote != "'"
        if text.startswith(REDACTED, at):
            yield _Said(REDACTED, "sign")
            end = at + len(REDACTED)
        elif found := _HASH.match(text, at):
            yield _Said(f"long hash starting {' '.join(found[0][:4].upper())}", "break")
            end = found.end()
        elif pronounce and (found := _NAME.match(text, at)) and (said := pronounce(found[0])):
            yield _Said(said, "word", found[0][0].islower())
            end = found.end()
        elif found := _LETTERS.match(text, at):
            yield from _letters(found[0], is_flag=at > 0 and bool(_FLAG.match(text, at - 1)))
            end = found.end()
        elif "0" <= character <= "9":
            yield _Said(character, "digits")
        elif found := _RUN.match(text, at):
            yield _Said(f"{_name(character)} repeated {len(found[0])} times", "break")
            end = found.end()
        elif is_shell and not quote and not is_escaped and (found := _OPERATOR.match(text, at)):
            yield _Said(_table("operators")[found[0]], "break")
            end = found.end()
        elif is_shell and (found := _DASHES.match(text, at)):
            yield _Said(" ".join(["dash"] * len(found[1])), "flag")
            end = found.end()
        elif is_shell and not quote and text[at : at + 2] in (' "', " '"):
            quote, end = text[end], at + 2
            yield _Said(_table("openings")[f" {quote}"], "break")
        elif is_shell and character in "\"'" and not is_escaped and quote in ("", character):
            yield _Said(_table("closings" if quote else "signs")[character], "break")
            quote = "" if quote else character
        else:
            is_break = character == "\n" or not character.isascii()
            yield _Said(_name(character), "space" if character == " " else "break" if is_break else "sign")
        at = end


def _table(name: str) -> dict[str, str]:
    entries: dict[str, str] = table("speech")["exact"][name]
    return entries


def _name(character: str) -> str:
    if name := _table("signs").get(character):
        return name
    name = unicodedata.name(character, "").lower() or "code " + " ".join(f"{ord(character):X}")
    return f"special character, {name}, end character"


def _letters(run: str, is_flag: bool) -> Iterator[_Said]:
    """Letters that touch. In `-rf` each is an option of its own, which is not so in `-name`."""
    is_long_word = len(run) > 5 and run.islower() and _is_word(run)
    if is_flag and not is_long_word and run not in table("speech")["exact"]["word_flags"]:
        # The voice runs "dash D" together into one word.
        is_lone = len(run) == 1 and run.islower()
        yield _Said(f"lowercase {run.upper()}", "letters") if is_lone else _spelled(run)
        return
    for part in _WORD.findall(run):
        lower = part.lower()
        if not _is_word(lower):
            yield _spelled(part)
            continue
        if part != lower:
            yield _Said("all caps" if part.isupper() else "capital", "sign")
        yield _Said(lower, "word", part == lower)


def _spelled(letters: str) -> _Said:
    if len(letters) > 1 and letters.isupper():
        return _Said("all caps " + " ".join(letters), "letters")
    words = [
        f"capital {letter}" if letter.isupper() else f"{'lowercase ' * before.isupper()}{letter.upper()}"
        for before, letter in zip(" " + letters, letters, strict=False)
    ]
    return _Said(" ".join(words), "letters", letters[0].islower())


def _is_word(word: str) -> bool:
    if word in _table("sayings") or word in table("speech")["exact"]["short_words"]:
        return True
    # The voice is known to get these wrong, and their usual readings lose the spelling: "source" for src.
    if table("pronunciations").get(word, word).lower() != word:
        return False
    return len(word) > 2 and word not in table("speech")["exact"]["spelled"] and names.is_pronounceable(word)


def _without_plain_spaces(said: list[_Said]) -> list[_Said]:
    """A space before a word in lower case goes without saying, unless it falls between spelled letters."""
    around = [_Said("", "sign"), *said, _Said("", "sign")]
    return [
        _Said("", "break" if before.kind == "letters" else "sign")
        if piece.kind == "space"
        and after.is_lower
        and (before.kind == "word" or (before.kind, after.kind) == ("letters", "word"))
        else piece
        for before, piece, after in zip(around, said, around[2:], strict=False)
    ]


def _announced(said: list[_Said]) -> list[_Said]:
    """Words as the voice should say them. One that could be taken for a sign or a number is announced."""
    done: list[_Said] = []
    ahead: list[str] = []
    for piece in reversed(said):
        if piece.kind == "word":
            heard = [piece.words, *ahead]
            if saying := _table("sayings").get(piece.words):
                piece = piece._replace(words=saying)
            elif any(" ".join(heard[: count + 1]) in _phrases() for count in range(len(heard))):
                piece = piece._replace(words=f"the word {piece.words}")
        ahead = [*piece.words.lower().replace(",", "").split(), *ahead][: _LONGEST_PHRASE_WORDS - 1]
        done.append(piece)
    return done[::-1]


@functools.cache
def _phrases() -> frozenset[str]:
    """Whatever is said that does not stand for itself."""
    groups = ("signs", "operators", "openings", "closings", "sayings")
    return frozenset(
        [phrase.lower() for group in groups for phrase in _table(group).values()]
        + ["dash", "capital", "lowercase", "all caps", "the word", "repeated", "special character"]
        + ["empty text", "long hash", "with invisible", REDACTED, *names.SMALL_NUMBERS[:10]]
    )
