"""Recognition alone: accuracy, speed, and words out of nothing."""

import time

import numpy as np

from vocal.audio.samples import count, silence
from vocal.providers import longform
from vocal.session import alone
from vocal_bench import scores
from vocal_bench.turn.run import Run


def accuracy(run: Run) -> None:
    evidence = run.evidence
    pairs: dict[str, list[tuple[str, str]]] = {"vocal": [], "baseline": []}
    for group in ("read", "commands"):
        for clip in run.each(f"Recognising {group}", run.clips(group)):
            whisper, baseline = run.whisper, run.baseline
            began = time.perf_counter()
            ours = longform.transcribe_blocks([clip.samples], whisper).text, time.perf_counter() - began
            for name, (text, took_s) in {
                "vocal": ours,
                "baseline": baseline.transcribe(clip.samples),
            }.items():
                evidence.record(name, clip.id, part="accuracy", group=group, stt_ms=1000 * took_s)
                if group == "read":
                    pairs[name].append((clip.text, text))
    times = {
        name: evidence.percentile(name, "stt_ms", 50, part="accuracy", group="commands") for name in pairs
    }
    evidence.compare(
        "Recognition",
        {
            name: {
                "WER on read (%)": scores.wer_percent(pairs[name]),
                "time on commands, p50 (ms)": times[name],
                "time against the baseline": scores.ratio(times[name], times["baseline"]),
            }
            for name in pairs
        },
    )


def noise(run: Run) -> None:
    white = (0.05 * np.random.default_rng(0).standard_normal(count(60))).astype(np.float32)
    rows: list[dict[str, str | int]] = []
    for name, samples in {
        "kitchen": run.kitchen,
        "white noise": white,
        "silence": silence(count(60)),
    }.items():
        as_file = len(longform.transcribe_blocks([samples], run.whisper).text.split())
        turn = alone.take_turn(run.settings.replace(max_wait_s=61), run.whisper, recording=samples)
        as_turn = len(turn.text.split())
        run.evidence.record("vocal", name, part="noise", file_words=as_file, turn_words=as_turn)
        rows.append({"a minute of": name, "words as a file": as_file, "words as a turn": as_turn})
    run.evidence.table("Words out of nothing", rows)
