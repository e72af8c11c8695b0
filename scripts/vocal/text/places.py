"""Finds the secrets that their place gives away, such as the value of a known tool's password flag."""

import re
from collections.abc import Iterator

from vocal.text.tables import table

_VALUE = r"""(?!["']?\$[{(A-Z]|<\w|-)(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|(?!""|'')[^\s`]+)"""
"""A variable, a placeholder or the next flag is no secret."""
_ARGUMENTS = r"\b(?:[^\n|;&`]|\\\n|(?<=\S)[|;&](?=\S)){0,300}?\s"
# Each key is a word that the text must have, since compiling every pattern would delay the first sound.
_BEFORE = {
    "curl": r"""\bcurl\b[^\n]{0,200}?\s(?:-u|--user)[ =]?["']?[^\s:]{1,100}:""",
    "smbclient": rf"\bsmbclient{_ARGUMENTS}-U ?[^\s%]{{1,100}}%",
    "htpasswd": r"\bhtpasswd -(?=\w{0,5}b)(?:\w{0,5}n\w{0,5}|\w{1,6} \S{1,200}) \S{1,100} ",
    "pass:": r"\s-pass(?:in|out|word)? pass:",
    "rabbitmqctl": r"\brabbitmqctl (?:add_user|change_password) \S{1,100} ",
    "identified": r"(?i:\bidentified (?:with \w{1,40} )?by )(?=['\"])",
    "requirepass": r"(?m:^[-+ ]?|CONFIG SET |config set )requirepass ",
    "echo": r"\becho (?:-n )?(?=[^\n|]{1,200}\| ?"
    r"(?:sudo -S|chpasswd|[^\n|]{0,200}--(?:password-stdin|with-token)))",
}
_IN_URL = re.compile(r"(://[^\s/:@]{0,100}:)(?!\d{1,5}/)\S{1,200}(?=@[\w\[])")


def without_secrets(text: str, replacement: str) -> str:
    for before in _places(text.lower()):
        text = re.sub(f"({before}){_VALUE}", rf"\1{replacement}", text)
    return _IN_URL.sub(rf"\1{replacement}", text)


def _places(lower: str) -> Iterator[str]:
    known = table("speech-secrets")
    for tool, flags in known["password_flags"].items():
        if tool in lower:
            yield rf"\b{tool}{_ARGUMENTS}(?:{'|'.join(flags)})[ =]"
    # These prompt for the password when -p stands alone, and the next word is a database or an archive.
    for tool in known["password_joined_to_p"]:
        if tool in lower:
            yield rf"\b{tool}{_ARGUMENTS}-p"
    yield from (before for word, before in _BEFORE.items() if word in lower)
