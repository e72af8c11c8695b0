"""A recording through recognition, the language model and synthesis, with no device and no wait."""

import time
from collections.abc import Iterator, Sequence

from vocal import settings as all_settings
from vocal.audio.samples import Audio
from vocal.errors import VocalError
from vocal.providers import llm, registry
from vocal.session.answer import VOICE_PROMPT
from vocal.text.streamed import spoken_clauses
from vocal_bench import candidates, stt, trials, tts
from vocal_bench.candidates import Candidate, Choice
from vocal_bench.corpus import Corpus
from vocal_bench.evidence import Cell, Evidence, Series
from vocal_bench.worker import Measures, Request, ms_since

_PARTS = {"recognition": "stt_ms", "model's first clause": "llm_ms", "synthesis": "tts_ms"}
"""They add up to first_audio_ms."""


def candidate(choice: Choice) -> Candidate:
    flags = {"stt_provider": choice.get("stt"), "tts_provider": choice.get("tts")}
    settings = all_settings.load(choice.get("profile"), llm_model=choice.get("model"), **flags)
    # Each raises for a choice that can't work, before any evidence is begun.
    registry.provider("stt", settings)
    registry.provider("tts", settings)
    model = llm.Model(settings).endpoint.model
    parts = (settings.profile, settings.stt_provider, model, settings.speaking_provider)
    return Candidate(candidates.label(*parts), settings)


class Exchange(tts.Speaking):
    def load(self) -> dict[str, str]:
        self._recognition = stt.Recognition(self.settings)
        self._model = llm.Model(self.settings)
        self._model.load()
        return self._recognition.load() | {"llm": self._model.endpoint.model} | super().load()

    def measure(self, request: Request) -> Measures:
        heard = self._recognition.measure(request)
        if not heard["heard"]:
            raise VocalError("Nothing was heard, so the model was not asked.", "Use recordings of speech.")
        asked_s, clause_times_ms = time.perf_counter(), []
        reply = self._model.reply(VOICE_PROMPT, [llm.Message("user", heard["heard"])])

        def speech() -> Iterator[Audio]:
            for clause in spoken_clauses(reply, self.settings.pronunciations):
                clause_times_ms.append(ms_since(asked_s))
                yield from self.synthesizer.stream(clause)

        try:
            audio, first_ms, whole_ms = tts.timed(speech(), asked_s)
        finally:
            reply.cancel()
        if first_ms is None:
            raise VocalError("The reply had nothing to say.", "Check the model with `vocal probe`.")
        return heard | {
            "llm_ms": clause_times_ms[0],
            "tts_ms": first_ms - clause_times_ms[0],
            "first_audio_ms": heard["stt_ms"] + first_ms,
            "whole_reply_ms": heard["stt_ms"] + whole_ms,
            "reply": reply.text,
            "reply_audio_s": audio.duration_s,
        }


def _column(evidence: Evidence, label: str) -> dict[str, Cell]:
    column = trials.counts(evidence, label) | stt.accuracy(evidence, label)
    for name, measure in (
        _PARTS | {"first audio": "first_audio_ms", "whole reply": "whole_reply_ms"}
    ).items():
        column |= trials.spread(evidence, label, name, measure)
    return column | trials.start(evidence, label, "first audio", "first_audio_ms")


def run(evidence: Evidence, speech: Corpus, chosen: Sequence[Candidate], plan: trials.Plan) -> None:
    clips = {clip.id: clip for clip in speech.clips}
    evidence.corpus(speech.name, speech.sha256, len(clips))
    trials.declare(evidence, chosen, Exchange)
    try:
        for one in chosen:
            trials.run(evidence, one.label, Exchange(one.settings), clips, plan)
    finally:
        stt.score(evidence, clips, chosen[0].settings.language)
        evidence.compare(
            f"Replies to {speech.name}", {one.label: _column(evidence, one.label) for one in chosen}
        )
        parts = [
            Series(
                label,
                list(_PARTS),
                [evidence.percentile(label, part, 50) for part in _PARTS.values()],
                "bars",
            )
            for label in evidence.candidates
        ]
        evidence.plot("Where the time to first audio goes", "part", "p50 (ms)", parts)
        first_audio = trials.distribution(evidence, "first_audio_ms")
        evidence.plot("First audio", "percentile", "first audio (ms)", first_audio)
