"""The real Parakeet, on a synthetic voice and on recorded people."""

import itertools

from vocal.text import fillers


def test_words_come_in_order_with_times_and_confidences(parakeet, spoken):
    samples = spoken("Please run the tests again. Then tell me what failed.")
    heard = parakeet.transcribe(samples, timestamps=True)
    assert fillers.words(heard.text) == fillers.words("please run the tests again then tell me what failed")
    assert heard.text == " ".join(word.text for word in heard.words)
    assert heard.text == " ".join(segment.text for segment in heard.segments)
    assert all(0.3 < word.confidence <= 1 and word.start_s < word.end_s for word in heard.words)
    assert all(one.end_s <= later.start_s for one, later in itertools.pairwise(heard.words))
    assert heard.words[0].start_s < 0.6 and len(samples) / 16000 - heard.words[-1].end_s < 0.8
