import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocal.errors import VocalError
from vocal.text.clauses import MAX_TEXT_CHARS, clauses, require_words


def test_the_first_clause_is_short_and_the_rest_are_sentences():
    text = "I read the failing test, and it is wrong. Dr. Lee wrote it, e.g. for version 1.2. Shall I fix it?"
    assert list(clauses(text)) == [
        "I read the failing test,",
        "and it is wrong.",
        "Dr. Lee wrote it, e.g. for version 1.2.",
        "Shall I fix it?",
    ]


@given(st.text() | st.text("ab .,\n。", max_size=900))
def test_no_letter_is_lost_and_no_clause_is_long(text):
    pieces = list(clauses(text))
    assert [c for c in "".join(pieces) if c.isalnum()] == [c for c in text if c.isalnum()]
    assert all(len(piece) <= 240 for piece in pieces)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("🎉 …", "nothing to say"), ("a" * (MAX_TEXT_CHARS + 1), "limit")],
    ids=["emoji", "long"],
)
def test_what_cannot_be_said(text, cause):
    with pytest.raises(VocalError, match=cause):
        require_words(text)
