"""Measures each candidate in a new process: one cold request, then the warm ones.

In one process the first candidate would pay for every import and the second for none, and an engine
that crashed would take the evidence with it.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from vocal import paths, progress
from vocal.errors import UnavailableError
from vocal.settings import Settings
from vocal_bench import scores
from vocal_bench.candidates import Candidate
from vocal_bench.evidence import Cell, Evidence, Failure, Series
from vocal_bench.worker import GIVE_UP_AFTER, Job, Request, held

_CLOSE_S = 10
_START = (
    "import sys; sys.path.append(sys.argv[1]); from vocal_bench.worker import main; main(int(sys.argv[2]))"
)


@dataclass(frozen=True)
class Plan:
    repetitions: int = 1
    concurrency: int = 1


def declare(evidence: Evidence, candidates: Iterable[Candidate], job_for: Callable[[Settings], Job]) -> None:
    """Load each candidate once here, so that a download is never timed and a bad model fails at once."""
    for candidate in candidates:
        evidence.candidate(candidate.label, candidate.settings)
        with held(job := job_for(candidate.settings)):
            evidence.candidate(candidate.label, None, **job.load())


def _events(
    job: Job, requests: Sequence[Request], concurrency: int
) -> Generator[tuple[Any, ...], None, None]:
    reading, writing = os.pipe()
    words = [sys.executable, "-P", "-c", _START, str(paths.PACKAGE_DIR.parent), str(writing)]
    with os.fdopen(reading, "rb") as results:
        with os.fdopen(writing, "wb"):
            # A group of its own keeps Ctrl-C for this process, which ends the worker below.
            worker = subprocess.Popen(
                words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, pass_fds=[writing], process_group=0
            )
        try:
            assert worker.stdin
            with suppress(BrokenPipeError), worker.stdin:
                pickle.dump((job, requests, concurrency), worker.stdin)
            while True:
                yield pickle.load(results)
        except (EOFError, pickle.UnpicklingError):
            crash = UnavailableError(
                f"The engine's process died with status {worker.wait()}.", "Check that there is free memory."
            )
            yield "failed", Failure.of(crash)
        finally:
            worker.terminate()
            with suppress(subprocess.TimeoutExpired):
                worker.wait(_CLOSE_S)
            worker.kill()
            worker.wait()


def run(evidence: Evidence, label: str, job: Job, cases: Mapping[str, Any], plan: Plan) -> float | None:
    """Record every request. Returns the seconds that the warm ones took in all, where they ended."""
    warm = [Request(case, of, n) for n in range(1, plan.repetitions + 1) for case, of in cases.items()]
    requests = [Request(warm[0].case, warm[0].subject, 0), *warm]
    made = 0
    with (
        progress.task(label, len(requests)) as update,
        closing(_events(job, requests, plan.concurrency)) as events,
    ):
        for event in events:
            match event:
                case ("models", models):
                    evidence.candidate(label, None, **models)
                case ("case", case, _, Failure() as failure):
                    evidence.fail(label, case, failure)
                    update(made := made + 1)
                case ("case", case, repetition, measures):
                    evidence.record(label, case, cold=not repetition, repetition=repetition, **measures)
                    update(made := made + 1)
                case ("failed", failure):
                    evidence.fail(label, None, failure)
                    break
                case ("done", wall_s):
                    if left := len(requests) - made:
                        reason = f"{left} requests were not made, after {GIVE_UP_AFTER} failures in a row."
                        evidence.fail(label, None, reason)
                    return float(wall_s)
    return None


def counts(evidence: Evidence, label: str) -> dict[str, Cell]:
    """The first rows of a summary: what was measured, and how often."""
    return {
        **{f"{role} model": model for role, model in evidence.candidates[label]["models"].items()},
        "warm requests": len(evidence.rows(label)),
        "failures": sum(failure["candidate"] == label for failure in evidence.failures),
    }


def spread(evidence: Evidence, label: str, name: str, measure: str) -> dict[str, Cell]:
    return {f"{name} p{percent} (ms)": evidence.percentile(label, measure, percent) for percent in (50, 95)}


def speed(evidence: Evidence, label: str, measure: str) -> dict[str, Cell]:
    """The real-time factor both ways up, since each is called that somewhere. Totals over totals."""
    audio_s, processing_s = sum(evidence.warm(label, "audio_s")), sum(evidence.warm(label, measure)) / 1000
    return {
        "processing seconds per audio second": scores.ratio(processing_s, audio_s),
        "audio seconds per processing second": scores.ratio(audio_s, processing_s),
    }


def start(evidence: Evidence, label: str, name: str, measure: str) -> dict[str, Cell]:
    """The last rows of a summary: what a new process pays."""
    return {
        "cold: imports and load (ms)": evidence.cold(label, "load_ms"),
        f"cold: {name} (ms)": evidence.cold(label, measure),
        "memory of the process (MB)": max(evidence.warm(label, "resident_mb"), default=None),
    }


def scatter(evidence: Evidence, x: str, y: str) -> list[Series]:
    """A point for each warm request of each candidate."""
    return [
        Series(label, [row[x] for row in evidence.rows(label)], [row[y] for row in evidence.rows(label)])
        for label in evidence.candidates
    ]


def distribution(evidence: Evidence, measure: str) -> list[Series]:
    """Each candidate's warm values against their percentile."""
    percents = list(range(0, 101, 5))
    return [
        Series(label, percents, [evidence.percentile(label, measure, at) for at in percents], "line")
        for label in evidence.candidates
    ]
