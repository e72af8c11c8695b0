"""Keys under which a written name and the words that were heard for it meet."""

import re

_SPELLINGS = {
    **{"tch": "C", "ch": "C", "sh": "C", "ti": "C", "si": "C", "ph": "f", "th": "T", "ck": "k", "qu": "kw"},
    **{
        "wr": "r",
        "wh": "w",
        "kn": "n",
        "gh": "",
        "dg": "j",
        "x": "ks",
        "q": "k",
        "c": "k",
        "z": "s",
        "y": "i",
    },
}
_SPELLING = re.compile(r"(c(?=[eiy]))|[ts]i(?=on)|tch|[cspt]h|ck|qu|w[rh]|^kn|gh|dg|[xqczy]")
_ALIKE = str.maketrans("bdgvjTm", "ptkfCtn", "aeiouhw.")
CONSONANTS = "ptkfCnlrs"
"""The letters that an outline is made of."""


def key(name: str) -> str:
    """ "parse_config.py" and "ParseConfig.py" both give "parseconfig.py"."""
    return re.sub(r"[^\w.]|_", "", name.lower())


def respelled(key: str) -> str:
    """Roughly a letter for each sound."""
    return _single(_SPELLING.sub(lambda found: "s" if found[1] else _SPELLINGS[found[0]], key))


def outline(key: str) -> str:
    """The consonants alone, with those that recognisers confuse made one."""
    return _single(respelled(key).translate(_ALIKE))


def near(outline: str) -> set[str]:
    """The outlines that are at most one consonant away."""
    cuts = [(outline[:at], outline[at:]) for at in range(len(outline) + 1)]
    return {
        _single(head + added + tail[dropped:])
        for head, tail in cuts
        for added in ("", *CONSONANTS)
        for dropped in (0, 1)
    }


def _single(letters: str) -> str:
    return re.sub(r"(\D)\1+", r"\1", letters)
