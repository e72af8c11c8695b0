"""How a written word is said: the user's own entries, over the shipped table."""

import re
from collections.abc import Mapping

from vocal.text.tables import table

_SHORT_ACRONYM_CHARS = 4


def matches_any_case(written: str) -> bool:
    """The user's "Redis" is also "redis", but "IT" and "REST" are not "it" and "rest"."""
    return not (written.isupper() and len(written) <= _SHORT_ACRONYM_CHARS)


class Pronunciations:
    def __init__(self, own: Mapping[str, str]) -> None:
        self._own = own
        self._in_any_case = {key.lower(): said for key, said in own.items() if matches_any_case(key)}
        self._shipped: dict[str, str] = table("pronunciations")

    def own(self, written: str) -> str | None:
        lower = written.lower()
        return self._own.get(written, self._own.get(lower, self._in_any_case.get(lower)))

    def with_phrases(self, text: str) -> str:
        """`text` with the user's entries that are more than a word, such as "Acme DB", "e.g." and "->"."""
        phrases = [written for written in self._own if re.search(r"\W", written) and written.strip()]
        for written in sorted(phrases, key=len, reverse=True):
            # A word is whole, and no step of a path. A sign is not part of a longer one.
            before, after = (
                r"[\w/]" if edge.isalnum() else r"[-=<>&|+]" for edge in (written[0], written[-1])
            )
            said = self._own[written].replace("\\", " ").replace("`", "")
            said = f"{' ' * (not written[0].isalnum())}{said}{' ' * (not written[-1].isalnum())}"
            case = re.IGNORECASE if matches_any_case(written) else 0
            text = re.sub(rf"(?<!{before}){re.escape(written)}(?!{after})", said, text, flags=case)
        return text

    def of(self, written: str) -> str | None:
        """A shipped entry in lower case matches any case, and any other only as written."""
        if (said := self.own(written)) is not None:
            return said
        return self._shipped.get(written, self._shipped.get(written.lower()))

    def in_command(self, word: str) -> str | None:
        """Of the shipped entries only programs' names: "source" for `src` would lose its spelling."""
        if (said := self.own(word)) is not None:
            return said
        said = self._shipped.get(word) if word in table("speech")["programs"] else None
        is_spelled = said is not None and said.replace(" ", "").lower() == word
        return None if is_spelled else said
