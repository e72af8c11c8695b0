"""The end of a turn: how long the wait is, and how often it comes too soon."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, silence
from vocal.providers.base import Transcriber, Transcript
from vocal.session.conversation import Conversation
from vocal.session.links.file import FileLink
from vocal.session.transcribing import Recognizer
from vocal.settings.model import PACES
from vocal.turn.rules import Rules
from vocal_bench import scores
from vocal_bench.evidence import Cell, Series
from vocal_bench.turn.run import Clip, Run
from vocal_bench.virtual_room import hiss

_GROUPS = ("commands", "pauses", "read")
_LEAD = count(0.5)
_DICTATIONS = 8


def _in_a_room(clip: Clip) -> Samples:
    samples = join([silence(_LEAD), clip.samples, silence(count(8))])
    return samples + hiss(len(samples))


class _Remembering:
    """Every pace asks for the same transcripts, so each is made once."""

    def __init__(self, engine: Transcriber) -> None:
        self.model_id, self.load, self.check = engine.model_id, engine.load, engine.check
        self._engine = engine
        self._known: dict[bytes, Transcript] = {}

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        key = hashlib.sha256(samples.tobytes()).digest()
        self._known[key] = self._known.get(key) or self._engine.transcribe(samples)
        return self._known[key]


def _ends(run: Run, engine: Transcriber, samples: Samples) -> dict[str, int]:
    ends = {"baseline": run.baseline.end(samples)}
    for pace in PACES:
        with Conversation.over(FileLink(samples), Rules(pace), Recognizer(engine)) as conversation:
            conversation.turn()
            ends[pace] = conversation.machine.position
    return ends


def paces(run: Run) -> None:
    """The turn logic alone, on recordings: recognition takes no time here, for the baseline either."""
    evidence, engine = run.evidence, _Remembering(run.whisper)
    for group in _GROUPS:
        for clip in run.each(f"Replaying {group}", run.clips(group)):
            for name, end in _ends(run, engine, _in_a_room(clip)).items():
                wait_ms = 1000 * (end - _LEAD - clip.end) / SPEECH_RATE_HZ
                measures = {"cut_off": wait_ms < 0, "wait_ms": wait_ms if wait_ms >= 0 else None}
                evidence.record(name, clip.id, cold=False, part="paces", group=group, **measures)
    names = [*PACES, "baseline"]
    waits = [evidence.percentile(name, "wait_ms", 50, part="paces", group="commands") for name in names]
    cut = [100 * float(np.mean(evidence.warm(name, "cut_off", part="paces"))) for name in names]
    evidence.table(
        "Paces, replayed",
        [
            {"pace": name, "silence waited on commands, p50 (ms)": wait_ms}
            | {
                f"cut off, {group}": run.share(name, "cut_off", part="paces", group=group)
                for group in _GROUPS
            }
            for name, wait_ms in zip(names, waits, strict=True)
        ],
    )
    series = [
        Series("vocal", cut[:-1], waits[:-1], "line", names=PACES),
        Series("baseline", cut[-1:], waits[-1:]),
    ]
    evidence.plot(
        "Waiting against cut-offs", "clips cut off (%)", "silence waited on commands, p50 (ms)", series
    )


def _live(run: Run, clip: Clip, *options: str) -> dict[str, Any]:
    """Say a clip to `converse`, and time its exit from the clip's last word."""
    with run.room.tap("mouth") as tap, run.turn(*options) as turn:
        turn.wait_for_listening()
        with run.room.playing(clip.samples):
            result = turn.result(clip.duration_s + 40)
        wait_ms = 1000 * (turn.exited_at - tap.time_of(tap.find(clip.samples) + clip.end))
    return {
        "cut_off": wait_ms < 0,
        "wait_ms": wait_ms if wait_ms >= 0 else None,
        "chosen_ms": result["latency_ms"]["endpointing"],
        "beyond_ms": wait_ms - result["latency_ms"]["endpointing"] if wait_ms >= 0 else None,
        "text": result["raw_text"],
    }


def _measure(run: Run, part: str, name: str, group: str, clip: Clip, *options: str) -> None:
    with run.evidence.attempt(name, clip.id):
        measures = _live(run, clip, *options)
        text = measures.pop("text")
        if clip.text:
            errors = scores.word_errors(clip.text, text)
            measures |= {"errors": errors.errors, "words": errors.words, "right": not errors.errors}
        run.evidence.record(name, clip.id, part=part, group=group, **measures)


def baseline_wait_ms(run: Run, clip: Clip) -> float | None:
    """From the last word to the transcript. None if it cuts the speaker off."""
    samples = _in_a_room(clip)
    end = run.baseline.end(samples)
    waited_s = (end - _LEAD - clip.end) / SPEECH_RATE_HZ
    return 1000 * (waited_s + run.baseline.transcribe(samples[:end])[1]) if waited_s >= 0 else None


def commands(run: Run) -> None:
    evidence = run.evidence
    for clip in run.each("Live commands", run.clips("commands")):
        for pace in ("normal", "quick"):
            _measure(run, "commands", pace, "commands", clip, f"--pace={pace}")
        wait_ms = baseline_wait_ms(run, clip)
        evidence.record("baseline", clip.id, part="commands", cut_off=wait_ms is None, wait_ms=wait_ms)

    def p(name: str, measure: str, percent: float = 50) -> float | None:
        return evidence.percentile(name, measure, percent, part="commands")

    evidence.compare(
        "Last word to transcript, live, on commands",
        {
            name: {
                "p50 (ms)": p(name, "wait_ms"),
                "p95 (ms)": p(name, "wait_ms", 95),
                "p50 against the baseline": scores.ratio(p(name, "wait_ms"), p("baseline", "wait_ms")),
                "beyond the chosen wait, p50 (ms)": p(name, "beyond_ms"),
                "cut off": run.share(name, "cut_off", part="commands"),
            }
            for name in ("normal", "quick", "baseline")
        },
    )


def cut_offs(run: Run) -> None:
    groups = ("pauses", "read")
    for group in groups:
        for clip in run.each(f"Live {group}", run.clips(group)):
            _measure(run, "cut-offs", "normal", group, clip)
            cut_off = run.baseline.end(_in_a_room(clip)) < _LEAD + clip.end
            run.evidence.record("baseline", clip.id, part="cut-offs", group=group, cut_off=cut_off)
    columns: dict[str, dict[str, Any]] = {
        name: {group: run.share(name, "cut_off", part="cut-offs", group=group) for group in groups}
        for name in ("normal", "baseline")
    }
    errors, words = (sum(run.evidence.warm("normal", key, part="cut-offs")) for key in ("errors", "words"))
    columns["normal"]["WER on read, cut-offs included (%)"] = scores.ratio(100 * errors, words)
    run.evidence.compare("Cut off, live", columns)


def words(run: Run) -> None:
    for clip in run.each("Live words", run.clips("words")):
        _measure(run, "words", "normal", "words", clip, "--max-wait=4")
    run.evidence.table("One-word answers, live", [{"right": run.share("normal", "right", part="words")}])


def kitchen(run: Run) -> None:
    for number, clip in enumerate(run.each("Live in a kitchen", run.clips("commands"))):
        length = count(1) + len(clip.samples) + count(6)
        noise = np.resize(np.roll(run.kitchen, -count(7) * number), length)
        speech = join([silence(count(1)), clip.samples, silence(count(6))])
        gain = float(np.std(clip.samples[clip.start : clip.end]) / np.std(noise)) * 10 ** (-10 / 20)
        noisy = Clip(
            clip.id, speech + noise * np.float32(gain), "", count(1) + clip.start, count(1) + clip.end
        )
        _measure(run, "kitchen", "normal", "commands", noisy)
    rows = run.evidence.rows("normal", part="kitchen")
    prompt = sum(not row["cut_off"] and row["wait_ms"] <= 3000 for row in rows)
    summary = {
        "ended within 3 s of the last word": f"{prompt} of {len(rows)}",
        "cut off": run.share("normal", "cut_off", part="kitchen"),
    }
    run.evidence.table("Commands over kitchen noise at 10 dB, live", [summary])


def dictation(run: Run) -> None:
    passages, shorts = run.clips("read"), run.clips("commands")
    for number in run.each("Live dictation", range(min(run.most or _DICTATIONS, _DICTATIONS))):
        parts: list[Samples] = []
        while sum(map(len, parts)) < count(60):
            passage = passages[(number * len(passages) // _DICTATIONS + len(parts) // 2) % len(passages)]
            parts += [passage.samples[passage.start : passage.end], silence(count(0.4))]
        samples = join(parts[:-1])
        _measure(run, "dictation", "normal", "long", Clip(f"minute-{number}", samples, "", 0, len(samples)))
        _measure(run, "dictation", "normal", "short", shorts[number % len(shorts)])
    beyond = {
        group: run.evidence.percentile("normal", "beyond_ms", 50, part="dictation", group=group)
        for group in ("long", "short")
    }
    row: dict[str, Cell] = {
        "after 60 s (ms)": beyond["long"],
        "after a command (ms)": beyond["short"],
        "ratio": scores.ratio(beyond["long"], beyond["short"]),
    }
    run.evidence.table(
        "Beyond the chosen wait, p50, live",
        [{**row, "cut off": run.share("normal", "cut_off", part="dictation", group="long")}],
    )
