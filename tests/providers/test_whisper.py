import json
from dataclasses import replace

import pytest

from vocal.audio.samples import silence
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers.whisper import on_ctranslate2, window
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
    decode, calls = whisper._loaded.decode, []

    def doubled_at_first(encoded, request):
        calls.append(decoded := decode(encoded, request))
        return replace(decoded, text="It is A B. It is A B.") if len(calls) == 1 else decoded

    monkeypatch.setattr(whisper._loaded, "decode", doubled_at_first)
    assert words(whisper.transcribe(spoken("Show me the results.")).text) == words("Show me the results.")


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
