"""A recogniser that starts an unusual name may run the words beside it into it: "OpenParseConfig.py"."""

import re

from vocal.text import names
from vocal.vocabulary import english, grammar, heard, sounds
from vocal.vocabulary.lexicon import Lexicon
from vocal.vocabulary.shell import tools

_GLUED = re.compile(r"\b[A-Za-z]++(?:-[A-Za-z]++)*+(?:\.[a-z]+)?\b")


def apart(text: str, lexicon: Lexicon) -> str:
    """Only spaces and capitals change, and only around a name that exists."""

    def parted(found: re.Match[str]) -> str:
        glued = found[0]
        if english.is_word(glued) or lexicon.spelled(sounds.key(glued)):
            return glued
        following = heard.Transcript(text[found.end() : found.end() + 60]).words[:5]
        return _after_verb(glued, following, lexicon) or _at_capitals(glued, lexicon)

    return _GLUED.sub(parted, text)


def _after_verb(glued: str, following: list[str], lexicon: Lexicon) -> str:
    if not (found := re.fullmatch(r"(?i)(open|run|try)([a-z].+)", glued)):
        return ""
    verb, rest = found.groups()

    def is_file(word: str) -> bool:
        said = heard.Transcript(" ".join([word, *following]))
        ways = [heard.Phrase(said, 0, last + 1) for last in range(len(said.words))]
        found = [name for way in ways for key in way.keys if "." in key for name in lexicon.spelled(key)]
        found += [name for way in ways if "." in way.spoken for _, name in lexicon.sounding(way.spoken, 1.0)]
        return any(name.kind == "file" for name in found)

    is_tool = rest.lower() in tools.names() and rest.lower() not in tools.english()
    is_name = is_file(rest) and not is_file(glued) if verb.lower() == "open" else is_tool
    return f"{verb} {rest}" if is_name else ""


def _at_capitals(glued: str, lexicon: Lexicon) -> str:
    stem, dot, extension = glued.partition(".")
    parts = names.parts(stem)
    if not 2 <= len(parts) <= 12:
        return glued
    spans = [(first, stop) for first in range(len(parts)) for stop in range(first + 1, len(parts) + 1)]
    for first, stop in sorted(spans, key=lambda span: span[0] - span[1]):
        inner = " ".join(parts[first:stop]) + (dot + extension if stop == len(parts) else "")
        before, after = ([part.lower() for part in side] for side in (parts[:first], parts[stop:]))
        kinds = {name.kind for name in lexicon.spelled(sounds.key(inner))}
        is_name = "file" in kinds if "." in inner else stop - first > 1 and "identifier" in kinds
        # Only words that join a sentence show that this is no new name, such as getUserByIdFast.
        if is_name and grammar.JOINING.issuperset(before[-1:] + after[:1]):
            return " ".join(
                [*before, inner if "." in inner else "".join(map(str.title, parts[first:stop])), *after]
            )
    return glued
