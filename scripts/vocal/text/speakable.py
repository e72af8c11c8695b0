"""An agent's Markdown, as the words that a colleague would say."""

import re
from collections.abc import Mapping
from types import MappingProxyType

from vocal.text.secrets import redact
from vocal.text.spoken import Reader

_SIMPLE_CODE = re.compile(r"(?<!`)`[^`\s*](?:[^`\n*]*[^`\s*])?`(?!`)")
_MARKUP = re.compile(
    r"[`*\[<&\\\r\n\0]|~~|(?<![^\W_])_|^(?:\s|[-+#>]|\d+[.)]|at |diff |@@|Trace|File |gorou|stack )"
)
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;?]{0,30}[A-Za-z]|[\0-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]"
)


def speakable(
    markdown: str, pronunciations: Mapping[str, str] = MappingProxyType({}), *, verbatim: bool = False
) -> str:
    """Plain words with no secret in them. `pronunciations` go over the shipped table."""
    text = _INVISIBLE.sub("", markdown)
    if verbatim:
        return redact(text)
    # Parsing can take a key apart at its underscores, or put one together, so look before and after.
    text = redact(text, keep_hashes=True).rstrip()
    if _MARKUP.search(_SIMPLE_CODE.sub("x", text)):
        # A plain sentence is on its way to the speaker sooner than the parser can be imported.
        from vocal.text.markdown import prose

        text = redact(_INVISIBLE.sub("", prose(text)), keep_hashes=True)
    return Reader(pronunciations).read(text)
