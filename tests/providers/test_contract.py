"""What `providers.base` promises, asked of every provider in the registry."""

import re
from contextlib import closing

import numpy as np
import pytest

from support import mlx_models, say_program
from vocal import settings
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count, join, peak, silence
from vocal.errors import UsageError, VocalError
from vocal.hearing import dictation
from vocal.providers import longform, registry
from vocal.providers.base import Style

SPEAKERS = [*registry.PROVIDERS["tts"], "say"]
SENTENCE = "Please open the window."
_SERVERS = {"elevenlabs": "elevenlabs", "openai": "openai_server"}


def words(text):
    return re.findall(r"[a-z]+", text.lower())


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory):
    return mlx_models.build(tmp_path_factory.mktemp("qwen") / "custom", "custom")


@pytest.fixture(params=SPEAKERS)
def speaking(request, tmp_path, monkeypatch):
    """Settings that choose each synthesizer. A provider that is new to the registry joins by itself."""
    name = request.param
    if name in _SERVERS:
        request.getfixturevalue(_SERVERS[name])
    if name == "kokoro":
        request.getfixturevalue("kokoro_folder")
    if name == "say":
        say_program.install(tmp_path, monkeypatch)
        return settings.load(tts_provider="local", local_tts_engine="say")
    if name == "mlx":
        return settings.load(tts_provider=name, mlx_model=str(request.getfixturevalue("tiny_qwen")))
    return settings.load(tts_provider=name, local_tts_engine="piper")


@pytest.fixture(params=registry.PROVIDERS["stt"])
def transcriber(request):
    if request.param not in _SERVERS:
        return request.getfixturevalue("recognizer")
    request.getfixturevalue(_SERVERS[request.param])
    return registry.transcriber(settings.load(stt_provider=request.param))


def test_a_synthesizer_speaks(speaking, recognizer, capfd):
    engine = registry.synthesizer(speaking)
    assert engine.model_id and not engine.model_id.startswith("/")
    assert len(engine.check().splitlines()) == 1
    assert not list(engine.stream(" ... "))

    abandoned = engine.stream("One. " * 30)
    next(abandoned)
    abandoned.close()

    chunks = list(engine.stream(f"- {SENTENCE}"))
    (rate_hz,) = {chunk.rate_hz for chunk in chunks}
    assert {(chunk.samples.dtype.name, chunk.samples.ndim) for chunk in chunks} == {("float32", 1)}
    audio = Audio(join(chunk.samples for chunk in chunks), rate_hz)
    assert np.isfinite(audio.samples).all() and 0.01 < peak(audio.samples) <= 1 and 0.5 < audio.duration_s < 5
    # Random weights and the stand-in for `say` make sound, but no words.
    if speaking.tts_provider != "mlx" and speaking.local_tts_engine != "say":
        assert "window" in words(recognizer.transcribe(audio.at(SPEECH_RATE_HZ).samples).text)
    assert capfd.readouterr().out == ""


def test_a_synthesizer_takes_a_listed_voice_and_refuses_another(speaking):
    def with_voice(voice):
        return registry.synthesizer(registry.with_options("tts", speaking, voice=voice))

    voices = registry.synthesizer(speaking).voices()
    assert len({voice.id for voice in voices}) == len(voices) > 0 and all(voice.name for voice in voices)
    assert list(with_voice(voices[0].id).stream("Yes."))
    with pytest.raises(VocalError) as raised:
        list(with_voice("Nobody at all").stream("Yes."))
    assert "voice" in raised.value.message or "speaker" in raised.value.message
    assert raised.value.fix


def test_a_synthesizer_refuses_a_style_that_it_does_not_declare(speaking):
    declared = registry.provider("tts", speaking).styles
    for field, value in {"delivery": "Softly", "seed": 1, "transcript": "Yes."}.items():
        if field not in declared:
            with pytest.raises(UsageError, match=field):
                registry.synthesizer(speaking, Style(**{field: value}))


def test_a_transcriber_hears_words_with_their_times(transcriber, spoken, capfd):
    assert transcriber.model_id and not transcriber.model_id.startswith("/")
    assert len(transcriber.check().splitlines()) == 1
    samples = spoken(SENTENCE)
    heard = transcriber.transcribe(samples, terms=["Zoë", "List<int>", "x" * 200], timestamps=True)
    assert words(heard.text) == words(SENTENCE) and heard.text == heard.text.strip()
    assert words(" ".join(segment.text for segment in heard.segments)) == words(SENTENCE)
    assert all(0 <= part.start_s < part.end_s <= len(samples) / count(1) + 1 for part in heard.segments)
    assert longform.transcribe_blocks([silence(count(2))], transcriber).text == ""
    assert capfd.readouterr().out == ""


def test_a_transcriber_listens_along_through_a_pause(transcriber, spoken):
    with closing(dictation.begin(transcriber, ())) as listening:
        listening.feed(spoken(SENTENCE))
        assert words(listening.guess().text) == words(SENTENCE)
        listening.feed(join([silence(count(0.5)), spoken("Then close the door.")]))
        assert words(listening.finish().text) == words(f"{SENTENCE} Then close the door.")
