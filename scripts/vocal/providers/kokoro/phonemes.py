"""English text as the phonemes that Kokoro was trained on.

espeak-ng writes IPA. Kokoro's own notation has one letter for each diphthong and affricate, and its American
voices know no length mark.
"""

import functools
import re
import textwrap
from typing import Any

from vocal.providers.onnx_voice import for_espeak

_SYLLABIC = "\u0329"
_EITHER = {
    **{"eɪ": "A", "aɪ": "I", "aʊ": "W", "ɔɪ": "Y", "tʃ": "ʧ", "dʒ": "ʤ"},
    **{f"ʔˌn{_SYLLABIC}": "tᵊn", f"ʔn{_SYLLABIC}": "tᵊn", f"n{_SYLLABIC}": "ᵊn", f"l{_SYLLABIC}": "ᵊl"},
    **{"ɚ": "əɹ", "ɐ": "ə", "r": "ɹ", "x": "k", "ɬ": "l", "ʲ": "", "\u0303": ""},
}
_AMERICAN = _EITHER | {"oʊ": "O", "ɜːɹ": "ɜɹ", "ɜː": "ɜɹ", "ɪə": "iə", "o": "ɔ", "e": "A", "ː": ""}
_BRITISH = _EITHER | {"əʊ": "Q", "eə": "ɛː", "iə": "ɪə", "e": "A"}


@functools.cache
def _espeak(language: str) -> Any:
    """espeak-ng has one state for the whole process. Going through Piper shares its lock on that."""
    from piper import PhonemeType, PiperConfig, PiperVoice

    return PiperVoice(session=None, config=PiperConfig(0, 0, 0, language, {}, PhonemeType.ESPEAK))


def of(text: str, is_british: bool) -> str:
    # espeak-ng drops these marks, and with them the pause and even the space between two words.
    text = re.sub(r"(?:…|\.{3})(?=\s*\w)|(?<=\w) \(|\)(?= \w)", ", ", for_espeak(text))
    sentences = _espeak("en" if is_british else "en-us").phonemize(text)
    ipa = " ".join("".join(sentence).strip() for sentence in sentences)
    letters = _BRITISH if is_british else _AMERICAN
    return re.sub("|".join(sorted(letters, key=len, reverse=True)), lambda found: letters[found[0]], ipa)


def runs(phonemes: str, longest: int) -> list[str]:
    """Cut between words to what the model takes at once. A clause of long numbers can be more."""
    return [run for run in textwrap.wrap(phonemes, longest) if any(map(str.isalpha, run))]
