"""Finds the names in a transcript. A wrong rewrite is worse than none, so a match is not enough:
the words around it must show that a name was meant (see `grammar`)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from vocal.text import names
from vocal.text.tables import table
from vocal.vocabulary import grammar, sounds
from vocal.vocabulary.heard import SIGNS, Phrase, Transcript
from vocal.vocabulary.index import Index, Name
from vocal.vocabulary.repository import is_compound

_GLUED = re.compile(r"\b[A-Za-z][a-z]++(?:(?:[A-Z][a-z]*+)++(\.[a-z]+)|(?:[A-Z][a-z]*+){2,}+)\b")
_LIKENESS = 0.8
"""How alike a misheard name must sound, from 0 to 1."""
_MARGIN = 0.04
"""How much more alike than the next name."""


@dataclass(frozen=True)
class Lexicon:
    indexes: Sequence[Index]
    own: frozenset[str]
    """Terms that the user gave, which need less evidence."""
    topics: Sequence[Name]
    """Names in the agent's last reply."""

    def is_topic(self, name: Name) -> bool:
        return any(topic.text == name.text for topic in self.topics)

    def spelled(self, key: str) -> list[Name]:
        return [name for index in self.indexes for name in index.spelled(key)]

    def sounding(self, key: str) -> list[Name]:
        outlines = sounds.near(sounds.outline(key))
        return [name for index in self.indexes for name in index.sounding(outlines)]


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
    text = _GLUED.sub(lambda found: _unglued(found, lexicon), text)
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


def _unglued(found: re.Match[str], lexicon: Lexicon) -> str:
    """A recogniser that starts a name in camel case may take a neighbour into it: "FunctionLoadUser"."""
    first, *_, last = names.parts(found[0])
    if lexicon.spelled(sounds.key(found[0])):
        return found[0]
    if found[1] and first == "Open" and lexicon.spelled(sounds.key(rest := found[0].removeprefix(first))):
        return f"{first} {rest}"
    if first.lower() in grammar.CUES and lexicon.spelled(sounds.key(rest := found[0].removeprefix(first))):
        return f"{first.lower()} {rest}"
    if last in ("Defined", "Called") and lexicon.spelled(sounds.key(rest := found[0].removesuffix(last))):
        return f"{rest} {last.lower()}"
    return found[0]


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
    spelled = [name for key in phrase.keys for name in lexicon.spelled(key) if _could_be(phrase, name)]
    if as_written := [name for name in spelled if name.text == phrase.written]:
        yield Match(phrase, as_written[0])
    elif meant := [name for name in spelled if _is_meant(phrase, name, lexicon)]:
        yield Match(phrase, max(meant, key=lambda name: grammar.preference(phrase, name)))
    elif not spelled and len(phrase.key) >= 7 and grammar.may_be_misheard(phrase):
        yield from _misheard(phrase, lexicon)


def _could_be(phrase: Phrase, name: Name) -> bool:
    if name.kind in ("word", "folder"):
        return False
    if name.kind == "file":
        return "." in name.text
    return len(names.parts(name.text)) > 1 and " " not in name.text


def _is_meant(phrase: Phrase, name: Name, lexicon: Lexicon) -> bool:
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
    heard = sounds.respelled(phrase.key)
    best: dict[str, Match] = {}
    for name in sorted(
        [*lexicon.sounding(phrase.key), *lexicon.topics], key=lambda name: grammar.preference(phrase, name)
    ):
        key = sounds.key(name.text)
        if _could_be(phrase, name) and _fixed_parts(key) == _fixed_parts(phrase.key):
            likeness = SequenceMatcher(None, heard, sounds.respelled(key)).ratio()
            best[key] = Match(phrase, name, min(likeness, 0.99))
    first, second, *_ = [*sorted(best.values(), key=lambda match: -match.likeness), None, None]
    if not first or first.likeness < _LIKENESS or (second and first.likeness - second.likeness < _MARGIN):
        return
    if _is_meant(phrase, first.name, lexicon) and not _says_otherwise(phrase, first.name, lexicon):
        yield first


def _fixed_parts(key: str) -> list[str]:
    """Numbers and extensions tell apart names that sound much the same."""
    return re.findall(r"\d+|\.\w+$", key)


def _says_otherwise(phrase: Phrase, name: Name, lexicon: Lexicon) -> bool:
    """Whether the difference is one of meaning, as in "set user" and get_user, and not of hearing."""
    parts = [part.lower() for part in names.parts(name.text)]
    heard = [part.lower() for part in names.parts(phrase.written) if part.lower() not in SIGNS]
    extra, missing = (
        [word for word in heard if word not in parts],
        [part for part in parts if part not in heard],
    )
    if not extra or not missing:
        return True
    said, written = "".join(extra), "".join(missing)
    if grammar.is_opposite(said, written) or grammar.is_inflection(heard[0], parts[0]):
        return True
    if sounds.outline(said.removesuffix("s")) == sounds.outline(written.removesuffix("s")):
        return False
    if grammar.SMALL_WORDS.intersection(extra, phrase.words):
        return True
    return all(word in grammar.VERBS or lexicon.spelled(word) for word in extra)
