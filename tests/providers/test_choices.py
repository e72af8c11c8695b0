"""What `vocal settings` and the console refuse to save, and what they warn of."""

import pytest
from faster_whisper.tokenizer import _LANGUAGE_CODES

from support import say_program
from support.commands import vocal
from support.elevenlabs_server import ElevenLabsServer
from support.quick_engines import Hummer, Stopwatch
from vocal import settings
from vocal.errors import VocalError
from vocal.providers import choices, language_codes
from vocal.settings import preferences, profiles


def save(profile=None, **changes):
    return choices.save(changes, profile, "the test")


def refusal(**changes):
    with pytest.raises(VocalError) as caught:
        save(**changes)
    assert not preferences.path().exists()
    return f"{caught.value.message} {caught.value.fix}"


def test_the_languages_are_whispers():
    assert language_codes.names().keys() == set(_LANGUAGE_CODES)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"language": "jp"}, "Did you mean ja (Japanese)?"),
        ({"language": "JP", "sttProvider": "elevenlabs"}, "Did you mean ja (Japanese)?"),
        ({"language": "fre"}, "fr (French)"),
        ({"language": "xx"}, "such as en"),
        ({"language": "de", "localSttModel": "base.en"}, "multilingual"),
        ({"localSttModel": "smal"}, "Did you mean small?"),
        ({"localVoice": "jhon", "localTtsEngine": "piper"}, "Did you mean en_US-john-medium?"),
        ({"localVoice": "nowhere.onnx"}, "no file nowhere.onnx"),
        ({"mlxVoice": "Rian"}, "Did you mean Ryan?"),
    ],
)
def test_what_cannot_work_is_refused_with_a_suggestion(changes, words):
    assert words in refusal(**changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"language": "de-AT"},
        {"language": "zu", "sttProvider": "elevenlabs"},
        {"language": "deu", "sttProvider": "elevenlabs"},
        {"localVoice": "John", "localTtsEngine": "piper"},
        {"localSttModel": "small.en"},
        {"mlxVoice": "uncle fu"},
        {"openaiVoice": "anything"},
    ],
)
def test_what_can_work_is_saved(changes, monkeypatch):
    monkeypatch.setenv("ELEVENLABS_API_KEY", "made-up-for-a-test")
    assert save(**changes) == []
    assert changes.keys() <= preferences.read().keys()


def test_a_voice_of_say_is_looked_up(tmp_path, monkeypatch):
    say_program.install(tmp_path, monkeypatch)
    assert "Did you mean Albert?" in refusal(localVoice="Albrt", localTtsEngine="say")


def test_an_elevenlabs_voice_is_looked_up_where_that_is_possible(monkeypatch):
    with ElevenLabsServer(Hummer(), Stopwatch()) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        assert "Did you mean George?" in refusal(elevenlabsVoice="Goerge")
        assert save(elevenlabsVoice="george") == []
        monkeypatch.delenv("ELEVENLABS_API_KEY")
        (warning,) = save(elevenlabsVoice="Goerge")
    assert "could not be checked" in warning and settings.load().elevenlabs_voice == "Goerge"


def test_a_bad_value_from_before_blocks_no_other_save_and_can_be_mended():
    preferences.save({"language": "jp", "localVoice": "nobody"})
    assert save(pace="quick") == save(language="") == []
    preferences.path().write_text('{"pace": "fast"}')
    assert save(pace="quick") == []


def test_a_profile_that_overrides_a_save_is_named():
    profiles.path().parent.mkdir()
    profiles.path().write_text('[profiles.desk]\npace = "quick"')
    assert save("desk", pace="patient") == ["pace is saved, but the profile desk overrides it."]
    assert save("desk", pace="quick") == []


def test_the_command_refuses_and_warns():
    refused = vocal("settings", "language=jp")
    assert refused.returncode == 2 and "Did you mean ja (Japanese)?" in refused.stderr
    warned = vocal("settings", "pace=quick", "trailingSilence=0.5", env={"VOCAL_PACE": "patient"})
    assert warned.returncode == 0
    assert "VOCAL_PACE overrides it" in warned.stderr and "fixed wait of 0.5 s replaces" in warned.stderr


def test_a_variable_can_hold_pronunciations(monkeypatch):
    monkeypatch.setenv("VOCAL_PRONUNCIATIONS", '{"Zork": "the game"}')
    assert settings.load().pronunciations == {"Zork": "the game"}
