"""Recognition: each recording of a corpus, as `vocal transcribe` would take it."""

import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from vocal.audio import vad
from vocal.audio.files import Recording
from vocal.audio.samples import SPEECH_RATE_HZ
from vocal.providers import longform, recognizers, registry
from vocal.settings import Settings
from vocal_bench import corpus, scores, trials
from vocal_bench.candidates import Candidate
from vocal_bench.corpus import Clip, Corpus
from vocal_bench.evidence import Cell, Evidence, Series
from vocal_bench.worker import Measures, Request, ms_since


class Recognition:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def load(self) -> dict[str, str]:
        recognizers.wait(self._settings)
        self._engine = registry.transcriber(recognizers.for_files(self._settings))
        self._engine.load()
        vad.load()
        return {"stt": self._engine.model_id}

    def measure(self, request: Request) -> Measures:
        with Recording(request.subject.path) as recording:
            blocks = list(recording.blocks())
        started_s = time.perf_counter()
        heard = longform.transcribe_blocks(blocks, self._engine, self._settings.vocabulary).text
        return {
            "stt_ms": ms_since(started_s),
            "audio_s": sum(map(len, blocks)) / SPEECH_RATE_HZ,
            "heard": heard,
        }


def score(evidence: Evidence, clips: Mapping[str, Clip], language: str) -> None:
    """Add to each case how it compares with what was said. One normaliser serves every candidate."""
    normalize = scores.normalizer(language)
    for row in evidence.cases:
        clip = clips[row["case"]]
        row |= {"length": corpus.length_of(row["audio_s"]), "synthetic": clip.fields.get("synthetic") is True}
        if clip.text is not None:
            counted = scores.word_errors(clip.text, row["heard"], language)
            row |= {"word_errors": counted.errors, "words": counted.words}
        if clip.terms:
            heard = normalize(row["heard"])
            patterns = [rf"(?<!\S){re.escape(normalize(term).strip())}(?!\S)" for term in clip.terms]
            row |= {
                "terms_heard": sum(bool(re.search(one, heard)) for one in patterns),
                "terms": len(patterns),
            }


def percent(evidence: Evidence, label: str, part: str, whole: str, **where: Any) -> float | None:
    """One counted measure as a share of another, over all the warm cases."""
    return scores.ratio(
        100 * sum(evidence.warm(label, part, **where)), sum(evidence.warm(label, whole, **where))
    )


def accuracy(evidence: Evidence, label: str) -> dict[str, Cell]:
    """The rows that this corpus can give. Synthetic speech is easier, so it never mixes with the rest."""
    rows = {
        "WER (%)": percent(evidence, label, "word_errors", "words", synthetic=False),
        "WER, synthetic speech (%)": percent(evidence, label, "word_errors", "words", synthetic=True),
        "terms heard (%)": percent(evidence, label, "terms_heard", "terms"),
    }
    return {name: value for name, value in rows.items() if value is not None}


def _summary(evidence: Evidence, label: str) -> dict[str, Cell]:
    return {
        **trials.counts(evidence, label),
        **accuracy(evidence, label),
        **trials.spread(evidence, label, "latency", "stt_ms"),
        **trials.speed(evidence, label, "stt_ms"),
        **trials.start(evidence, label, "latency", "stt_ms"),
    }


def _plot(evidence: Evidence) -> None:
    lengths = list(corpus.LENGTHS)
    by_length = [
        Series(
            label,
            lengths,
            [percent(evidence, label, "word_errors", "words", length=at, synthetic=False) for at in lengths],
            "bars",
        )
        for label in evidence.candidates
    ]
    evidence.plot("Errors by length of recording", "length", "WER (%)", by_length)
    evidence.plot("Latency", "percentile", "latency (ms)", trials.distribution(evidence, "stt_ms"))
    evidence.plot("Each request", "audio (s)", "latency (ms)", trials.scatter(evidence, "audio_s", "stt_ms"))


def run(evidence: Evidence, speech: Corpus, candidates: Sequence[Candidate], plan: trials.Plan) -> None:
    clips = {clip.id: clip for clip in speech.clips}
    evidence.corpus(speech.name, speech.sha256, len(clips))
    trials.declare(evidence, candidates, Recognition)
    walls_s = {}
    try:
        for one in candidates:
            walls_s[one.label] = trials.run(evidence, one.label, Recognition(one.settings), clips, plan)
    finally:
        score(evidence, clips, candidates[0].settings.language)
        columns = {one.label: _summary(evidence, one.label) for one in candidates}
        if plan.concurrency > 1:
            for label, wall_s in walls_s.items():
                throughput = scores.ratio(sum(evidence.warm(label, "audio_s")), wall_s)
                columns[label][f"audio seconds per wall second, {plan.concurrency} at once"] = throughput
        evidence.compare(f"Recognition of {speech.name}", columns)
        _plot(evidence)
