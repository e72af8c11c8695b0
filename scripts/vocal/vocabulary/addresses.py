"""Mail addresses, web addresses and paths, as they would be typed.

Each needs something that prose does not have: a top-level domain, a scheme, or a root and two folders.
"""

import re
from collections.abc import Iterator

from vocal.text.tables import table
from vocal.vocabulary import english, grammar, heard
from vocal.vocabulary.heard import Edit

_SIGNS = {"dot": ".", "slash": "/", "dash": "-", "hyphen": "-", "underscore": "_", "colon": ":", "plus": "+"}
_SIGNS |= {"at": "@", "tilde": "~"}
_GAP = r"(?:[,.]? |[.-])"
_PART = rf"(?!(?:{'|'.join(_SIGNS)})\b)[a-z0-9]++"


def _sign(written: str, said: str) -> str:
    return rf"(?:[{written}]|{_GAP}(?:{said}){_GAP})"


_DOT, _SLASH = _sign(".", "dot"), _sign("/", "(?:forward )?slash")
_NAME = rf"{_PART}(?:{_sign('_-', 'dash|hyphen|underscore')}{_PART}){{0,8}}"
_DOTTED = rf"{_NAME}(?:{_DOT}{_NAME}){{0,8}}"
_DOMAINS = "com|org|net|edu|gov|io|dev|ai|app|co|info|uk|de|fr|eu|ca|au|nl|ch|jp|xyz"
# These two also name modules, in whose names more words follow.
_DOMAINS += r"|(?:internal|local)(?! (?!colon|slash))"
_HOST = rf"(?:{_NAME}{_DOT}){{1,6}}(?:{_DOMAINS})\b"
_PORT = rf"(?:{_sign(':', 'colon')}\d{{2,5}}\b)"
_ROUTE = rf"(?:{_SLASH}{_DOTTED})"
_TWO_SLASHES = rf"(?:// ?|(?:slash{_GAP}slash|double slash){_GAP})"
_SCHEME = rf"(?:https?|ftp|ssh|wss?)(?::|{_GAP}colon){_GAP}?{_TWO_SLASHES}"
_START = r"(?<![\w@/.'’-])"
_MAIL = re.compile(
    rf"{_START}(?P<user>{_DOTTED}(?:{_sign('+', 'plus')}{_PART})?)"
    rf"{_sign('@', 'at')}(?P<host>{_HOST})(?!{_SLASH})",
    re.IGNORECASE,
)
_WEB = re.compile(
    rf"{_START}(?:{_SCHEME}{_DOTTED}|{_HOST}|localhost(?={_PORT})){_PORT}?{_ROUTE}{{0,12}}", re.IGNORECASE
)
_PATH = re.compile(
    rf"{_START}(?P<root>(?:tilde|dot|dot{_GAP}dot){_GAP})?slash{_GAP}(?:dot{_GAP})?{_DOTTED}{_ROUTE}{{1,12}}",
    re.IGNORECASE,
)
_ABOUT_MAIL = re.compile(
    r"\b(e-?mail|mail|address|cc|send|write to|contact|invite|forward|author)\b", re.IGNORECASE
)
_MAIL_HOSTS = re.compile(r"gmail|outlook|yahoo|hotmail|icloud", re.IGNORECASE)
_FILE = re.compile(rf"{_START}(\w+) dot (\w+)(?![\w'’-]| dot )")
_NO_USER = grammar.SMALL_WORDS | grammar.VERBS | {"me", "us", "him", "her", "them", "look", "mail", "email"}
_BEFORE_PATH = (grammar.SMALL_WORDS - {"a", "the", "and", "or"}) | grammar.VERBS | {"under", "cd", "edit"}


def _typed(said: str) -> str:
    text = re.sub(r"(?i)double slash", "slash slash", re.sub(r"(?i)forward slash", "slash", said))
    pieces = re.split(rf"(?i){_GAP}?\b({'|'.join(_SIGNS)})\b{_GAP}?", text)
    return (
        "".join(_SIGNS[piece.lower()] if at % 2 else piece for at, piece in enumerate(pieces))
        .replace(" ", "")
        .lower()
    )


def _is_mail(found: re.Match[str]) -> bool:
    """ "The docs at example.com" is a place. Mail must be the subject, or this all that was said."""
    user, before = _typed(found["user"]), found.string[: found.start()][-80:]
    if "@" in found[0]:
        return True
    if user in _NO_USER or (
        "." in user and user.rpartition(".")[2] in table("developer-terms")["extensions"]
    ):
        return False
    is_about_mail = _ABOUT_MAIL.search(before) or _MAIL_HOSTS.match(found["host"])
    is_all = not before.strip() and not re.search(r"\w", found.string[found.end() :])
    if not user.isalpha():
        return bool(is_about_mail or is_all)
    return bool(
        is_about_mail and re.search(r"(?i)(^|\b(is|to|as|cc|invite|e-?mail|it's|use|and),? )$", before)
    )


def edits(text: str) -> Iterator[Edit]:
    found = [mail for mail in _MAIL.finditer(text) if _is_mail(mail)]
    # "The dot com boom" and "a dot net project" name no host.
    found += [
        web for web in _WEB.finditer(text) if re.split(r"[ ,]", web[0].lower())[0] not in grammar.SMALL_WORDS
    ]
    for path in _PATH.finditer(text):
        before = re.findall(r"\w+", text[: path.start()][-40:].lower())[-1:]
        if path["root"] or _BEFORE_PATH.issuperset(before):
            found.append(path)
    done = 0
    for one in sorted(found, key=lambda one: (one.start(), -one.end())):
        if one.start() >= done and (typed := _typed(one[0])) != one[0].lower():
            # The sentence's full stop would read as part of a bare address.
            yield one.start(), one.end() + (one.start() == 0 and text[one.end() :] == "."), typed
            done = one.end()


def files(text: str) -> Iterator[Edit]:
    """A file that the project does not have, known by its extension."""
    for found in _FILE.finditer(text):
        known = heard.extensions(found[2].lower())
        # Of "dot text" and "dot log", only a file that exists shows that it is no attribute.
        is_extension = known and (known[0] in ("py", "pdf", "json") or not english.is_common(found[2]))
        # Beside any other word, the name may have begun earlier or may go on.
        before = text[: found.start()][-40:].lower().split()
        after = re.findall(r"^ (\w+)", text[found.end() :][:40].lower())
        is_whole = len(before) < 2 or before[-1] in grammar.SMALL_WORDS
        is_whole = is_whole and (grammar.SMALL_WORDS | grammar.FINITE | {"file"}).issuperset(after)
        if is_extension and is_whole and found[1].lower() not in grammar.SMALL_WORDS | grammar.VERBS:
            yield found.start(), found.end(), f"{found[1]}.{known[0]}"
