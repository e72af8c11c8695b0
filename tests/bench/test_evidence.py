import base64
import json
import re
from pathlib import Path

import numpy as np
import pytest

from support.corpora import call
from vocal.errors import RemoteError, UsageError, VocalError
from vocal.settings import Settings
from vocal_bench import report, scores
from vocal_bench.cli import stt as stt_command
from vocal_bench.evidence import Evidence, Series
from vocal_bench.redaction import redacted


def test_wer_is_errors_over_words_after_whispers_normaliser():
    assert scores.wer_percent([("mister hale has twenty colours", "Mr. Hale has 20 colors.")]) == 0
    assert scores.wer_percent([("yes", "no"), ("the cat sat", "the cat sat")]) == 25
    assert scores.word_errors("I don’t know", "I don't know").errors == 0
    assert scores.word_errors("red fish", "") == scores.WordErrors(2, 2)
    assert scores.word_errors("", "invented words") == scores.WordErrors(2, 0)
    assert scores.word_errors("今日は晴れ", "今日は雨れ。", "ja") == scores.WordErrors(1, 5)
    assert scores.wer_percent([]) is None


def test_the_cold_request_stays_out_of_the_percentiles():
    evidence = Evidence("x")
    evidence.record("a", "0", cold=True, wait_ms=9000)
    for wait_ms in (10, 20, 30, 40):
        evidence.record("a", "1", wait_ms=wait_ms, odd=wait_ms % 20 > 0)
    assert (evidence.percentile("a", "wait_ms", 50), evidence.percentile("a", "wait_ms", 95)) == (25, 38.5)
    assert (evidence.cold("a", "wait_ms"), evidence.warm("a", "wait_ms", odd=True)) == (9000, [10, 30])
    assert evidence.percentile("b", "wait_ms", 50) is None
    assert evidence.document()["cold"] == [{"candidate": "a", "case": "0", "wait_ms": 9000}]


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        (Path("/home/ann/speech/manifest.jsonl"), "manifest.jsonl"),
        ("/Users/Ann Lee/My Models/voice.onnx", "…/voice.onnx"),
        ("Can't read '/home/ann/a.wav': moved to /tmp/b.wav", "Can't read '…/a.wav': moved to …/b.wav"),
        (["model=/opt/m/tiny", "~/m/tiny"], ["model=…/tiny", "…/tiny"]),
        ("http://127.0.0.1:1/v1 runs openai/whisper and/or 1 / 2", None),
        (
            {"x": np.float32(0.5), "y": np.array([1, 2]), "z": float("nan")},
            {"x": 0.5, "y": [1, 2], "z": None},
        ),
    ],
)
def test_paths_are_cut_and_values_become_json(value, kept):
    assert redacted(value, []) == (kept or value)


def test_no_key_survives_wherever_it_was_kept(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".env").write_text("BOX_KEY=from-the-dotenv-file\n")
    monkeypatch.setenv("ELEVENLABS_API_KEY", "from-the-environment")
    evidence = Evidence("x")
    evidence.candidate("a", Settings(openai_key_variable="BOX_KEY"))
    with evidence.attempt("a", "1"):
        raise RuntimeError("refused from-the-dotenv-file and from-the-environment")
    document = evidence.document()
    assert document["failures"][0]["error"] == "RuntimeError: refused [key] and [key]"
    assert document["candidates"]["a"]["settings"]["openaiKeyVariable"] == "BOX_KEY"


def test_a_report_is_one_file_in_which_users_text_stays_text():
    label = "<script>$x^$</script> 声"
    evidence = Evidence("x")
    evidence.fail(label, label, label)
    evidence.compare(label, {label: {"p50 (ms)": 1234.56}})
    evidence.plot("Lines", "x", "y", [Series(label, [1, 2], [3, None], "line", ["quick", "gone"])])
    evidence.plot("Bars", "x", "y", [Series("a", ["short"], [1], "bars"), Series("b", ["long"], [2], "bars")])
    evidence.plot("Empty", "x", "y", [Series("a", [1], [None])])
    page = report.page(evidence.document())
    assert "<script" not in page and "<td>1235</td>" in page and ">Incomplete<" in page
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    lines, bars = (
        base64.b64decode(link.removeprefix("data:image/svg+xml;base64,")).decode() for link in links
    )
    assert "&lt;script&gt;$x^$&lt;/script&gt; 声" in lines and ">quick<" in lines and "gone" not in lines
    assert ">short<" in bars and ">long<" in bars


@pytest.fixture
def bench(monkeypatch, tmp_path):
    """`vocal bench`, with `then` as the end of the measuring."""

    def run(*flags, then=lambda evidence: None):
        def measure(args, evidence):
            evidence.record("a", "1", wait_ms=1.0)
            evidence.compare("Waits", {"a": {"wait (ms)": 12.345}, "bb": {"wait (ms)": None}})
            then(evidence)

        monkeypatch.setattr(stt_command, "measure", measure)
        call("bench", "stt", "--corpus", tmp_path / "m.jsonl", *flags)

    return run


def test_a_run_prints_its_table_and_writes_the_same_evidence_as_json_prints(bench, tmp_path, capsys):
    bench()
    assert capsys.readouterr().out == "Waits\nmeasure       a  bb\n---------  ----  --\nwait (ms)  12.3   -\n"
    out = tmp_path / "new/e.json"
    bench("--json", "--evidence-out", out)
    document = json.loads(capsys.readouterr().out)
    assert json.loads(out.read_text()) == document and list(out.parent.iterdir()) == [out]
    assert (document["schema_version"], document["complete"], document["benchmark"]) == (1, True, "stt")
    assert document["options"]["corpus"] == "m.jsonl" and document["hardware"]["cores"] >= 1


def test_evidence_is_never_overwritten_even_by_a_run_that_began_first(bench, tmp_path, capsys):
    out = tmp_path / "out/e.json"
    out.parent.mkdir()
    with pytest.raises(VocalError, match="never overwritten"):
        bench("--evidence-out", out, then=lambda _: out.write_text("theirs"))
    assert "12.3" in capsys.readouterr().out
    with pytest.raises(VocalError, match="never overwritten"):
        bench("--evidence-out", out, then=lambda _: pytest.fail("measured before refusing"))
    assert out.read_text() == "theirs" and list(out.parent.iterdir()) == [out]


def test_a_bad_destination_is_refused_before_measuring(bench, tmp_path):
    (tmp_path / "file").touch()
    for flags, error in (
        (["--evidence-out", tmp_path / "file/e.json"], VocalError),
        (["--report", tmp_path / "file"], UsageError),
        (["--report", tmp_path / "r.html", "--evidence-out", tmp_path / "r.html"], UsageError),
    ):
        with pytest.raises(error):
            bench(*flags, then=lambda _: pytest.fail("measured before refusing"))


def test_a_failure_or_an_interruption_keeps_the_evidence_and_fails_the_run(bench, tmp_path):
    with pytest.raises(VocalError, match=r"incomplete.*\[a, 2\] Down") as raised:
        bench(
            "--evidence-out", tmp_path / "1", then=lambda e: e.fail("a", "2", RemoteError("Down.", "Wait."))
        )
    assert (raised.value.exit_code, raised.value.fix) == (3, "Wait.")

    def interrupt(evidence):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bench("--evidence-out", tmp_path / "2", then=interrupt)
    for name, error in (("1", "Down."), ("2", "The run was interrupted.")):
        document = json.loads((tmp_path / name).read_text())
        assert (document["complete"], len(document["warm"]), document["failures"][0]["error"]) == (
            False,
            1,
            error,
        )
