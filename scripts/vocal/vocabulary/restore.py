"""Finds the names in a transcript. A wrong rewrite is worse than none, so a match is not enough:
the words around it must show that a name was meant (see `grammar`)."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from vocal.text import names
from vocal.text.tables import table
from vocal.vocabulary import addresses, grammar, punctuation, shell, sounds, spelling
from vocal.vocabulary.heard import SIGNS, Edit, Phrase, Transcript
from vocal.vocabulary.index import Name
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.repository import is_compound
from vocal.vocabulary.shell import tools

_GLUED = re.compile(r"\b[A-Za-z]++(?:-[A-Za-z]++)*+(?:\.[a-z]+)?\b")
_RUN_TOGETHER = re.compile(r"([Oo]pen)(\w+\.\w+)|([a-z-]{8,})(class|function|method)")
_OPENS_FILE = re.compile(r" ?Open([A-Z][a-z]+) \w+\.[a-z]+\b")
_PRIVATE_USE = range(0xE000, 0xF900)
_LIKENESS = 0.82
"""How alike a misheard name must sound, from 0 to 1."""
_MARGIN = 0.04
"""How much more alike than the next name."""


@dataclass(frozen=True)
class Match:
    phrase: Phrase
    name: Name
    likeness: float = 1.0

    @property
    def merit(self) -> float:
        """Letters explained, less a price for each that was misheard."""
        return len(self.phrase.key) * (1 - 3 * (1 - self.likeness))


def restore(text: str, lexicon: Lexicon) -> str:
    """Spelling, commands, addresses, punctuation, then names. What one step writes, the next leaves alone."""
    used = set(map(ord, text))
    unused = (code for code in _PRIVATE_USE if code not in used)
    held: dict[int, str] = {}

    def hold(text: str, edits: Iterable[Edit]) -> str:
        pieces, done = [], 0
        for (start, end, written), code in zip(sorted(edits), unused, strict=False):
            if start >= done:
                held[code] = written.translate(held)
                pieces += [text[done:start], chr(code)]
                done = end
        return "".join([*pieces, text[done:]])

    text = shell.unglued(hold(text, spelling.edits(text, lexicon)))
    # An address in a command is the command's, and part of a path may look like a command.
    places = list(addresses.edits(text))
    commands = [
        one for one in _commands(text, lexicon) if not any(start <= one[0] < end for start, end, _ in places)
    ]
    text = hold(text, [*commands, *places])
    return _with_names(hold(text, punctuation.edits(text)), lexicon).translate(held)


def _commands(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    for command, *_ in shell.find(text, lexicon):
        # The sentence's full stop would read as part of "git add .", and a bare command has none.
        drops_stop = text[command.end :] == "." and (command.start == 0 or command.typed[-1] in "./*~")
        yield command.start, command.end + drops_stop, command.typed


def _with_names(text: str, lexicon: Lexicon) -> str:
    text = unglued(text, lexicon)
    transcript = Transcript(text)
    matches = [match for phrase in transcript.phrases() for match in _matches(phrase, lexicon)]
    taken: set[int] = set()
    chosen = []
    for match in sorted(matches, key=lambda match: -match.merit):
        if taken.isdisjoint(words := range(match.phrase.first, match.phrase.stop)):
            taken.update(words)
            chosen.append(match)
    pieces, done = [], 0
    for match in sorted(chosen, key=lambda match: match.phrase.first):
        start, end = match.phrase.span
        pieces += [_joined(text[done:start], match.name, lexicon, follows_name=done > 0), match.name.text]
        done = end
    return "".join([*pieces, text[done:]])


def unglued(text: str, lexicon: Lexicon) -> str:
    """A recogniser that starts a name in camel case, or with a hyphen, may take its neighbours into it."""
    if (opening := _OPENS_FILE.match(text)) and not lexicon.spelled(sounds.key(f"open{opening[1]}")):
        text = f"{text[: opening.start(1)]} {text[opening.start(1) :]}"
    return _GLUED.sub(lambda found: _apart(found[0], lexicon), text)


def _apart(glued: str, lexicon: Lexicon) -> str:
    if found := _RUN_TOGETHER.fullmatch(glued):
        is_file = found[2] and any(name.kind == "file" for name in lexicon.spelled(sounds.key(found[2])))
        if (is_file or found[3]) and not lexicon.spelled(sounds.key(glued)):
            return " ".join(filter(None, found.groups()))
    stem, dot, extension = glued.partition(".")
    parts = names.parts(stem)
    if not 2 <= len(parts) <= 12 or lexicon.spelled(sounds.key(glued)):
        return glued
    spans = [(first, stop) for first in range(len(parts)) for stop in range(first + 1, len(parts) + 1)]
    for first, stop in sorted(spans, key=lambda span: span[0] - span[1]):
        inner = " ".join(parts[first:stop]) + (dot + extension if stop == len(parts) else "")
        before, after = ([part.lower() for part in side] for side in (parts[:first], parts[stop:]))
        kinds = {name.kind for name in lexicon.spelled(sounds.key(inner))}
        is_name = "file" in kinds if "." in inner else stop - first > 1 and "identifier" in kinds
        # Only words that join a sentence show that this is no new name, such as getUserByIdFast.
        joins = grammar.JOINING.issuperset(before[-1:] + after[:1]) or (before == ["open"] and "." in inner)
        if is_name and joins:
            opening = parts[:1] if before == ["open"] else before
            return " ".join(
                [*opening, inner if "." in inner else "".join(map(str.title, parts[first:stop])), *after]
            )
    return glued


def _joined(before: str, name: Name, lexicon: Lexicon, *, follows_name: bool) -> str:
    """The text before a name, with "tests slash" or "self dot" joined to it."""
    link, sign, kind = ("slash", "/", "folder") if name.kind == "file" else ("dot", ".", "module")
    if follows_name and before.lower() == f" {link} ":
        return sign
    joined = ""
    while step := re.search(rf"(?<![\w.-])([\w-]+) {link} $", before[-100:], re.IGNORECASE):
        word = step[1].lower()
        known = [
            name.text
            for key in (word, word.replace("source", "src"))
            for name in lexicon.spelled(key)
            if name.kind == kind
        ]
        if not known and word not in ("self", "this"):
            break
        before, joined = before[: -len(step[0])], f"{known[0] if known else word}{sign}{joined}"
    return before + joined


def _matches(phrase: Phrase, lexicon: Lexicon) -> Iterator[Match]:
    if term := table("developer-terms")["misheard"].get(phrase.written.lower()):
        yield Match(phrase, Name(term, "word"))
        return
    if tool := _tool(phrase, lexicon):
        yield Match(phrase, tool)
        return
    found = spelled(phrase, lexicon)
    if as_written := [name for name in found if name.text == phrase.written]:
        yield Match(phrase, as_written[0])
    elif meant := [name for name in found if is_meant(phrase, name, lexicon)]:
        yield Match(phrase, max(meant, key=lambda name: grammar.preference(phrase, name)))
    elif not found and len(phrase.key) >= 7 and grammar.may_be_misheard(phrase):
        yield from _misheard(phrase, lexicon)


def spelled(phrase: Phrase, lexicon: Lexicon) -> list[Name]:
    return [name for key in phrase.keys for name in lexicon.spelled(key) if could_be(phrase, name)]


def _tool(phrase: Phrase, lexicon: Lexicon) -> Name | None:
    """ "Rough" is ruff in a project that uses it, and in a place where a tool can stand."""
    name = tools.names().get(phrase.key, "")
    if not name or name in tools.english() or not grammar.may_be_tool(phrase):
        return None
    return next((found for found in lexicon.spelled(sounds.key(name)) if found.kind == "tool"), None)


def could_be(phrase: Phrase, name: Name) -> bool:
    if name.kind in ("word", "folder", "tool"):
        return False
    if name.kind == "file":
        return "." in name.text
    return len(names.parts(name.text)) > 1 and " " not in name.text


def is_meant(phrase: Phrase, name: Name, lexicon: Lexicon) -> bool:
    if name.kind == "file":
        # "Please test config.py" is not about test_config.py.
        rest = phrase.key.removeprefix(phrase.words[0])
        is_order = grammar.opens_as_order(phrase) and rest != phrase.key and lexicon.spelled(rest)
        return not is_order and "," not in phrase.written
    is_own = name.text in lexicon.own and is_compound(name.text)
    if is_own and "," not in phrase.written and not grammar.reads_as_verb(phrase):
        return True
    return grammar.names_it(phrase, name, is_topic=is_own or lexicon.is_topic(name))


def _misheard(phrase: Phrase, lexicon: Lexicon) -> Iterator[Match]:
    if any(doubted in phrase.written or phrase.written in doubted for doubted in lexicon.doubts):
        return
    best: dict[str, Match] = {}
    near = lexicon.sounding(phrase.key, _LIKENESS - _MARGIN)
    for likeness, name in sorted(near, key=lambda pair: grammar.preference(phrase, pair[1])):
        key = sounds.key(name.text)
        if could_be(phrase, name) and _fixed_parts(key) == _fixed_parts(phrase.key):
            best[key] = Match(phrase, name, min(likeness, 0.99))
    first, second, *_ = [*sorted(best.values(), key=lambda match: -match.likeness), None, None]
    if not first or first.likeness < _LIKENESS or (second and first.likeness - second.likeness < _MARGIN):
        return
    if is_meant(phrase, first.name, lexicon) and not _says_otherwise(phrase, first.name, lexicon):
        yield first


def _fixed_parts(key: str) -> list[str]:
    """Numbers and extensions tell apart names that sound much the same."""
    return re.findall(r"\d+|\.\w+$", key)


def _differences(phrase: Phrase, name: Name) -> tuple[list[str], list[str]]:
    """The words that only the phrase has, and those that only the name has."""
    parts = [part.lower() for part in names.parts(name.text)]
    heard = [part.lower() for part in names.parts(phrase.written) if part.lower() not in SIGNS]
    return [word for word in heard if word not in parts], [part for part in parts if part not in heard]


def contradicts(phrase: Phrase, name: Name) -> bool:
    """Whether the difference is one of meaning, as in "set user" and get_user, and not of hearing."""
    extra, missing = _differences(phrase, name)
    if re.findall(r"\d+", phrase.written) not in ([], re.findall(r"\d+", name.text)):
        return True
    is_bent = grammar.is_inflection(phrase.words[0], names.parts(name.text)[0].lower())
    return is_bent or grammar.is_opposite("".join(extra), "".join(missing))


def differs_by_a_word(phrase: Phrase, name: Name) -> bool:
    """As "load user" does from load_user_data, and from load_users."""
    extra, missing = ("".join(words) for words in _differences(phrase, name))
    return not extra or not missing or extra.removesuffix("s") == missing.removesuffix("s")


def _says_otherwise(phrase: Phrase, name: Name, lexicon: Lexicon) -> bool:
    """With no audio to go by, any real word in place of the name's own is taken as meant."""
    extra, missing = _differences(phrase, name)
    if not extra or not missing or contradicts(phrase, name):
        return True
    said, written = "".join(extra), "".join(missing)
    if said.endswith("ing") and not written.endswith(("in", "ing")):
        return True
    if sounds.outline(said.removesuffix("s")) == sounds.outline(written.removesuffix("s")):
        return False
    if grammar.SMALL_WORDS.intersection(extra, phrase.words):
        return True
    return all(word in grammar.VERBS or lexicon.spelled(word) for word in extra)
