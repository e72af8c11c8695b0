"""An utterance is heard once, as it is spoken, into timed words."""

import itertools
from concurrent.futures import CancelledError

import numpy as np
import pytest

from support.voice import script
from vocal.audio.samples import count, join, silence
from vocal.audio.vad import FRAME
from vocal.hearing import dictation
from vocal.hearing.utterance import Recognizer, Utterance
from vocal.providers.base import Transcript, Word
from vocal.service import client
from vocal.settings import Settings
from vocal.text.fillers import words

WORD = count(0.4)
LONG = (
    "Please open the second window, and then run the tests again, and show me the results "
    "before you push anything to the main branch."
)


def saying(first, stop):
    """Each word's sound holds its own number."""
    return np.repeat(np.arange(first, stop, dtype=np.float32), WORD)


class Counting:
    def __init__(self):
        self.lengths_s = []

    def follow(self, samples, *, before, from_s, terms, name):
        self.lengths_s.append(len(samples) / 16000)
        starts = np.flatnonzero(np.diff(samples, prepend=-1))
        found = [Word(f"w{samples[at]:.0f}", at / 16000, at / 16000 + 0.4) for at in starts.tolist()]
        return Transcript("").with_words([word for word in found if word.start_s > from_s - 0.01])


class Scripted:
    def __init__(self, *passes):
        self._passes = iter(passes)

    def follow(self, samples, **_):
        return Transcript("").with_words([Word(*word) for word in next(self._passes)])


def dictated(engine, samples, terms=(), name=""):
    listening = dictation.begin(engine, terms, name)
    for start in range(0, len(samples), count(1)):
        if start:
            listening.partial()
        listening.feed(samples[start : start + count(1)])
    return listening.guess()


def test_the_last_pass_costs_the_same_after_five_minutes():
    heard = dictated(engine := Counting(), saying(0, 750))
    assert heard.text.split() == [f"w{number}" for number in range(750)]
    assert [word.start_s for word in heard.words] == pytest.approx([0.4 * at for at in range(750)])
    assert engine.lengths_s[-1] < 3.6 and max(engine.lengths_s) < 6.5


def test_the_pass_that_joins_a_continuation_hears_well_before_the_join():
    engine = Counting()
    whole, rest = dictation.begin(engine, ()), dictation.begin(engine, ())
    for listening, sound in ((whole, saying(0, 7)), (rest, saying(7, 12))):
        listening.feed(sound)
        listening.partial()
    whole.expect(rest, len(saying(0, 7)))
    whole.feed(saying(7, 12))
    whole.guess()
    assert engine.lengths_s[-1] >= len(saying(0, 12)) / 16000


def test_minutes_that_were_fed_at_once_are_heard_whole_and_only_once():
    listening = dictation.begin(engine := Counting(), ())
    listening.feed(saying(0, 300))
    assert listening.guess().text.split() == [f"w{number}" for number in range(300)]
    passes = len(engine.lengths_s)
    assert listening.finish() == listening.guess() and len(engine.lengths_s) == passes
    assert max(engine.lengths_s) <= 30


@pytest.mark.parametrize(
    ("first", "later", "right"),
    [
        ("No.", [("Now", 0.5, 0.8)], "No. run"),
        ("No.", [("No,", 0.5, 0.8)], "No, run"),
        ("Claude.", [], "Claude. run"),
        ("Claude.", [("Court,", 0.5, 0.8)], "Claude. run"),
        ("Five.", [], "Five. run"),
        ("Right.", [("Write", 0.5, 0.8)], "Write run"),
        ("No.", [("Nobody", 0.5, 1.3)], "Nobody run"),
    ],
)
def test_an_opening_is_not_lost_in_a_later_pass(first, later, right):
    listening = dictation.begin(Scripted([(first, 0.5, 0.8)], [*later, ("run", 1.6, 1.9)]), (), "Claude")
    listening.feed(silence(count(0.9)))
    listening.guess()
    listening.feed(silence(count(1.1)))
    assert listening.finish().text == right


@pytest.mark.parametrize(
    ("later", "right"),
    [
        ([("a", 0.3, 0.4, 0.3), ("hope", 0.4, 0.6, 0.4), ("in", 0.6, 0.7, 0.4)], "open the door"),
        ([("reopen", 0.3, 0.7, 0.8)], "reopen the door"),
        ([], "the door"),
    ],
    ids=["garbled", "a close call", "taken back"],
)
def test_a_later_pass_changes_what_was_clear_only_if_it_is_nearly_as_sure(later, right):
    first = [("open", 0.3, 0.8, 0.9), ("the", 0.8, 0.9, 0.9)]
    engine = Scripted(first, [*later, ("the", 0.7, 0.9), ("door", 0.9, 1.4)])
    heard = dictated(engine, silence(count(2)))
    assert heard.text == right
    assert all(one.end_s <= after.start_s for one, after in itertools.pairwise(heard.words))


@pytest.mark.parametrize(
    ("joined", "sureness", "right"),
    [
        ([("some", 1.2, 1.4)], 0.9, "with some whole milk"),
        ([], 0.9, "with some whole milk"),
        ([("some", 1.2, 1.4), ("oat", 1.4, 1.6), ("milk", 1.6, 1.9)], 0.9, "with some oat milk"),
        ([("some", 1.2, 1.4)], 0.4, "with some"),
        (
            [("with", 0.8, 0.9, 0.4), ("some", 1.2, 1.4), ("whole", 1.4, 1.6), ("milk", 1.6, 1.9)],
            0.9,
            "with some whole milk",
        ),
    ],
    ids=["stops early", "skips it all", "a close call", "never clear", "doubles a word at the seam"],
)
def test_the_clear_words_of_a_continuation_outlast_the_pass_over_the_whole(joined, sureness, right):
    opening = [("with", 0.3, 0.6, 0.9)]
    alone = [("some", 0.2, 0.4, 0.9), ("whole", 0.4, 0.6, sureness), ("milk", 0.6, 0.9, sureness)]
    # Each turn has an engine of its own.
    engines = Scripted(opening, *[[*opening, *joined]] * 2), Scripted(alone, alone)
    whole, rest = (Utterance(Recognizer(engine), "", None, is_masked=False) for engine in engines)
    for one, engine in zip((whole, rest), engines, strict=True):
        one.add([silence(FRAME)] * 31, 0)
        one.send(engine, 31).guess()
    whole.take_over(rest, 31)
    whole.extend(rest)
    assert whole.send(engines[0], 62).finish().text == right


def test_clear_words_go_with_sound_that_is_taken_back():
    said = [("run", 0.1, 0.4), ("it", 0.4, 0.6)]
    listening = dictation.begin(Scripted([*said, ("council", 1.1, 1.6)], said, said), ())
    listening.feed(silence(count(2)))
    assert listening.partial().text == "run it council"
    listening.mute_from(count(1))
    assert listening.finish().text == "run it"


def test_a_long_sentence_is_heard_whole_through_the_service(warm, parakeet):
    served = client.transcriber(Settings(use_service=True, local_stt_model="parakeet"))
    heard = dictated(served, samples := script(0.5, LONG, 0.1))
    assert words(heard.text) == words(LONG) and not served._is_loaded_here
    assert heard.text == " ".join(word.text for word in heard.words)
    assert all(one.end_s <= later.start_s for one, later in itertools.pairwise(heard.words))
    assert 0.3 < heard.words[0].start_s < 0.8 and len(samples) / 16000 - heard.words[-1].end_s < 0.6


def test_a_stale_pass_is_given_up_through_the_service_and_loses_nothing(warm, parakeet):
    served = client.transcriber(Settings(use_service=True, local_stt_model="parakeet"))
    listening = dictation.begin(served, ())
    listening.feed(script(0.5, LONG, 0.1))
    answers = iter([False] * 4)
    with pytest.raises(CancelledError):
        listening.partial(lambda: next(answers, True))
    assert words(listening.finish().text) == words(LONG) and not served._is_loaded_here


def test_words_get_times_from_an_engine_that_gives_none():
    class Untimed:
        def transcribe(self, samples, *, terms=()):
            return Transcript("one two" if len(samples) < count(2) else "one two  three", confidence=0.5)

    listening, sound = dictation.begin(Untimed(), ()), np.ones(count(1), np.float32)
    listening.feed(join([silence(count(0.5)), sound, silence(count(0.1))]))
    listening.guess()
    listening.feed(join([silence(count(0.7)), sound / 50]))
    heard = listening.finish()
    assert heard.text == "one two three"
    assert heard.words == (Word("one", 0.5, 1, 0.5), Word("two", 1, 1.5, 0.5), Word("three", 2.3, 3.3, 0.5))


def test_a_second_hearing_that_finds_nothing_does_not_erase_a_phrase():
    doubted = [("after", 0.2, 0.5, 0.9), ("Thursday.", 0.5, 1.0, 0.1)]
    listening = dictation.begin(Scripted(doubted, []), ())
    listening.feed(saying(1, 4))
    assert listening.finish().text == "after Thursday."
