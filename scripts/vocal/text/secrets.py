"""Takes keys, tokens and passwords out of text before it is spoken or uploaded.

Every pattern starts at a boundary or has a bounded reach, so the time is linear in the text.
"""

import re
from itertools import pairwise

from vocal.text import labels, passwords, places

REDACTED = "redacted"
INVISIBLE = re.compile(
    r"\x1b(?:\[[0-9;:?]{0,60}[A-Za-z]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\([AB0])"
    r"|[\0-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]"
)
"""A terminal's colours, links and titles, and characters that don't show."""

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:[\s>]|\\n)++(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*+))*+"
    r"(?:(?:[\sA-Za-z0-9+/=>]|\\n){0,80}-----END [A-Z0-9 ]{1,50}-----)?"
)
_ISSUED = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?: sk-(?:ant|proj|or|svcacct|admin)- | [sprw]k_(?:live|test)_ | github_pat_ | gl(?:pat|dt|rt)-
          | xox[a-z]- | xapp- | pypi-Ag | AIza | ya29\. | GOCSPX- | do[opr]_v1_ | dckr_pat_ | lin_api_
          | AGE-SECRET-KEY- | hooks\.slack\.com/services/ | discord\.com/api/webhooks/
        ) [\w/+=-]{8,}
      | (?: sk[-_] | gh[opusr]_ | hf_ | npm_ | gsk_ | xai- | r8_ | pplx- | whsec_ | shp(?:at|ss|ca)_ | hvs\. )
        [A-Za-z0-9]{16}[\w-]*
      | sk- (?=[\w-]{0,40}[A-Z0-9]) [\w-]{12,}
      | (?:AKIA|ASIA) [A-Z0-9]{16,}
      | (?:eyJ[\w=-]{8,} | SG(?=\.[\w-]{16})) (?:\.[\w=-]+)*
      | \d{8,10}:AA[\w-]{30,}
    )""",
    re.VERBOSE | re.ASCII,
)
_RUN = re.compile(r"[A-Za-z0-9+/_-]{20,}={0,2}")
_HASH = re.compile(r"[0-9a-f]+|[0-9A-F]+")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_NAMED_HASH = re.compile(r"(?:commit|sha\d*|hash|digest|checksum|md5|revision)\W{1,4}$", re.IGNORECASE)
# The letters that follow each letter in 98% of the pairs in English words and names in code.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstu d:adeilorstuy e:abcdefgilmnopqrstvwxy f:aefilorstuy "
    "g:aehilnorsu h:aeiortu i:abcdefgklmnoprstvxz j:eou k:eilnsw l:adefilopstuy m:abeimopsu "
    "n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvw p:adeiloprstuy q:u r:abcdefgiklmnoprstuvwy "
    "s:acehiklmnopstuwy t:acdefhilmoprstuwy u:abcdefgilmnprst v:aeio w:aehinors x:aceipt y:einopst z:e"
)
_USUAL_PAIRS = {entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:]}
_WORD_START = re.compile(
    r"(?=[A-Z][aeiouyhlrtcp][a-z]|[A-Z][a-z]{3}|(?:By|I[dfns]|O[fnr]|To|A[st]|No|Up)[A-Z])"
)


def redact(text: str, *, keep_hashes: bool = False) -> str:
    """`text` with "redacted" in place of whatever looks like a secret.

    Long hexadecimal may be a hash or a key. `keep_hashes` is for a caller that will shorten it.
    """

    def judge_run(run: re.Match[str]) -> str:
        if _HASH.fullmatch(run[0]) and not run[0].isdigit():
            named = _NAMED_HASH.search(text, max(0, run.start() - 16), run.start())
            return run[0] if keep_hashes or named else REDACTED
        parts = re.split(r"[/_-]", plain := UUID.sub("", run[0]))
        if keep_hashes:
            parts = [part for part in parts if not _HASH.fullmatch(part)]
            plain = "/".join(parts)
        return REDACTED if any(map(_is_random, [plain, *parts])) else run[0]

    text = _PRIVATE_KEY.sub(REDACTED, text)
    text = places.without_secrets(text, REDACTED)
    text = _ISSUED.sub(REDACTED, labels.without_values(text, REDACTED, _is_random))
    text = passwords.without_unlabelled(text, REDACTED)
    return _RUN.sub(judge_run, text)


def redact_around_invisible(text: str) -> tuple[str, bool]:
    """`redact`, with hashes kept, and whether the invisible characters had to go: one may split a secret."""
    redacted = redact(text, keep_hashes=True)
    if not INVISIBLE.search(text):
        return redacted, False
    visible = redact(INVISIBLE.sub("", text), keep_hashes=True)
    return (redacted, False) if INVISIBLE.sub("", redacted) == visible else (visible, True)


def _is_random(run: str, shortest: int = 14) -> bool:
    """Whether too many neighbours in `run` are ones that words and names don't have."""
    pairs = [pair for word in re.split(r"[/_-]", _WORD_START.sub("/", run)) for pair in pairwise(word)]
    if len(pairs) < shortest:
        return False
    odd = sum(
        a.isdigit() != b.isdigit()
        or (a.islower() and b.isupper())
        or (not a.isdigit() and (a + b).lower() not in _USUAL_PAIRS)
        for a, b in pairs
    )
    # One plain word may be of another language, whose pairs are not those of English.
    if run.isalpha() and run[1:].islower():
        has_vowels = sum(map(run.count, "aeiouy")) >= 0.27 * len(run)
        return odd >= 0.36 * len(pairs) and not (has_vowels and len(run) < 30)
    return odd >= 0.26 * len(pairs)
