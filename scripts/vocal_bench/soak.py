"""Live turns, one after another, while the service, the sound server and the command are mistreated."""

import json
import os
import random
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, count, cycle
from pathlib import Path

import psutil

from vocal import paths, progress
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, join, resampled
from vocal.errors import VocalError
from vocal.providers import registry
from vocal.service import record
from vocal_bench import scores
from vocal_bench.evidence import Series
from vocal_bench.live_turn import LiveTurn
from vocal_bench.turn.playback import REPLY
from vocal_bench.turn.run import Run

PROMPT = "The tests pass. What should we work on next?"
ANSWERS = (
    "Please run the whole test suite again on the main branch.",
    "Can you show me the last change to the settings page?",
    "Open the release notes and read the first paragraph.",
    "Delete the old reports before you start the next build.",
)
HANG_S = 45
"""Longer than the service's time limit and a model's load together."""
_SERVICE_FAULTS_SHARE = 1 / 3
"""Of the run. One service then lives through the rest, so that its growth can be seen."""
_MAY_GROW = {"memory_mb": 25, "threads": 2, "descriptors": 2, "files": 2}


def fault(what: str) -> VocalError:
    return VocalError(what, "Repeat it with the same --seed, and see `vocal logs`.")


def _signal_service(number: int) -> None:
    if found := record.read():
        os.kill(found.pid, number)


class _Trial:
    """One turn. Each kind returns how it ended, and raises if that is not an acceptable way."""

    def __init__(self, run: Run, text: str, answer: Samples, chance: random.Random) -> None:
        self._run, self._text, self._answer = run, text, answer
        self._moment = chance.random()
        """How far through the prompt or the answer the fault comes."""
        self._while_speaking = chance.random() < 0.4

    def _ending(self, turn: LiveTurn, *, may_fail: bool = False) -> str:
        code = turn.wait(HANG_S)
        if code == 4 and may_fail and json.loads(turn.stdout)["outcome"] == "error":
            return "reported"
        heard = turn.result()["raw_text"]
        errors = scores.word_errors(self._text, heard)
        if errors.errors > errors.words / 3:
            raise fault(f'"{self._text}" came back as "{heard}", with no error.')
        return "heard"

    def _turn_with(self, strike: Callable[[], None], *, may_fail: bool = False) -> str:
        with self._run.turn("--say", PROMPT) as turn:
            if self._while_speaking:
                time.sleep(2 * self._moment)
                strike()
            # If the fault has ended the turn, `_ending` judges how.
            with suppress(VocalError):
                turn.wait_for_listening(HANG_S)
            with self._run.room.playing(self._answer):
                if not self._while_speaking:
                    time.sleep(self._moment * (len(self._answer) / SPEECH_RATE_HZ + 0.3))
                    strike()
                return self._ending(turn, may_fail=may_fail)

    def plain(self) -> str:
        return self._turn_with(lambda: None)

    def signal_service(self, number: int) -> str:
        try:
            return self._turn_with(partial(_signal_service, number))
        finally:
            _signal_service(signal.SIGCONT)

    def stall(self, seconds: float) -> str:
        def freeze() -> None:
            with self._run.room.frozen():
                time.sleep(seconds)

        return self._turn_with(freeze, may_fail=seconds > 1)

    def talk_over(self) -> str:
        with self._run.turn("--say", REPLY) as turn:
            time.sleep(2.5 + 2 * self._moment)
            with self._run.room.playing(self._answer):
                ending = self._ending(turn)
        if not turn.result()["interrupted"]:
            raise fault("The reply went on over the user.")
        return ending

    def signal_command(self, number: int) -> str:
        with self._run.turn(*["--say", REPLY] * self._while_speaking) as turn:
            time.sleep(0.1 + 3 * self._moment)
            turn.process.send_signal(number)
            code = turn.wait(HANG_S)
        if code not in (128 + number, -number) or "Traceback" in turn.stderr:
            raise fault(f"The command exited with {code}: {turn.stderr.strip()}")
        return "stopped"


_SERVICE_FAULTS: dict[str, Callable[[_Trial], str]] = {
    "service killed": lambda trial: trial.signal_service(signal.SIGKILL),
    "service frozen": lambda trial: trial.signal_service(signal.SIGSTOP),
}
_OTHER_TURNS: dict[str, Callable[[_Trial], str]] = {
    "no fault": _Trial.plain,
    "sound stalls for 0.3 s": lambda trial: trial.stall(0.3),
    "command gets SIGINT": lambda trial: trial.signal_command(signal.SIGINT),
    "user interrupts": _Trial.talk_over,
    "command gets SIGTERM": lambda trial: trial.signal_command(signal.SIGTERM),
    "sound stalls for 3 s": lambda trial: trial.stall(3),
    "command gets SIGKILL": lambda trial: trial.signal_command(signal.SIGKILL),
}


def _kinds(service_faults_until: float) -> Iterator[str]:
    others = cycle(_OTHER_TURNS)
    while time.monotonic() < service_faults_until:
        # Each fault is followed by a turn that starts the service again.
        for kind in ("service killed", "service killed", "service frozen"):
            yield from (kind, "no fault", next(others))
    yield from chain(["no fault"], others)


def _usage(run: Run, folders: list[Path]) -> dict[str, float]:
    deadline = time.monotonic() + 5
    while run.room.streams():
        if time.monotonic() > deadline:
            raise fault("An audio stream stayed open after the command.")
        time.sleep(0.05)
    usage: dict[str, float] = {"files": sum(1 for folder in folders for _ in folder.rglob("*"))}
    if found := record.read():
        service = psutil.Process(found.pid)
        usage |= {"service_pid": found.pid, "memory_mb": service.memory_info().rss / 1e6}
        usage |= {"threads": service.num_threads(), "descriptors": service.num_fds()}
    return usage


def report(run: Run, kinds: Sequence[str], life_key: str, title: str) -> None:
    """Turns with one value of `life_key` went through one process, whose growth is judged."""
    evidence = run.evidence
    failed = [failure["case"].partition(": ")[2] for failure in evidence.failures]
    evidence.table(
        "Turns",
        (
            {"turn": kind}
            | {
                column: len(evidence.rows("vocal", kind=kind, ending=ending))
                for ending, column in {
                    "heard": "heard",
                    "reported": "error shown",
                    "stopped": "stopped",
                }.items()
            }
            | {"failed": failed.count(kind)}
            for kind in kinds
        ),
    )
    pids = evidence.warm("vocal", life_key)
    life = evidence.rows("vocal", **{life_key: pids[-1]}) if pids else []
    # The first quarter is left out: the heap and the thread pool are still reaching their size.
    if not (quarter := len(life) // 4):
        return
    rows: dict[str, dict[str, float | None]] = {"second quarter, p50": {}, "last quarter, p50": {}}
    for measure, allowed in _MAY_GROW.items():
        values = [row[measure] for row in life]
        early, late = (
            sorted(part)[quarter // 2] for part in (values[quarter : 2 * quarter], values[-quarter:])
        )
        rows["second quarter, p50"][measure], rows["last quarter, p50"][measure] = early, late
        evidence.plot(measure, "turn", measure, [Series("vocal", list(range(len(life))), values, "line")])
        if late > early + allowed:
            evidence.fail("vocal", measure, f"It grew from {early:.0f} to {late:.0f}.")
    evidence.compare(f"{title}, over {len(life)} turns", rows)


def soak(run: Run, seconds: float, seed: int) -> None:
    """Files are counted in the run's own temporary, runtime and data folders."""
    (temporary := run.scratch / "tmp").mkdir()
    os.environ["TMPDIR"] = str(temporary)
    run.callback(os.environ.pop, "TMPDIR")
    folders = [temporary, paths.runtime_dir(), paths.data_dir()]
    voice, chance = registry.synthesizer(run.settings), random.Random(seed)
    answers = [(text, join(resampled(voice.stream(text), SPEECH_RATE_HZ))) for text in ANSWERS]
    assert run.room
    began = time.monotonic()
    kinds = _kinds(began + _SERVICE_FAULTS_SHARE * seconds)
    try:
        with progress.task("Soaking", round(seconds)) as update:
            for number, kind, (text, answer) in zip(count(1), kinds, cycle(answers)):
                if time.monotonic() - began >= seconds:
                    break
                case = f"{number}: {kind}"
                with run.evidence.attempt("vocal", case):
                    ending = (_OTHER_TURNS | _SERVICE_FAULTS)[kind](_Trial(run, text, answer, chance))
                    run.evidence.record(
                        "vocal", case, cold=False, kind=kind, ending=ending, **_usage(run, folders)
                    )
                update(round(time.monotonic() - began))
    finally:
        report(run, [*_OTHER_TURNS, *_SERVICE_FAULTS], "service_pid", "The last service")
