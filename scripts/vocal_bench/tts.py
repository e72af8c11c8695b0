"""Synthesis: how soon and how fast each prompt is spoken, and whether the sound is right."""

import hashlib
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from vocal import progress
from vocal.audio.files import Recording, wav_bytes
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, join
from vocal.providers import longform, recognizers, registry
from vocal.providers.base import Transcriber
from vocal.settings import Settings
from vocal.studio import quality
from vocal.studio.orders import Order
from vocal_bench import corpus, scores, stt, trials
from vocal_bench.candidates import Candidate
from vocal_bench.evidence import Cell, Evidence
from vocal_bench.prompts import Prompts
from vocal_bench.worker import Measures, Request, ms_since

IDENTICAL = "identical_audio"


class Speaking:
    """The part of a job that holds a synthesizer."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._held = ExitStack()

    def load(self) -> dict[str, str]:
        if self.settings.speaking_provider == "mlx":
            from vocal.service import mlx

            mlx.stop()  # Or the cold request would find its model loaded.
        self.synthesizer = self._held.enter_context(Order(self.settings).synthesizer())
        self.synthesizer.load()
        return {"tts": self.synthesizer.model_id}

    def close(self) -> None:
        self._held.close()


class Synthesis(Speaking):
    def __init__(self, settings: Settings, folder: Path = Path()) -> None:
        super().__init__(settings)
        self._folder = folder

    def measure(self, request: Request) -> Measures:
        text: str = request.subject
        started_s = time.perf_counter()
        audio, first_ms, whole_ms = timed(self.synthesizer.stream(text), started_s)
        faults = quality.inspect([audio], text, words_a_minute=Order(self.settings).words_a_minute)
        wav = wav_bytes(audio)
        name = f"{request.case}-{f'take-{request.repetition}' if request.repetition else 'cold'}.wav"
        (self._folder / name).write_bytes(wav)
        return {
            "first_audio_ms": first_ms,
            "tts_ms": whole_ms,
            "audio_s": audio.duration_s,
            "characters": len(text),
            "audio": f"{self._folder.name}/{name}",
            "audio_sha256": hashlib.sha256(wav).hexdigest(),
            "flags": {fault.rule: fault.detail for fault in faults},
        }


def timed(stream: Iterable[Audio], started_s: float) -> tuple[Audio, float | None, float]:
    """A whole stream, with the milliseconds to its first samples, if it has any, and to its end."""
    first_ms, chunks = None, []
    for chunk in stream:
        if len(chunk.samples):
            first_ms = first_ms or ms_since(started_s)
            chunks.append(chunk)
    whole_ms = ms_since(started_s)
    rate_hz = chunks[0].rate_hz if chunks else SPEECH_RATE_HZ
    return Audio(join(chunk.samples for chunk in chunks), rate_hz), first_ms, whole_ms


def _flag(evidence: Evidence, label: str, texts: dict[str, str], language: str) -> None:
    """Find audio that was given for two texts, and make every flag a failure: bad audio is often quick."""
    normalize = scores.normalizer(language)
    first_case: dict[str, str] = {}
    for row in evidence.rows(label, cold=True) + evidence.rows(label):
        other = first_case.setdefault(row["audio_sha256"], row["case"])
        # "2 tests" and "Two tests." may rightly sound the same.
        if normalize(texts[other]).split() != normalize(texts[row["case"]]).split():
            row["flags"][IDENTICAL] = f"it is the same audio as for {other}, which is another text"
        if row["flags"]:
            evidence.fail(label, row["case"], f"The clip is flagged: {'; '.join(row['flags'].values())}.")


def _read_back(
    evidence: Evidence, label: str, texts: dict[str, str], root: Path, judge: Transcriber, language: str
) -> None:
    rows = evidence.rows(label)
    with progress.task(f"{label}: reading back", len(rows)) as update:
        for done, row in enumerate(rows, 1):
            with evidence.attempt(label, row["case"]):
                heard = ""
                if row["audio_s"]:
                    with Recording(root / row["audio"]) as recording:
                        heard = longform.transcribe_blocks(recording.blocks(), judge).text
                counted = scores.word_errors(texts[row["case"]], heard, language)
                row |= {"heard": heard, "word_errors": counted.errors, "words": counted.words}
            update(done)


def _column(evidence: Evidence, label: str) -> dict[str, Cell]:
    flags = evidence.warm(label, "flags")
    return {
        **trials.counts(evidence, label),
        **trials.spread(evidence, label, "first audio", "first_audio_ms"),
        **trials.speed(evidence, label, "tts_ms"),
        "round-trip WER (%)": stt.percent(evidence, label, "word_errors", "words"),
        "clips with a quality flag": sum(bool(rules.keys() - {IDENTICAL}) for rules in flags),
        "clips identical to another text's": sum(IDENTICAL in rules for rules in flags),
        **trials.start(evidence, label, "first audio", "first_audio_ms"),
    }


def _summarise(evidence: Evidence, name: str) -> None:
    evidence.compare(f"Synthesis of {name}", {one: _column(evidence, one) for one in evidence.candidates})
    first_audio = trials.distribution(evidence, "first_audio_ms")
    evidence.plot("First audio", "percentile", "first audio (ms)", first_audio)
    each = trials.scatter(evidence, "audio_s", "tts_ms")
    evidence.plot("Each request", "audio (s)", "processing (ms)", each)


def run(
    evidence: Evidence,
    prompts: Prompts,
    candidates: Sequence[Candidate],
    plan: trials.Plan,
    listener: Settings,
    audio_out: Path | None = None,
) -> None:
    """`listener` chooses the one transcriber that reads every candidate's clips back."""
    texts = {prompt.id: prompt.text for prompt in prompts.items}
    recognizers.wait(listener)
    judge = registry.transcriber(listener)
    evidence.corpus(prompts.name, prompts.sha256, len(texts))
    trials.declare(evidence, candidates, Synthesis)
    judge.load()
    with ExitStack() as stack:
        stack.callback(_summarise, evidence, prompts.name)
        root = audio_out or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="vocal-")))
        for number, candidate in enumerate(candidates, 1):
            label = candidate.label
            folder = root / corpus.file_stem(number, label)
            folder.mkdir(parents=True)
            trials.run(evidence, label, Synthesis(candidate.settings, folder), texts, plan)
            evidence.candidate(label, None, stt=judge.model_id)
            _flag(evidence, label, texts, listener.language)
            _read_back(evidence, label, texts, root, judge, listener.language)
