"""Addresses, paths and punctuation are written as they would be typed, and prose is left alone."""

import pytest

from vocal.text.tables import table
from vocal.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("heard", "typed"),
    [
        ("jane dot miller at gmail dot com", "jane.miller@gmail.com"),
        ("Send it to Jane.Miller at gmail.com please.", "Send it to jane.miller@gmail.com please."),
        ("My email is bob at acme dot co dot uk.", "My email is bob@acme.co.uk."),
        ("Invite li underscore wei plus ci at example dot org now", "Invite li_wei+ci@example.org now"),
        ("Open example dot org slash docs slash install.", "Open example.org/docs/install."),
        ("example.org.slash.docs.slash.install.", "example.org/docs/install"),
        (
            "Fetch HTTPS colon slash slash api dot example dot com slash v2",
            "Fetch https://api.example.com/v2",
        ),
        ("Try localhost colon 8080 slash health", "Try localhost:8080/health"),
        ("The docs at example dot com are old.", "The docs at example.com are old."),
        ("Look in slash var slash log slash app dot log", "Look in /var/log/app.log"),
        ("It is in tilde slash projects slash my dash app", "It is in ~/projects/my-app"),
        ("Fix open paren parser close paren colon handle tabs", "Fix (parser): handle tabs"),
        ("Dear Sam, comma, new paragraph. It works, exclamation mark.", "Dear Sam,\n\nIt works!"),
        ("That is all. New paragraph. Closes hash 42.", "That is all.\n\nCloses #42."),
        ("Did it pass question mark", "Did it pass?"),
    ],
)
def test_what_is_dictated_is_typed(heard, typed):
    assert Vocabulary(()).restore(heard) == typed


@pytest.mark.parametrize(
    "prose",
    [
        "The dot com boom ended, and it is a dot net project.",
        "He is a writer slash editor slash critic.",
        "We should slash costs and slash prices.",
        "Look at example.com and meet me at noon.",
        "Add a comma after the name, and remove the trailing semicolon.",
        "Use comma separated values.",
        "There is a missing close paren.",
        "Start a new paragraph there, on a new line.",
        "Print the commit hash 2 times.",
        "Replace colon with semicolon.",
        "Comma.",
    ],
)
def test_prose_that_only_has_the_words_is_left_alone(prose):
    assert Vocabulary(()).restore(prose) == prose


def test_no_plain_sentence_changes():
    plain = table("vocabulary-sentences")["plain"]
    assert [Vocabulary(()).restore(sentence) for sentence in plain] == plain
