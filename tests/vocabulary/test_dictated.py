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
        ("Did it pass, question mark?", "Did it pass?"),
        ("Yes comma that works full stop", "Yes, that works."),
        ("Write to sam dot lee at example dot net", "Write to sam.lee@example.net"),
        ("Download report dot PDF at example dot com", "Download report.pdf at example.com"),
        ("Send report dot PDF at example dot com", "Send report.pdf at example.com"),
        ("Try localhost colon eighty eighty slash health", "Try localhost:8080/health"),
        ("Start it on port eighty eighty.", "Start it on port 8080."),
        ("Use port eight thousand and one.", "Use port 8001."),
        ("Look at ticket four zero zero seven.", "Look at ticket 4007."),
        ("Call oh two oh seven double nine four.", "Call 0207994."),
        ("The code is four, zero, zero, seven.", "The code is 4007."),
        ("The code is 4 0 0 7.", "The code is 4007."),
        ("It returns a four oh four.", "It returns a 404."),
        ("We need Python three point twelve.", "We need Python 3.12."),
        ("Bump it to two point oh point one.", "Bump it to 2.0.1."),
        ("Ping one ninety two dot one sixty eight dot one dot ten.", "Ping 192.168.1.10."),
        ("This closes hash forty two.", "This closes #42."),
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
        "Make the delimiter semicolon, not comma",
        "treat newline as a separator",
        "a big question mark over the release",
        "Does it support question mark?",
        "It accepts comma, semicolon, question mark.",
        "It needs an open paren and a close paren.",
        "Can you get diff highlighting working?",
        "Get diff highlighting working.",
        "how to get to",
        "Tell Mike, Oscar, Victor about it",
        "the engine X axis",
        "Use port 8080.",
        "Oh, one more suggestion",
        "Oh one more suggestion",
        "At one point two tests failed.",
        "Do steps one, two, three, four.",
        "Retry twenty two times, at nine thirty.",
        "Print line two three times.",
        "Add two two two files.",
        "Um, open the, the docs.",
    ],
)
def test_prose_that_only_has_the_words_is_left_alone(prose):
    assert Vocabulary(()).restore(prose) == prose


def test_no_plain_sentence_changes():
    plain = table("vocabulary-sentences")["plain"]
    assert [Vocabulary(()).restore(sentence) for sentence in plain] == plain
