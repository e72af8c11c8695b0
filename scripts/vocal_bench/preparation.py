"""Builds a corpus: the same bytes from the same recordings and options, or nothing at all."""

import hashlib
import json
import logging
import os
import tempfile
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vocal import __version__, progress
from vocal.audio import files as audio_files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples, join, resampled
from vocal.errors import VocalError
from vocal.providers import registry
from vocal.providers.base import Style, Synthesizer
from vocal.settings import Settings
from vocal.studio.orders import Order
from vocal_bench import corpus, prompts, sources
from vocal_bench.corpus import LENGTHS, Corpus
from vocal_bench.sources import Source

DEFAULT_CASES = 60
MAX_CLIP_S = 600
PROVENANCE_NAME = "provenance.json"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    source: Path
    cases: int | None = None
    """Exactly this many recordings. None takes up to DEFAULT_CASES."""
    seed: int = 0
    excluded: Sequence[Path] = ()
    phrases: Path | None = None


def _wav(samples: Samples) -> bytes:
    """Decoding divides by 32768 and encoding multiplies by 32767. Undoing that keeps 16-bit audio
    exact, so a recording has one hash however often it was converted, and under any name."""
    return audio_files.wav_bytes(Audio(samples * (32768 / 32767), SPEECH_RATE_HZ))


def _read(path: Path) -> Samples:
    return audio_files.read(path, limit_s=MAX_CLIP_S)


class _Builder:
    """Writes clips into a folder, and refuses any id or audio that it or an excluded corpus has."""

    def __init__(self, folder: Path, excluded: Sequence[Corpus]) -> None:
        self.rows: list[dict[str, Any]] = []
        self._folder = folder
        clips = [clip for other in excluded for clip in other.clips]
        self.ids = {clip.id for clip in clips}
        self._hashes = {clip.sha256 for clip in clips}
        with progress.task("Reading the excluded audio", len(clips)) as update:
            for done, clip in enumerate(clips, 1):
                if clip.path.is_file():
                    self._hashes.add(hashlib.sha256(_wav(_read(clip.path))).hexdigest())
                update(done)

    def add(self, clip_id: str, text: str, samples: Samples, **fields: Any) -> bool:
        wav = _wav(samples)
        sha256 = hashlib.sha256(wav).hexdigest()
        if self._hashes & {sha256, fields.get("source_sha256")}:
            return False
        self._hashes.add(sha256)
        self.ids.add(clip_id)
        name = corpus.file_stem(len(self.rows) + 1, clip_id) + ".wav"
        (self._folder / name).write_bytes(wav)
        duration_s = len(samples) / SPEECH_RATE_HZ
        row = {"formatVersion": corpus.FORMAT_VERSION, "id": clip_id, "audio": name, "sha256": sha256}
        row |= {"text": text, "duration_s": round(duration_s, 3), "length": corpus.length_of(duration_s)}
        self.rows.append(row | fields)
        return True


class _Shelves:
    """Sorts sources by length, opening no more of a large collection than it has to."""

    def __init__(self, shuffled: Sequence[Source]) -> None:
        self._unsorted = iter(shuffled)
        self._shelves: dict[str, deque[Source]] = {length: deque() for length in LENGTHS}

    def take(self, length: str) -> Source | None:
        while not self._shelves[length] and (source := next(self._unsorted, None)):
            with audio_files.Recording(source.path, limit_s=MAX_CLIP_S) as recording:
                duration_s = recording.duration_s or sum(map(len, recording.blocks())) / SPEECH_RATE_HZ
            self._shelves[corpus.length_of(duration_s)].append(source)
        return self._shelves[length].popleft() if self._shelves[length] else None


def _add_recordings(builder: _Builder, found: Sequence[Source], recipe: Recipe) -> None:
    # Ordered by a hash, which no file system or version of Python can change.
    fresh = [source for source in found if source.id not in builder.ids]
    shelves = _Shelves(sorted(fresh, key=lambda source: corpus.text_hash(f"{recipe.seed}:{source.id}")))
    wanted, taken = recipe.cases or DEFAULT_CASES, dict.fromkeys(LENGTHS, 0)
    with progress.task("Converting", min(wanted, len(fresh))) as update:
        while taken and len(builder.rows) < wanted:
            length = min(taken, key=taken.__getitem__)
            if not (source := shelves.take(length)):
                del taken[length]
                continue
            origin = {"synthetic": source.synthetic, "source_sha256": corpus.file_hash(source.path)}
            taken[length] += builder.add(source.id, source.text, _read(source.path), **origin)
            update(len(builder.rows))
    if len(builder.rows) < (recipe.cases or 1):
        raise VocalError(
            f"{recipe.source} has {len(builder.rows)} distinct recordings with transcripts"
            f"{' outside the excluded corpora' if recipe.excluded else ''}, which is too few.",
            "Add recordings, or ask for fewer with --cases." if builder.rows else "Add other recordings.",
        )


def _seeded_synthesizer(settings: Settings, seed: int) -> AbstractContextManager[Synthesizer]:
    import onnxruntime

    # Piper draws its noise inside the model, from a generator that is seeded as the model loads.
    onnxruntime.set_seed(seed)
    takes_seed = "seed" in registry.provider("tts", settings).styles
    return Order(settings, Style(seed=seed if takes_seed else None)).synthesizer()


def _add_phrases(builder: _Builder, phrases: prompts.Prompts, engine: Synthesizer) -> None:
    with progress.task("Synthesising", len(phrases.items)) as update:
        for done, phrase in enumerate(phrases.items, 1):
            # The id follows the words, so that a hold-out does not say the same phrase again.
            clip_id = f"synthetic-{corpus.text_hash(phrase.text)[:12]}"
            if clip_id in builder.ids or not builder.add(
                clip_id,
                phrase.text,
                join(resampled(engine.stream(phrase.text), SPEECH_RATE_HZ)),
                synthetic=True,
            ):
                log.warning("Left out the phrase on %s: it is a duplicate, or excluded.", phrase.id)
            update(done)


def require_new_folder(folder: Path) -> None:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise VocalError(f"{folder} already exists.", "Name a new or empty folder. Nothing is overwritten.")


@contextmanager
def _staged_folder(out: Path) -> Iterator[Path]:
    """Yield a folder that becomes `out`, with any parents that it needs, only if the block succeeds."""
    existing = next(parent for parent in out.parents if parent.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise VocalError(f"Can't write in {existing}.", "Choose another folder.")
    with tempfile.TemporaryDirectory(prefix=".vocal-", dir=existing) as private:
        staging = Path(private, "corpus")
        staging.mkdir()
        yield staging
        out.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(out)


def prepare(recipe: Recipe, out: Path, settings: Settings) -> Path:
    """Build the corpus in the folder `out`, and return its manifest."""
    require_new_folder(out)
    excluded = [corpus.load(manifest, verify=False) for manifest in recipe.excluded]
    phrases = prompts.load(recipe.phrases) if recipe.phrases else None
    found = sources.find(recipe.source)
    out = out.resolve()
    with _staged_folder(out) as folder:
        builder = _Builder(folder, excluded)
        _add_recordings(builder, found, recipe)
        counts = Counter(row["length"] for row in builder.rows)
        lengths = {length: counts[length] for length in LENGTHS}
        synthetic = None
        if phrases:
            with _seeded_synthesizer(settings, recipe.seed) as engine:
                _add_phrases(builder, phrases, engine)
            synthetic = {"provider": settings.speaking_provider, "model": engine.model_id}
            synthetic |= {"phrases_sha256": phrases.sha256}
        manifest = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in builder.rows)
        provenance = {
            "formatVersion": corpus.FORMAT_VERSION,
            "vocal": __version__,
            "source": {"name": recipe.source.resolve().name, "recordings": len(found)},
            "seed": recipe.seed,
            "audio": {"rate_hz": SPEECH_RATE_HZ, "channels": 1, "bits": 16},
            "cases": len(builder.rows),
            "recordings": lengths,
            "synthetic": synthetic,
            "excluded": [{"name": other.name, "sha256": other.sha256} for other in excluded],
            "manifest_sha256": corpus.text_hash(manifest),
        }
        (folder / corpus.MANIFEST_NAME).write_text(manifest, encoding="utf-8")
        (folder / PROVENANCE_NAME).write_text(json.dumps(provenance, indent=2) + "\n", encoding="utf-8")
    summary = ", ".join(f"{number} {length}" for length, number in lengths.items())
    if max(lengths.values()) - min(lengths.values()) > 1:
        log.warning("Recordings: %s. The source has too few of some lengths for an even balance.", summary)
    else:
        log.info("Recordings: %s.", summary)
    return out / corpus.MANIFEST_NAME
