"""Words that are spelt out, by letters or the NATO alphabet, and names whose case is dictated."""

import re
from collections.abc import Iterator

from vocal.text import names
from vocal.vocabulary import grammar, sounds
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.shell import tools

Edit = tuple[int, int, str]
"""A span of the text, and what to write in its place."""
_NATO = (
    "alpha|alfa|bravo|charlie|delta|echo|foxtrot|golf|hotel|india|juliett?e?|kilo|lima|"
    "mike|november|oscar|papa|quebec|romeo|sierra|tango|uniform|victor|whiske?y|x-?ray|yankee|zulu"
)
_LEAST_NATO_LIKENESS = 0.4
_SIGNS = {"underscore": "_", "dash": "-", "hyphen": "-", "dot": "."}
_LETTER = rf"(?:(?:capital|double) )?(?:(?:{_NATO})|[a-z](?: (?:as in|for) (?:{_NATO}))?)(?![\w'’])"
_ITEM = rf"(?:{_LETTER}|(?:{'|'.join(_SIGNS)}|\d+|(?-i:[A-Z]{{2,}}))\b)"
_BETWEEN = r"(?:[,.]? |[-.,])"
_RUN = re.compile(rf"(?<![\w'’-]){_ITEM}(?:{_BETWEEN}{_ITEM}){{0,60}}", re.IGNORECASE)
CUE = r"(?:(?:(?:that|it)['’]s |(?:that|it|which) is )?spel(?:led|t)(?: as)?|that['’]s|that is|that says)"
_CUED = re.compile(rf"[,.;:]? ?\(?\b({CUE})[,:]? $", re.IGNORECASE)
_STYLE = re.compile(
    r"\b(?:(camel|snake|pascal|kebab|constant)[ -]?case|all[ -]?(caps))(?:[,:]? |-|(?-i:(?=[A-Z])))",
    re.IGNORECASE,
)
_ABOUT_STYLE = frozenset(
    [
        "the",
        "a",
        "use",
        "uses",
        "using",
        "prefer",
        "in",
        "is",
        "are",
        "be",
        "not",
        "or",
        "than",
        "of",
        "from",
        "like",
    ]
)
_NOT_A_NAME = frozenset(
    [
        "names",
        "naming",
        "everywhere",
        "throughout",
        "convention",
        "style",
        "variables",
        "keys",
        "identifiers",
        "here",
        "version",
        "text",
        "letters",
    ]
)
_BEFORE_PEOPLE = frozenset(["add", "ask", "tell", "ping", "thank", "credit", "invite", "assign", "by"])
_COINED = re.compile(
    r"\b(?:called|named|call it|name it|rename \S+(?: \S+){0,4} to) ((?:\w+ ){0,4}\w+)"
    r",? in (?:(camel|snake|pascal|kebab|constant)[ -]?case|all[ -]?(caps))\b",
    re.IGNORECASE,
)


def _letters(run: str) -> str:
    spelt = ""
    for item in re.findall(_ITEM, run, re.IGNORECASE):
        first, *rest = item.lower().split()
        if first in ("capital", "double"):
            spelt += rest[0][0].upper() if first == "capital" else rest[0][0] * 2
        else:
            spelt += _SIGNS.get(first) or (first[0] if re.fullmatch(_NATO, first) else first)
    return spelt


def _spelt_word(before: str, spelt: str, least: float) -> re.Match[str] | None:
    """The last words of `before`, as many as sound most like what was spelt."""
    tails = (re.search(rf"(?<![\w'’-])[\w'’-]+(?: [\w'’-]+){{{more}}}$", before[-200:]) for more in range(4))
    rated = [(sounds.likeness(sounds.key(tail[0]), sounds.key(spelt)), tail) for tail in tails if tail]
    # A longer tail must be clearly closer, since what it takes is lost.
    likeness, tail = max(rated, key=lambda pair: pair[0] - 0.1 * pair[1][0].count(" "), default=(0, None))
    return tail if tail and likeness >= (0.5 if " " in tail[0] else least) else None


def _is_someone(heard: str, spelt: str, lead: str, lexicon: Lexicon) -> bool:
    """A recogniser that does not know a person's name may write it in lower case."""
    earlier = lead.removesuffix(heard).lower().split()
    is_code = (
        lexicon.spelled(sounds.key(spelt)) or spelt in tools.names() or grammar.CUES.intersection(earlier)
    )
    return heard != spelt and not is_code and not _BEFORE_PEOPLE.isdisjoint(earlier[-1:])


def _run_edit(text: str, run: re.Match[str], lexicon: Lexicon) -> Edit | None:
    items = re.findall(_ITEM, run[0], re.IGNORECASE)
    spelt, before = _letters(run[0]), text[: run.start()][-300:]
    cue = _CUED.search(before)
    says_spelt = bool(cue and "spel" in cue[1].lower())
    singles = sum(bool(re.fullmatch(_LETTER, item, re.IGNORECASE)) for item in items)
    if (
        len(spelt) < 3
        or not spelt[-1].isalnum()
        or (singles < 2 and not cue)
        or not spelt.strip("_")[:1].isalpha()
    ):
        return None
    lead = before[: cue.start()] if cue else before.rstrip(",:( ")
    if cue and cue[1].endswith("says") and re.search(r"\b[Ss]\w+$", lead) and spelt[0] != "s":
        spelt = "s" + spelt  # "That's S" sounds just like "that says".
    least = 0.2 if says_spelt and singles > 1 else 0.3 if cue and singles > 3 else 0.55
    if (word := _spelt_word(lead, spelt, least)) and word[0].lower() not in grammar.SMALL_WORDS:
        start = run.start() - len(before) + len(lead) - len(word[0])
        if word[0].isupper() and len(word[0]) > 1 and singles < 2:
            return None
        is_proper = word[0][0].isupper() or _is_someone(word[0], spelt, lead, lexicon)
        return (
            start,
            run.end(),
            spelt.capitalize() if is_proper and spelt.isalpha() and spelt.islower() else spelt,
        )
    known = [name.text for name in lexicon.spelled(sounds.key(spelt)) if name.kind != "word"]
    is_nato = len(re.findall(rf"\b(?:{_NATO})\b", run[0], re.IGNORECASE)) >= 3
    # "Options A, B, C" is no word.
    if singles > 1 and (says_spelt or is_nato or "_" in spelt or (known and singles > 3)):
        return (
            run.start(),
            run.end(),
            known[0] if known and spelt not in known and spelt.islower() and "_" not in spelt else spelt,
        )
    return None


def _styled(style: str, words: list[str]) -> str:
    parts = [part.lower() for word in words if word.lower() != "underscore" for part in names.parts(word)]
    if style in ("camel", "pascal"):
        joined = "".join(map(str.capitalize, parts))
        return joined if style == "pascal" else joined[:1].lower() + joined[1:]
    joined = ("-" if style == "kebab" else "_").join(parts)
    return joined.upper() if style in ("caps", "constant") else joined


def _style_edit(text: str, found: re.Match[str]) -> Edit | None:
    previous = re.search(r"(\w+) $", text[: found.start()][-40:])
    following = re.match(r"[\w-]+(?: [\w-]+){0,6}", text[found.end() :])
    if not following or (previous and previous[1].lower() in _ABOUT_STYLE):
        return None
    words: list[str] = []
    for word in following[0].split():
        is_inside = word.lower() in (("is", "has") if not words else ("by", "of"))
        if (
            word.lower() in grammar.SMALL_WORDS | grammar.FINITE | {"which", "equal", "equals", "set"}
            and not is_inside
            and (words or word.lower() != "set")
        ):
            break
        words.append(word)
    while words and words[-1].lower() in grammar.SMALL_WORDS:
        words.pop()
    style = (found[1] or found[2]).lower()
    is_remark = bool(words) and words[0].lower() in ("is", "has") and not previous
    if (
        len(names.parts(" ".join(words))) < (1 if style == "caps" else 2)
        or words[0].lower() in _NOT_A_NAME
        or is_remark
    ):
        return None
    return found.start(), found.end() + len(" ".join(words)), _styled(style, words)


def edits(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    for found in _COINED.finditer(text):
        yield found.start(1), found.end(), _styled((found[2] or found[3]).lower(), found[1].split())
    yield from filter(None, (_style_edit(text, found) for found in _STYLE.finditer(text)))
    yield from filter(None, (_run_edit(text, run, lexicon) for run in _RUN.finditer(text)))


def spelt_words(text: str) -> Iterator[Edit]:
    """Each run of three letters or more, whether or not it mends a word."""
    for run in _RUN.finditer(text):
        start, items = run.start(), list(re.finditer(_ITEM, run[0], re.IGNORECASE))
        # A word in capitals that is about to be spelt is not part of its own spelling.
        if len(items) > 3 and items[0][0].isupper() and len(items[0][0]) > 2 and len(items[1][0]) == 1:
            start, items = start + items[1].start(), items[1:]
        singles = sum(bool(re.fullmatch(_LETTER, item[0], re.IGNORECASE)) for item in items)
        spelt = _letters(text[start : run.end()])
        is_cued = re.search(r"(?i)\bspel(led|t)\W+$", text[:start][-20:])
        if (singles >= 3 or is_cued) and len(spelt) >= 3 and spelt[0].isalpha() and spelt[-1].isalnum():
            yield start, run.end(), spelt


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
