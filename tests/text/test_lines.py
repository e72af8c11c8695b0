import textwrap

import pytest

from vocal.text.speakable import speakable
from vocal.text.streamed import spoken_clauses

PROSE = (
    "The parser drops the last line when a file written by Python has no final newline. It uses Rust "
    "now, as I said, and Alice thinks Windows users hit this more often than Linux users do. I agree."
)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Tests passed\nLint failed\nBuild skipped", ["Tests passed.", "Lint failed.", "Build skipped"]),
        ("tests passed\nlint failed", ["tests passed.", "lint failed"]),
        (
            "**Tests** passed  \nLint failed\nShall I push?",
            ["Tests passed.", "Lint failed.", "Shall I push?"],
        ),
        ("I changed the\nREADME", ["I changed the read me"]),
    ],
)
def test_a_short_line_gets_a_pause(written, said):
    assert speakable(written) == " ".join(said)
    assert " ".join(spoken_clauses(written, {})) == " ".join(said)


@pytest.mark.parametrize("width", range(60, 121, 3))
def test_wrapped_prose_stays_whole(width):
    wrapped = textwrap.fill(PROSE, width)
    assert speakable(wrapped) == PROSE
    assert " ".join(spoken_clauses(wrapped, {})) == PROSE


def test_plain_text_gets_the_pauses_from_the_voice(piper):
    assert len(list(piper.stream("Tests passed\nLint failed\nBuild skipped"))) == 3
