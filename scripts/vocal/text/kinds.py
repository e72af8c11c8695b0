"""Numbers that only their neighbours explain: 30s is a time or an age, and 555-1234 a range or a telephone.

Each rule finds a shape, then reads the words around it. Where they say nothing, the number is left as it is
or gets its commonest sense. The cue words are in data/tables/speech-notation.json.
"""

import functools
import re
from collections.abc import Callable

from vocal.text.names import number_in_words
from vocal.text.tables import table

Rule = tuple[str, Callable[[re.Match[str]], str]]
"""A pattern, and what is said for a match. Earlier rules go first."""
# A piece of a path, a name or a version is no notation.
START = r"(?<![\w./\\:#@$^-])"
END = r"(?![\w/\\]|[.:,-]\d|\.[A-Za-z]|-\w+[._/])"
_NUMBER = r"\d{1,9}(?:,\d{3}){0,3}(?:\.\d{1,9})?"
_REACH_CHARS = 70
_SPANS = {"d": "day", "h": "hour", "m": "minute", "s": "second"}
_FILLERS = {"is", "was", "of", "the", "a", "an", "about", "around", "only", "just", "number", "no", "to"}


class _Around:
    """The words of the same sentence on either side of a match, nearest first and in lower case."""

    def __init__(self, found: re.Match[str]) -> None:
        text, start, end = found.string, found.start(), found.end()
        before = re.split(r"[.!?]\s", text[max(0, start - _REACH_CHARS) : start])[-1].lower()
        self.rest = re.split(r"[.!?]\s", text[end : end + _REACH_CHARS])[0].lower()
        self.before = re.findall(r"[a-z]+|\d+", before)[::-1]
        self.after = re.findall(r"[a-z]+|\d+", self.rest)

    def follows(self, cue: str) -> bool:
        """ "The code is 4821" follows "code"."""
        words = self.before[:4]
        nearest = next((at for at, word in enumerate(words) if word not in _FILLERS), len(words))
        return not _cues(cue).isdisjoint(words[: nearest + 1])

    def precedes(self, cue: str) -> bool:
        return self.rest[:1] == " " and not _cues(cue).isdisjoint(self.after[:1])

    def mentions(self, cue: str) -> bool:
        return not _cues(cue).isdisjoint(self.before + self.after)

    def counts_something(self) -> bool:
        """Whether a unit or a plural comes next, as in "4096 bytes"."""
        word = self.after[0] if self.after and re.match(r" [a-z]", self.rest) else ""
        is_plural = bool(re.fullmatch(r"[a-z]{2,}[^siu]s", word)) and word not in _cues("not_plural")
        return is_plural or word in map(str.lower, table("speech")["units"])


@functools.cache
def _cues(name: str) -> frozenset[str]:
    return frozenset(table("speech-notation")["cues"][name].split())


@functools.cache
def rules() -> list[Rule]:
    amount, version = r"\d{1,4}(?:\.\d{1,9})?", r"v?\d{1,4}\.\d{1,4}\.\d{1,4}"
    unit = "|".join(map(re.escape, sorted([*table("speech")["units"], "%", "K"], key=len, reverse=True)))
    return [
        (rf"{START}\d{{1,3}}(?:_\d{{3}}){{1,5}}{END}", lambda found: found[0].replace("_", ",")),
        (rf"\b(UTC|GMT) ?([-+−]) ?0?(\d\d?)(?::?([0-5]\d))?{END}", _zone),
        (rf"(?<=\d:\d\d )()([-+])0?(\d\d?)([03]0|45){END}", _zone),
        (rf"{START}[248]k{END}", _thousands_or_screen),
        (rf"{START}({version}) ?[-–] ?(?=v?\d+\.\d+\.\d)", lambda found: f"{found[1]} to "),
        (rf"{START}([A-Za-z][A-Za-z-]{{1,30}})(?:-|:(?=\d{{6}}))(\d{{5,20}}){END}", _named_label),
        (rf"{START}(\d{{1,4}}):(\d{{1,3}})(?= {{1,9}}(?:error|warning)\b)", _line_and_column),
        (rf"{START}(?:(\d{{1,3}}):)?(\d\d?):([0-5]\d)(\.\d{{1,9}})?{END}", _clock_or_duration),
        (rf"{START}(?:{amount}[dhm] ?){{1,3}}{amount}[hms]{END}", _spans),
        (rf"{START}{amount}[dm]{END}", _lone_span),
        (rf"{START}(\d{{1,4}})['’]?s{END}", _plural_or_seconds),
        (
            rf"{START}(?:\+\d{{1,3}}[ .-]?)?(?:\(\d{{2,5}}\) ?)?\d{{1,5}}(?:[ .-]\d{{2,8}}){{1,4}}{END}",
            _telephone,
        ),
        (rf"(?:{START}|(?<![\w&])#)\d{{4,40}}{END}", _label_or_amount),
        (
            rf"{START}(?P<low>{_NUMBER})(?P<unit>{unit})?(?P<sign>[-–]| [-–] |\.\.| ?[~～〜] ?)"
            rf"(?=(?P<high>{_NUMBER})(?:{unit})?{END})",
            _range,
        ),
        (rf"{START}(\d{{1,3}}):(\d{{1,3}}){END}", _ratio),
        (rf"{START}(?!0x)\d{{1,5}}(?:[x×]\d{{1,5}}){{1,3}}(?=px\b|{END})", _size),
        (rf"{START}({_NUMBER}k?)/(s|sec(?:ond)?|min(?:ute)?|h|hr|hour|day){END}", _rate),
    ]


def _zone(found: re.Match[str]) -> str:
    minutes = f" {found[4]}" if int(found[4] or 0) else ""
    return f"{found[1] or 'UTC'} {'plus' if found[2] == '+' else 'minus'} {found[3]}{minutes}"


def _thousands_or_screen(found: re.Match[str]) -> str:
    return found[0].upper() if _Around(found).mentions("screen") else found[0]


def _named_label(found: re.Match[str]) -> str:
    return found[0] if found[2].endswith("000") else f"{found[1]} {_digit_by_digit(found[2])}"


def _line_and_column(found: re.Match[str]) -> str:
    return f"line {found[1]}, column {found[2]},"


def _duration(amounts: dict[str, str]) -> str:
    """`amounts` has a number for some letters of _SPANS."""
    numbers = {span: re.sub(r"^0+(?=\d)|\.0*$", "", amount) for span, amount in amounts.items()}
    said = [f"{n} {_SPANS[span]}{'s' * (n != '1')}" for span, n in numbers.items() if n and float(n)]
    return " ".join(said) or "0 seconds"


def _clock_or_duration(found: re.Match[str]) -> str:
    hours, minutes, seconds, fraction = found.groups("")
    around = _Around(found)
    if around.precedes("after_clock") or around.follows("before_clock"):
        is_duration = False
    elif around.follows("before_duration") or around.precedes("after_duration"):
        is_duration = True
    elif hours:
        is_duration = not 0 < int(hours) <= 24 and not re.search(r"\d $", found.string[: found.start()][-2:])
    else:
        is_duration = bool(fraction) or not 0 < int(minutes) <= 24 or around.mentions("recording")
        is_duration |= bool(re.search(r"\b0:\d\d\b", _near(found)))
    if is_duration:
        return _duration({"h": hours, "m": minutes, "s": seconds + fraction})
    return found[0].removesuffix(fraction)


def _spans(found: re.Match[str]) -> str:
    parts = re.findall(r"([\d.]+)([dhms])", found[0])
    order = ["dhms".index(span) for _, span in parts]
    return _duration({span: n for n, span in parts}) if order == sorted(set(order)) else found[0]


def _lone_span(found: re.Match[str]) -> str:
    """5m may be metres or millions, and 3d a drawing."""
    around = _Around(found)
    # A cue that is not beside it may be about another number, as in "took 5m, and gets 500m CPU".
    noun = around.after[0] if re.match(r" [a-z]", around.rest) else ""
    measures_noun = noun and not (
        noun in table("speech-secrets")["links"]
        or around.precedes("time")
        or around.precedes("after_duration")
    )
    is_named = around.before[:1] in (["cpu"], ["cpus"])
    is_time = around.follows("before_duration") or (
        around.mentions("time") and not (measures_noun or is_named)
    )
    is_drawing = found[0] in ("2d", "3d") and re.match(r" [a-z]", around.rest) and not around.precedes("time")
    is_other = is_drawing or (around.counts_something() and not around.precedes("time"))
    return _duration({found[0][-1]: found[0][:-1]}) if is_time and not is_other else found[0]


def _plural(number: int) -> str:
    if number in (100, 1000):
        return "hundreds" if number == 100 else "thousands"
    hundreds, rest = divmod(number, 100)
    last = (
        f"{'oh ' * (0 < rest < 10 and hundreds > 0)}{number_in_words(rest)}" if rest or not hundreds else ""
    )
    said = f"{number_in_words(hundreds)} {last or 'hundred'}" if hundreds else last
    return re.sub(r"(?<=x)s$", "es", re.sub(r"y$", "ie", said) + "s")


def _plural_or_seconds(found: re.Match[str]) -> str:
    number, around = int(found[1]), _Around(found)
    if number in (10, 100, 1000) and around.after[:1] == ["of"] and not around.mentions("time"):
        return _plural(number)
    if around.precedes("time") or around.precedes("after_duration"):
        return f"{found[1]} second{'s' * (number != 1 and not around.follows('article'))}"
    if around.follows("before_duration") and not around.follows("before_decade"):
        return found[0]
    if 10 < number < 100 and number % 10 == 0:
        is_plural = not _cues("before_decade").isdisjoint(around.before[:1])
        is_plural |= around.before[:1] in (["and"], ["or"]) and not _cues("before_decade").isdisjoint(
            around.before[3:4]
        )
    elif found[1] in _cues("statuses"):
        is_plural = _is_status(found[1], around)
    else:
        is_plural = number < 2 and bool(re.search(r"\b[01]s (?:and|or) [01]s\b", _near(found)))
    return _plural(number) if is_plural else found[0]


def _is_status(number: str, around: _Around) -> bool:
    """Nobody sets a limit of 404 seconds, but many set one of 300."""
    others = _cues("statuses").intersection(around.before + around.after)
    is_odd = any(int(status) % 100 for status in {number, *others})
    if is_odd and (others or not around.mentions("time")):
        return True
    return around.mentions("answer") and not around.follows("before_amount")


def _near(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 8) : found.end() + 8]


def _digit_by_digit(digits: str) -> str:
    """In threes, with a pause between. One digit left over joins the last three."""
    return ", ".join(" ".join(group) for group in re.findall(r"\d{4}$|\d{1,3}", digits))


def _telephone(found: re.Match[str]) -> str:
    written, around = found[0], _Around(found)
    groups = re.findall(r"\d+", written)
    shape = "".join(str(len(group)) for group in groups)
    if not 7 <= len("".join(groups)) <= 16 or around.counts_something():
        return written
    if "." in written and shape not in ("334", "1334"):
        return written  # A decimal, a version or an address.
    if shape in ("422", "224", "124"):
        return written  # A date.
    is_range = around.follows("before_range") or any(
        int(n) % 100 == 0 or int(n).bit_count() == 1 for n in groups
    )
    if (
        written[0] in "+("
        or around.follows("before_telephone")
        or around.follows("before_code")
        or (shape in ("334", "1334", "324", "4444") and " " not in written)
        or (shape == "34" and "-" in written and not is_range)
        or (len(groups) > 2 and len(groups[0]) > 3 and re.match(r"0|1[389]00", written))
    ):
        said = ", ".join(" ".join(group) if len(group) < 5 else _digit_by_digit(group) for group in groups)
        return "plus " * written.startswith("+") + said
    return written


def is_labelled(found: re.Match[str]) -> bool:
    """Whether the words before a number make it a code, whatever its shape."""
    return any(map(_Around(found).follows, ("before_code", "before_telephone", "before_label")))


def _label_or_amount(found: re.Match[str]) -> str:
    """A number that names something is said by its digits, once it is too long to hold as an amount."""
    digits, around = found[0].lstrip("#"), _Around(found)
    is_numbered = found[0][0] == "#"
    is_amount = around.counts_something() or digits.endswith("000")
    if around.follows("before_code") or around.follows("before_telephone"):
        # "The code is 4000 lines long" counts.
        is_label = not around.counts_something() and (len(digits) > 4 or around.before[0] not in _FILLERS)
        is_label |= around.follows("before_code") and not is_amount
    elif is_numbered or around.follows("before_label"):
        is_label = len(digits) > 4 and (is_numbered or not is_amount)
    else:
        is_label = len(digits) > 9 and not is_amount
    if not is_label:
        return found[0]
    return "number " * (is_numbered and not around.follows("before_label")) + _digit_by_digit(digits)


def _range(found: re.Match[str]) -> str:
    low, high = (float(found[name].replace(",", "")) for name in ("low", "high"))
    before = found.string[max(0, found.start() - 12) : found.start()]
    is_standard = re.search(r"\b(?:ISO|IEC|IEEE|RFC|SP|FIPS) $", before)
    is_years = all(re.fullmatch(r"1[1-9]\d\d|20\d\d", found[name]) for name in ("low", "high"))
    is_padded = any(re.match(r"0\d", found[name]) for name in ("low", "high"))
    # "3.9-3.12" are versions, and "took 20 ~30 times" is two numbers.
    rises = low < high or found["unit"] or ("." in found["low"] and "." in found["high"])
    is_about = found["sign"] == " ~"
    after = found.string[found.end() + len(found["high"]) :][:20]
    # "2.7-3" is a package's revision, unless it counts something.
    is_revision = (
        "." in found["low"] and "." not in found["high"] and not re.match(r"[A-Za-z%]| \w+s\b", after)
    )
    is_sum = found["sign"] == " - " and re.match(r" ?[-+*/=<>!]| is\b| equals", after)
    if not rises or is_standard or is_years or is_padded or is_about or is_revision or is_sum:
        return found[0]
    return f"{found['low']}{(found['unit'] or '').replace('%', '')} to "


def _ratio(found: re.Match[str]) -> str:
    is_usual = (
        found[0] in ("16:9", "4:3", "3:2") or (found[2] == "1") or (found[1] == "1" and len(found[2]) != 2)
    )
    around = _Around(found)
    is_ratio = around.mentions("ratio") or (is_usual and not around.follows("before_range"))
    return f"{found[1]} to {found[2]}" if is_ratio and not around.follows("before_clock") else found[0]


def _size(found: re.Match[str]) -> str:
    return re.sub("[x×]", " by ", found[0])


def _rate(found: re.Match[str]) -> str:
    span = _SPANS[found[2][0]]
    return f"{found[1]} per {span}"
