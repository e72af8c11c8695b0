import pytest

from vocal.page.unspoken import as_written
from vocal.text.speakable import speakable
from vocal.web import markdown

REPLY = "**Fixed** `src/db_pool.py` in 250ms.\n\n- It keeps `__init__.py`.\n- It drops v1.2.\n\nShall I push?"


@pytest.mark.parametrize(
    ("last_heard", "rest"),
    [
        ("Fixed", "src/db_pool.py in 250ms."),
        ("pool", "src/db_pool.py in 250ms."),
        ("keeps", "__init__.py."),
        ("drops", "v1.2."),
        ("Shall", "I push?"),
    ],
)
def test_the_rest_begins_at_the_first_word_that_was_not_wholly_heard(last_heard, rest):
    before, word, unspoken = speakable(REPLY).partition(last_heard)
    found = as_written(markdown.text(markdown.tree(REPLY)).strip(), before + word, unspoken)
    assert word and found.startswith(rest) and found.endswith("push?")


def test_words_that_vocal_added_are_given_as_they_were():
    assert as_written("It works.", "It works.", "Say go on for the rest.") == "Say go on for the rest."
