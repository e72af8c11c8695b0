"""Tells vocal's own commands from any shell text that only resembles them."""

import re
from enum import Enum
from pathlib import Path

from vocal import paths

DELIMITER = "VOCAL_END"
_FLAG = (
    r"--(?:stt|tts)[ =](?:local|elevenlabs|openai|mlx)|--pace[ =](?:quick|normal|patient)"
    r"|--max-(?:duration|wait)[ =]\d{1,4}(?:\.\d+)?|--end-word[ =][A-Za-z]{1,20}|--no-listen|--check|--json"
)
_PROGRAM = r"(?:\"(?P<quoted>/[^\"$`\\!\n]*)\"|(?P<bare>/[\w./@+-]*))"
_FLAGS = rf"(?: (?:{_FLAG}))*"
_LINK = rf"(?: --link[ =]browser{_FLAGS})?"
_TURN = rf"converse{_FLAGS}(?P<says> --say - <<'{DELIMITER}')?"
_QUOTED_TURN = re.compile(rf"{_PROGRAM} converse{_FLAGS} --say '(?P<words>(?:[^'\0]|'\\'')*)'\s*", re.ASCII)
"""The sandbox can exempt this form, and not one with a here-document."""
_FIRST_LINE = re.compile(rf"{_PROGRAM} (?:session stop|session start{_FLAGS}{_LINK}|{_TURN}) *", re.ASCII)
_SPEAKS = re.compile(rf"vocal\"? converse\b.*<<\s*['\"]?{DELIMITER}\b")


class Kind(Enum):
    OWN = "exactly one of vocal's turns"
    BROKEN_OUT = "a turn whose words hold the line that ends them, so that the rest would run as commands"
    OTHER = "anything else"


def _is_launcher(program: str) -> bool:
    launcher = paths.SKILL_DIR / "bin/vocal"
    try:
        return Path(program).samefile(launcher)
    except (OSError, ValueError):
        return False


def reply_in(command: str) -> str:
    """Of one of vocal's own turns."""
    if quoted := _QUOTED_TURN.fullmatch(command):
        return quoted["words"].replace("'\\''", "'")
    return "\n".join(command.rstrip("\n").split("\n")[1:-1])


def kind(command: str) -> Kind:
    if (quoted := _QUOTED_TURN.fullmatch(command)) and _is_launcher(quoted["quoted"] or quoted["bare"]):
        return Kind.OWN
    first, *rest = command.rstrip("\n").split("\n")
    if _SPEAKS.search(first) and DELIMITER in rest[:-1]:
        return Kind.BROKEN_OUT
    match = _FIRST_LINE.fullmatch(first)
    if not match or not _is_launcher(match["quoted"] or match["bare"]):
        return Kind.OTHER
    is_whole = rest[-1:] == [DELIMITER] if match["says"] else not rest
    return Kind.OWN if is_whole and "\0" not in command else Kind.OTHER


def fetches_words(command: str) -> bool:
    """Whether it is a turn with nothing chained to it, whatever its flags. Such a command is never held."""
    first, *rest = command.rstrip("\n").split("\n")
    head, heredoc = re.subn(rf" <<'{DELIMITER}' *$", "", first)
    is_plain = re.fullmatch(r"(\"[^\"$`\\]*|[\w./~@+-]*)vocal\"? converse( [\w ./=,'\"?!-]*)?", head)
    return bool(is_plain) and (
        rest[-1:] == [DELIMITER] and DELIMITER not in rest[:-1] if heredoc else not rest
    )
