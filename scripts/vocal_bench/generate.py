"""Audio files: each mode, variant and length in a process of its own, and a batch beside separate runs."""

import dataclasses
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from vocal import launch, progress, system
from vocal.errors import UnavailableError, VocalError
from vocal.providers import catalogue, models
from vocal.settings.model import FIELDS
from vocal.studio import quality, references
from vocal.studio.clips import Maker
from vocal.studio.orders import Order
from vocal.text.tables import table
from vocal_bench import corpus, scores, trials
from vocal_bench.evidence import Cell, Evidence, Series
from vocal_bench.worker import Measures, Request

BATCH = "batch"
PASSED = "passed"


class Takes:
    """Makes each clip as `vocal generate` does, check and file included."""

    def __init__(self, order: Order, folder: Path) -> None:
        # The settings go to another process, and a read-only table can't be pickled.
        self._order = dataclasses.replace(
            order, settings=dataclasses.replace(order.settings, pronunciations={})
        )
        self._folder = folder

    def load(self) -> dict[str, str]:
        if self._order.settings.speaking_provider == "mlx":
            from vocal.service import mlx

            mlx.stop()  # Or the cold take would find its model loaded.
        self._maker = Maker(self._order)
        self._maker.load()
        return {"tts": self._maker.engine.model_id}

    def close(self) -> None:
        self._maker.__exit__()

    def measure(self, request: Request) -> Measures:
        try:
            clip = self._maker.make(request.subject, self._folder / "take.wav")
        except quality.QualityError as error:
            return {"quality": ", ".join(fault.rule for fault in error.faults), "fault": error.message}
        # MLX counts its own, which may be in another process and is not all resident on a GPU.
        engine_mb = getattr(self._maker.engine, "peak_memory_mb", 0)
        own_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * system.here.rss_unit_bytes / 2**20
        return {
            "quality": PASSED,
            "first_chunk_ms": clip.first_chunk_ms,
            "wall_ms": clip.wall_s * 1000,
            "audio_s": clip.duration_s,
            "peak_memory_mb": max(engine_mb, own_mb),
        }


def _require_ready(orders: Sequence[Order]) -> None:
    """A download must never be timed, and a long run must not fail at its last cell."""
    wanted = dict.fromkeys(catalogue.for_speaking(order.settings, order.style.mode) for order in orders)
    if missing := [name for name in wanted if name and not models.is_installed(name)]:
        raise UnavailableError(
            f"The benchmark needs {', '.join(missing)}, not yet installed.",
            f"Run `vocal models install {' '.join(missing)}`.",
        )
    for order in orders:
        with order.synthesizer():  # Refuses what its provider can't do, and loads nothing.
            if order.style.reference:
                references.read(order.style.reference)


def _summary(evidence: Evidence, label: str) -> dict[str, Cell]:
    rows = evidence.rows(label, cold=True) + evidence.rows(label)
    verdicts = dict.fromkeys(row["quality"] for row in rows if row["quality"] != PASSED)
    wall_s = sum(evidence.warm(label, "wall_ms")) / 1000
    return {
        "cell": label,
        "load (ms)": evidence.cold(label, "load_ms"),
        "cold first chunk (ms)": evidence.cold(label, "first_chunk_ms"),
        "warm first chunk p50 (ms)": evidence.percentile(label, "first_chunk_ms", 50),
        "audio s per wall s": scores.ratio(sum(evidence.warm(label, "audio_s")), wall_s),
        "peak memory (MB)": max(
            (row["peak_memory_mb"] for row in rows if "peak_memory_mb" in row), default=None
        ),
        "quality": "; ".join(verdicts) or (PASSED if rows else None),
    }


def run(evidence: Evidence, orders: Sequence[Order], lengths: Sequence[str], warm: int) -> None:
    _require_ready(orders)
    texts = {length: table("narration")["lengths"][length] for length in lengths}
    evidence.corpus("narration", corpus.text_hash(json.dumps(texts)), len(texts))
    summaries = []
    with tempfile.TemporaryDirectory(prefix="vocal-") as folder:
        for order in orders:
            for length, text in texts.items():
                label = " ".join(filter(None, [order.style.mode, order.variant, length]))
                evidence.candidate(label, order.settings)
                trials.run(evidence, label, Takes(order, Path(folder)), {length: text}, trials.Plan(warm))
                for row in evidence.rows(label, cold=True) + evidence.rows(label):
                    if row["quality"] != PASSED:
                        evidence.fail(label, length, row["fault"])
                summaries.append(_summary(evidence, label))
    evidence.table(f"Clips from {orders[0].settings.speaking_provider}", summaries)
    labels = [str(row["cell"]) for row in summaries]
    firsts = [evidence.percentile(label, "first_chunk_ms", 50) for label in labels]
    evidence.plot("First chunk", "cell", "warm p50 (ms)", [Series("first chunk", labels, firsts, "bars")])


def _timed_s(order: Order, *arguments: str) -> float:
    """One whole command, as a script would run it, with nothing kept warm."""
    words, variables = launch.command(*arguments, "--mode", "custom", "--quiet")
    settings = order.settings
    variables |= {"VOCAL_USE_SERVICE": "false", "VOCAL_TTS_PROVIDER": settings.speaking_provider}
    variables |= {
        field.variable: str(value)
        for field in FIELDS.values()
        if field.name.startswith((settings.speaking_provider, "allow_http"))
        and (value := getattr(settings, field.name)) is not None
    }
    started_s = time.perf_counter()
    done = subprocess.run(words, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise VocalError(f"`vocal {arguments[0]}` failed: {done.stderr.strip()}", "Run it by itself.")
    return time.perf_counter() - started_s


def compare_batch(evidence: Evidence, order: Order, size: int) -> None:
    """The batch runs between the two halves of the separate runs, so that a drift in load cancels."""
    sentences: list[str] = table("narration")["sentences"][:size]
    evidence.candidate(BATCH, order.settings)
    with (
        evidence.attempt(BATCH, f"{size} sentences"),
        tempfile.TemporaryDirectory(prefix="vocal-") as folder,
        progress.task("A batch and separate runs", size) as update,
    ):
        lines = Path(folder, "lines.txt")
        lines.write_text("\n".join(sentences), encoding="utf-8")
        batch_s = separate_s = 0.0
        for done, sentence in enumerate(sentences):
            if done == size // 2:
                batch_s = _timed_s(order, "batch", "--file", str(lines), "--out-dir", folder)
            separate_s += _timed_s(order, "generate", "--text", sentence, "--out", f"{folder}/one.wav")
            update(done + 1)
        ratio = batch_s / separate_s
        evidence.record(BATCH, f"{size} sentences", batch_s=batch_s, separate_s=separate_s, ratio=ratio)
        evidence.table(
            "One batch against separate runs, with no service",
            [{"sentences": size, "batch (s)": batch_s, "separate runs (s)": separate_s, "ratio": ratio}],
        )
