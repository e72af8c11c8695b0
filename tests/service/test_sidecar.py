import os
import subprocess
import tomllib

import pytest
import yaml

from support.corpora import call, save_profiles
from vocal import paths
from vocal.errors import VocalError
from vocal.settings import preferences

BOX = {"sttProvider": "openai", "openaiBaseUrl": "http://127.0.0.1:8770/v1", "openaiKeyVariable": "BOX_TOKEN"}
AWKWARD = 'it\'s "a" $HOME `id` $(id); #é: 😀'


@pytest.fixture
def printed(capsys, monkeypatch):
    monkeypatch.setenv("BOX_TOKEN", "the-real-token")

    def run(action, *flags, **keys):
        save_profiles(box=BOX | keys)
        call("sidecar", action, "--profile", "box", *flags)
        text = capsys.readouterr().out
        assert "the-real-token" not in text
        return text

    return run


def test_a_shell_gives_the_service_each_value_as_it_was_written(printed, tmp_path):
    preferences.save({"localSttModel": "only-on-this-machine", "language": "de"})
    line = printed("command", localVoice=AWKWARD)
    (tmp_path / "vocal").write_text('#!/bin/sh\necho "$*"\nenv\n')
    (tmp_path / "vocal").chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.defpath}"}
    ran = subprocess.run(
        ["sh", "-c", line], env=variables | {"BOX_TOKEN": "a b"}, capture_output=True, text=True
    )
    arguments, *lines = ran.stdout.splitlines()
    assert arguments == "serve --host 127.0.0.1 --port 8770"
    assert dict(one.split("=", 1) for one in lines if one.startswith("VOCAL_")) == {
        "VOCAL_TOKEN": "a b",
        "VOCAL_STT_PROVIDER": "local",
        "VOCAL_TTS_PROVIDER": "local",
        "VOCAL_LANGUAGE": "de",
        "VOCAL_LOCAL_VOICE": AWKWARD,
    }
    unset = subprocess.run(["sh", "-c", line], env=variables, capture_output=True, text=True)
    assert unset.returncode and not unset.stdout and "BOX_TOKEN" in unset.stderr


def test_compose_publishes_on_loopback_with_the_token_as_a_reference(printed):
    service = yaml.safe_load(printed("compose", "--port", 9000, localVoice=AWKWARD))["services"]["vocal"]
    assert service["ports"] == ["127.0.0.1:9000:9000"] and service["command"][-2:] == ["--port", "9000"]
    assert service["environment"]["VOCAL_TOKEN"].startswith("${BOX_TOKEN:?")
    assert service["environment"]["VOCAL_LOCAL_VOICE"] == AWKWARD.replace("$", "$$")


def test_the_image_is_given_all_that_the_wheel_needs(printed):
    dockerfile = yaml.safe_load(printed("compose"))["services"]["vocal"]["build"]["dockerfile_inline"]
    copied = [
        paths.SKILL_DIR / line.split()[1] for line in dockerfile.splitlines() if line.startswith("COPY")
    ]
    project = tomllib.loads((paths.SKILL_DIR / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert all(path.exists() for path in copied)
    for needed in (project["project"]["readme"], *wheel["packages"], *wheel["force-include"]):
        assert any((paths.SKILL_DIR / needed).is_relative_to(path) for path in copied), needed


@pytest.mark.parametrize(
    ("action", "keys", "cause"),
    [
        ("validate", {"openaiBaseUrl": ""}, "has no server"),
        (
            "validate",
            {"openaiBaseUrl": "http://box.invalid:8770/v1", "allowHttp": True},
            "own machine's loopback",
        ),
        ("command", {"openaiBaseUrl": "http://127.0.0.1:8770"}, "not where the service has its routes"),
        ("command", {"openaiSttBaseUrl": "http://127.0.0.1:8771/v1"}, "two servers"),
        ("command", {"openaiKeyVariable": ""}, "send no token"),
        ("command", {"localVoice": "a\nb"}, "line break"),
        ("compose", {"localSttModel": "/models/whisper"}, "A container has neither"),
    ],
)
def test_settings_that_could_not_work_are_refused(printed, action, keys, cause):
    with pytest.raises(VocalError, match=cause):
        printed(action, **keys)


def test_nothing_is_started_or_written_and_no_profile_is_needed(tmp_path, monkeypatch, capsys):
    for name in ("VOCAL_DATA_DIR", "VOCAL_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "empty" / name))
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("started a process"))
    for action in ("validate", "command", "compose"):
        call("sidecar", action)
        assert "VOCAL_TOKEN" in capsys.readouterr().out
    assert not list((tmp_path / "empty").iterdir())
