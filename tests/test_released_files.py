"""What a released vocal stored opens whole today. What only users' programs read keeps its fields."""

import html
import json
import shutil
import tomllib

import pytest

from support import commands, corpora
from support.llm_server import LlmServer
from support.studio import replay, vocal
from vocal import paths, settings
from vocal.audio import files
from vocal.chat import scenario
from vocal.settings import preferences
from vocal.settings.model import as_keys
from vocal.studio import references
from vocal_bench import corpus, report

RELEASED = paths.SKILL_DIR / "tests/fixtures/released"


@pytest.fixture
def data():
    shutil.copytree(RELEASED / "data", paths.data_dir(), dirs_exist_ok=True)


def stored(name):
    text = (RELEASED / name).read_text(encoding="utf-8")
    if name.endswith(".jsonl"):
        return [json.loads(line) for line in text.splitlines()]
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


def fields(value, path=""):
    """The path and kind of everything in a JSON value that is not null."""
    if isinstance(value, dict):
        return {found for key, inner in value.items() for found in fields(inner, f"{path}/{key}")}
    if isinstance(value, list):
        return {found for inner in value for found in fields(inner, f"{path}[]")}
    return set() if value is None else {(path, float if type(value) is int else type(value))}


def test_every_preference_applies_and_survives_a_save(data, monkeypatch):
    monkeypatch.delenv("VOCAL_USE_SERVICE")
    saved, applied = stored("data/preferences.json"), as_keys(settings.load())
    assert (applied | {"formatVersion": 1}).items() >= saved.items()
    assert preferences.save({"pace": "quick"}) == saved | {"pace": "quick"}


@pytest.mark.parametrize("name", ["laptop", "gpu-box"])
def test_every_key_of_a_profile_applies(name):
    paths.data_dir().mkdir(exist_ok=True)
    shutil.copy(RELEASED / "data/profiles.toml", paths.data_dir())
    assert as_keys(settings.load(name)).items() >= stored("data/profiles.toml")["profiles"][name].items()


def test_a_saved_voice_is_listed_and_fit_to_clone(data, capsys):
    [listed] = vocal(capsys, "voices", "list", "--json")
    saved = stored("data/voices/narrator/voice.json")
    assert (listed | {"formatVersion": 1}).items() >= saved.items()
    audio = references.read(paths.data_dir() / listed["audioPath"])
    assert audio.duration_s == pytest.approx(saved["durationSeconds"], abs=0.01)


def test_a_batch_resumes_and_makes_only_the_new_line(capsys, tmp_path, monkeypatch):
    asked = replay(monkeypatch)
    monkeypatch.delenv("VOCAL_LOCAL_TTS_ENGINE")
    monkeypatch.setattr("vocal.system.here.has_say", False)  # The batch was made with Piper.
    folder = shutil.copytree(RELEASED / "batch", tmp_path / "batch")
    lines = tmp_path / "lines.txt"
    lines.write_text("The café is open.\n\nThe build is green.\nPlease close the door.\n", encoding="utf-8")
    flags = ["--file", lines, "--out-dir", folder, "--format", "flac", "--resume", "--json"]
    *resumed, new = vocal(capsys, "batch", *flags)["items"]
    assert asked == [new["text"]] and new["status"] == "completed"
    assert resumed == [
        item | {"audioPath": str(folder / f"000{item['index']}.flac"), "resumed": True}
        for item in stored("batch/vocal-batch.json")["items"]
    ]


def test_every_part_of_a_scenario_is_used():
    saved, opened = stored("scenario.toml"), scenario.load(str(RELEASED / "scenario.toml"))
    assert opened.opening == saved["opening"]
    for mode in ("fluency", "accuracy"):
        assert opened.prompt(mode).endswith(f"{saved['role']}\n\n{saved[mode]}")


def test_a_corpus_verifies_with_its_hash_and_every_field():
    opened = corpus.load(RELEASED / "corpus")
    assert opened.sha256 == stored("corpus/provenance.json")["manifest_sha256"]
    assert [clip.fields for clip in opened.clips] == stored("corpus/manifest.jsonl")
    for clip in opened.clips:
        assert len(files.read(clip.path)) / 16_000 == pytest.approx(clip.fields["duration_s"], abs=0.001)


def test_chat_timings_keep_every_field(tmp_path):
    shutil.copy(RELEASED / "corpus/001-green.wav", tmp_path)
    (tmp_path / "script.txt").write_text("Hello there.\nwav: 001-green.wav\n")
    with LlmServer() as server:
        server.reset()
        flags = ["--script", "script.txt", "--no-speak", "--out", "out"]
        done = commands.vocal("chat", *flags, env=server.environment(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    today = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    for new, old in zip(today, stored("chat.jsonl"), strict=True):
        assert fields(old) - fields(new) == set()
        assert all(new.get(key) == old.get(key) for key in ("type", "version", "input", "outcome"))


def test_evidence_still_makes_a_report():
    saved = stored("evidence.json")
    page = html.unescape(report.page(saved))
    assert page.count("<img ") == len(saved["plots"]) == 3
    assert all(f"<td>{row['measure']}</td>" in page for row in saved["tables"][0]["rows"])


def test_evidence_keeps_every_field(tmp_path):
    corpora.call("bench", "stt", "--corpus", RELEASED / "corpus", "--evidence-out", tmp_path / "out.json")
    new, old = json.loads((tmp_path / "out.json").read_text()), stored("evidence.json")
    assert (new["schema_version"], new["corpora"]) == (old["schema_version"], old["corpora"])
    del old["software"]  # It lists whichever libraries are installed.
    assert fields(old) - fields(new) == set()
