import pytest

from vocal.errors import VocalError
from vocal.settings import Settings
from vocal_bench import vocabulary
from vocal_bench.evidence import Evidence

CODE = '''
class RetryQueue:
    """Holds the jobs that failed."""

def load_user_settings():
    """Call load user settings before the rest."""
'''


def test_scores_each_condition(tmp_path):
    (tmp_path / "job_runner.py").write_text(CODE)
    evidence = Evidence("vocabulary")
    vocabulary.run(evidence, Settings(local_tts_engine="piper"), tmp_path, ["ljspeech"], 1, 0)
    document = evidence.document()
    rows = {row["measure"]: row for row in document["tables"][0]["rows"]}
    assert document["complete"]
    assert "synthetic" in document["corpora"][0]["name"]
    assert rows["names written exactly (%)"]["off"] == 0
    assert evidence.warm(vocabulary.ON, "name") == ["load_user_settings"]
    assert rows["plain sentences changed (%)"]["repository"] == 0
    assert rows["docstring sentences changed (%)"]["repository"] == 50


def test_a_folder_without_code_is_refused(tmp_path):
    with pytest.raises(VocalError, match="lacks functions"):
        vocabulary.run(Evidence("vocabulary"), Settings(), tmp_path, ["ljspeech"], 1, 0)


def test_scores_commands():
    evidence = Evidence("vocabulary")
    vocabulary.run_commands(
        evidence, Settings(local_tts_engine="piper", local_repeatable=True), ["ljspeech"], 1
    )
    assert evidence.warm(vocabulary.ON, "typed") == ["git status", "git diff --staged"]
    assert evidence.warm(vocabulary.ON, "exact", group="held out") == [True]
    assert evidence.warm(vocabulary.OFF, "exact", group="held out") == [False]
