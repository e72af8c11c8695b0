import hashlib
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.corpora import call, write_manifest
from vocal.errors import VocalError
from vocal_bench import corpus, prompts

MANIFEST = Path("/corpus/manifest.jsonl")
GOOD = {"id": "a", "audio": "a.wav", "sha256": "a" * 64}


@pytest.fixture
def manifest(tmp_path):
    folder = tmp_path / "corpus"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.wav").write_bytes(b"a")
    (folder / "sub/b.wav").write_bytes(b"b")
    return write_manifest(
        folder, [{"id": "a", "audio": "a.wav", "text": "x"}, {"id": "b", "audio": "sub/b.wav"}]
    )


def test_validate_gives_the_count_and_the_manifests_hash(manifest, capsys):
    call("corpus", "validate", "--manifest", manifest, "--expected-cases", 2)
    assert (
        capsys.readouterr().out
        == f"OK: 2 cases, sha256 {hashlib.sha256(manifest.read_bytes()).hexdigest()}\n"
    )
    for wrong in (0, 3):
        with pytest.raises(VocalError, match=f"2 cases, not the {wrong} expected"):
            call("corpus", "validate", "--manifest", manifest.parent, "--expected-cases", wrong)


def test_null_means_absent():
    (clip,) = corpus.parse(json.dumps(GOOD | {"text": None, "terms": None, "speech_end": None}), MANIFEST)
    assert (clip.text, clip.terms, clip.fields) == (None, (), GOOD)


def test_a_bom_and_crlf_change_nothing(manifest):
    clean = corpus.load(manifest)
    manifest.write_bytes(b"\xef\xbb\xbf" + manifest.read_bytes().replace(b"\n", b"\r\n"))
    assert corpus.load(manifest) == clean


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": "a"}, "line 1 has the same id"),
        ({"audio": "./a.wav"}, "line 1 has the same audio path"),
        ({"sha256": "A" * 64}, "line 1 has the same sha256"),
        ({"audio": "../b.wav"}, "outside the corpus"),
        ({"audio": "/b.wav"}, "outside the corpus"),
        ({"audio": "b\0.wav"}, "audio is missing or is not text"),
        ({"id": 7}, "id is missing or is not text"),
        ({"sha256": "b" * 63}, "64 hexadecimal"),
        ({"text": ["x"]}, "text is not text"),
        ({"text": "\ud800"}, "text is not text"),
        ({"terms": "mocha"}, "terms is not a list"),
        ({"speech_end": float("nan")}, "speech_end is not a number"),
        ({"speech_end": True}, "speech_end is not a number"),
        ({"formatVersion": 2}, "newer vocal"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(change, cause):
    second = {"id": "b", "audio": "b.wav", "sha256": "b" * 64} | change
    with pytest.raises(VocalError, match=f"Line 3 .*{cause}"):
        corpus.parse(f"{json.dumps(GOOD)}\n\n{json.dumps(second)}", MANIFEST)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"id": ', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "not a JSON object"),
        ("\n", "no rec"),
    ],
    ids=["cut", "deep", "list", "empty"],
)
def test_what_is_not_a_manifest(text, cause):
    with pytest.raises(VocalError, match=cause):
        corpus.parse(text, MANIFEST)


def test_a_changed_missing_or_linked_recording_is_refused(manifest, tmp_path):
    clip = manifest.parent / "sub/b.wav"
    clip.write_bytes(b"other")
    with pytest.raises(VocalError, match=r"b\.wav has the wrong hash"):
        corpus.load(manifest)
    clip.unlink()
    with pytest.raises(VocalError, match=r"b\.wav is missing"):
        corpus.load(manifest)
    (tmp_path / "outside.wav").write_bytes(b"b")
    clip.symlink_to(tmp_path / "outside.wav")
    with pytest.raises(VocalError, match="outside the corpus"):
        corpus.load(manifest)


def test_a_corpus_reached_through_a_link_is_inside_itself(manifest, tmp_path):
    (tmp_path / "link").symlink_to(manifest.parent)
    assert [clip.id for clip in corpus.load(tmp_path / "link").clips] == ["a", "b"]


def test_prompts_come_from_lines_or_a_manifest(manifest, tmp_path):
    file = tmp_path / "prompts.txt"
    file.write_bytes("\ufeffCafé  one.\r\n\r\nTwo.\r\n".encode())
    assert prompts.load(file).items == (
        prompts.Prompt("line-1", "Café one."),
        prompts.Prompt("line-3", "Two."),
    )
    with pytest.raises(VocalError, match=r"Line 2 .* has no text"):
        prompts.load(manifest.parent)
    for text, cause in (("", "no prompts"), ("word " * 3000, "over the limit")):
        file.write_text(text)
        with pytest.raises(VocalError, match=cause):
            prompts.load(file)


_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)
_paths = st.lists(st.sampled_from(["", ".", "..", "a", "b.wav", "~", " "]), max_size=4).map("/".join)
_keys = st.sampled_from([*GOOD, "text", "terms", "speech_end", "duration_s", "formatVersion"])
_damaged_rows = st.builds(
    lambda audio, rest: GOOD | {"audio": audio} | rest, _paths, st.dictionaries(_keys, _values, max_size=2)
)
_lines = st.text(max_size=20) | _values.map(json.dumps) | _damaged_rows.map(json.dumps)


@given(st.lists(_lines, min_size=1, max_size=2))
def test_any_text_gives_usable_clips_or_an_error_of_ours(lines):
    try:
        clips = corpus.parse("\n".join(lines), MANIFEST)
    except VocalError as error:
        assert str(MANIFEST) in error.message
        return
    for clip in clips:
        assert clip.path.is_relative_to(MANIFEST.parent) and ".." not in clip.path.parts
        assert b"\0" not in "".join([clip.id, str(clip.path), clip.text or "", *clip.terms]).encode()
        assert 0 <= clip.fields.get("speech_end", 0) < float("inf")


_words = st.text(
    st.characters(codec="utf-8", min_codepoint=1) | st.sampled_from("\u2028\x85\x0c\n"), max_size=20
)


@given(st.dictionaries(_words.filter(str.strip), _words, min_size=1, max_size=4), st.booleans())
def test_what_is_written_is_read_back(texts, escaped):
    rows = [
        {"id": clip_id, "audio": f"{at}.wav", "sha256": f"{at:064x}", "text": text}
        for at, (clip_id, text) in enumerate(texts.items())
    ]
    clips = corpus.parse("\n".join(json.dumps(row, ensure_ascii=escaped) for row in rows), MANIFEST)
    assert [(clip.id, clip.text) for clip in clips] == list(texts.items())


def test_the_human_corpora_are_valid(speech_dir):
    loaded = {manifest.parent.name: corpus.load(manifest) for manifest in speech_dir.glob("*/manifest.jsonl")}
    assert all(clip.text for clip in loaded["read"].clips) and all(
        clip.terms for clip in loaded["pauses"].clips
    )
