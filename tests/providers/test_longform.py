"""Recordings, on both local engines: nothing that was said is lost, and each word has its time."""

import io
import json
import tracemalloc
import wave
from dataclasses import replace

import numpy as np
import pytest

from support.commands import vocal
from support.voice import script
from vocal.audio import files
from vocal.audio.samples import Audio, count, join, peak, silence, to_pcm16
from vocal.errors import UsageError
from vocal.providers import longform, subtitles
from vocal.providers.base import UNCLEAR, Segment, Transcript
from vocal.turn.pace import words

SENTENCE = "Please run the tests again and show me the results."
OTHER = "The kitchen window has been open since this morning."


@pytest.fixture(params=["recognizer", "whisper"])
def engine(request):
    return request.getfixturevalue(request.param)


class Through:
    """A real engine, whose every transcript passes through `change`."""

    model_id = "changed"

    def __init__(self, engine, change=lambda heard: heard):
        self.engine, self.change, self.calls = engine, change, 0

    def transcribe(self, samples, **options):
        self.calls += 1
        return self.change(self.engine.transcribe(samples, **options))


def hear_channels(engine, *channels):
    file, length = io.BytesIO(), max(map(len, channels))
    with wave.open(file, "wb") as out:
        out.setparams((len(channels), 2, 16_000, 0, "NONE", ""))
        out.writeframes(to_pcm16(np.stack([np.pad(one, (0, length - len(one))) for one in channels], axis=1)))
    with files.Recording(file) as recording:
        return longform.transcribe(recording, engine)


def test_a_long_recording_keeps_every_sentence_and_its_time(engine):
    samples = script(
        2, "The first thing is the parser.", *[0.5, SENTENCE] * 9, 20, "The last thing is the window."
    )
    heard = longform.transcribe_blocks(np.array_split(samples, 100), engine, timestamps=True, word_times=True)
    assert heard.text.startswith("The first thing") and heard.text.endswith("the window.")
    assert heard.text.lower().count("results") == 9
    assert heard.segments[0].start_s == pytest.approx(2, abs=0.6)
    assert heard.segments[-1].end_s == pytest.approx(len(samples) / 16_000, abs=0.8)
    assert " ".join(word.text for word in heard.words) == heard.text
    assert all(word.start_s <= word.end_s < word.start_s + 1.5 for word in heard.words)


@pytest.mark.parametrize("level", [0, 0.001, 0.2])
def test_noise_gives_no_words_even_with_terms(engine, level):
    noise = (level * np.random.default_rng(0).standard_normal(count(60))).astype(np.float32)
    assert longform.transcribe_blocks([noise], engine, ["kubectl", "nginx"]).text == ""


@pytest.mark.parametrize("is_deaf_to_it", [False, True])
def test_a_skipped_sentence_is_heard_again_or_marked(recognizer, is_deaf_to_it):
    def skipping(heard):
        if "results" not in heard.text:
            return Transcript("") if is_deaf_to_it else heard
        kept = heard.words[: len(SENTENCE.split())] + heard.words[-len(SENTENCE.split()) :]
        return replace(heard, text=" ".join(word.text for word in kept), words=kept)

    samples = script(0.3, SENTENCE, 0.4, OTHER, 0.4, SENTENCE, 0.3)
    heard = longform.transcribe_blocks([samples], Through(recognizer, skipping))
    assert words(heard.text) == words(f"{SENTENCE} {UNCLEAR if is_deaf_to_it else OTHER} {SENTENCE}")


def test_two_people_at_once_on_their_own_channels_are_both_heard(engine, spoken):
    heard = hear_channels(engine, spoken(SENTENCE), join([silence(count(0.3)), spoken(OTHER)]))
    assert words(heard.text) == words(f"{SENTENCE} {OTHER}")


def test_one_person_at_two_microphones_is_heard_once(recognizer, spoken):
    echo = np.random.default_rng(0).standard_normal(count(0.2)) * np.exp(-np.linspace(0, 7, count(0.2)))
    far = np.convolve(spoken(SENTENCE), echo).astype(np.float32)
    heard = hear_channels(counted := Through(recognizer), spoken(SENTENCE), far / peak(far) / 4)
    assert words(heard.text) == words(SENTENCE) and counted.calls == 1


def test_a_faint_caller_between_loud_sentences_is_heard(engine, speech_dir):
    names = ("1688-142285-0002", "367-130732-0009", "1688-142285-0003")
    first, caller, last = (files.read(speech_dir / f"read/{name}.flac") for name in names)
    spectrum, frequencies_hz = np.fft.rfft(caller), np.fft.rfftfreq(len(caller), 1 / 16_000)
    caller = np.fft.irfft(spectrum * (abs(frequencies_hz - 1850) < 1550)).astype(np.float32)
    parts = [part * level / peak(part) for part, level in ((first, 0.7), (caller, 0.04), (last, 0.7))]
    assert "slices of dry toast" in hear_channels(engine, join(parts)).text


def test_faint_noise_between_loud_sentences_gives_no_words(recognizer, speech_dir, spoken):
    kitchen = files.read(speech_dir / "kitchen.flac")
    samples = join([spoken(SENTENCE), kitchen * 0.05 / peak(kitchen), spoken(OTHER)])
    assert words(hear_channels(recognizer, samples).text.replace(UNCLEAR, "")) == words(f"{SENTENCE} {OTHER}")


def test_a_lone_word_that_the_detector_misses_is_heard(recognizer, speech_dir):
    row = json.loads((speech_dir / "answers/manifest.jsonl").read_text().splitlines()[0])
    samples = files.read(speech_dir / "answers" / row["audio"])
    assert not list(longform.windows([samples]))
    # This "yes" starts so late that the recording ends before its s.
    assert words(longform.transcribe_blocks([samples], recognizer).text) in (["yes"], ["yeah"])
    kitchen = files.read(speech_dir / "kitchen.flac")
    for noise in (silence(0), silence(count(1)), *np.split(kitchen[: count(12)], 8)):
        assert longform.transcribe_blocks([noise], recognizer).text == ""


def test_memory_does_not_grow_with_the_length(spoken):
    class Deaf:
        def transcribe(self, samples, **options):
            return Transcript("")

    def peak_bytes(sentences):
        tracemalloc.start()
        longform.transcribe_blocks((sentence.copy() for _ in range(sentences)), Deaf())
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    sentence = spoken(SENTENCE)
    assert peak_bytes(100) < 1.5 * peak_bytes(30)


@pytest.mark.parametrize("model", ["parakeet", "base.en"])
def test_the_command_gives_each_words_times(tmp_path, model):
    files.write(path := tmp_path / "a.wav", [Audio(script(1, "Run the tests.", 2, "Thank you.", 1), 16_000)])
    timed = json.loads(vocal("transcribe", path, "--json", "--word-times", "--model", model).stdout)["words"]
    assert words(" ".join(word["word"] for word in timed)) == words("Run the tests. Thank you.")
    assert timed[0]["start"] == pytest.approx(1, abs=0.3)
    assert timed[3]["start"] - timed[2]["end"] == pytest.approx(2, abs=0.6)
    assert all(0.3 < word["confidence"] <= 1 for word in timed)
    refused = vocal("transcribe", path, "--word-times")
    assert refused.returncode == 2 and "needs --json" in refused.stderr


def test_an_engine_that_cannot_time_words_says_so(recognizer, spoken):
    untimed = Through(recognizer, lambda heard: Transcript(heard.text))
    with pytest.raises(UsageError, match="does not say when each word"):
        longform.transcribe_blocks([spoken(SENTENCE)], untimed, word_times=True)


def test_subtitles():
    transcript = Transcript("", (Segment(0.5, 2, "a < b"), Segment(3599.9996, 3661.25, "end")))
    assert (
        subtitles.srt(transcript)
        == "1\n00:00:00,500 --> 00:00:02,000\na < b\n\n2\n01:00:00,000 --> 01:01:01,250\nend\n"
    )
    assert subtitles.vtt(transcript).startswith(
        "WEBVTT\n\n00:00:00.500 --> 00:00:02.000\na &lt; b\n\n01:00:00.000"
    )
