"""What guesses agree on is not heard again, and what is stale is given up."""

from concurrent.futures import CancelledError

import numpy as np
import pytest

from support.voice import script
from vocal.audio import files
from vocal.audio.samples import count, join, silence
from vocal.hearing import dictation
from vocal.providers.base import Transcript
from vocal.service import client
from vocal.settings import Settings
from vocal.text.fillers import words

WORD = count(0.5)


def saying(first, stop):
    """Each half second holds its own number."""
    return np.repeat(np.arange(first, stop, dtype=np.float32), WORD)


class Billed:
    def __init__(self):
        self.calls = []

    def transcribe(self, samples, *, terms=(), timestamps=False, before=""):
        self.calls.append((len(samples) // WORD, before))
        return Transcript(" ".join(f"w{number:.0f}" for number in samples[::WORD]))


class Local(Billed):
    def resume(self, samples, before, *, terms=()):
        return self.transcribe(samples, before=before)


def test_the_last_guess_costs_the_same_however_long_the_turn():
    listening = dictation.begin(engine := Local(), ())
    for first in range(0, 200, 4):
        listening.feed(saying(first, first + 4))
        listening.guess()
    assert listening.finish().text.split() == [f"w{number}" for number in range(200)]
    assert max(length for length, _ in engine.calls) == 8 and len(engine.calls) == 50
    assert engine.calls[-1][1].endswith("w191")


def test_a_guess_that_the_next_one_contradicts_is_not_kept():
    engine = Local()
    listening = dictation.begin(engine, ())
    listening.feed(saying(0, 4))
    engine.transcribe = lambda *_, **__: Transcript("w0 w1 with it.")
    listening.guess()
    del engine.transcribe
    for first in (4, 8):
        listening.feed(saying(first, first + 4))
        text = listening.guess().text
    assert text.split() == [f"w{number}" for number in range(12)] and engine.calls[-1] == (12, "")


@pytest.mark.parametrize(("engine", "so_far"), [(Local, "w0 w1 w2"), (Billed, None)])
def test_words_in_mid_speech_come_only_for_free(engine, so_far):
    listening = dictation.begin(engine(), ())
    listening.feed(saying(0, 3))
    assert getattr(listening.partial(), "text", None) == so_far


@pytest.mark.parametrize("checks", [0, 1, 2])
def test_a_stale_guess_stops_at_its_next_step_and_loses_nothing(whisper, checks):
    listening = dictation.begin(whisper, ())
    listening.feed(script(0.3 + checks / 10, "Show me the results."))
    answers = iter([False] * checks)
    with pytest.raises(CancelledError):
        listening.guess(is_stale=lambda: next(answers, True))
    assert listening.finish().text == "Show me the results."


def test_a_sentence_is_taken_up_in_its_middle_through_the_service(warm):
    listening = dictation.begin(client.transcriber(Settings(use_service=True)), ())
    parts = ("Please open the second window,", "and then run the tests again,", "and show me the results.")
    for part in parts:
        listening.feed(script(0.15, part, 0.1))
        text = listening.guess().text
    assert words(text) == words(" ".join(parts)) and "and show me" in text


def test_a_lone_yes_comes_once_and_in_one_pass(whisper, speech_dir, monkeypatch):
    windows, encode = [], whisper._loaded.encode
    monkeypatch.setattr(whisper._loaded, "encode", lambda *given: windows.append(given[1]) or encode(*given))
    for path in (paths := sorted((speech_dir / "answers").glob("yes-*"))[:12]):
        assert len(words(whisper.transcribe(join([silence(count(0.3)), files.read(path)])).text)) == 1
    assert len(windows) == len(paths) and max(windows) < 30


def test_a_lone_opening_word_is_kept(whisper, speech_dir):
    listening = dictation.begin(whisper, ["over"])
    word = files.read(min((speech_dir / "words").glob("five-*")))
    listening.feed(join([silence(count(0.5)), word, silence(count(0.1))]))
    listening.guess()
    listening.feed(script(0.8, "Please run the tests."))
    assert words(listening.finish().text) == words("Five. Please run the tests.")
