import json
import socket

import pytest

from support.corpora import call, save_profiles
from vocal import settings
from vocal.errors import VocalError
from vocal.settings import preferences, profiles

BOX = {"sttProvider": "openai", "ttsProvider": "local", "openaiBaseUrl": "http://127.0.0.1:8766/v1"}


def test_list_and_validate_work_offline(capsys, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("opened a socket"))
    save_profiles(laptop={"pace": "quick"}, box=BOX)
    call("profiles", "list")
    assert (
        capsys.readouterr().out
        == "laptop\tstt=local\ttts=local\nbox\tstt=http://127.0.0.1:8766/v1\ttts=local\n"
    )
    call("profiles", "validate")
    assert capsys.readouterr().out == "OK: laptop\nOK: box\n"
    call("profiles", "list", "--json", "--profile", "box")
    assert [one["endpoints"] for one in json.loads(capsys.readouterr().out)["profiles"]] == [
        {"stt": BOX["openaiBaseUrl"]}
    ]


@pytest.mark.parametrize("action", ["list", "validate"])
@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"pase": "quick"}, "unknown key pase"),
        ({"apiKey": "hunter2"}, "holds a secret"),
        ({"openaiKeyVariable": "sk-hunter2"}, "openaiKeyVariable"),
        ({"openaiBaseUrl": "https://ann:hunter2@box.invalid/v1"}, "openaiBaseUrl"),
        ({"llmBaseUrl": "https://box.invalid/v1?key=hunter2"}, "llmBaseUrl"),
        ({"sttProvider": "whisper"}, "no stt provider named whisper"),
        ({"sttProvider": "openai"}, "has no server"),
        (BOX | {"openaiBaseUrl": "http://box.invalid/v1"}, "unencrypted"),
    ],
)
def test_each_faulty_profile_is_named_and_its_secret_is_not(action, table, cause, capsys):
    save_profiles(good=BOX, first=table, second=table)
    with pytest.raises(VocalError, match=cause) as raised:
        call("profiles", action)
    said = raised.value.message + raised.value.fix
    assert raised.value.exit_code == 1 and "first" in said and "second" in said and "hunter2" not in said
    assert not capsys.readouterr().out


def test_no_file_is_no_profiles_but_a_named_file_must_exist(tmp_path, capsys):
    call("profiles", "list")
    assert not capsys.readouterr().out and not profiles.path().exists()
    with pytest.raises(VocalError, match="Can't read"):
        call("profiles", "validate", "--file", tmp_path / "p.toml")
    (tmp_path / "p.toml").write_bytes(b'\xef\xbb\xbf[profiles.gpu-box]\r\npace = "quick"\r\n')
    call("profiles", "validate", "--file", tmp_path / "p.toml")
    assert capsys.readouterr().out == "OK: gpu-box\n"


def test_a_profile_lies_between_the_preferences_and_the_environment(monkeypatch):
    preferences.save({"pace": "patient", "language": "de", "localRate": 200})
    save_profiles(laptop={"pace": "quick", "language": "fr"})
    monkeypatch.setenv("VOCAL_LANGUAGE", "ja")
    resolved = settings.load("laptop")
    assert (resolved.local_rate, resolved.pace, resolved.language) == (200, "quick", "ja")
