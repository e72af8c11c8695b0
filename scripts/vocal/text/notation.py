"""Money, dates, times, exponents, Roman numerals and abbreviations, as an English speaker reads them.

Every voice reads plain digits well, so those stay. The result passes through here again unchanged.
General normalisers are wrong on a developer's text: wetext 0.1.8 reads "took 30s" as "took thirties",
spokenform 0.4.5 reads "404s" as seconds, and NeMo's needs a compiler on a Mac.
"""

import functools
import re
import unicodedata
from typing import Any

from vocal.text import kinds
from vocal.text.clauses import ends_sentence
from vocal.text.kinds import END, START, Rule
from vocal.text.names import number_in_words
from vocal.text.tables import table

_AMOUNT = r"(?:\d{1,15}(?:,\d{2,3}){0,6}(?:\.\d{1,9})?|\.\d{1,9})"
_SCALE = r"(?:[kKmMBT]|bn|mn|MM| (?:thousand|million|billion|trillion))\b"
_CLOCK = r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?"
_HALF_DAY = r" ?(?i:[ap]\.m\b\.?|[ap]m\b)"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ"
_ROMAN = {
    tens + ones: 10 * ten + one
    for ten, tens in enumerate(["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"])
    for one, ones in enumerate(["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"])
    if tens + ones
}


def in_words(text: str) -> str:
    text = re.sub("[\xa0\u2009\u202f]", " ", text)
    # Compiling the rules takes a while, and a reply's first sound waits for it.
    if any(map(str.isdigit, text)):
        text = _applied(_in_any_text() + _dates_and_money() + kinds.rules() + _numbers(), text)
    return _applied(_letters(), text)


def in_code(code: str) -> str:
    """Only what means the same in code as in prose: `1e-5` does, and `$1` does not."""
    return _applied(_in_any_text(), code)


def is_english(text: str) -> bool:
    """No setting gives a reply's language. Text counts as English unless its small words say otherwise."""
    words = re.findall(r"[^\W\d_]+", text[:2000].lower())
    english, others = (set(_table()[name].split()) for name in ("english_words", "foreign_words"))
    foreign = sum(word in others or max(word) > "\u024f" for word in words if len(word) > 1)
    return foreign <= sum(word in english for word in words)


def _table() -> Any:
    return table("speech-notation")


def _applied(rules: list[Rule], text: str) -> str:
    for pattern, say in rules:
        text = re.sub(pattern, say, text)
    return text


def _any_of(name: str) -> str:
    return "|".join(map(re.escape, sorted(_table()[name], key=len, reverse=True)))


@functools.cache
def _in_any_text() -> list[Rule]:
    return [
        (rf"{START}(?!\d+[eE]\d{{3}})(-?\d\d?(?:\.\d{{1,20}})?)[eE]([-+−]?)0?(\d{{1,3}}){END}", _exponent),
        (
            rf"{START}([12]\d{{3}})([-/])(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])"
            rf"(?:T({_CLOCK})(?:\.\d{{1,9}})?(Z|[-+]\d\d:?\d\d)?)?{END}",
            _iso_date,
        ),
    ]


@functools.cache
def _dates_and_money() -> list[Rule]:
    """These are plain from their shape, so they go before the rules that read a number's neighbours."""
    currency = _any_of("currencies")
    return [
        (rf"{START}(199\d|20[0-3]\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01]){END}(?! \w+s\b)", _packed_date),
        (rf"{START}(\d\d?)/(\d\d?)/([12]\d{{3}}){END}", _slashed_date),
        (
            rf"{START}(?P<minus>[-−])?(?P<sign>{currency}) ?(?P<low>{_AMOUNT})(?P<scale>{_SCALE})?"
            rf"(?:[-–](?P=sign)?(?P<high>{_AMOUNT})(?P<high_scale>{_SCALE})?)?"
            rf"(?:/(?P<per>[A-Za-z]{{1,12}}|\d+[kKM]?)\b)?(?!\w|[.,]\d)(?: (?:dollars|USD)\b(?! \d))?",
            _money,
        ),
        (rf"{START}({_AMOUNT}) ?([€£$¢])(?![\w{{(])", _sign_last),
        (rf"{START}({_CLOCK}|\d\d?)({_HALF_DAY})?[-–](?={_CLOCK}|\d\d?{_HALF_DAY})", _from_time),
    ]


@functools.cache
def _numbers() -> list[Rule]:
    month = _any_of("months")
    return [
        (rf"{START}({_CLOCK}|(?:1[0-2]|0?[1-9])(?={_HALF_DAY}))({_HALF_DAY})?(?![\w/]|[.:]\d)", _time),
        # "No. 5 tests failed" begins with an answer.
        (rf"(?<![\w.])(?:(?<=[\w,] )|(?!No))({_any_of('before_numbers')})\.(?= ?\d)", _before_number),
        (rf"\b({month})\.? (3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?{END}(?:,? ([12]\d{{3}})\b)?", _month_day),
        (rf"{START}(3[01]|[12]\d|0?[1-9])[- ]({month})\b(?:[- ]([12]\d{{3}}){END})?(?![-/])", _day_month),
        (rf"{START}(1[1-9]\d\d|20\d\d)[-–](1[1-9]\d\d|20\d\d){END}", _year_range),
        (rf"\b((?:{month}|[Ii]n|[Ss]ince) )(1[1-9]\d\d)(?=[.,;:!?)](?!\d)|$| (?:and|the|by)\b)", _in_year),
        (rf"{START}(1[1-9]|20)(\d0)['’]?s\b", _decade),
        (rf"(?<=[\w)])(⁻?)([{_RAISED}]{{1,9}})", _raised),
        (r"(?<=[\w)])\^[-−](?=\d)", lambda _: " to the power of minus "),
        (r"(?<=\d) ?(?:°([CF])\b|([℃℉]))", _degrees),
        (rf"{START}(\d{{1,6}})/(\d{{1,6}})(?= (?:{_any_of('tallied')})\b)", _tally),
        (rf"\b((?i:{_any_of('in_turn')}) \d{{1,6}})/(\d{{1,6}}){END}", _tally),
        (r"(?<=[(\[])(\d{1,6})/(\d{1,6})(?=[)\]])", _bracketed_tally),
        (rf"{START}(?<!\[)(?<!\b[Oo]n )([1-7])/([2348]){END}", _fraction),
        (r"(?<![^\s(])[-−](?=\.?\d)(?<!\d -)", lambda _: "minus "),
        (rf"{START}({_AMOUNT})%?[-–](?={_AMOUNT}%)", lambda found: f"{found[1]} to "),
        (r"(?<![^\s(])\.(?=\d+\b(?!\.\w))", lambda _: "0."),
    ]


@functools.cache
def _letters() -> list[Rule]:
    return [
        (
            rf"\b((?:\d\w{{0,5}}|on|along|down)(?: [A-Z\d]\w{{1,20}}){{1,3}}) ({_any_of('streets')})\.",
            _street,
        ),
        (rf"(?<![\w.])({_any_of('titles')})\.(?= [A-Z])", lambda found: _table()["titles"][found[1]]),
        (rf"(?<![\w./])({_any_of('abbreviations')})\.(?!\w)", _abbreviation),
        (r"(?:\b([A-Za-z]{2,20}) |(?<![\w./-]))([IVXL]{1,8})(?![\w/+#-]|\.\w|['’][mdlv])", _roman),
        (r"\((i{2,3}|iv|vi{1,3}|ix)\)", lambda found: f"({_ROMAN[found[1].upper()]})"),
    ]


def _exponent(found: re.Match[str]) -> str:
    number, sign, power = found.groups()
    minus = "minus " if sign in ("-", "−") else ""
    return f"{number.replace('-', 'minus ')} times 10 to the {minus or 'power of '}{power}"


def _raised(found: re.Match[str]) -> str:
    power = "minus " * bool(found[1]) + unicodedata.normalize("NFKC", found[2])
    is_footnote = re.search(r"[^\W\d]{4}$", found.string[max(0, found.start() - 4) : found.start()])
    if is_footnote:
        return f", note {power}"
    return {"2": " squared", "3": " cubed"}.get(power, f" to the power of {power}")


def _money(found: re.Match[str]) -> str:
    one, many, *small = _table()["currencies"][found["sign"]]
    low, high = (_scaled(found[a], found[b]) for a, b in (("low", "scale"), ("high", "high_scale")))
    if high:
        said = f"{low} to {high} {many}"
    elif small and (parts := re.fullmatch(r"([\d,]*)[.,](\d\d)", low)):
        whole, cents = parts[1].lstrip("0"), int(parts[2])
        amounts = [f"{whole} {one if whole == '1' else many}"] * bool(whole)
        amounts += [f"{cents} {small[cents != 1]}"] * bool(cents)
        said = " and ".join(amounts) or f"0 {many}"
    else:
        # "A $5 fee" is a five dollar fee.
        describes = found.string[max(0, found.start() - 3) : found.start()].lower() in ("a ", " a ")
        said = f"{low} {one if low == '1' or describes else many}"
    per = f" per {_table()['per'].get(found['per'], found['per'])}" if found["per"] else ""
    return f"{'minus ' * bool(found['minus'])}{said}{per}"


def _sign_last(found: re.Match[str]) -> str:
    return f"{found[1]} {_table()['currencies'][found[2]][found[1] != '1']}"


def _scaled(amount: str | None, scale: str | None) -> str:
    return f"{amount} {_table()['scales'].get(scale, scale.strip())}" if scale else amount or ""


def _ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _year(year: str) -> str:
    """Voices say "one thousand seven hundred" for 1776, but they read this century's years as people do."""
    century, rest = divmod(int(year), 100)
    if not 10 < century < 20:
        return year
    ending = f"{'oh ' * (rest < 10)}{number_in_words(rest)}" if rest else "hundred"
    return f"{number_in_words(century)} {ending}"


def _date(month: int, day: int, year: str) -> str:
    name = list(dict.fromkeys(_table()["months"].values()))[month - 1]
    return f"{name} {_ordinal(day)}, {_year(year)}"


def _iso_date(found: re.Match[str]) -> str:
    year, _, month, day, clock, zone = found.groups("")
    offset = re.sub(r"([-+])0?(\d+?):?(?:00|(\d\d))$", r" \1 \2 \3", zone.strip("Z")).rstrip()
    zone = zone and " UTC" + offset.replace("+", "plus").replace("-", "minus")
    return _date(int(month), int(day), year) + (f", at {_clock(clock, False)}{zone}" if clock else "")


def _packed_date(found: re.Match[str]) -> str:
    return found[0] if kinds.is_labelled(found) else _date(int(found[2]), int(found[3]), found[1])


def _slashed_date(found: re.Match[str]) -> str:
    """03/04/2026 is in March or in April, so it is read in the order written."""
    first, second = int(found[1]), int(found[2])
    month, day = sorted((first, second))
    if 1 <= month <= 12 < day <= 31:
        return _date(month, day, found[3])
    return f"{first}, {second}, {_year(found[3])}"


def _month_day(found: re.Match[str]) -> str:
    year = f", {_year(found[3])}" if found[3] else ""
    return f"{_table()['months'][found[1]]} {_ordinal(int(found[2]))}{year}"


def _day_month(found: re.Match[str]) -> str:
    if found[2] == "May" and "-" not in found[0] and not found[3]:
        return found[0]
    year = f", {_year(found[3])}" if found[3] else ""
    return f"the {_ordinal(int(found[1]))} of {_table()['months'][found[2]]}{year}"


def _in_year(found: re.Match[str]) -> str:
    return found[1] + _year(found[2])


def _year_range(found: re.Match[str]) -> str:
    return f"{_year(found[1])} to {_year(found[2])}" if found[1] < found[2] else found[0]


def _decade(found: re.Match[str]) -> str:
    century, tens = int(found[1]), int(found[2])
    if not tens:
        return "two thousands" if century == 20 else f"{number_in_words(century)} hundreds"
    return f"{number_in_words(century)} {number_in_words(tens).replace('ty', 'tie')}s"


def _clock(clock: str, has_half_day: bool) -> str:
    hour, minute, second, *_ = *map(int, clock.split(":")), 0, 0
    if (hour % 24, minute, second) == (0, 0, 0):
        return "midnight"
    on_the_hour = "" if has_half_day else " o'clock" if 0 < hour <= 12 else " hundred"
    minutes = f" {'oh ' * (minute < 10)}{number_in_words(minute)}" if minute else on_the_hour
    seconds = f" and {second} second{'s' * (second > 1)}" if second else ""
    return f"{number_in_words(hour)}{minutes}{seconds}"


def _from_time(found: re.Match[str]) -> str:
    return f"{found[0][:-1]} to "


def _time(found: re.Match[str]) -> str:
    if not found[2]:
        return _clock(found[1], False)
    return f"{_clock(found[1], True)} {found[2].strip()[0].upper()}M{_full_stop(found)}"


def _full_stop(found: re.Match[str]) -> str:
    """An abbreviation keeps its stop only where that ends the sentence too. A voice would pause at it."""
    is_last = not found.string[found.end() : found.end() + 20].strip()
    return "." if found[0][-1] == "." and (is_last or ends_sentence(found.string, found.end() - 1)) else ""


def _street(found: re.Match[str]) -> str:
    """ "12 Elm Dr. Springfield" is an address, and "on Monday Dr. Lee" is not."""
    name = found[1].rpartition(" ")[2]
    if name in _table()["months"] or name.endswith("day") or name.isupper() or name.isdigit():
        return found[0]
    has_town = re.match(r" [A-Z]", found.string[found.end() : found.end() + 2])
    return f"{found[1]} {_table()['streets'][found[2]]}{_full_stop(found) or ',' * bool(has_town)}"


def _abbreviation(found: re.Match[str]) -> str:
    return f"{_table()['abbreviations'][found[1]]}{_full_stop(found)}"


def _before_number(found: re.Match[str]) -> str:
    return f"{_table()['before_numbers'][found[1]]}{' ' * found.string[found.end()].isdigit()}"


def _roman(found: re.Match[str]) -> str:
    before, numeral = found[1] or "", found[2]
    if numeral not in _ROMAN or numeral == "L":
        return found[0]
    is_pronoun = numeral == "I" and re.match(r" [a-z]", found.string[found.end() : found.end() + 2])
    if before in _table()["monarchs"] and not is_pronoun:
        return f"{before} the {_ordinal(_ROMAN[numeral])}"
    if len(numeral) == 1:
        # Alone, I is a pronoun and X is a letter: "the part I like", "Type X".
        is_number = before in _table()["counted"] and found[0] != "Type X"
        return f"{before} {_ROMAN[numeral]}" if is_number else found[0]
    follows_name = before.istitle() and before not in ("The", "An", "Size")
    is_number = (
        follows_name or before.title() in _table()["counted"] or numeral not in _table()["not_numerals"]
    )
    return f"{before} {_ROMAN[numeral] if is_number else ' '.join(numeral)}".lstrip()


def _degrees(found: re.Match[str]) -> str:
    return f" degrees {'Celsius' if (found[1] or found[2]) in 'C℃' else 'Fahrenheit'}"


def _tally(found: re.Match[str]) -> str:
    return f"{found[1]} of {found[2]}"


def _bracketed_tally(found: re.Match[str]) -> str:
    return _tally(found) if int(found[1]) <= int(found[2]) else found[0]


def _fraction(found: re.Match[str]) -> str:
    above, below = int(found[1]), found[2]
    if above >= int(below):
        return found[0]
    part = {"2": "half", "3": "third", "4": "quarter", "8": "eighth"}[below]
    return f"{number_in_words(above)} {part}{'s' * (above > 1)}"
