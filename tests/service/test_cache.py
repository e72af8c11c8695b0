import pytest

from vocal.errors import UsageError
from vocal.providers import piper
from vocal.service.cache import EngineCache
from vocal.settings import Settings

HERE = Settings(use_service=False, local_tts_engine="piper")


def test_another_rate_does_not_load_the_voice_again(monkeypatch):
    load, loads = piper._load, []
    monkeypatch.setattr(piper, "_load", lambda model: loads.append(model) or load(model))
    cache = EngineCache()
    slow, fast = (cache.synthesizer(HERE.replace(local_rate=wpm)) for wpm in (100, 300))
    slow_s, fast_s = (next(voice.stream("The tests pass.")).duration_s for voice in (slow, fast))
    assert slow_s > 1.7 * fast_s and len(loads) == 1
    assert cache.model_ids() == [piper.DEFAULT_VOICE]


def test_only_settings_that_matter_give_another_engine_and_the_oldest_goes():
    remote = HERE.replace(tts_provider="openai", openai_base_url="http://127.0.0.1:1/v1")
    cache = EngineCache(synthesizers=2)
    first = cache.synthesizer(remote)
    assert cache.synthesizer(remote.replace(pace="quick", language="de")) is first
    for model in ("second", "tts-1", "third"):
        cache.synthesizer(remote.replace(openai_tts_model=model))
    assert cache.model_ids() == ["tts-1", "third"] and cache.synthesizer(remote) is first


def test_a_bad_language_does_not_spoil_the_model_for_later_requests(spoken):
    cache, english = EngineCache(), HERE.replace(local_stt_model="base.en")
    with pytest.raises(UsageError, match="does not know the language de"):
        cache.transcriber(english.replace(language="de"))
    assert (
        cache.transcriber(english).transcribe(spoken("Show me the results.")).text == "Show me the results."
    )
