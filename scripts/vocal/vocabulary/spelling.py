"""Words that are spelt out, by letters or the NATO alphabet, and names whose case is dictated.

The words around them stay, "spelled" and "camel case" too: they tell the reader how sure the spelling is.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from vocal.text import names
from vocal.vocabulary import grammar, sounds
from vocal.vocabulary.heard import Edit
from vocal.vocabulary.lexicon import Lexicon

_NATO = (
    "alpha|alfa|bravo|charlie|delta|echo|foxtrot|golf|hotel|india|juliett?e?|kilo|lima|"
    "mike|november|oscar|papa|quebec|romeo|sierra|tango|uniform|victor|whiske?y|x-?ray|yankee|zulu"
)
_LEAST_NATO_LIKENESS = 0.4
_LEAST_LIKENESS = 0.45
"""Of a spelt word to what was heard for it."""
_LEAST_LIKENESS_BESIDE = 0.2
"""The same for the word just before. People spell the names that are not written as they sound."""
_SIGNS = {"underscore": "_", "dash": "-", "hyphen": "-", "dot": "."}
_LETTER = rf"(?:(?:capital|double) )?(?:(?:{_NATO})|ze[de]|[a-z](?: (?:as in|for) (?:{_NATO}))?)(?![\w'’])"
_ITEM = rf"(?:{_LETTER}|(?:{'|'.join(_SIGNS)}|\d+|(?-i:[A-Z]{{2,}}))\b)"
_BETWEEN = r"(?:[,.]? |[-.,])"
_RUN = re.compile(rf"(?<![\w'’-]){_ITEM}(?:{_BETWEEN}{_ITEM}){{0,60}}", re.IGNORECASE)
CUE = r"(?:(?:(?:that|it)['’]s |(?:that|it|which) is )?spel(?:led|t)(?: as)?|that['’]s|that is)"
_SAYS_SPELT = re.compile(r"\bspel(?:l|led|t)(?: it| as| that)?\W+$", re.IGNORECASE)
_NAMING = r"\b(?:called|named|(?:call|name) it|rename \S+(?: \S+){0,4} to)"
_CASE = r"(?:(?P<case>camel|snake|pascal|kebab|constant)[ -]?case|all[ -]?caps)"
_CASE_FIRST = re.compile(
    rf"(?:{_NAMING} |^\W*(?:add )?){_CASE},? (?P<name>\w+(?: \w+){{0,6}})", re.IGNORECASE
)
_CASE_LAST = re.compile(rf"{_NAMING} (?P<name>(?:\w+ ){{0,4}}\w+),? in {_CASE}\b", re.IGNORECASE)
_AFTER_NAME = (grammar.SMALL_WORDS | grammar.FINITE | {"which", "equal", "equals"}) - {"by", "of"}


def _letters(items: list[re.Match[str]]) -> str:
    spelt = ""
    for item in items:
        first, *rest = item[0].lower().split()
        if first in ("capital", "double"):
            spelt += rest[0][0].upper() if first == "capital" else rest[0][0] * 2
        else:
            spelt += _SIGNS.get(first) or (first[0] if re.fullmatch(f"{_NATO}|ze[de]", first) else first)
    return spelt


def spelt_words(text: str) -> Iterator[Edit]:
    """Each run of three letters or more, whether or not it is a word."""
    for run in _RUN.finditer(text):
        items = list(re.compile(_ITEM, re.IGNORECASE).finditer(text, *run.span()))
        # A word in capitals that is about to be spelt is not part of its own spelling.
        if len(items) > 3 and items[0][0].isupper() and len(items[0][0]) > 2 and len(items[1][0]) == 1:
            del items[0]
        # Nor is the "I" of "I think".
        following = re.match(r" ([a-z]+)", text[run.end() : run.end() + 30])
        if items[-1][0] in ("I", "a") and following and following[1] not in grammar.JOINING:
            del items[-1]
        spelt = _letters(items)
        singles = sum(bool(re.fullmatch(_LETTER, item[0], re.IGNORECASE)) for item in items)
        is_cued = singles and _SAYS_SPELT.search(text[max(0, run.start() - 30) : run.start()])
        if (singles >= 3 or is_cued) and re.fullmatch(r"_*[A-Za-z].+[A-Za-z\d]", spelt):
            yield items[0].start(), items[-1].end(), spelt


def heard_as(term: str, text: str, least: float = _LEAST_LIKENESS) -> str:
    """The words of `text` that sound most like `term`, if any do."""
    found = list(re.finditer(r"\w+(?:['’.-]\w+)*", text))
    spans = (
        text[first.start() : last.end()] for at, first in enumerate(found) for last in found[at : at + 3]
    )
    likeness, heard = max(((sounds.likeness(span, term), span) for span in spans), default=(0, ""))
    return heard if likeness >= least else ""


def cased(spelt: str, heard: str) -> str:
    """Letters are said without their case, so the word that they spell lends its own."""
    return spelt.capitalize() if spelt.islower() and spelt.isalpha() and heard[:1].isupper() else spelt


def is_announced(before: str) -> bool:
    return bool(_SAYS_SPELT.search(before[-30:]))


def _as_known(spelt: str, lexicon: Lexicon) -> str:
    known = (name.text for name in lexicon.spelled(sounds.key(spelt)) if name.kind != "word")
    return next((name for name in known if name.lower() == spelt), "")


def _announced(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    for start, end, spelt in spelt_words(text):
        before = text[max(0, start - 60) : start]
        # "That's S" sounds just like "that says".
        if says := re.search(r"(\w+)\W+[Tt]hat( says )$", before):
            if sounds.likeness(says[1], f"s{spelt}") > sounds.likeness(says[1], spelt):
                yield start - len(says[2]), end, "'s " + cased(f"s{spelt}", says[1])
            continue
        cue = re.search(rf"(?i)\W*\b{CUE}\W+$", before)
        beside = "".join(before[: cue.start()].split()[-1:]) if cue else ""
        heard = heard_as(spelt, beside, _LEAST_LIKENESS_BESIDE)
        is_named = re.search(rf"(?i){_NAMING} $", before) and "," not in text[start:end]
        if is_named or heard or is_announced(before) or "_" in spelt:
            yield start, end, _as_known(spelt, lexicon) or cased(spelt, heard)


def unannounced(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    """Letters that make a word by themselves. "A, B, C" makes none, and "Mike, Oscar, Victor" are people."""
    for start, end, spelt in spelt_words(text):
        # A word between "spelled" and the letters was a letter too, and the rest would be half a word.
        is_whole = not re.search(r"(?i)\bspel(l|ls|led|t) ", text[max(0, start - 60) : start])
        known = _as_known(spelt, lexicon)
        if is_whole and len(spelt) > 3 and (known or names.is_pronounceable(spelt.lower())):
            yield start, end, known or (spelt.upper() if text[start:end].isupper() else spelt)


def _styled(style: str, words: list[str]) -> str:
    parts = [part.lower() for word in words if word.lower() != "underscore" for part in names.parts(word)]
    if style in ("camel", "pascal"):
        joined = "".join(map(str.capitalize, parts))
        return joined if style == "pascal" else joined[:1].lower() + joined[1:]
    joined = ("-" if style == "kebab" else "_").join(parts)
    return joined.upper() if style in ("caps", "constant") else joined


def _names_styled(text: str) -> Iterator[Edit]:
    for found in (*_CASE_FIRST.finditer(text), *_CASE_LAST.finditer(text)):
        words = found["name"].split()
        if found.re is _CASE_FIRST:
            is_named = re.match(rf"(?i){_NAMING}", found[0])
            opening = words[:1] if is_named and words[0].lower() in ("is", "has") else []
            words = [
                *opening,
                *takewhile(lambda word: word.lower() not in _AFTER_NAME, words[len(opening) :]),
            ]
            # "Snake case names are better" speaks of the style.
            if not is_named and grammar.FINITE.intersection(found["name"].split()):
                continue
        if words and words[-1].lower() not in grammar.SMALL_WORDS:
            start, style = found.start("name"), (found["case"] or "caps").lower()
            if styled := _styled(style, words):
                yield start, start + len(" ".join(words)), styled


def edits(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    yield from _names_styled(text)
    yield from _announced(text, lexicon)


def with_alphabet_mended(text: str) -> str:
    """Where all that follows "spelt" is in the NATO alphabet, each word is the one of the 26 most like it."""
    if not (cue := re.search(r"(?i)\bspel(?:led|t)\b", text)):
        return text
    said = re.findall(r"[a-z-]+", text[cue.end() :].lower())
    alphabet = _NATO.replace("?", "").replace("-", "").split("|")
    nearest = [max((sounds.likeness(sounds.key(word), one), one) for one in alphabet) for word in said]
    rates = sorted(rate for rate, _ in nearest)
    if len(said) < 3 or rates[-2] < 1 or rates[0] < _LEAST_NATO_LIKENESS:
        return text
    return f"{text[: cue.end()]} {' '.join(word for _, word in nearest)}."
