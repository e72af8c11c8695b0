"""Finds a password that has no label, by its shape or by talk of logging in."""

import re
from itertools import pairwise

from vocal.text.tables import table

_WORD = re.compile(r"(?<![^\s`\"'(])[A-Za-z0-9!@#$%^&*?_+-]{6,}+(?=[\s`\"'),;]|[.:](?!\w)|$)")
_LOGGING_IN = (
    r"\b(?:(?:log|sign)(?:s|ged|ed|ging|ing)?[ -]?(?:in|on)(?:to)?|unlock\w{0,3}|authenticat\w{1,4})\b"
)
_WITH_IT = re.compile(
    rf"(?:{_LOGGING_IN}[^.!?\n]{{0,60}}\b(?:with|using|with \S{{1,40}} and)"
    r"|\b(?:user(?:name)?|login|credentials|creds)\b:? (?:is |are )?\S{1,40} (?:/|and|with)"
    r"|\b(?:admin|root|guest)[`\"']? /) [`\"']?$",
    re.IGNORECASE,
)
_FOR_IT = re.compile(
    rf"[`\"']? (?:to {_LOGGING_IN}|(?:as|is|for) (?:the|your|my|its) (?:\w+ )?pass(?:word|phrase|code)"
    r"|(?:at|when) (?:it|the|you're|you are) (?:\w+ )?(?:prompt|ask))",
    re.IGNORECASE,
)
_LETTERS_FOR = str.maketrans("@430$51!7", "aaeossiit")
_LONGEST_CHARS = 200


def without_unlabelled(text: str, replacement: str) -> str:
    def judged(found: re.Match[str]) -> str:
        word = found[0].strip("*_?")[:_LONGEST_CHARS]
        if word.isalpha() and word not in ("letmein", "changeme"):
            return found[0]
        before, after = (
            text[max(0, found.start() - 100) : found.start()],
            text[found.end() : found.end() + 60],
        )
        is_offered = _could_be_one(word) and (_WITH_IT.search(before) or _FOR_IT.match(after))
        return replacement if is_offered or _is_strong(word) or _is_usual(word) else found[0]

    return _WORD.sub(judged, text)


def _kind(character: str) -> str:
    return "a" if character.islower() else "A" if character.isupper() else "0" if character.isdigit() else "!"


def _is_strong(word: str) -> bool:
    """Made to satisfy a password rule, or by a generator. No name in code looks like either."""
    kinds = "".join(map(_kind, word))
    if len(word) < 8 or not set("aA0") <= set(kinds):
        return False
    if word.isalnum():
        changes = sum(a != b for a, b in pairwise(kinds))
        # Words and acronyms keep to one case for longer.
        return len(word) >= 10 and changes >= 0.65 * len(word) and "aaaa" not in kinds
    if word.rpartition("@")[2] in table("speech-secrets")["tags"]:
        return False
    has_symbols = re.search(r"\w[!@#$%^&]|[!#$%^&]\w.*[!#$%^&*]", word)
    return bool(has_symbols) and (len(word) >= 10 or not re.search(r"[@#^]\d+$|\d!$", word))


def _is_usual(word: str) -> bool:
    """One of the commonest passwords, such as hunter2, admin123 or p@ssw0rd."""
    stem, ending = re.split(r"(?=[\d!]*$)", word.lower(), maxsplit=1)
    plain = stem.translate(_LETTERS_FOR)
    if plain not in table("speech-secrets")["password_stems"]:
        return False
    # Forms have fields named password1 and password2.
    is_field = plain in ("password", "passwd", "secret", "admin") and len(ending) < 3
    return plain != stem or (bool(ending.strip("!")) and not is_field) or plain in ("letmein", "changeme")


def _could_be_one(word: str) -> bool:
    """Letters with digits or signs, and not a way to log in, such as OAuth2."""
    stem = re.sub(r"[^a-z].*", "", word.lower())
    is_mixed = re.search(r"[A-Za-z]", word) and re.search(r"\d|\w[!@#$%^&*]\w", word)
    is_name = word[0] in "-$" or re.fullmatch(r"[A-Z\d]+(?:[_-][A-Z\d]+)+", word)
    return bool(is_mixed) and not is_name and stem not in table("speech-secrets")["logins"]
