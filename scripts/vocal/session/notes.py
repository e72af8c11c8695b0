"""What the reader of a transcript should know about how it was heard."""

from collections.abc import Mapping, Sequence

from vocal.providers.base import FOREIGN, UNCLEAR


def on_hearing(text: str, candidates: Mapping[str, Sequence[str]]) -> list[str]:
    notes = []
    if FOREIGN in text:
        notes.append(
            f"language: {FOREIGN} stands for speech in a language other than the one that is set. "
            "To switch, give --language with a code such as de or es, or --language auto."
        )
    if UNCLEAR in text:
        notes.append(f"unclear: {UNCLEAR} stands for speech that could not be made out.")
    notes += [f'unsure: "{heard}" may be {" or ".join(names)}.' for heard, names in candidates.items()]
    return notes
