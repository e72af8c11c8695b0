import json
import os

import pytest
from filelock import FileLock

from support.studio import names, vocal
from vocal import paths
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers import catalogue, local, models, piper
from vocal.settings import Settings

JOHN = "piper/en_US-john-medium"
WHISPER = local.transcriber(Settings()).engine


@pytest.fixture(autouse=True)
def fetched(monkeypatch, tmp_path):
    """An empty cache, and a hub that has every file."""
    asked = []

    def download(repo, patterns, into):
        asked.append(repo)
        for name in patterns:
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            (into / name).write_bytes(b"x" * 1000)

    monkeypatch.setattr(paths, "cache_dir", lambda: tmp_path / "cache")
    monkeypatch.setattr(models, "download", download)
    return asked


def status(capsys, action="status"):
    (model,) = vocal(capsys, "models", action, "john", "--json")
    return model


def test_a_model_is_installed_found_damaged_repaired_and_removed(capsys, fetched):
    assert (status(capsys)["state"], status(capsys)["sizeBytes"]) == ("not_installed", 0)
    assert status(capsys, "install")["state"] == status(capsys, "install")["state"] == "installed"
    assert len(fetched) == 1 and status(capsys)["sizeBytes"] > 2000
    (models.folder(JOHN) / "en_US-john-medium.onnx").write_bytes(b"cut")
    assert (status(capsys)["state"], status(capsys)["missingFiles"]) == (
        "damaged",
        ["en_US-john-medium.onnx"],
    )
    assert status(capsys, "install")["missingFiles"] == []
    assert status(capsys, "remove")["state"] == "not_installed" and not models.folder(JOHN).exists()


def test_a_download_that_stopped_shows_and_can_be_removed(capsys, monkeypatch):
    def download(repo, patterns, into):
        (into / "part").write_bytes(b"x" * 10)
        raise UnavailableError("Cut off.", "Again.")

    monkeypatch.setattr(models, "download", download)
    with pytest.raises(UnavailableError):
        catalogue.install(JOHN)
    assert (status(capsys)["state"], status(capsys)["sizeBytes"]) == ("incomplete", 10)
    assert catalogue.remove(JOHN) == 10 and status(capsys)["state"] == "not_installed"


def test_remove_takes_only_what_vocal_put_there():
    catalogue.install(JOHN)
    (models.folder(JOHN) / "notes.txt").write_text("mine")
    with FileLock(f"{models.folder(JOHN)}.lock"), pytest.raises(VocalError, match="being installed"):
        catalogue.remove(JOHN)
    catalogue.remove(JOHN)
    with pytest.raises(VocalError, match="no record"):
        catalogue.remove(JOHN)
    assert names(models.folder(JOHN)) == ["notes.txt"]


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        ("JOHN", JOHN),
        ("de_DE-thorsten-low", "piper/de_DE-thorsten-low"),
        ("small.en", f"{WHISPER}/openai/whisper-small.en"),
        ("openai/whisper-base", f"{WHISPER}/openai/whisper-base"),
        ("openai/whisper-medium", f"{WHISPER}/openai/whisper-medium"),
        ("qwen3-tts-12hz-1.7b-base-4bit", "mlx/mlx-community/Qwen3-TTS-12Hz-1.7B-Base-4bit"),
    ],
)
def test_short_names(wanted, name):
    assert catalogue.find(wanted) == name


@pytest.mark.parametrize(
    "wanted", ["", "..", "../whisper", "/a/whisper", "~/whisper", "a.onnx", ".*", "nobody"]
)
def test_a_path_or_an_unknown_name_is_no_model(wanted):
    with pytest.raises(VocalError, match="no model named"):
        catalogue.find(wanted)


def test_the_default_is_what_the_settings_use(capsys, monkeypatch):
    monkeypatch.setenv("VOCAL_STT_PROVIDER", "openai")
    monkeypatch.setenv("VOCAL_TTS_PROVIDER", "local")
    monkeypatch.setenv("VOCAL_LOCAL_TTS_ENGINE", "piper")
    monkeypatch.setenv("VOCAL_LOCAL_VOICE", "john")
    assert [model["name"] for model in vocal(capsys, "models", "install", "--json")] == [JOHN]
    assert [model["name"] for model in vocal(capsys, "models", "--json") if model["inUse"]] == [JOHN]
    with pytest.raises(UsageError):
        vocal(capsys, "models", "remove")


def corrupt(written_later_s):
    """Changes the voice's bytes and not its size."""
    file = models.folder(JOHN) / "en_US-john-medium.onnx"
    written_s = file.stat().st_mtime + written_later_s
    file.write_bytes(b"y" * 1000)
    os.utime(file, (written_s, written_s))
    return file


def test_a_file_that_was_overwritten_is_found_before_it_is_used():
    catalogue.install(JOHN)
    file = corrupt(written_later_s=60)
    assert not models.is_installed(JOHN)
    assert piper.install("en_US-john-medium").read_bytes() == file.read_bytes() == b"x" * 1000


@pytest.mark.parametrize("action", ["install", "repair"])
def test_silent_corruption_is_found_and_repaired(capsys, action):
    catalogue.install(JOHN)
    file = corrupt(written_later_s=-60)
    assert status(capsys)["missingFiles"] == [file.name] and not models.is_installed(JOHN)
    assert status(capsys, action)["state"] == "installed" and file.read_bytes() == b"x" * 1000


def test_a_model_from_before_checksums_works_offline_and_can_be_repaired(capsys, fetched):
    catalogue.install(JOHN)
    manifest = models.folder(JOHN) / models.MANIFEST
    manifest.write_text(json.dumps({"version": 1, "name": JOHN, "files": {"en_US-john-medium.onnx": 1000}}))
    file = corrupt(written_later_s=60)
    assert status(capsys, "install")["state"] == "installed" and len(fetched) == 1
    for _ in range(2):
        assert [model["name"] for model in vocal(capsys, "models", "repair", "--json")] == [JOHN]
    assert file.read_bytes() == b"x" * 1000 and len(fetched) == 2


@pytest.mark.parametrize("content", ["", "[]", '{"name": 1}'])
def test_a_damaged_manifest_is_repaired(capsys, content):
    catalogue.install(JOHN)
    (models.folder(JOHN) / models.MANIFEST).write_text(content)
    assert status(capsys)["state"] == "damaged" and status(capsys, "repair")["state"] == "installed"
