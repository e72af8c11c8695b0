import json
import tracemalloc

import numpy as np
import pytest

from support.studio import PASSAGE, spoken
from vocal.audio import files
from vocal.audio.samples import Audio, count, silence
from vocal.studio import quality, words

RATE_HZ = 16_000
NOISE = np.random.default_rng(0).normal(0, 1, RATE_HZ * 8).astype(np.float32)


def rules(samples, text=PASSAGE, **options):
    audio = Audio(np.asarray(samples, np.float32), RATE_HZ)
    return [fault.rule for fault in quality.inspect([audio], text, **options)]


def inserted(samples, more, at_s=1.0):
    return np.insert(samples, count(at_s, RATE_HZ), more)


def looped(samples, block_s, repeats):
    start = count(0.2, RATE_HZ)
    return inserted(samples, np.tile(samples[start : start + count(block_s, RATE_HZ)], repeats), 0.2)


DAMAGE = {
    "no samples": ("blank", lambda s: s[:0]),
    "zeros": ("blank", lambda s: s * 0),
    "a constant": ("blank", lambda s: s * 0 + 0.3),
    "faint hiss": ("blank", lambda s: NOISE * 2e-4),
    "overdriven": ("clipped", lambda s: np.clip(s * 12, -1, 1)),
    "past full scale": ("clipped", lambda s: s * 12),
    "overdriven, then turned down": ("clipped", lambda s: np.clip(s * 12, -1, 1) * 0.4),
    "one NaN": ("non_finite", lambda s: inserted(s, np.nan)),
    "infinity at the end": ("non_finite", lambda s: np.append(s, np.inf)),
    "a stutter": ("loop", lambda s: looped(s, 0.247, 5)),
    "a phrase twice": ("loop", lambda s: looped(s, 1.505, 1)),
    "a loop under hiss": ("loop", lambda s: (x := looped(s, 0.6, 3)) + np.resize(NOISE, len(x)) * 1e-3),
    "lost signal": ("dropout", lambda s: inserted(s, silence(2 * RATE_HZ))),
    "a long hush": ("dropout", lambda s: inserted(s, NOISE[: 4 * RATE_HZ] * 5e-4)),
    "a silent tail": ("dropout", lambda s: np.append(s, silence(4 * RATE_HZ))),
    "cut short": ("length", lambda s: s[: len(s) // 4]),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_each_kind_of_damage_trips_its_own_rule_and_no_other(name):
    rule, damage = DAMAGE[name]
    assert rules(spoken().samples) == []
    assert rules(damage(spoken().samples)) == [rule]


def test_speech_that_runs_on_past_its_text_fails():
    assert rules(spoken().samples, "Hello.") == ["length"]


def test_the_rate_moves_the_bounds():
    slow = spoken().samples, "The ferry left."
    assert rules(*slow) == ["length"]
    assert rules(*slow, words_a_minute=80) == []


@pytest.mark.parametrize(
    "text", ["A", "1234567890123", "b c d f g w x z", "Aaaaaaaaaaaaaaaaaaaah!", "Done ✅🎉"]
)
def test_text_whose_length_says_little_passes(text):
    assert rules(spoken(text).samples, text) == []


def test_a_repeat_passes_only_when_the_text_asks_for_it():
    thrice = np.tile(spoken("Time to wake up.").samples, 3)
    assert rules(thrice, "Time to wake up. " * 3) == []
    assert rules(thrice, "Time to wake up, because the bus leaves in an hour.") == ["loop"]


def test_the_verdict_does_not_depend_on_the_chunks():
    samples = looped(spoken().samples, 0.5, 4)
    whole = quality.inspect([Audio(samples, RATE_HZ)], PASSAGE)
    pieces = (Audio(piece, RATE_HZ) for piece in np.array_split(samples, 997))
    assert quality.inspect(pieces, PASSAGE) == whole != []


def test_memory_does_not_hold_the_clip():
    inspector = quality.Inspector(PASSAGE)
    tracemalloc.start()
    for _ in range(8):
        inspector.feed(Audio(NOISE.copy(), RATE_HZ))
    held_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held_bytes < 3 * NOISE.nbytes


def test_every_human_reading_passes(speech_dir):
    read = speech_dir / "read"
    clips = [json.loads(line) for line in (read / "manifest.jsonl").read_text().splitlines()]
    failed = {c["id"]: f for c in clips if (f := rules(files.read(read / c["audio"]), c["text"]))}
    assert clips and not failed


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("Forty-two tests, 1,200 files.", "42 tests one thousand two hundred files"),
        ("Zoë's café isn't open.", "Zoes cafe isn’t open"),
        ("Run checkout, John.", "run check out Jon"),
        ("你好，世界。", "你好世界"),
    ],
)
def test_another_spelling_is_the_same_words(text, heard):
    assert words.faults(text, heard) == []


@pytest.mark.parametrize("heard", ["", "The build failed.", "The build passed and then it all began again."])
def test_other_words_are_a_fault(heard):
    assert [fault.rule for fault in words.faults("The build passed.", heard)] == ["words"]


def test_a_sentence_skipped_in_a_chapter_is_quoted():
    filler = [f"Page {number} is turned." for number in range(300)]
    lost = "Nobody ever found out what became of that umbrella."
    (fault,) = words.faults(" ".join([*filler[:150], lost, *filler[150:]]), " ".join(filler))
    assert "what became of that umbrella" in fault.detail
