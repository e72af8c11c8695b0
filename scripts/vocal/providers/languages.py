"""Which language codes exist, and what a mistaken one was probably meant to be."""

from difflib import get_close_matches

from vocal.errors import UsageError
from vocal.text.tables import table


def names() -> dict[str, str]:
    """The languages that Whisper knows, by code."""
    return dict(table("languages")["whisper"])


def require_known(code: str, *, by_whisper: bool) -> None:
    """A server may know more languages than Whisper, and may take three-letter codes."""
    known, languages = names(), table("languages")
    if code == "auto" or code in known:
        return
    # People give a country's code. Some of those also name a rare language, as kr does Kanuri.
    meant = languages["usuallyMeans"].get(code)
    if not by_whisper and (len(code) == 3 or code in languages["otherIso639_1"].split()):
        return
    by_name = [other for other, name in known.items() if len(code) == 3 and name.lower().startswith(code)]
    guesses = [meant] if meant else by_name or get_close_matches(code, known, 2, 0.7)
    suggestion = " or ".join(f"{guess} ({known[guess]})" for guess in guesses)
    raise UsageError(
        f"Whisper does not know the language {code}." if by_whisper else f"There is no language {code}.",
        f"Did you mean {suggestion}?" if guesses else "Give a code such as en, de or ja, or auto.",
    )
