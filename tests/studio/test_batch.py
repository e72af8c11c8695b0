import json

import pytest

from support import commands
from support.studio import names, replay, vocal
from vocal.audio.samples import Audio
from vocal.errors import VocalError
from vocal.providers import piper
from vocal.studio.quality import QualityError

LINES = ["The café is open.", "Please close the door.", "The build is green."]


@pytest.fixture
def batch(capsys, tmp_path):
    def run(*flags, data=None):
        (tmp_path / "lines.txt").write_bytes(data or "\n".join(LINES).encode())
        return vocal(capsys, "batch", "--file", tmp_path / "lines.txt", "--out-dir", run.folder, *flags)

    run.folder = tmp_path / "clips"
    return run


def statuses(record):
    return [item["status"] for item in record["items"]]


def test_real_clips_come_in_order_from_one_load(batch, monkeypatch):
    loads, load = [], piper._load
    monkeypatch.setattr(piper, "_load", lambda model: loads.append(model) or load(model))
    made = batch("--format", "flac")
    assert made == [str(batch.folder / f"000{number}.flac") for number in (1, 2, 3)] and len(loads) == 1


def test_a_file_from_windows_gives_the_same_clips(batch, monkeypatch):
    asked = replay(monkeypatch)
    clean = batch("--json")
    messy = "\ufeff\r\n" + " \r\n\t\r\n\u00a0".join(LINES).replace("é", "e\u0301") + "\r\n\u200b\r\n"
    other = batch("--json", data=messy.encode())
    assert asked == LINES * 2 and [item["line"] for item in other["items"]] == [2, 4, 6]
    assert [item["sha256"] for item in other["items"]] == [item["sha256"] for item in clean["items"]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n \n", "nothing to say in"),
        (b"Hello.\n\n---\n", "Line 3 of"),
        ("Café.".encode("utf-16"), "not UTF-8"),
        (b"Hi.\n" * 10_000, "9,999 lines"),
    ],
    ids=["blank", "no words", "utf-16", "too many"],
)
def test_a_bad_file_fails_before_the_first_clip(data, cause, batch):
    with pytest.raises(VocalError, match=cause):
        batch(data=data)
    assert not batch.folder.exists()


def silent(text, audio):
    return Audio(audio.samples * (text != LINES[1]), audio.rate_hz)


def interrupted(text, audio):
    if text == LINES[1]:
        raise KeyboardInterrupt
    return audio


@pytest.mark.parametrize(
    ("change", "error", "status"),
    [(silent, QualityError, "failed"), (interrupted, KeyboardInterrupt, "cancelled")],
)
def test_it_stops_keeps_what_is_done_and_resumes_when_asked(
    change, error, status, batch, monkeypatch, capsys
):
    asked = replay(monkeypatch, change)
    with pytest.raises(error):
        batch("--json")
    record = json.loads(capsys.readouterr().out)
    assert asked == LINES[:2] and statuses(record) == ["completed", status, "not_attempted"]
    assert (record["formatVersion"], record["status"]) == (1, status)
    assert names(batch.folder) == ["0001.wav", "vocal-batch.json"]
    assert json.loads((batch.folder / "vocal-batch.json").read_text()) == record

    asked = replay(monkeypatch)
    assert len(batch("--resume")) == 3 and asked == LINES[1:]
    batch()
    assert asked == LINES[1:] + LINES


def test_resume_remakes_what_was_edited_or_damaged(batch, monkeypatch):
    asked = replay(monkeypatch)
    batch()
    (batch.folder / "0001.wav").write_bytes(b"cut")
    record = batch("--resume", "--json", data="\n".join([*LINES[:2], LINES[1]]).encode())
    assert asked[3:] == [LINES[0], LINES[1]] and statuses(record) == ["completed"] * 3
    assert [item.get("resumed", False) for item in record["items"]] == [False, True, False]


def test_resume_never_mixes_voices_or_trusts_a_damaged_record(batch, monkeypatch):
    asked = replay(monkeypatch)
    batch()
    with pytest.raises(VocalError, match="another voice"):
        batch("--resume", "--speaker", "john")
    (batch.folder / "vocal-batch.json").write_text("[]")
    with pytest.raises(VocalError, match="damaged"):
        batch("--resume")
    assert asked == LINES


def test_a_second_batch_in_the_folder_is_refused_and_replaces_nothing(batch, monkeypatch, tmp_path):
    (tmp_path / "other.txt").write_text("Goodbye.")
    (tmp_path / "link").symlink_to(batch.folder)
    refusals = []

    def meanwhile(text, audio):
        if text == LINES[1]:
            second = ("batch", "--file", tmp_path / "other.txt", "--out-dir", tmp_path / "link")
            refusals.append(commands.vocal(*second))
        return audio

    replay(monkeypatch, meanwhile)
    batch()
    assert refusals[0].returncode == 1 and "Another batch is writing" in refusals[0].stderr
    assert all(item["resumed"] for item in batch("--resume", "--json")["items"])


def test_a_shorter_batch_names_the_clips_that_it_leaves(batch, monkeypatch, caplog):
    replay(monkeypatch)
    batch()
    assert not caplog.text
    batch(data=LINES[0].encode())
    assert "not of this batch: 0002.wav, 0003.wav." in caplog.text
    assert (batch.folder / "0003.wav").exists()
