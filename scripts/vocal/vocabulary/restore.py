"""Writes a sentence as it would be typed. Each step proposes other spellings of the same sounds."""

from collections.abc import Iterable, Iterator

from vocal.vocabulary import addresses, glue, naming, numbers, punctuation, shell, spelling
from vocal.vocabulary.heard import Edit
from vocal.vocabulary.lexicon import Lexicon

_PRIVATE_USE = range(0xE000, 0xF900)


def restore(text: str, lexicon: Lexicon) -> tuple[str, naming.Doubts]:
    """The sentence and its doubts. What one step writes, the next leaves alone."""
    used = set(map(ord, text))
    unused = (code for code in _PRIVATE_USE if code not in used)
    held: dict[int, str] = {}

    def hold(text: str, edits: Iterable[Edit]) -> str:
        pieces, done = [], 0
        for (start, end, written), code in zip(sorted(edits, key=_longest_first), unused, strict=False):
            if start >= done:
                held[code] = written.translate(held)
                pieces += [text[done:start], chr(code)]
                done = end
        return "".join([*pieces, text[done:]])

    text = glue.apart(numbers.in_digits(hold(text, spelling.edits(text, lexicon))), lexicon)
    # An address in a command is the command's, and part of a path may look like a command.
    places = list(addresses.edits(text))
    commands = [
        one for one in _commands(text, lexicon) if not any(start <= one[0] < end for start, end, _ in places)
    ]
    text = hold(text, [*commands, *places])
    text = hold(text, punctuation.edits(text))
    found, doubts = naming.find(text, lexicon)
    text = hold(text, found)
    return hold(text, [*addresses.files(text), *spelling.unannounced(text, lexicon)]).translate(held), doubts


def _longest_first(edit: Edit) -> tuple[int, int]:
    return edit[0], -edit[1]


def _commands(text: str, lexicon: Lexicon) -> Iterator[Edit]:
    for start, end, typed in shell.edits(text, lexicon):
        # The sentence's full stop would read as part of "git add .", and a bare command has none.
        drops_stop = text[end:] == "." and (start == 0 or typed[-1] in "./*~")
        yield start, end + drops_stop, typed
