import pytest
from filelock import FileLock

from support.studio import names, vocal
from vocal import paths
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers import catalogue, local, models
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
