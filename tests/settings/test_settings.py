import json

import pytest

from support.commands import vocal
from vocal import environment, paths, settings
from vocal.errors import VocalError
from vocal.settings import preferences, profiles


def store(path, data):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())


def test_each_source_beats_the_one_below(home, monkeypatch):
    assert settings.load().local_rate is None
    store(preferences.path(), '{"localRate": 100}')
    store(profiles.path(), "[profiles.desk]\nlocalRate = 110\n")
    assert (settings.load().local_rate, settings.load("desk").local_rate) == (100, 110)
    store(home / ".env", "VOCAL_LOCAL_RATE=120")
    assert settings.load("desk").local_rate == 120
    monkeypatch.setenv("VOCAL_LOCAL_RATE", "130")
    assert settings.load("desk").local_rate == 130
    assert settings.load("desk", local_rate=140).local_rate == 140


def test_the_voice_follows_recognition_unless_it_is_set():
    assert settings.load(stt_provider="elevenlabs").speaking_provider == "elevenlabs"
    preferences.save({"ttsProvider": "local"})
    assert settings.load(stt_provider="elevenlabs").speaking_provider == "local"


@pytest.mark.parametrize(
    "text",
    [
        "ELEVENLABS_API_KEY=k$1",
        "\ufeffELEVENLABS_API_KEY=k$1\r\nOTHER=1\r\n",
        "# mine\n\nexport ELEVENLABS_API_KEY = 'k$1'\n",
        'ELEVEN_LABS_API_KEY="k$1"  # work\n',
    ],
)
def test_dotenv_as_people_write_it(home, text):
    store(home / ".env", text)
    assert environment.elevenlabs_api_key() == "k$1"


def test_a_file_from_before_versions_opens_whole_and_keeps_unknown_keys():
    old = {
        "ttsProvider": "local",
        "sttProvider": "local",
        "localVoice": "",
        "localRate": "210",
        "useMacSpeaker": True,
    }
    old |= {
        "elevenlabsVoice": "George",
        "localSttModel": None,
        "recordSeconds": 4,
        "sampleText": "Grüße",
        "theme": {"a": 1},
    }
    store(preferences.path(), "\ufeff" + json.dumps(old, indent=2, ensure_ascii=False).replace("\n", "\r\n"))
    loaded = settings.load()
    assert (loaded.local_rate, loaded.local_voice, loaded.record_seconds, loaded.sample_text) == (
        210,
        None,
        4,
        "Grüße",
    )
    assert preferences.save({"pace": "Quick"}) == old | {"pace": "quick", "formatVersion": 1}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('{"localRate": 200,}', "damaged"),
        ("[]", "damaged"),
        ('{"pace": "quick"}'.encode("utf-16"), "not UTF-8"),
        ('{"formatVersion": 2}', "newer vocal"),
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(data, cause):
    store(preferences.path(), data)
    before = preferences.path().read_bytes()
    for action in (settings.load, lambda: preferences.save({"pace": "quick"})):
        with pytest.raises(VocalError, match=rf"preferences\.json .*{cause}"):
            action()
    assert preferences.path().read_bytes() == before


@pytest.mark.parametrize(
    "change",
    [
        {"localRate": 79},
        {"localRate": "nan"},
        {"localRate": True},
        {"pace": "fast"},
        {"cues": "maybe"},
        {"paec": "quick"},
        {"llmBaseUrl": "https://me:pw@example.com"},
    ],
)
def test_a_bad_value_is_refused_by_name(change):
    with pytest.raises(VocalError, match=next(iter(change))):
        preferences.save(change)
    assert not preferences.path().exists()


def test_a_stale_save_is_refused():
    seen = preferences.revision(preferences.read())
    preferences.save({"pace": "quick"}, expected_revision=seen)
    with pytest.raises(preferences.StaleError):
        preferences.save({"pace": "patient"}, expected_revision=seen)


def test_the_settings_command_saves_and_restores():
    assert json.loads(vocal("settings", "pace=patient", "vocabulary=a, b", "--json").stdout) == {
        "pace": "patient",
        "vocabulary": ["a", "b"],
    }
    assert vocal("settings", "pace=").stdout.startswith('pace="normal"')
    assert vocal("settings", "ttsProvider=nobody").returncode == 2
    assert preferences.read() == {"vocabulary": ["a", "b"], "formatVersion": 1}


def test_only_a_checkout_keeps_data_beside_the_code(tmp_path, monkeypatch, home):
    monkeypatch.delenv("VOCAL_DATA_DIR")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    for folder, beside in [("src/vocal", True), (".claude/plugins/cache/vocal/vocal/0.1.0", False)]:
        (tmp_path / folder / ".git").mkdir(parents=True)
        monkeypatch.setattr(paths, "SKILL_DIR", tmp_path / folder)
        assert paths.data_dir() == paths.SHIPPED_DIR if beside else paths.data_dir().is_relative_to(home)
