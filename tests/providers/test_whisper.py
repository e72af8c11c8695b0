import json

import numpy as np
import pytest

from support.voice import script
from vocal.audio.samples import count, silence
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers import longform, subtitles
from vocal.providers.base import Segment, Transcript
from vocal.providers.whisper import on_ctranslate2, passes, window
from vocal.providers.whisper.on_ctranslate2 import CTranslate2Whisper
from vocal.providers.whisper.window import words_only
from vocal.text.fillers import words

SENTENCE = "Please run the tests again and show me the results."


def test_a_window_that_is_too_short_is_caught_and_redone(whisper, spoken, monkeypatch):
    engine = CTranslate2Whisper(None, "en")
    monkeypatch.setattr(window, "SHORTEST_WINDOW_S", 0)
    monkeypatch.setattr(window, "WINDOW_MARGIN_S", 0.1)
    monkeypatch.setattr(on_ctranslate2, "_SILENCE_STRIDE", 1500)
    engine.load()
    windows, encode = [], engine._loaded.encode
    monkeypatch.setattr(
        engine._loaded,
        "encode",
        lambda samples, window_s: windows.append(window_s) or encode(samples, window_s),
    )
    for text in ("Run the tests.", "Show me the results.", "Thank you very much."):
        assert words(engine.transcribe(spoken(text)).text) == words(text)
    assert 30 in windows


def test_a_sentence_that_comes_out_twice_is_heard_again_at_full_length(whisper, spoken, monkeypatch):
    """Spelt letters are slow to say, so even twice they are not too much text for the time."""
    decode, calls = passes.Passes._decode, []

    def doubled_at_first(self, stretch, **options):
        calls.append(heard := decode(self, stretch, **options))
        return heard.saying("It is A B. It is A B.") if len(calls) == 1 else heard

    monkeypatch.setattr(passes.Passes, "_decode", doubled_at_first)
    assert words(whisper.transcribe(spoken("Show me the results.")).text) == words("Show me the results.")


def test_a_long_recording_keeps_every_sentence_and_its_time(whisper):
    samples = script(
        2, "The first thing is the parser.", *[0.5, SENTENCE] * 9, 20, "The last thing is the window."
    )
    heard = longform.transcribe_blocks(np.array_split(samples, 100), whisper, timestamps=True)
    assert heard.text.startswith("The first thing") and heard.text.endswith("the window.")
    assert heard.text.lower().count("results") == 9
    assert heard.segments[0].start_s == pytest.approx(2, abs=0.6)
    assert heard.segments[-1].end_s == pytest.approx(len(samples) / 16_000, abs=0.8)


@pytest.mark.parametrize("level", [0, 0.001, 0.2])
def test_noise_gives_no_words_even_with_terms(whisper, level):
    noise = (level * np.random.default_rng(0).standard_normal(count(60))).astype(np.float32)
    assert longform.transcribe_blocks([noise], whisper, ["kubectl", "nginx"]).text == ""


def test_other_languages_need_a_multilingual_model(spoken):
    assert CTranslate2Whisper(None, "de").model_id == "openai/whisper-base"
    for model, language in [("base.en", "de"), ("tiny", "xx")]:
        with pytest.raises(UsageError, match=f"language {language}"):
            CTranslate2Whisper(model, language).load()
    heard = CTranslate2Whisper("tiny", "auto").transcribe(spoken(SENTENCE))
    assert heard.language == "en" and "results" in heard.text


def test_a_folder_is_a_model(spoken, tmp_path):
    folder = CTranslate2Whisper(None, "en").install()
    assert "results" in CTranslate2Whisper(str(folder), "en").transcribe(spoken(SENTENCE)).text
    with pytest.raises(UnavailableError, match=r"config\.json"):
        CTranslate2Whisper(str(tmp_path), "en").load()
    with pytest.raises(VocalError, match="neither a folder nor"):
        CTranslate2Whisper(str(tmp_path / "gone"), "en").load()


def test_a_model_for_another_engine_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "config.json").write_text(json.dumps({"n_mels": 80, "model_type": "whisper"}))
    with pytest.raises(UnavailableError, match="ctranslate2 can run"):
        CTranslate2Whisper(str(tmp_path), "en").transcribe(silence(800))


@pytest.mark.parametrize("caption", ["[BLANK_AUDIO]", " (coughs) ", "♪♪", "*sighs*", ". ."])
def test_captions_are_not_words(caption):
    assert words_only(caption) == ""


def test_subtitles():
    transcript = Transcript("", (Segment(0.5, 2, "a < b"), Segment(3599.9996, 3661.25, "end")))
    assert (
        subtitles.srt(transcript)
        == "1\n00:00:00,500 --> 00:00:02,000\na < b\n\n2\n01:00:00,000 --> 01:01:01,250\nend\n"
    )
    assert subtitles.vtt(transcript).startswith(
        "WEBVTT\n\n00:00:00.500 --> 00:00:02.000\na &lt; b\n\n01:00:00.000"
    )
