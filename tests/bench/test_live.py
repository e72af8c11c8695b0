"""The two benchmarks that hold real turns: `bench turn` and `bench soak`."""

from types import SimpleNamespace

import pytest

from support.corpora import SENTENCES, speech_corpus
from vocal.text.fillers import words
from vocal_bench import soak
from vocal_bench.evidence import Evidence
from vocal_bench.turn import PARTS
from vocal_bench.turn.run import Run


@pytest.mark.live
def test_turns_are_scored_and_a_killed_service_costs_no_answer(room, tmp_path):
    (tmp_path / "commands").mkdir()
    speech_corpus(tmp_path / "commands")
    evidence = Evidence("turn")
    with Run(tmp_path, None, None, evidence) as run:
        PARTS["commands"](run)
        soak.soak(run, 0.5, seed=0)
    assert not evidence.failures
    assert list(map(words, evidence.warm("session", "heard"))) == list(map(words, SENTENCES))
    assert len(evidence.rows("baseline", part="commands")) == 2
    assert evidence.warm("vocal", "ending", kind="service killed") == ["heard"]


@pytest.mark.parametrize(
    ("threads", "failures"),
    [([7] * 8, []), ([2, 5, 7, 7, 7, 7, 7, 7], []), ([7, 7, 7, 7, 8, 9, 10, 11], ["threads"])],
    ids=["flat", "warming up", "growing"],
)
def test_a_soak_fails_on_growth_after_the_first_quarter(threads, failures):
    evidence = Evidence("soak")
    for count in threads:
        evidence.record("vocal", "turn", service_pid=1, memory_mb=400, threads=count, descriptors=9, files=4)
    soak.report(SimpleNamespace(evidence=evidence), [], "service_pid", "The service")
    assert [failure["case"] for failure in evidence.failures] == failures
