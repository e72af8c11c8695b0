"""Parsers for setting values. Each raises ValueError with the kind of value that it wanted."""

import json
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

Parser = Callable[[Any], Any]
MAX_TERMS = 1000


def text(value: Any) -> str:
    if not isinstance(value, str) or len(value) > 10_000 or "\0" in value:
        raise ValueError("text of at most 10,000 characters")
    return value.strip()


def spoken_name(value: Any) -> str:
    """In some scripts the vowels are marks, which are no letters to `re`."""
    name = unicodedata.normalize("NFC", " ".join(text(value).split()))
    shape = "".join(unicodedata.category(c)[0] if c not in " -'\u2019\u200c\u200d" else c for c in name)
    word = r"L[LM]{0,19}([-'\u2019\u200c\u200d][LM]{1,20})?"
    if not re.fullmatch(f"{word}( {word})?", shape):
        raise ValueError("one or two words, in letters")
    return name


def device(value: Any) -> str:
    return text(str(value) if type(value) is int else value)


def switch(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
        raise ValueError("true or false")
    return word in ("true", "1", "yes", "on")


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    kind: type[int] | type[float] = float

    def __call__(self, value: Any) -> float:
        with suppress(TypeError, ValueError, OverflowError):
            if not isinstance(value, bool) and self.low <= float(value) <= self.high:
                return self.kind(float(value))
        raise ValueError(f"a number from {self.low:g} to {self.high:g}")


@dataclass(frozen=True)
class OneOf:
    choices: tuple[str, ...]

    def __call__(self, value: Any) -> str:
        if (word := str(value).strip().lower()) not in self.choices:
            raise ValueError(f"one of {', '.join(self.choices)}")
        return word


def number(low: float, high: float, kind: type[int] | type[float] = float) -> Parser:
    return Number(low, high, kind)


def one_of(*choices: str) -> Parser:
    return OneOf(choices)


def language(value: Any) -> str:
    """ "de", "DE" and "de-AT" all give "de"."""
    match = re.fullmatch(r"(auto|[a-z]{2,3})([-_][a-z0-9]{2,4})?", str(value).strip().lower())
    if not match:
        raise ValueError("a language code such as en, de or ja, or auto")
    return match[1]


def terms(value: Any) -> tuple[str, ...]:
    items = re.split(r"[,\n]", value) if isinstance(value, str) else value
    if (
        not isinstance(items, list | tuple)
        or len(items) > MAX_TERMS
        or not all(isinstance(item, str) and len(item) <= 200 for item in items)
    ):
        raise ValueError(f"a list of at most {MAX_TERMS} short terms")
    return tuple(dict.fromkeys(item.strip() for item in items if item.strip()))


def table(value: Any) -> dict[str, str]:
    """A variable holds it as JSON."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if (
        not isinstance(value, dict)
        or len(value) > MAX_TERMS
        or not all(isinstance(said, str) and written.strip() for written, said in value.items())
    ):
        raise ValueError(f"a table of at most {MAX_TERMS} written forms and how to say each")
    return dict(value)


def url(value: Any) -> str:
    wanted = "an http or https URL with no user name, password or query"
    try:
        parts = urlsplit(text(value))
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise ValueError(wanted) from None
    if not valid or "@" in parts.netloc or parts.query or parts.fragment or re.search(r"\s", text(value)):
        raise ValueError(wanted)
    return text(value).rstrip("/")


def variable_name(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", value):
        raise ValueError("the upper-case name of the variable that holds the key, not the key")
    return value
