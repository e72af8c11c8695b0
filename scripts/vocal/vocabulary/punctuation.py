"""Punctuation that is dictated. A mark that is only spoken of, as in "add a comma", stays a word."""

import re
from collections.abc import Iterator

from vocal.vocabulary import grammar
from vocal.vocabulary.heard import Edit

_PAREN = r"paren(?:s|thesis|theses)?"
_MARKS = {
    rf"(?:open|left)[ -]{_PAREN}": " (",
    rf"(?:close|closed|right)[ -]{_PAREN}": ") ",
    r"(?:open|left)[ -](?:square )?bracket": " [",
    r"(?:close|closed|right)[ -](?:square )?bracket": "] ",
    r"open[ -]quotes?": ' "',
    r"(?:close|end)[ -]quotes?": '" ',
    r"new paragraph": "\n\n",
    r"new ?line": "\n",
    r"semi-?colon": "; ",
    r"colon": ": ",
    r"comma": ", ",
    r"full stop": ". ",
    r"question mark": "? ",
    r"exclamation (?:mark|point)": "! ",
    r"hash(?:tag)?(?=,? \d)": " #",
}
SAID = "|".join(_MARKS)
# Whisper puts its own marks around a spoken one, where the speaker paused.
_SPOKEN = re.compile(
    rf"(?P<lead>[,.]?) ?(?<![\w'’/.-])(?:{'|'.join(f'({said})' for said in _MARKS)})"
    r"(?![\w'’/-]|\.\w)(?P<trail>[,.:]?) ?",
    re.IGNORECASE,
)


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_BEFORE_MENTION = (grammar.SMALL_WORDS - _set("it you there again now please instead")) | _set(
    "no one another missing trailing leading extra stray final first last second single double oxford serial "
    "unmatched unexpected expected use uses using add insert remove replace say said word says type split "
    "commit git per whole brand"
)
_AFTER_MENTION = _set(
    "separated delimited character characters operator operators syntax sign symbol key cancer splice "
    "is was of instead after before between at or"
)


def _is_meant(found: re.Match[str]) -> bool:
    before = re.search(r"([\w']+)$", found.string[: found.start()][-40:])
    after = re.match(r"\w+", found.string[found.end() :])
    is_named = before and not found["lead"] and before[1].lower() in _BEFORE_MENTION
    return not is_named and not (after and not found["trail"] and after[0].lower() in _AFTER_MENTION)


def edits(text: str) -> Iterator[Edit]:
    marks = list(_MARKS.values())
    spoken = [
        (found, marks[[*map(bool, found.groups()[1:-1])].index(True)]) for found in _SPOKEN.finditer(text)
    ]
    said = {mark for _, mark in spoken}
    if not re.search(r"\w", _SPOKEN.sub("", text)):
        return  # "Comma" alone is an answer.
    for at, (found, mark) in enumerate(spoken):
        is_pair = any(
            mark in pair and said.issuperset(pair) for pair in ((" (", ") "), (" [", "] "), (' "', '" '))
        )
        follows_mark = at > 0 and spoken[at - 1][0].end() == found.start()
        if not (_is_meant(found) or is_pair) or (mark[0] in ",;:.?!" and not found.start()):
            continue
        if mark[0] == "\n" and found["lead"] == "." and not follows_mark:
            mark = f".{mark}"
        elif mark[0] in ')]"' and found["trail"] == ".":
            mark = f"{mark[0]}. "
        is_last = found.end() == len(text) or (
            at + 1 < len(spoken) and spoken[at + 1][0].start() == found.end()
        )
        mark = mark.rstrip(" ") if is_last else mark
        yield found.start(), found.end(), mark if found.start() else mark.lstrip(" ")
