"""Finds the names in a sentence. A match is not enough: the words around it must show that a name was meant
(see `grammar`). Words that only come near a name stay, and the name is given as a doubt."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vocal.text import names
from vocal.vocabulary import english, grammar, sounds
from vocal.vocabulary.heard import Edit, Phrase, Transcript
from vocal.vocabulary.index import Name
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.shell import tools

Doubts = dict[str, list[str]]
"""Words that stay as they were heard, each with the names that they may have been."""
_NEAR = 0.78
"""The likeness from which a name is worth the agent's attention."""
_NEAR_TERM = 0.65
"""The same for one of the user's few terms, where what was heard is no word."""
_MOST_CANDIDATES = 3
_LONGEST_NEAR_WORDS = 6
_CLEAR_LEAD = 3
"""How many times more a spelling must be used than another, to be the one that is meant."""


class _Match(NamedTuple):
    phrase: Phrase
    names: list[Name]
    is_sure: bool
    likeness: float = 1.0

    @property
    def merit(self) -> float:
        """Letters explained, less a price for each that was misheard."""
        return len(self.phrase.key) * (1 - 3 * (1 - self.likeness)) + 0.5 * self.is_sure


def find(text: str, lexicon: Lexicon) -> tuple[list[Edit], Doubts]:
    matches = filter(None, (_match(phrase, lexicon) for phrase in Transcript(text).phrases()))
    taken: set[int] = set()
    edits: list[Edit] = []
    doubts: Doubts = {}
    for match in sorted(matches, key=lambda match: -match.merit):
        if taken.isdisjoint(words := range(match.phrase.first, match.phrase.stop)):
            taken.update(words)
            if match.is_sure:
                edits.append(_with_owner(match.phrase, match.names[0], lexicon))
            else:
                candidates = dict.fromkeys(name.text for name in match.names)
                doubts[match.phrase.written] = [*candidates][:_MOST_CANDIDATES]
    return edits, doubts


def _with_owner(phrase: Phrase, name: Name, lexicon: Lexicon) -> Edit:
    """The name with "tests slash" or "self dot" joined to it, if all that leads to it is known."""
    link, sign, kind = ("slash", "/", "folder") if name.kind == "file" else ("dot", ".", "module")
    first, written = phrase.first, name.text
    while phrase.transcript.beside(first, -1) == link:
        word = phrase.transcript.beside(first, -2)
        found = (one for key in (word, *tools.written_as(word)) for one in lexicon.spelled(key))
        # A plain word before a dot may as well be a class or a variable, whose spelling is not known.
        is_sure = kind == "folder" or not english.is_word(word)
        known = [
            one.text
            for one in found
            if one.kind == kind and is_sure and (kind == "folder" or "_" not in one.text)
        ]
        known += [word] * (word in ("self", "this"))
        if not known:
            return (*phrase.span, name.text)
        first, written = first - 2, known[0] + sign + written
    return phrase.transcript.found[first].start(), phrase.span[1], written


def _match(phrase: Phrase, lexicon: Lexicon) -> _Match | None:
    spelled = [name for key in phrase.keys for name in lexicon.spelled(key)]
    if as_written := [name for name in spelled if name.text == phrase.written]:
        is_name = as_written[0].text in lexicon.own or _is_several_words(as_written[0])
        return _Match(phrase, as_written, True) if is_name else _term(phrase, lexicon)
    # One word of English is never two: "visitor" is not visit_or.
    if phrase.stop - phrase.first == 1 and english.is_word(phrase.written):
        return _term(phrase, lexicon)
    found = [name for name in spelled if _is_several_words(name)]
    if meant := [name for name in found if _is_meant(phrase, name, lexicon)]:
        return _chosen(phrase, meant, lexicon)
    slot = grammar.slot_of(phrase) if found else ""
    if slot == "code" or (slot and not grammar.is_plain_english(phrase)):
        return _Match(phrase, found, False)
    return _term(phrase, lexicon) or (None if found else _near(phrase, lexicon))


def _is_several_words(name: Name) -> bool:
    if name.kind in ("word", "folder", "tool"):
        return False
    if name.kind == "file":
        return "." in name.text
    return len(names.parts(name.text)) > 1 and " " not in name.text


def _is_meant(phrase: Phrase, name: Name, lexicon: Lexicon) -> bool:
    if not phrase.may_be(name.text):
        return False
    if name.kind == "file":
        # "Please test config.py" is not about test_config.py.
        rest = phrase.key.removeprefix(phrase.words[0])
        is_order = grammar.opens_as_order(phrase) and rest != phrase.key and lexicon.spelled(rest)
        return not is_order and "," not in phrase.written
    is_own = name.text in lexicon.own
    if is_own and _is_no_english(phrase):
        return True
    return grammar.names_it(phrase, name, is_topic=is_own or lexicon.is_topic(name))


def _is_no_english(phrase: Phrase) -> bool:
    """Whether nothing says that these are ordinary words."""
    if "," in phrase.written or grammar.reads_as_verb(phrase):
        return False
    is_plain = all(map(english.is_word, phrase.words))
    return not is_plain or not (
        grammar.SMALL_WORDS.intersection(phrase.words) or english.is_phrase(phrase.words)
    )


def _chosen(phrase: Phrase, meant: list[Name], lexicon: Lexicon, likeness: float = 1.0) -> _Match:
    """Of several spellings, the one that fits its place, was just mentioned or is much the most used."""
    is_private = phrase.written.lower().startswith(("underscore", "_"))

    def rank(name: Name) -> tuple[bool, bool, bool]:
        return grammar.fits(phrase, name), name.text.startswith("_") == is_private, lexicon.is_topic(name)

    best, *others = ranked = sorted(meant, key=lambda name: (rank(name), name.weight), reverse=True)
    rivals = [one for one in others if one.text != best.text and rank(one) == rank(best)]
    is_sure = not rivals or best.weight >= _CLEAR_LEAD * rivals[0].weight
    return _Match(phrase, ranked, is_sure, likeness)


def _is_other_spelling(phrase: Phrase, name: str) -> bool:
    """A word in place of the name's own must sound just the same: "get last" is not get_list."""
    heard, parts = ([part.lower() for part in names.parts(one)] for one in (phrase.spoken, name))
    swapped = zip(heard, parts, strict=True) if len(heard) == len(parts) else ()
    is_word_swapped = any(english.is_word(one) and not sounds.is_same(one, own) for one, own in swapped)
    return sounds.is_alike(phrase.spoken, name) and not is_word_swapped


def _near(phrase: Phrase, lexicon: Lexicon) -> _Match | None:
    """A name of the project that was not heard letter for letter."""
    is_short = len(phrase.key) >= 6 and len(phrase.words) <= _LONGEST_NEAR_WORDS
    if not is_short or not grammar.is_place_of_name(phrase) or grammar.is_coined(phrase):
        return None
    near = [
        (likeness, name)
        for likeness, name in lexicon.sounding(phrase.spoken, _NEAR)
        if _is_several_words(name)
        and _fixed_parts(sounds.key(name.text)) == _fixed_parts(phrase.key)
        and _is_meant(phrase, name, lexicon)
    ]
    if same := [name for _, name in near if _is_other_spelling(phrase, name.text)]:
        return _chosen(phrase, same, lexicon, 0.99)
    near = [pair for pair in near if not _differs_by_a_word(phrase, pair[1])]
    if not near or grammar.is_plain_english(phrase):
        return None
    return _Match(phrase, [name for _, name in near], False, near[0][0])


def _differs_by_a_word(phrase: Phrase, name: Name) -> bool:
    """Then nothing was misheard: "load users" is neither load_user nor load_user_data."""
    key = sounds.key(name.text)
    return key in phrase.key or (
        phrase.key.removesuffix("s") in key and all(map(english.is_word, phrase.words))
    )


def _fixed_parts(key: str) -> list[str]:
    """Numbers and extensions tell apart names that sound much the same."""
    return re.findall(r"\d+|\.\w+$", key)


def _terms(phrase: Phrase, lexicon: Lexicon) -> Iterator[_Match]:
    """The user's own words and the names of tools, which no grammar marks as code."""
    is_word = len(phrase.words) == 1 and english.is_word(phrase.written)
    is_plain = all(map(english.is_word, phrase.words))
    if tool := tools.called(phrase.spoken):
        is_odd = not is_word and _is_no_english(phrase)
        is_used = any(name.kind == "tool" for name in lexicon.spelled(sounds.key(tool)))
        if tool != phrase.key and grammar.may_be_tool(phrase) and (is_used or is_odd):
            yield _Match(phrase, [Name(tool, "tool")], True)
    for likeness, term in sounds.like(phrase.spoken, lexicon.plain_terms, _NEAR if is_plain else _NEAR_TERM):
        if sounds.key(term) == phrase.key and len(phrase.words) == 1:
            yield _Match(phrase, [Name(phrase.written if is_word else term, "word")], True)
        elif not is_word and _is_other_spelling(phrase, term) and _is_no_english(phrase):
            yield _Match(phrase, [Name(term, "word")], True, max(likeness, 0.99))
        elif grammar.SMALL_WORDS.isdisjoint([phrase.words[0], phrase.words[-1]]):
            yield _Match(phrase, [Name(term, "word")], False, likeness)


def _term(phrase: Phrase, lexicon: Lexicon) -> _Match | None:
    has_no_sign = len(phrase.words) == phrase.stop - phrase.first
    return next(_terms(phrase, lexicon), None) if has_no_sign and len(phrase.words) <= 3 else None
