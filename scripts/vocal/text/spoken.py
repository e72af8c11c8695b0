"""Says paths, names, flags, versions, units and operators in words, and leaves prose alone."""

import re
from collections import defaultdict
from collections.abc import Mapping

from vocal.text import code, contrast, exact
from vocal.text.code import GENERIC, PROSE_WORD, short_hash
from vocal.text.folders import Folders
from vocal.text.pronunciations import Pronunciations
from vocal.text.secrets import UUID
from vocal.text.tables import table

_LONGEST_TOKEN = 2000
_PICTURES = re.compile(
    "(?:[\u2190-\u21ff\u2300-\u23ff\u2500-\u27bf\u2800-\u28ff\u2900-\u297f\u2b00-\u2bff\u2022\u2139\u203c\u2049"
    "\ue000-\uf8ff\U0001f000-\U0001faff\U000e0020-\U000e007f][\ufe0e\ufe0f\u200d]*)+|[\ufe0f\u20e3]+"
)
_GLUED_OPERATOR = re.compile(
    r"(===?|!==?|<=|>=|=>|(?<!-)->|&&|\|\||[-*/]=(?= )|\+=|[→⇒≤≥≠≈×÷±]|"
    r"(?<![A-Za-z])[<>](?=\d)|(?<=\()[<>](?= \d))"
)
_SHORTCODE = re.compile(r"(?<!\S):(?:tada|rocket|sparkles|smile|wave|fire|memo|bulb):(?!\S)")
"""Decoration. Others, such as :warning: and :memory:, are said."""
_ROUTE_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_SUFFIXES = ("-ing", "-ed", "-ish", "-ly", "-er", "-est")
_PATH_START = re.compile(r"[~.]*[/\\]|[A-Z]:\\|(?:src|lib|app|tests?|docs|scripts|packages|pkg|cmd)/")
_ABBREVIATION = re.compile(r"(?:[A-Za-z]\.){1,4}[A-Za-z]|Ph\.D")
_URL = re.compile(r"[a-z][a-z0-9+]{1,20}://(?:[^/@]*@)?([^/:?#]*)(?::(\d+))?|(www\.[^/]+)()", re.IGNORECASE)
_PLACE = re.compile(r"(.*\.[A-Za-z]\w{0,9})(?::|#L)(\d+)(?:-L?(\d+)|:\d+)?")
_REVISION = re.compile(r"(?:[A-Z_]*HEAD|@|[a-z][\w/-]+(?=~))(?:[~^]\d*)+")
_HOST = re.compile(r"(localhost|\d+(?:\.\d+){3}):(\d+)(?:/.*)?")
_VERSION = re.compile(r"([vV^~]?)(\d+(?:\.(?:\d+|x))*)(?:[-.]?(a|b|rc|alpha|beta|dev|post)\.?(\d*))?")
_AMOUNT = re.compile(r"(~?)(\d[\d,]*(?:\.\d+)?)(?:[-–](\d[\d,]*(?:\.\d+)?))?([A-Za-zµμ/]*)(\+?)")
_NUMBER = re.compile(r"[-~$]?\d[\d,.–-]*[%kKM]?")
_SUM = re.compile(r"(?:[\d.]+|[a-z])(?:[-+*/^=](?:[\d.]+|[a-z]))+")
_PIECE = re.compile(
    rf"{UUID.pattern}|(?<![\w.])\d+\.\d+(?![\w.])|\w+(?:['’][a-z]{{1,2}}\b)?|\W", re.IGNORECASE
)
_MENTION = re.compile(r"(?!.*(?:\+\+|--)$)[\w./\\~^@#:+-]+(?:\(\))?|--?[\w-]+=[\w./-]*|<[\w-]+>|\S+://\S+")
"""Inline code that names a thing, and is no expression."""
_LONG_HASH = re.compile(r"[0-9a-fA-F]{20,}")
_HAS_VERSIONS = {
    *("python", "version", "node", "go", "ruby", "rust", "java", "php", "ubuntu", "macos", "ios"),
    "release",
}


class Reader:
    def __init__(self, pronunciations: Mapping[str, str], folders: Folders) -> None:
        self._folders = folders
        self._pronunciations = Pronunciations(pronunciations)
        self._known = self._pronunciations.of
        self._units: dict[str, str] = table("speech")["units"]
        self._operators: dict[str, str] = table("speech")["operators"]

    def read(self, text: str) -> str:
        """`text` is prose, with code between backticks."""
        # Here, and not token by token, so that no long hash is left whatever it is joined to.
        text = _LONG_HASH.sub(lambda found: found[0] if found[0].isdigit() else short_hash(found[0]), text)
        pieces = text.split("`")
        final = self._final_words(pieces)
        pieces[::2] = map(_spaced, pieces[::2])
        # Code whose words are settled stands in the text as its number.
        pieces[1::2] = [f"\0{at}\0" if at in final else pieces[at] for at in range(1, len(pieces), 2)]
        return _tidy(re.sub(r"\0(\d+)\0", lambda found: final[int(found[1])], self._tokens("`".join(pieces))))

    def _final_words(self, pieces: list[str]) -> dict[int, str]:
        """For expressions, and for spans of a sentence that would sound alike. Odd pieces are code."""
        final = {}
        sentences: list[list[int]] = [[]]
        for at in range(1, len(pieces), 2):
            if self._known(pieces[at]) is None and not _MENTION.fullmatch(pieces[at]):
                final[at] = code.words(pieces[at], self._pronunciations) or exact.path(pieces[at].strip())
            if re.search(r"[.!?]\s", pieces[at - 1]):
                sentences.append([])
            # Files of one name are told apart by their folders.
            sentences[-1] += [at] * (at in final or not re.search(r"[/\\]", pieces[at]))
        for spans in (spans for spans in sentences if len(spans) > 1):
            alike: defaultdict[str, dict[str, str]] = defaultdict(dict)
            for at in spans:
                said = final.get(at) or _tidy(self._tokens(f"`{pieces[at]}`"))
                alike[contrast.letters(said)][pieces[at]] = said
            apart = {
                k: v for same in alike.values() if len(same) > 1 for k, v in contrast.apart(same).items()
            }
            final |= {at: apart[pieces[at]] for at in spans if pieces[at] in apart}
        return final

    def _tokens(self, text: str) -> str:
        text = re.sub(r"(?<=\w)@([~^]?)(?=\d+\.\d+(?:\.\d+)?(?![.\d]*\d))", r" version \1", text)
        tokens: list[tuple[str, bool]] = []
        in_code = False
        for token in text.split():
            tokens.append((token.replace("`", ""), in_code or "`" in token))
            in_code ^= token.count("`") % 2 == 1
        around = ["", *(token for token, _ in tokens), ""]
        return " ".join(self._token(*token, around[at], around[at + 2]) for at, token in enumerate(tokens))

    def _token(self, token: str, in_code: bool, before: str, after: str) -> str:
        if token in self._operators:
            return self._operator(token, in_code, before, after)
        if "\0" in token:
            parts = re.split(r"(\0\d+\0)", token)
            parts[::2] = [
                self._token(part, False, "", "") if re.search(r"\w", part) else part for part in parts[::2]
            ]
            return "".join(parts).replace("\0\0", "\0 \0")
        if token in table("speech")["code"]["operators"] and token not in ("--", "..", "...", ";", "$", "??"):
            return code.sign(token)
        if len(token) > _LONGEST_TOKEN:
            return "a long string" if token.isascii() else token
        start = len(token) - len(token.lstrip("\"'“‘([{<¿¡«"))
        core = token[start:].rstrip("\"'”’)]}>.,;:!?…»")
        opening, closing = token[:start], token[start + len(core) :]
        if in_code and token in (".", ".."):
            return "dot " * len(token)
        if in_code and not re.search(r"\w", token) and (signs := token.rstrip(".,") or token):
            return code.sign(signs) + token[len(signs) :]
        said = self._core(core, in_code, before.lstrip("([")) if core else ""
        if said.count("(") < core.count("(") or (in_code and "(" not in said):
            closing = closing.replace(")", "", 1)
        if in_code:
            opening = opening.replace("(", "")
        said = re.sub(r"(?<=\w)(?:\(\)|[\[\]{}<>])+(?=\w)", " ", said)
        return re.sub(r"\(\)|[\[\]{}<>]", "", opening + said.strip() + closing)

    def _operator(self, sign: str, in_code: bool, before: str, after: str) -> str:
        def is_operand(token: str) -> bool:
            return bool(re.fullmatch(r"\(?(?:[-$]?\d[\d,.^]*\w{0,2}%?|[b-z])\)?[.,;?]?", token))

        if sign in ("-", "/", "*", "%", "x", "^", "**") and not (is_operand(before) and is_operand(after)):
            # A dash between words is a pause, and "50 %" is an amount.
            if not in_code or sign == "x":
                return {"*": "", "**": "", "^": "", "/": "or"}.get(sign, sign)
            if not before or not after:
                return "dash" if sign == "-" else code.sign(sign)
        if sign == "|" and not in_code:
            return ","
        return (
            self._operators[sign]
            if not in_code
            else table("speech")["code"]["operators"].get(sign) or code.sign(sign)
        )

    def _core(self, core: str, in_code: bool, before: str) -> str:
        if (known := self._known(core)) is not None:
            return known
        if core in self._units and (len(core) > 1 or core == "s") and _NUMBER.fullmatch(before):
            return self._unit(core, before)
        if _REVISION.fullmatch(core) or (
            re.fullmatch(r"-[A-Za-z]{2,3}|-[A-Z]", core) and core not in _SUFFIXES
        ):
            return exact.command(core)
        if core.isalpha() and (core[1:].islower() or core.isupper() or len(core) == 1):
            return core
        if core[0] == "/" and (before in _ROUTE_VERBS or "/{" in core or "/:" in core):
            return self._code(core, True)  # A route, unlike a path, needs all of its steps.
        if "—" in core:
            return "—".join(self._token(side, in_code, "", "") for side in core.split("—"))
        if not in_code and (PROSE_WORD.fullmatch(core) or _ABBREVIATION.fullmatch(core)):
            return core
        if not core.isascii() and not in_code and not re.search(r"[_\\]|/.*\.[a-z]|://|^\d", core):
            return re.sub(r"\w+", lambda word: self._pronunciations.own(word[0]) or word[0], core)
        return (
            self._numeric(core, in_code, before) or self._located(core, in_code) or self._code(core, in_code)
        )

    def _unit(self, unit: str, amount: str) -> str:
        said = self._units[unit]
        return re.sub(r"s\b", "", said, count=1) if amount == "1" and unit != "x" else said

    def _numeric(self, core: str, in_code: bool, before: str) -> str | None:
        if version := _VERSION.fullmatch(core):
            mark, number, stage, count = version.groups("")
            dots = number.count(".")
            if dots == 3 and not mark:
                return number.replace(".", " dot ")
            if (
                mark == "v"
                or (mark == "V" and dots)  # V8 is a name.
                or dots > 1
                or mark == "^"
                or (mark == "~" and in_code)
                or (dots and (stage or "x" in number or before.lower() in _HAS_VERSIONS))
            ):
                word = "version " if mark in ("v", "V") and before.lower() != "version" else ""
                word = f"{code.sign(mark)} " if mark in ("^", "~") else word
                stage = {"a": "alpha", "b": "beta", "rc": "release candidate"}.get(stage, stage)
                return f"{word}{number.replace('.', ' point ')} {stage} {count}"
        if amount := _AMOUNT.fullmatch(core):
            about, low, high, unit, more = amount.groups("")
            is_range = len(low) <= len(high) <= 3 and (len(low), low) < (len(high), high)
            if (not unit or unit in self._units) and (unit or not more) and (is_range or unit or not high):
                said = f"{'about ' if about else ''}{low}{f' to {high}' if high else ''}"
                return f"{said} {self._unit(unit, high or low)}{' or more' * bool(more)}" if unit else said
        if _SUM.fullmatch(core) and not in_code and re.search(r"[+*^=]", core):
            return "".join(f" {self._operators[char]} " if char in "-+*/^=" else char for char in core)
        if re.fullmatch(r"#\d+", core):
            return (
                core[1:] if before.lower() in ("issue", "pr", "request", "number") else f"number {core[1:]}"
            )
        if re.fullmatch(
            r"~?[-+$€£]?\d[\d,.:/-]*(?:%|\+|st|nd|rd|th|s|[ap]m|[kKMB])?", core
        ) and not _HOST.match(core):
            return core.replace("~", "about ")
        return None

    def _located(self, core: str, in_code: bool) -> str | None:
        """Addresses and paths. Only the part that tells one from another is said."""
        if url := _URL.match(core):
            host, port = url[1] or url[3], url[2]
            if host:
                site = self._code(host.removeprefix("www."), True)
                return f"a link to {site} port {port}" if port else f"a link to {site}"
        if host_and_port := _HOST.fullmatch(core):
            return f"{self._code(host_and_port[1], True)} port {host_and_port[2]}"
        if flag := re.fullmatch(r"(--?)([A-Za-z][\w-]*)(?:=(.*))?", core):
            value = self._token(flag[3], True, "", "") if flag[3] else ""
            return f"{'dash ' * len(flag[1])}{self._code(flag[2], True)} {value}"
        if place := _PLACE.fullmatch(core):
            lines = f"lines {place[2]} to {place[3]}" if place[3] else f"line {place[2]}"
            return f"{self._located(place[1], True) or self._code(place[1], True)}, {lines}"
        steps = [step for step in re.split(r"[/\\]", core) if step]
        if not re.search(r"[/\\]", core) or not steps or re.search(r"[=(,;|!?]", core):
            return None
        has_file_name = re.search(r"\.[A-Za-z]\w*(?:$|::)", steps[-1])
        is_rooted = len(steps) > 1 and _PATH_START.match(core)
        if has_file_name or is_rooted or core[-1] == "/" or (len(steps) > 2 and (in_code or "_" in core)):
            folders = " slash ".join(self._code(step, True) for step in self._folders.telling(core))
            return self._code(steps[-1], True) + (f" in {folders}" if folders else "")
        return None

    def _code(self, core: str, in_code: bool) -> str:
        if (known := self._known(core)) is not None:
            return known
        if not in_code and not re.search(r"[_=@<\[{|*\\#]|^[/$]|^!\w|\(.*,|\.[A-Za-z]|::|\($", core):
            # Prose such as "and/or", "well-known" and "R&D" keeps its signs.
            return "".join(
                code.name(piece, self._pronunciations, in_code=False) if piece[0].isalnum() else piece
                for piece in _PIECE.findall(core)
            )
        # A mention needs no word for the hyphens in its name, nor for a function's brackets.
        core = re.sub(r"__(\w+)__(?=\.py)", r"\1", core.removesuffix("("))
        core += ">" * (core.count("<") - core.count(">"))
        if not UUID.search(core):
            core = re.sub(r"(?<=\w\w)-(?=\w)|(?<=\w)-(?=[A-Za-z]\w)", " ", core)
        return code.words(re.sub(r"(?<=/)[{:](\w+)\}?", r"\1", core), self._pronunciations)


def _spaced(prose: str) -> str:
    """With room around each operator, and without pictures."""
    prose = _GLUED_OPERATOR.sub(r" \1 ", prose).replace("→", "->").replace("⇒", "->")
    prose = re.sub(
        rf"{GENERIC.pattern}|(?<=[\w)\]])([<>])(?=[\w(])",
        lambda found: f" {found[1]} " if found[1] else found[0],
        prose,
    )
    return _SHORTCODE.sub("", _PICTURES.sub(" ", prose))


def _tidy(said: str) -> str:
    return re.sub(r",? (?=[,.](?: |$))|,(?=[,.](?: |$))", "", " ".join(said.split()))
