"""What to say in place of writing that a voice of one language can't read."""

import re
import unicodedata

from vocal.text.tables import table

_RUN = re.compile(
    r"[^\0-\u024f\u1e00-\u1eff\u2000-\u2bff](?:[^A-Za-z\u00c0-\u024f]*[^\0-\u024f\u1e00-\u2bff])?"
)
_SYMBOL_LETTERS = 2


def readable(text: str, language: str) -> tuple[str, list[str]]:
    """`text` with one notice for each passage that a voice of `language` can't read, and their scripts."""
    lacking: dict[str, None] = {}

    def passage(found: re.Match[str]) -> str:
        scripts = [script for character in found[0] if (script := _script(character, language))]
        # A Greek letter or two is a symbol, which every voice can name.
        if not scripts or (set(scripts) == {"Greek"} and max(map(len, found[0].split())) <= _SYMBOL_LETTERS):
            return found[0]
        names = ["Japanese"] if "Japanese" in scripts else list(dict.fromkeys(scripts))[:3]
        lacking.update(dict.fromkeys(names))
        return f" ({' and '.join(names)} text) "

    if text.isascii():
        return text, []
    return _RUN.sub(passage, _plain_letters(text, language)), list(lacking)


def _script(character: str, language: str) -> str | None:
    """The script of a letter that the voice lacks."""
    if not character.isalpha():
        return None
    script = re.split(r"[ -]", unicodedata.name(character, "foreign"))[0]
    name, *languages = table("speech-notation")["scripts"].get(script, script.title()).split()
    return None if script in ("LATIN", "MODIFIER", "MICRO") or language in languages else name


def _plain_letters(text: str, language: str) -> str:
    """Wide, bold and circled letters as ordinary ones. The voice would read out their code numbers."""
    text = re.sub(
        r"[\u2080-\u2089\u2460-\u24ff\ufb00-\ufb06\uff00-\uffef\U0001d400-\U0001d7ff]+", _compatible, text
    )
    text = unicodedata.normalize("NFC", text)
    if language != "vi":
        text = re.sub(r"[\u1e00-\u1eff]", lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)
    return text


def _compatible(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0])
