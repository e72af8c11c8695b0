import pytest

from vocal.audio.samples import count
from vocal.audio.vad import FRAME
from vocal.providers.base import Transcript
from vocal.settings import Settings
from vocal.turn import phrases
from vocal.turn.endpoint import Dismissed, Ended, Endpointer, Paused, Started
from vocal.turn.pace import Ending, ending


def feed(endpointer, probability, seconds, text=None):
    """Events up to any end. Each pause is answered at once with `text`, if given."""
    events = []
    for _ in range(count(seconds) // FRAME):
        events += (new := endpointer.feed(probability))
        if text is not None and new and isinstance(new[-1], Paused):
            events += endpointer.hear(new[-1].at, text if isinstance(text, Transcript) else Transcript(text))
        if events and isinstance(events[-1], Ended):
            break
    return events


def waited_s(text, speech_s=2, **settings):
    endpointer = Endpointer(Settings(**settings))
    feed(endpointer, 0.9, speech_s)
    ended = feed(endpointer, 0.0, 20, text)[-1]
    return (endpointer.position - ended.at) / 16_000 if isinstance(ended, Ended) else None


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
        ("open the second file", Ending.OPEN),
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
        ("Merge the branch with it.", {"last_word_confidence": 0.2}, "merge the branch"),
        ("Merge the branch now.", {"last_word_confidence": 0.2}, "Run the tests."),
        ("Merge the ranch.", {"confidence": 0.5}, "The test fails."),
        ("The ranch fails.", {"confidence": 0.5}, "merge the branch"),
        ("Yes.", {"confidence": 0.3, "last_word_confidence": 0.2}, "Run the tests."),
    ],
)
def test_doubtful_words_get_a_longer_wait(text, doubt, as_long_as):
    assert waited_s(Transcript(text, **doubt)) == waited_s(as_long_as)


def test_a_guess_is_dropped_when_the_speaker_goes_on():
    endpointer = Endpointer(Settings())
    feed(endpointer, 0.9, 1)
    (paused,) = feed(endpointer, 0.0, 0.2)
    feed(endpointer, 0.9, 1)
    feed(endpointer, 0.0, 3)
    assert endpointer.hear(paused.at, Transcript("Run the tests.")) == []
    assert isinstance(endpointer.hear(endpointer.speech_end, Transcript("Run the tests twice."))[-1], Ended)


def test_a_blip_starts_nothing_and_a_noise_is_dismissed():
    endpointer = Endpointer(Settings())
    assert endpointer.feed(0.9) + feed(endpointer, 0.0, 1) == []
    assert isinstance(feed(endpointer, 0.9, 0.3)[0], Started)
    assert feed(endpointer, 0.0, 5, "Ahem.")[-1] == Dismissed()


def test_only_the_end_word_ends_the_turn():
    assert waited_s("Run the tests.", end_word="over") is None
    assert waited_s("Fix the turnover.", end_word="over") is None
    assert waited_s("Run the tests. Over.", end_word="over") < 0.5
    assert phrases.before_end_word("Loop over it, over!", "over") == "Loop over it"


def test_the_limit_cuts_in_only_on_speech():
    endpointer = Endpointer(Settings(max_duration_s=3))
    assert feed(endpointer, 0.9, 9)[-1].reason == "limit"
    endpointer.reset()
    feed(endpointer, 0.9, 2.8)
    assert feed(endpointer, 0.0, 9, "It is done.")[-1].reason == "pause"


@pytest.mark.parametrize(
    "text", ["Stop vocal mode.", "Goodbye!", "Good-bye.", "OK, exit vocal", "Stop local mode, please."]
)
def test_a_stop_phrase_alone_stops(text):
    assert phrases.is_stop(text)


@pytest.mark.parametrize(
    "text",
    ["Make the test repeat.", "Don't stop the server.", "Stop.", "Print goodbye.", "Don't exit vocal mode."],
)
def test_other_sentences_do_not(text):
    assert not phrases.is_stop(text)
