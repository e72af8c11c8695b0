import pytest

from support.talk import Talk
from vocal.providers.base import Transcript
from vocal.turn import phrases
from vocal.turn.pace import Ending, ending


def waited_s(text, speech_s=2, trailing_silence_s=None, **rules):
    talk = Talk(fixed_wait_s=trailing_silence_s, **rules)
    talk.open()
    talk.say(text, speech_s)
    talk.wait(20)
    return talk.ended[0].waited / 16_000 if talk.ended else None


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Can you run the tests?", Ending.HANDS_OVER),
        ("Okay, so delete the branch.", Ending.HANDS_OVER),
        ("It failed. Squash those commits.", Ending.HANDS_OVER),
        ("I'd like a summary.", Ending.HANDS_OVER),
        ("Yes.", Ending.HANDS_OVER),
        ("Yes, do that.", Ending.HANDS_OVER),
        ("The test is failing.", Ending.STATEMENT),
        ("Suddenly the build broke.", Ending.STATEMENT),
        ("What is this flag for?", Ending.STATEMENT),
        ("The thing I want is.", Ending.OPEN),
        ("open the second file", Ending.STATEMENT),
        ("Bye bye.", Ending.HANDS_OVER),
        ("Turn it on.", Ending.HANDS_OVER),
        ("No, that'll be all.", Ending.HANDS_OVER),
        ("Yesterday the build broke.", Ending.STATEMENT),
        ("Can I get it?", Ending.OPEN),
        ("Rename the function to.", Ending.UNFINISHED),
        ("Can I have a?", Ending.UNFINISHED),
        ("I think, um.", Ending.UNFINISHED),
        ("First the parser,", Ending.UNFINISHED),
        ("Maybe we could try...", Ending.UNFINISHED),
    ],
)
def test_how_finished_it_sounds(text, kind):
    assert ending(text) is kind


def test_other_languages_go_by_punctuation():
    assert [ending(text, "de") for text in ("Geht das so?", "Mach das an.", "Mach das")] == [
        Ending.HANDS_OVER,
        Ending.STATEMENT,
        Ending.OPEN,
    ]


def test_the_wait_follows_the_words_the_pace_and_the_length():
    request = "Run the tests."
    assert waited_s(request) < waited_s("The test fails.") < 1.8 < waited_s("Rename the function to")
    assert waited_s(request, pace="quick") < waited_s(request) < waited_s(request, pace="patient")
    assert waited_s(request, speech_s=20) > waited_s(request) + 0.3
    assert waited_s("Rename the function to", trailing_silence_s=0.7) == pytest.approx(0.7, abs=0.04)


@pytest.mark.parametrize(
    ("text", "doubt", "as_long_as"),
    [
        ("Merge the branch with it.", {"last_word_confidence": 0.2}, "I think we should"),
        ("Merge the branch now.", {"last_word_confidence": 0.2}, "Run the tests."),
        ("Merge the ranch.", {"confidence": 0.5}, "The test fails."),
        ("The ranch fails.", {"confidence": 0.5}, "The test fails."),
        ("Yes.", {"confidence": 0.3, "last_word_confidence": 0.2}, "Run the tests."),
    ],
)
def test_doubtful_words_get_a_longer_wait(text, doubt, as_long_as):
    assert waited_s(Transcript(text, **doubt)) == waited_s(as_long_as)


def test_only_the_end_word_ends_the_turn():
    assert waited_s("Run the tests.", end_word="over") is None
    assert waited_s("Fix the turnover.", end_word="over") is None
    assert waited_s("Run the tests. Over.", end_word="over") < 0.5
    assert phrases.before_end_word("Loop over it, over!", "over") == "Loop over it"


@pytest.mark.parametrize(
    "text", ["Stop vocal mode.", "Goodbye!", "Good-bye.", "OK, exit vocal", "Stop voice mode, please."]
)
def test_a_stop_phrase_alone_stops(text):
    assert phrases.is_farewell(text)


@pytest.mark.parametrize(
    "text",
    ["Make the test repeat.", "Don't stop the server.", "Stop.", "Print goodbye.", "Don't exit vocal mode."],
)
def test_other_sentences_do_not(text):
    assert not phrases.is_farewell(text)
