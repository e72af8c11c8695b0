"""A machine with a stray byte, an ASCII locale or no room."""

import errno
import json
import tempfile
from pathlib import Path

import httpx
import pytest
from starlette.testclient import TestClient

from support.commands import vocal
from vocal import environment, files
from vocal.audio import files as audio_files
from vocal.audio.samples import Audio
from vocal.errors import VocalError
from vocal.service import app
from vocal.studio import batch

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_a_stray_byte_in_dotenv_hides_no_other_line(home):
    (home / ".env").write_bytes(b"# caf\xe9\nOTHER=\xff\nELEVENLABS_API_KEY=abc\n")
    assert environment.elevenlabs_api_key() == "abc"


@pytest.mark.parametrize("variables", [ASCII, {"PYTHONIOENCODING": "ascii"}])
def test_accents_survive_an_ascii_locale(variables):
    assert vocal("say", "--dry-run", "Café à Zürich", env=variables).stdout == "Café à Zürich\n"
    assert vocal("say", "--dry-run", "-", input="Café", env=variables).stdout == "Café\n"


def test_a_stray_byte_in_an_argument_or_a_file_is_named(tmp_path):
    assert "Character 4 of the text is not UTF-8" in vocal("say", "--dry-run", "caf\udce9").stderr
    (tmp_path / "a.txt").write_bytes(b"One.\nCaf\xe9.")
    assert "not UTF-8 text, at line 2" in vocal("generate", "--text-file", tmp_path / "a.txt").stderr


def test_colour_codes_in_a_batch_are_not_spoken(tmp_path):
    (tmp_path / "a.txt").write_text(
        "\x1b[1;32mPassed.\x1b[0m\n\x1b[0m\n\x1b]8;;https://a.io\x07Docs\x1b]8;;\x07\x1b(B"
    )
    assert batch.read_lines(tmp_path / "a.txt") == [(1, "Passed."), (3, "Docs")]


@pytest.mark.parametrize(
    ("field", "statuses"), [("input", [200]), ("voice", [400, 404]), ("model", [400, 404])]
)
def test_half_a_surrogate_pair_does_not_fail_the_service(service, field, statuses):
    body = json.dumps({"input": "Hello.", field: "Hello \ud83d"})
    headers = {"Authorization": f"Bearer {service.token}"}
    answer = httpx.post(f"{service.url}/audio/speech", content=body, headers=headers, timeout=120)
    assert answer.status_code in statuses, answer.text


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
@pytest.mark.parametrize("kind", audio_files.FORMATS)
def test_a_file_that_does_not_fit_is_named_and_the_earlier_one_is_kept(tmp_path, spoken, capfd, kind):
    path = tmp_path / f"a.{kind}"
    path.write_text("earlier")
    with (
        pytest.raises(VocalError, match=f"{path}: No space left"),
        files.staged(path),
        Path("/dev/full").open("wb") as full,
    ):
        audio_files.encode([Audio(spoken("Please run the tests again."), 16_000)] * 3, full, kind)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(path.name, "earlier")]
    assert "Traceback" not in capfd.readouterr().err


def test_an_upload_that_the_service_has_no_room_for_is_named(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", full)
    client = TestClient(app.create(None), raise_server_exceptions=False)
    answer = client.post("/v1/audio/transcriptions", files={"file": bytes(2_000_000)})
    assert answer.status_code == 507 and "No space left" in answer.text
