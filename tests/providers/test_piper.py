import pytest

from vocal.audio.samples import SPEECH_RATE_HZ, join, resampled
from vocal.errors import UnavailableError, VocalError
from vocal.providers import longform
from vocal.providers.piper import Piper


def heard(recognizer, chunks):
    return longform.transcribe_blocks([join(resampled(chunks, SPEECH_RATE_HZ))], recognizer).text.lower()


def test_audio_comes_clause_by_clause(piper):
    assert len(list(piper.stream("The tests pass. The build is green. Shall I commit?"))) == 3


def test_rate_changes_the_length():
    text = "The quick brown fox jumps over the lazy dog."
    slow, fast = (
        sum(audio.duration_s for audio in Piper(None, wpm, repeatable=True).stream(text))
        for wpm in (100, 300)
    )
    assert slow > 1.7 * fast


def test_brackets_are_not_phonemes(piper, recognizer):
    assert "banana" in heard(recognizer, piper.stream("I would like a [[banana]] for breakfast."))


def test_two_hundred_words_without_punctuation_reach_the_last(recognizer):
    chunks = list(
        Piper(None, 200, repeatable=True).stream("we go on and on " * 40 + "until the very last elephant")
    )
    assert max(chunk.duration_s for chunk in chunks) < 25
    assert "elephant" in heard(recognizer, chunks[-1:])


def test_voices_by_short_name_and_bad_voices(tmp_path):
    assert Piper("John", None).model_id == "en_US-john-medium"
    with pytest.raises(VocalError, match="no voice named Alex"):
        Piper("Alex", None).load()
    with pytest.raises(UnavailableError, match="Can't load"):
        Piper(str(tmp_path / "gone.onnx"), None).load()
