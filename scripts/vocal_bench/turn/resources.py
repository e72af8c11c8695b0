"""Processor and memory: while waiting, over many turns, and on a long file."""

import subprocess
import time
from collections.abc import Iterator
from itertools import cycle

import psutil

from vocal import launch
from vocal.audio import files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count, join, silence
from vocal.audio.speaker import Tape
from vocal.errors import VocalError
from vocal.service import client
from vocal.session import alone
from vocal.text.clauses import clauses
from vocal_bench import scores
from vocal_bench.evidence import Series
from vocal_bench.turn.playback import REPLY
from vocal_bench.turn.run import Run


def idle(run: Run) -> None:
    with run.turn() as turn:
        turn.wait_for_listening()
        time.sleep(2)
        command = psutil.Process(turn.process.pid)
        processes = [command, *command.children(recursive=True), psutil.Process(run.service.pid)]

        def used_s() -> float:
            return sum(sum(process.cpu_times()[:2]) for process in processes)

        before = used_s()
        time.sleep(10)
        percent = 10 * (used_s() - before)
    run.evidence.record("vocal", "waiting", part="idle", core_percent=percent)
    run.evidence.table("Waiting for speech", [{"command and service (% of one core)": percent}])


def service(run: Run) -> None:
    process = psutil.Process(run.service.pid)
    synthesizer, transcriber = client.synthesizer(run.settings), client.transcriber(run.settings)
    prompts, clips = cycle(clauses(REPLY)), cycle(run.clips("commands"))
    for number in run.each("Turns through the service", range(min(10 * (run.most or 20), 200))):
        answer = join([next(clips).samples, silence(count(3))])
        alone.take_turn(
            run.settings, transcriber, synthesizer, words=next(prompts), recording=answer, tape=Tape()
        )
        run.evidence.record(
            "vocal", f"turn-{number}", part="service", memory_mb=process.memory_info().rss / 1e6
        )
    memory = run.evidence.warm("vocal", "memory_mb", part="service")
    quarter = len(memory) // 4
    row = {"turns": len(memory), "most (MB)": max(memory)}
    row |= {"second quarter, p50 (MB)": scores.percentile(memory[quarter : 2 * quarter], 50)}
    run.evidence.table(
        "The service's memory", [row | {"last quarter, p50 (MB)": scores.percentile(memory[-quarter:], 50)}]
    )
    run.evidence.plot(
        "The service's memory", "turn", "MB", [Series("vocal", list(range(len(memory))), memory, "line")]
    )


def _speech(run: Run, seconds: float) -> Iterator[Audio]:
    left = count(seconds)
    for clip in cycle(run.clips("read")):
        yield Audio(clip.samples[:left], SPEECH_RATE_HZ)
        if (left := left - len(clip.samples)) <= 0:
            return


def long_file(run: Run) -> None:
    measured, shorter_s = [], 360 if run.most is None else min(360, 10 * run.most)
    assert run.whisper
    for seconds in run.each("Long files", (shorter_s, 10 * shorter_s)):
        path = run.scratch / "long.flac"
        # The long file is the short one ten times over, so that both hold the same kind of speech.
        files.write(path, (chunk for _ in range(seconds // shorter_s) for chunk in _speech(run, shorter_s)))
        words, variables = launch.command("transcribe", "--quiet", str(path))
        began, peak_mb = time.monotonic(), 0.0
        with psutil.Popen(words, env=variables, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak_mb = max(peak_mb, process.memory_info().rss / 1e6)
                time.sleep(0.05)
        if process.returncode:
            raise VocalError("`vocal transcribe` failed on the long file.", "Run `vocal doctor`.")
        measured.append(
            {"minutes": seconds / 60, "time (s)": time.monotonic() - began, "memory (MB)": peak_mb}
        )
        run.evidence.record(
            "vocal", f"{seconds} s", part="long-file", wall_s=measured[-1]["time (s)"], memory_mb=peak_mb
        )
    short, long = measured
    run.evidence.compare(
        "A long file", {"short": short, "long": long, "ratio": {key: long[key] / short[key] for key in short}}
    )
