"""Turns through a session: both waits, continuations, and what a quiet one and its hooks cost."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from typing import Any

import psutil

from vocal import paths
from vocal.audio.samples import SPEECH_RATE_HZ
from vocal.session import wire
from vocal_bench import scores
from vocal_bench.evidence import Cell
from vocal_bench.turn.run import AGENT, Clip, Run, sound_processes
from vocal_bench.virtual_room import Tap

_WHOLE_S = 0.3
"""An utterance is whole if one result runs from its start to within this of its end."""
_HOOK_RUNS, _IDLE_S = 40, 30


def _deliveries(run: Run, clip: Clip, tap: Tap) -> tuple[list[tuple[float, dict[str, Any]]], float]:
    """Each result with the time of its command's exit, and the time of the clip's last word.

    The agent fetches again at once, for as long as the clip has speech left.
    """
    with run.turn("--say=Okay.", "--max-wait=6") as first:
        first.wait_for_listening()
        time.sleep(0.15)
        began_at = time.monotonic()
        with run.room.playing(clip.samples):
            result = first.result(clip.duration_s + 40)
            found = [(first.exited_at, result)]

            def last_word_at() -> float:
                heard = min(len(clip.samples), int((time.monotonic() - began_at - 0.2) * SPEECH_RATE_HZ))
                return tap.time_of(tap.find(clip.samples[:heard]) + clip.end)

            end_at = last_word_at()
            while result["text"] and _spoke_until(*found[-1]) < end_at - _WHOLE_S:
                left_s = max(0.0, end_at - time.monotonic()) + 1
                with run.turn(f"--max-wait={left_s}", "--no-cues") as turn:
                    result = turn.result(clip.duration_s + 40)
                found += [(turn.exited_at, result)] if result["text"] else []
    return found, end_at


def _spoke_until(exited_at: float, result: dict[str, Any]) -> float:
    return float(exited_at - (result["latency_ms"]["endpointing"] + result["latency_ms"]["stt"]) / 1000)


def _measure(run: Run, part: str, group: str, clip: Clip) -> None:
    run.sit_down(clip)
    with run.room.tap("mouth") as tap:
        found, end_at = _deliveries(run, clip, tap)
    exited_at, last = found[-1]
    later = run.settle()
    is_joined = all(result["arrived"] == "continuation" for _, result in found[1:])
    is_whole = bool(last["text"]) and is_joined and _spoke_until(exited_at, last) >= end_at - _WHOLE_S
    run.evidence.record(
        "session",
        clip.id,
        part=part,
        clip=clip.id,
        group=group,
        wait_ms=1000 * (exited_at - end_at) if is_whole else None,
        chosen_ms=last["latency_ms"]["endpointing"],
        early=len(found) > 1,
        whole=is_whole and not later["text"],
        heard=last["raw_text"],
    )


def _median(values: Sequence[float]) -> float | None:
    return scores.percentile(values, 50)


def _waits(run: Run, group: str, part: str) -> dict[str, Cell]:
    evidence, clips, where = run.evidence, run.clips(group), {"part": part, "group": group}
    with run.session():
        for clip in run.each(f"Session, {group}", clips):
            with evidence.attempt("session", clip.id):
                _measure(run, part, group, clip)
    slower = []
    for clip in run.each(f"Baseline, {group}", clips):
        theirs = run.baseline.wait_ms(clip.samples, clip.end)
        evidence.record("baseline", clip.id, wait_ms=theirs, part=part, group=group)
        ours = evidence.warm("session", "wait_ms", clip=clip.id, **where)
        slower += [ours[0] > theirs] if ours and theirs else []
    row: dict[str, Cell] = {"speech": group}
    for name, summary in {"mean": scores.mean, "p50": _median}.items():
        mine, baseline = (summary(evidence.warm(who, "wait_ms", **where)) for who in ("session", "baseline"))
        row |= {
            f"{name} (ms)": mine,
            f"baseline {name} (ms)": baseline,
            f"{name} ratio": scores.ratio(mine, baseline),
        }
    row |= {"slower than the baseline": f"{sum(slower)} of {len(slower)}"}
    row |= {"early, then continued": run.share("session", "early", **where)}
    return row | {"whole": run.share("session", "whole", **where)}


def talk(run: Run) -> None:
    run.evidence.table("Last word to the final transcript, live in a session", [_waits(run, "talk", "talk")])


def busy_talk(run: Run) -> None:
    with run.room.busy():
        run.evidence.table("The same beside four busy processes", [_waits(run, "talk", "talk-busy")])


def commands(run: Run) -> None:
    run.evidence.table("The same for short commands", [_waits(run, "commands", "commands")])


def idle(run: Run) -> None:
    with run.session():
        run.settle()
        time.sleep(6)  # A session stays more alert for the first seconds of a silence.
        record = wire.running()
        assert record
        processes = [
            psutil.Process(record["pid"]),
            psutil.Process(run.service.pid),
            *sound_processes(record["pid"]),
        ]

        def used_s() -> float:
            return float(sum(sum(process.cpu_times()[:2]) for process in processes))

        before = used_s()
        time.sleep(_IDLE_S)
        percent = 100 * (used_s() - before) / _IDLE_S
        memory_mb = sum(one.memory_info().rss for one in processes) / 1e6
    run.evidence.record("session", "waiting", part="idle", core_percent=percent, memory_mb=memory_mb)
    run.evidence.table(
        "A session and the service in a quiet room", [{"% of one core": percent, "memory (MB)": memory_mb}]
    )


def _hook(name: str) -> str:
    """As the host runs it: through a shell, with the event on stdin."""
    event = {"session_id": AGENT, "tool_name": "Bash", "tool_input": {"command": "ls"}}
    command = f'sh "$ROOT/hooks/session.sh" {name}' if name else "true"
    variables = os.environ | {"ROOT": str(paths.SKILL_DIR)}
    done = subprocess.run(
        command, shell=True, input=json.dumps(event), env=variables, capture_output=True, text=True
    )
    return done.stdout


def _hook_ms(*names: str) -> float | None:
    times = []
    for _ in range(_HOOK_RUNS):
        began = time.perf_counter()
        for name in names:
            _hook(name)
        times.append(1000 * (time.perf_counter() - began))
    return scores.percentile(times, 50)


def hooks(run: Run) -> None:
    """A Bash call waits for two hooks, one before it and one after."""
    row = {"two empty hooks (ms)": _hook_ms("", ""), "no session (ms)": _hook_ms("before-tool", "heard")}
    with run.session():
        row["a quiet session (ms)"] = _hook_ms("before-tool", "heard")
    for case, took_ms in row.items():
        run.evidence.record("session", case, part="hooks", took_ms=took_ms)
    run.evidence.table("What the hooks add to a tool call, p50", [row])
