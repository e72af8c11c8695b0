import json
import shutil
import wave
from collections import Counter

import pytest

from support.corpora import SENTENCES, call, noise, write_manifest
from vocal.errors import VocalError
from vocal_bench import corpus, preparation


@pytest.fixture(scope="module")
def librispeech(tmp_path_factory):
    """Six short recordings, and three each of medium and long."""
    root = tmp_path_factory.mktemp("LibriSpeech")
    for speaker, lengths_s in ((19, [1, 1, 2, 6, 11, 2]), (26, [1, 6, 7, 11, 12, 1])):
        folder, lines = root / f"{speaker}/198", []
        for at, seconds in enumerate(lengths_s):
            noise(folder / f"{speaker}-198-{at:04}.flac", seconds, speaker + 100 * at)
            lines.append(f"{speaker}-198-{at:04} WORDS OF {speaker} {at}\n")
        (folder / f"{speaker}-198.trans.txt").write_text("".join(lines))
    return root


def prepare(source, out, *flags):
    call("corpus", "prepare", "--source", source, "--out", out, *flags)
    return corpus.load(out).clips


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_corpus_is_balanced_and_says_where_it_came_from(librispeech, tmp_path, capsys):
    clips = prepare(librispeech, tmp_path / "out", "--cases", 6)
    assert capsys.readouterr().out == f"{tmp_path / 'out/manifest.jsonl'}\n"
    assert Counter(clip.fields["length"] for clip in clips) == {"short": 2, "medium": 2, "long": 2}
    assert all(clip.text == f"WORDS OF {clip.id[:2]} {clip.id[-1]}" for clip in clips)
    text = (tmp_path / "out/provenance.json").read_text()
    assert json.loads(text)["manifest_sha256"] == corpus.load(tmp_path / "out").sha256
    assert str(librispeech) not in text


def test_the_same_options_give_the_same_bytes_even_for_synthetic_phrases(librispeech, tmp_path):
    (tmp_path / "phrases.txt").write_text(SENTENCES[0])
    flags = ("--cases", 3, "--synthetic", tmp_path / "phrases.txt")
    clips = prepare(librispeech, tmp_path / "a", *flags)
    prepare(librispeech, tmp_path / "b", *flags)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert [clip.text for clip in clips if clip.fields["synthetic"]] == [SENTENCES[0]]
    reseeded = prepare(librispeech, tmp_path / "c", "--cases", 3, "--seed", 1)
    assert [clip.id for clip in reseeded] != [clip.id for clip in clips[:3]]


def test_a_hold_out_shares_no_id_and_no_audio_under_any_name(librispeech, tmp_path):
    tuning = prepare(librispeech, tmp_path / "tune", "--cases", 6)
    source = shutil.copytree(librispeech, tmp_path / "source")
    shutil.copy(tuning[0].path, source / "converted.wav")
    shutil.copy(next(source.rglob(f"{tuning[1].id}.flac")), source / "renamed.flac")
    for name in ("converted", "renamed"):
        (source / f"{name}.txt").write_text("Again.")
    held = prepare(source, tmp_path / "held", "--exclude-manifest", tmp_path / "tune/manifest.jsonl")
    everything = {path.stem for path in librispeech.rglob("*.flac")}
    assert {clip.id for clip in held} == everything - {clip.id for clip in tuning}


def test_audio_is_excluded_by_a_corpus_in_another_format(tmp_path):
    noise(tmp_path / "old/x.flac", 1, seed=1)
    old = write_manifest(tmp_path / "old", [{"id": "x", "audio": "x.flac"}])
    for name, seed in (("same", 1), ("new", 2)):
        noise(tmp_path / f"source/{name}.wav", 1, seed)
        (tmp_path / f"source/{name}.txt").write_text("Words.")
    assert [c.id for c in prepare(tmp_path / "source", tmp_path / "out", "--exclude-manifest", old)] == [
        "new"
    ]


def test_recordings_as_people_keep_them(tmp_path):
    source = tmp_path / "My Voice"
    noise(source / "Cafe\u0301 1.M4A", 1, 1, rate_hz=44_100)
    (source / "café 1.TXT").write_bytes("\ufeffUn café,\r\nplease.\r\n".encode())
    noise(source / "day 2/talk.mp3", 1, 2, rate_hz=8000)
    (source / "day 2/talk.mp3.txt").write_text("Hello.")
    noise(source / "no words.wav", 1, 3)
    (source / "._talk.wav").write_bytes(b"\0\5\x16\7")
    (source / "._talk.txt").write_bytes(b"\0\5\x16\7")
    clips = prepare(source, tmp_path / "out")
    assert {clip.id: clip.text for clip in clips} == {"Café 1": "Un café, please.", "day 2/talk": "Hello."}
    for clip in clips:
        with wave.open(str(clip.path)) as file:
            assert file.getparams()[:3] == (1, 2, 16_000)
            assert file.getnframes() == pytest.approx(16_000, rel=0.15)


def test_a_failure_leaves_nothing_behind(librispeech, tmp_path, monkeypatch):
    source = shutil.copytree(librispeech, tmp_path / "source")
    out = tmp_path / "new/parent/out"
    with pytest.raises(VocalError, match="has 12 distinct recordings"):
        prepare(source, out, "--cases", 13)
    (source / "19/198/19-198-0003.flac").write_text("Not audio.")
    with pytest.raises(VocalError, match=r"19-198-0003\.flac is not audio"):
        prepare(source, out)
    (source / "19/198/19-198-0003.flac").unlink()
    with pytest.raises(VocalError, match=r"Line 4 .* no such recording"):
        prepare(source, out)

    def interrupt(samples):
        raise KeyboardInterrupt

    monkeypatch.setattr(preparation, "_wav", interrupt)
    with pytest.raises(KeyboardInterrupt):
        prepare(librispeech, out)
    assert not (tmp_path / "new").exists() and not list(tmp_path.glob(".vocal-*"))


def test_nothing_is_overwritten_and_an_empty_source_is_explained(librispeech, tmp_path):
    (tmp_path / "out").mkdir()
    with pytest.raises(VocalError, match="no recording with a transcript"):
        prepare(tmp_path / "out", tmp_path / "other")
    prepare(librispeech, tmp_path / "out", "--cases", 1)
    before = contents(tmp_path / "out")
    with pytest.raises(VocalError, match="already exists"):
        prepare(librispeech, tmp_path / "out")
    assert contents(tmp_path / "out") == before
