"""Finds the secrets that only what stands beside them gives away: a label, a tag or a user's name."""

import functools
import re
from collections.abc import Callable, Iterator

from vocal.text import names
from vocal.text.tables import table

IsRandom = Callable[[str, int], bool]
_LABELLED = re.compile(
    r"""(?P<label>
        (?P<password> pass[ -]?(?:word|phrase|code) | passwd | (?:seed|recovery)[ ]phrase
                    | (?<![a-z])(?:pwd?|(?<=_)pass|(?-i:PIN)) )
      | secret | token | credentials? | authorization | bearer | cookie
      | (?<![a-z])(?:auth|sig(?:nature)?(?==))
      | (?:(?:api|access|secret|private|signing|encryption|license|master|account)[ _-]?|(?<![a-z]))key
    ) (?: [_-](?:base|id|value|\d{1,2}) )? (?![a-z]) [*_`"'\]]{0,4}
    (?: (?P<assigned> (?:[ ](?:for|of)(?:[ ][\w.@-]{1,40}){1,3}?(?=:\s))?
                      [ \t]{0,20} (?::=|=>|[:=：]) (?:[*_]{1,3}(?=\s))? \s{0,20} )
      | (?P<stated> (?:[ ](?:for|of)(?:[ ]\S{1,40}){1,3}?)?
                    [ ](?:is|was|to|as|has[ ]been|will[ ]be)
                    (?:[ ](?:now|still|just))?(?:[ ](?:set|changed|reset)[ ]to)?:?\s{1,20} )
      | [ ]{1,20} )
    (?: (?:bearer|basic|token)[ ] )?
    (?=(?P<value> \*{0,2}(?P<quote>[`"'])[^\n]{1,200}?(?P=quote) | “[^\n”]{1,200}” | [^\s`]{1,200} ))""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME = r"[\w:.-]{0,40}?(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|(?:api|access|private)[_-]?key)"
_TAGGED = rf"""(?xi)<(?P<tag>{_NAME}|pin)(?:\s[^<>]{{0,200}})?>\s{{0,80}}+
        (?P<value><!\[CDATA\[[^\n]{{1,500}}?\]\]>|[^<>]{{1,500}}?)\s{{0,80}}</(?P=tag)>
      | \b(?:name|key)=["']{_NAME}["']\s{{1,80}}value=(?P<quote>["'])(?P<attribute>[^\n]{{1,500}}?)(?P=quote)
      | <key>{_NAME}</key>\s{{0,80}}<string>(?P<entry>[^<>]{{1,500}})"""
_PAIR = re.compile(
    r"(?<![^\s`\"'(=*])(?P<user>[A-Za-z][\w.@+-]{1,60}):(?P<value>[\w!#%^&*+?$-]{3,60}+)"
    r"(?:(?P<host>@[\w.-]+)|(?=[.,;:]?(?:[\s`\"')]|$)))"
)
_INTRODUCES_PAIR = re.compile(
    r"(?:\b(?:cred(?:ential)?s?|(?:log|sign)[ -]?in|auth|authenticat\w+|account|user:pass\w*)\b"
    r"(?:\W{1,4}(?:with|as|using|is|are))?|--user)\W{1,5}$",
    re.IGNORECASE,
)
_SETS = re.compile(r"\b(?:(?:re)?set|chang|updat|default)", re.IGNORECASE)
_REST_OF_WORD = re.compile(r"[^\s`]*")
_MORE_WORDS = re.compile(r"(?: [^\W_][\w'’!@#$%^&*+-]{0,40}+(?![=/(]|[.:]\S)){0,24}")
_REFERENCE = re.compile(
    r"\$\{?[A-Z_]+\}?|<[\w -]+>|[A-Z]+(?:_[A-Z]+)+|[a-z_][A-Za-z_.]*[(\[].*|[A-Z][a-z]+\[[a-z]+.*"
    r"|~?\.{0,2}/[a-z_./-]+|[a-z_/-]*\.[a-z]{2,4}"
)
_EXPRESSION = re.compile(
    r"[A-Za-z_]++(?:\??\.[A-Za-z_]++)*+\((?:\)|$)"
    r"|(?=[A-Za-z.?]*_|self\b|this\b)[A-Za-z_]++(?:\??\.[A-Za-z_]++)++[,;)]*$"
)
"""A call or an attribute, unquoted: code that fetches a secret, and not the secret."""
_MIXED = re.compile(r"[\d!@#$%^&*+]")
_ADJECTIVE_ENDINGS = ("ive", "ic", "al", "ing", "ent", "ant", "less", "ary", "ous")
_MARKS = "`\"'“”*_.,;:!?()"


def without_values(text: str, replacement: str, is_random: IsRandom) -> str:
    pieces, done = [], 0
    plain = re.sub("[\xa0\u2009\u202f]", " ", text)
    for start, end in sorted([*_tagged(plain), *_paired(plain), *_labelled(plain, replacement, is_random)]):
        if start >= done:
            pieces += [text[done:start], replacement]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


@functools.cache
def _words(kind: str) -> frozenset[str]:
    return frozenset(table("speech-secrets")[kind])


def _tagged(text: str) -> Iterator[tuple[int, int]]:
    for found in re.finditer(_TAGGED, text) if "<" in text else ():
        group = next(name for name in ("value", "attribute", "entry") if found[name])
        if not re.fullmatch(r"\$\{[\w.]+\}", found[group]):
            yield found.span(group)


def _paired(text: str) -> Iterator[tuple[int, int]]:
    """Tells admin:hunter2 from node:alpine3, test:unit and main.py:42."""
    for found in _PAIR.finditer(text):
        user, value = found["user"].lower(), found["value"].rstrip("*?")
        stem = value.rstrip("0123456789").lower()
        before = text[max(0, found.start() - 40) : found.start()]
        if stem in _words("tags") or _REFERENCE.fullmatch(value) or re.search(r"chown\b", before):
            continue
        is_account = user in _words("accounts") or "@" in user
        is_word_and_digits = re.fullmatch(r"[A-Za-z]{4,}(?:\d+[!#%^&*$]*|[!#%^&$]+\d+)", value)
        if (
            (is_account and (stem or len(value) > 5 or "@" not in user))
            or (found["host"] and user not in _words("schemes"))
            or (stem and _INTRODUCES_PAIR.search(before))
            or (is_word_and_digits and "." not in user and user not in _words("schemes"))
        ):
            yield found.start("value"), found.start("value") + len(value)


def _labelled(text: str, replacement: str, is_random: IsRandom) -> Iterator[tuple[int, int]]:
    end = 0
    for found in _LABELLED.finditer(text):
        start, value = found.start("value"), found["value"].strip(_MARKS)
        if start < end or not value or value == replacement or _REFERENCE.fullmatch(value):
            continue
        if _EXPRESSION.match(found["value"]):
            continue
        is_flag = bool(re.search(r"--[\w-]*$", text[max(0, found.start() - 20) : found.start()]))
        is_flag = is_flag and "`" not in found[0]
        is_quoted = bool(found["quote"]) or found["value"].startswith("“")
        more = [] if is_quoted or is_flag else _words_after(found)
        if found["password"]:
            length = 1 if is_quoted else _password_length(found, [value, *more], is_flag)
        else:
            length = int(_is_key(found, value, is_flag, is_quoted, is_random))
        if length and is_quoted:
            yield start, (end := found.end("value"))
        elif length and (rest := _REST_OF_WORD.match(text, found.end("value"))):
            secret = " ".join([text[start : rest.end()], *more[: length - 1]])
            yield start, (end := start + len(secret.rstrip(".,;)\"'")))


def _words_after(found: re.Match[str]) -> list[str]:
    """The rest of the clause. In `DB_PASSWORD=x make deploy` that is a command, and no part of the value."""
    is_variable = found["assigned"] == "=" and found["label"].isupper()
    more = _MORE_WORDS.match(found.string, found.end("value"))
    return more[0].split() if more and not is_variable and found["value"][-1] not in ".,;?)\"'" else []


def _is_ordinary(word: str) -> bool:
    """Whether it is a word that people use when they talk about a password."""
    word = word.lower().strip(_MARKS)
    forms = (word, word.removesuffix("s"), word.removesuffix("ly"), re.sub("^(?:in|un|re|non-?)", "", word))
    is_known = any(form in _words("links") or form in _words("ordinary") for form in forms)
    return is_known or bool(re.fullmatch(r"[a-z-]{2,}[^e]ed|[a-z]{3,}[ai]ble|\d\d?", word))


def _is_description(value: str) -> bool:
    """Such as "case-insensitive" or "base64-encoded". Other chains of words may be a passphrase."""
    parts = value.split("-")
    if not all(_is_ordinary(part) or names.is_pronounceable(part) for part in parts):
        return False
    return _is_ordinary(parts[-1]) or (len(parts) <= 2 and value.endswith(_ADJECTIVE_ENDINGS))


def _is_prose(words: list[str]) -> bool:
    """ "correct for this user" is prose, and "correct horse battery staple" is not."""
    return _is_ordinary(words[0]) and 2 * sum(map(_is_ordinary, words)) >= len(words) + (len(words) == 2)


def _password_length(found: re.Match[str], words: list[str], is_flag: bool) -> int:
    """How many of the `words` after a label are the password. None are, in "the password is required"."""
    links = [at for at, word in enumerate(words) if word.lower() in _words("links")]
    length = next((at for at in links if at and _is_prose(words[at:])), len(words))
    is_mixed = bool(_MIXED.search(words[0])) and not _is_ordinary(words[0])
    is_usual = length == 1 and words[0].lower() in _words("usual_passwords")
    if is_flag or "=" in (found["assigned"] or ""):
        return length
    if found["assigned"]:
        return 0 if _is_prose(words) and not is_usual else length
    # "Set the password to winter" gives it, and "send the password to Alice" does not.
    before = found.string[max(0, found.start() - 40) : found.start()]
    if not found["stated"] or (
        found["stated"].split()[-1] in ("to", "as") and not _SETS.search(before + found[0])
    ):
        return int(is_mixed and len(words[0]) >= 4)
    if is_mixed or is_usual:
        return length if not links or links[0] >= length else 1
    # After "is" most sentences are prose, so it takes a run of words that has no grammar in it.
    run = words[: links[0]] if links else words
    if not run or _is_prose(run) or (len(run) < 3 and _is_ordinary(run[0])):
        return int(len(words) == 1 and words[0].istitle() and words[0].lower() not in _words("ordinary"))
    is_whole = len(run) == len(words) or words[len(run)].lower() in _words("after_a_value")
    return len(run) if is_whole or run[0].istitle() else 0


def _is_key(found: re.Match[str], value: str, is_flag: bool, is_quoted: bool, is_random: IsRandom) -> bool:
    """Tells "the token is 9f8Kq2x1" from "the token is expired"."""
    is_mixed = bool(_MIXED.search(value))
    is_bare = found["label"].lower() == "key" and found.string[found.start() - 1 : found.start()] != "_"
    if is_bare and not is_flag:
        # Dictionaries and keyboards have keys too.
        return len(value) >= 12 and bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]+", value))
    if is_flag or "=" in (found["assigned"] or ""):
        return len(value) >= 6
    if " " in value or re.fullmatch(r"\d+-[a-z]+", value):
        return False
    if (found["assigned"] or found["stated"]) and not is_quoted and _is_description(value):
        return False
    if found["assigned"] or found["stated"]:
        return len(value) >= 16 or (len(value) >= 6 and (is_mixed or (is_quoted and not value.islower())))
    return len(value) >= 12 and (is_mixed or is_random(value, 11))
