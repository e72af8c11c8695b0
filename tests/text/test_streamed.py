import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocal.text.streamed import sentences, spoken_clauses


def said(text):
    return list(spoken_clauses(text, {}))  # A character at a time.


def test_a_sentence_is_given_before_the_next_is_asked_for():
    def pieces():
        yield from ("That ", "works. ")
        pytest.fail("it waited for more")

    assert next(spoken_clauses(pieces(), {})) == "That works."


def test_abbreviations_and_numbers_do_not_end_a_sentence():
    assert list(sentences("Ask Dr. Lee for 3.5 more. Then go.")) == ["Ask Dr. Lee for 3.5 more. ", "Then go."]


def test_a_list_is_spoken_item_by_item():
    assert list(sentences("Steps:\n1. Build\n2. Ship it\n")) == ["Steps:\n", "1. Build\n", "2. Ship it\n"]


@pytest.mark.parametrize(
    "block",
    [
        "```python\nhidden = 1. \n\nhidden()\nhidden()\nhidden()\n```",
        "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\n\n"
        + "hiddenMIIEow0Q" * 4
        + "\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_code_and_keys_are_not_read_out(block):
    words = " ".join(said(f"Look here.\n\n{block}\n\nThat is all."))
    assert words.startswith("Look here.") and words.endswith("That is all.") and "hidden" not in words


def test_text_with_no_full_stop_does_not_wait_for_the_end():
    assert max(map(len, sentences(["word "] * 400))) < 320


_BITS = ["Go", " ", ". ", "\n", "`", "```", "- ", "1. ", "|", "[", "。", "-----BEGIN ", "x" * 170]


@given(st.lists(st.sampled_from(_BITS) | st.text(max_size=3), max_size=40))
def test_no_text_is_lost_or_repeated(pieces):
    assert "".join(sentences(pieces)) == "".join(pieces)
    assert all(clause.strip() for clause in spoken_clauses(pieces, {}))
