"""The same audio with and without the repository's vocabulary."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from vocal import progress
from vocal.audio import files as audio_files
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, resampled, silence
from vocal.errors import VocalError
from vocal.providers import longform, recognizers, registry
from vocal.service import client
from vocal.settings import Settings
from vocal.text.tables import table
from vocal.vocabulary import Vocabulary, gather, index, repository
from vocal_bench import corpus, scores, vocabulary_commands
from vocal_bench.evidence import Cell, Evidence
from vocal_bench.vocabulary_cases import Package, Sentence

OFF, ON, AFTER_REPLY = "off", "repository", "after a reply"


class _Trial:
    def __init__(self, evidence: Evidence, settings: Settings, root: Path) -> None:
        self._evidence = evidence
        self._settings = settings.replace(vocabulary=[], repo_vocabulary=True)
        self._root = root
        recognizers.wait(settings)
        self._transcriber = registry.transcriber(settings)
        self._transcriber.check()
        index.build(root, "")
        for label in (OFF, ON, AFTER_REPLY):
            evidence.candidate(label, self._settings, stt=self._transcriber.model_id)

    def vocabulary(self, *, extra: Sequence[str] = (), reply: str = "") -> Vocabulary:
        remote = registry.provider("stt", self._settings).remote
        many = recognizers.takes_many_terms(self._settings)
        return gather(
            self._settings, extra=extra, repo=self._root, last_reply=reply, remote=remote, takes_many=many
        )

    def hear(self, samples: Samples, words: Vocabulary | None) -> tuple[str, dict[str, object]]:
        """The final text, and what every case records."""
        started_s = time.perf_counter()
        raw = longform.transcribe_blocks([samples], self._transcriber, words.terms if words else ()).text
        text = words.restore(raw) if words else raw
        return text, {"raw_text": raw, "text": text, "stt_ms": 1000 * (time.perf_counter() - started_s)}

    def sentence(self, case: str, sentence: Sentence, samples: Samples, voice: str) -> None:
        conditions = {OFF: None, ON: self.vocabulary()}
        if sentence.name:
            conditions[AFTER_REPLY] = self.vocabulary(reply=sentence.reply)
        for label, words in conditions.items():
            with self._evidence.attempt(label, case):
                text, measures = self.hear(samples, words)
                if sentence.name:
                    is_exact = bool(re.search(rf"(?<!\w){re.escape(sentence.name)}(?!\w)", text))
                    measures |= {"name": sentence.name, "exact": is_exact}
                else:
                    # A hint can make the engine itself write a name, which is as wrong as a rewrite.
                    measures["changed"] = text != measures["raw_text"] or repository.is_compound(text)
                self._evidence.record(
                    label, case, cold=False, group="synthetic", voice=voice, said=sentence.spoken, **measures
                )

    def command(self, case: str, half: str, typed: str, samples: Samples) -> None:
        for label, words in {OFF: None, ON: self.vocabulary()}.items():
            with self._evidence.attempt(label, case):
                text, measures = self.hear(samples, words)
                is_exact = vocabulary_commands.is_exact(typed, text)
                self._evidence.record(
                    label, case, cold=False, group=half, typed=typed, exact=is_exact, **measures
                )

    def recordings(self, recorded: corpus.Corpus) -> None:
        self._evidence.corpus(recorded.name, recorded.sha256, len(recorded.clips))
        every_term = sorted({term for clip in recorded.clips for term in clip.terms})
        conditions = {OFF: None, ON: self.vocabulary(extra=every_term)}
        with progress.task(f"Transcribing {recorded.name}", len(recorded.clips)) as update:
            for done, clip in enumerate(recorded.clips, 1):
                for label, words in conditions.items():
                    with self._evidence.attempt(label, clip.id):
                        text, measures = self.hear(audio_files.read(clip.path), words)
                        if clip.text:
                            counted = scores.word_errors(clip.text, text, self._settings.language)
                            measures |= {"errors": counted.errors, "words": counted.words}
                        measures["changed"] = text != measures["raw_text"]
                        measures["terms_right"] = [_has_term(text, term) for term in clip.terms]
                        self._evidence.record(label, clip.id, cold=False, group=recorded.name, **measures)
                update(done)


def _has_term(text: str, term: str) -> bool:
    said, wanted = (" ".join(re.findall(r"\w+", words.lower())) for words in (text, term))
    return f" {wanted} " in f" {said} "


def _percent(hits: Sequence[bool]) -> float | None:
    return scores.ratio(100 * sum(hits), len(hits))


def _spoken(texts: Sequence[str], settings: Settings, voices: Sequence[str]) -> Iterator[tuple[Samples, str]]:
    """Each text's sound and voice. The voices take turns."""
    alone = settings.replace(use_service=False)
    speakers = [client.synthesizer(registry.with_options("tts", alone, voice=voice)) for voice in voices]
    with progress.task("Speaking and hearing sentences", len(texts)) as update:
        for number, text in enumerate(texts):
            turn = number % len(voices)
            speech = resampled(speakers[turn].stream(text), SPEECH_RATE_HZ)
            yield join([silence(count(0.3)), *speech]), voices[turn]
            update(number + 1)


def run_commands(evidence: Evidence, settings: Settings, voices: Sequence[str], most: int) -> None:
    """Up to `most` commands of each half."""
    with tempfile.TemporaryDirectory() as folder:
        vocabulary_commands.make_project(root := Path(folder).resolve())
        trial = _Trial(evidence, settings, root)
        for half in vocabulary_commands.HALVES:
            cases = list(vocabulary_commands.sentences(half))[:most]
            said = [sentence for _, sentence in cases]
            evidence.corpus(f"synthetic commands, {half}", corpus.text_hash("\n".join(said)), len(said))
            for number, (samples, _) in enumerate(_spoken(said, settings, voices)):
                trial.command(f"{half}-{number + 1}", half, cases[number][0], samples)

    def column(label: str) -> dict[str, Cell]:
        halves = vocabulary_commands.HALVES
        exact = {f"exact, {half} (%)": _percent(evidence.warm(label, "exact", group=half)) for half in halves}
        return {**exact, "stt p50 (ms)": evidence.percentile(label, "stt_ms", 50)}

    evidence.compare("Synthetic commands", {label: column(label) for label in (OFF, ON)})


def run(
    evidence: Evidence,
    settings: Settings,
    repo: Path,
    voices: Sequence[str],
    sentence_count: int,
    seed: int,
    corpora: Sequence[corpus.Corpus] = (),
) -> None:
    if not repo.is_dir():
        raise VocalError(f"{repo} is not a folder.", "Give --repo a folder of source code.")
    with tempfile.TemporaryDirectory() as folder:
        # A copy, since an installed package lies where the repository around it ignores it.
        root = Path(folder).resolve() / "package"
        shutil.copytree(
            repo, root, symlinks=True, ignore=shutil.ignore_patterns(".git", ".venv", "node_modules")
        )
        package = Package(root)
        plain = table("vocabulary-sentences")["plain"][:sentence_count]
        sentences = [*package.naming(sentence_count, seed), *map(Sentence, plain)]
        trial = _Trial(evidence, settings, root)
        spoken = "\n".join(sentence.spoken for sentence in sentences)
        evidence.corpus(
            f"synthetic speech about {repo.resolve().name}", corpus.text_hash(spoken), len(sentences)
        )
        for number, (samples, voice) in enumerate(
            _spoken([one.spoken for one in sentences], settings, voices)
        ):
            trial.sentence(f"sentence-{number + 1}", sentences[number], samples, voice)
        words = trial.vocabulary()
        for number, prose in enumerate(package.prose(), 1):
            text = words.restore(prose)
            evidence.record(ON, f"docstring-{number}", group="docstrings", text=text, changed=text != prose)
        for recorded in corpora:
            trial.recordings(recorded)
    _summarise(evidence, corpora)


def _summarise(evidence: Evidence, corpora: Sequence[corpus.Corpus]) -> None:
    def synthetic(label: str) -> dict[str, Cell]:
        exact = evidence.warm(label, "exact")
        # Only the sentences with a name are heard in every condition.
        times_ms = [row["stt_ms"] for row in evidence.rows(label) if "name" in row]
        plain, prose = (evidence.warm(label, "changed", group=group) for group in ("synthetic", "docstrings"))
        return {
            "sentences with a name": len(exact),
            "names written exactly (%)": _percent(exact),
            "plain sentences": len(plain) or None,
            "plain sentences changed (%)": _percent(plain),
            "docstring sentences, as text": len(prose) or None,
            "docstring sentences changed (%)": _percent(prose),
            "stt p50 (ms)": scores.percentile(times_ms, 50),
        }

    def recorded(label: str, group: str) -> dict[str, Cell]:
        errors, words = (sum(evidence.warm(label, measure, group=group)) for measure in ("errors", "words"))
        terms = [right for clip in evidence.warm(label, "terms_right", group=group) for right in clip]
        return {
            "WER (%)": scores.ratio(100 * errors, words),
            "clips changed (%)": _percent(evidence.warm(label, "changed", group=group)),
            "terms right (%)": _percent(terms),
            "stt p50 (ms)": evidence.percentile(label, "stt_ms", 50, group=group),
        }

    evidence.compare("Synthetic speech", {label: synthetic(label) for label in (OFF, ON, AFTER_REPLY)})
    for one in corpora:
        evidence.compare(
            f"Recorded speech: {one.name}", {label: recorded(label, one.name) for label in (OFF, ON)}
        )
