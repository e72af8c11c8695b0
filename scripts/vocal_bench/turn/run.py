"""What the parts of the turn benchmark share: clips, engines, a room and a service of its own."""

import functools
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import psutil

from vocal import launch, progress
from vocal.audio import files
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count
from vocal.errors import VocalError
from vocal.hearing.voice import store
from vocal.providers import recognizers, registry
from vocal.providers.base import Transcriber
from vocal.service import control, record
from vocal.service.record import Record
from vocal.settings import Settings
from vocal_bench import corpus
from vocal_bench.evidence import Evidence
from vocal_bench.live_turn import LiveTurn
from vocal_bench.turn.baseline import Baseline
from vocal_bench.virtual_room import VirtualRoom

T = TypeVar("T")
AGENT = "bench"


@dataclass(frozen=True)
class Clip:
    id: str
    samples: Samples
    text: str
    start: int
    end: int
    """Where its speech starts and ends, in samples."""
    speaker: str

    @property
    def duration_s(self) -> float:
        return len(self.samples) / SPEECH_RATE_HZ


def spread(items: Sequence[T], most: int | None) -> list[T]:
    """At most `most`, evenly spaced, so that a short run still has every speaker."""
    return (
        list(items)
        if not most or most >= len(items)
        else [items[n * len(items) // most] for n in range(most)]
    )


class Run(ExitStack):
    """Default settings throughout: the user's preferences and service are left out of it."""

    def __init__(self, folder: Path, most: int | None, repo: Path | None, evidence: Evidence) -> None:
        super().__init__()
        self.folder, self.most, self.evidence = folder, most, evidence
        self.settings = Settings()
        recognizers.wait(self.settings)
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="vocal-bench-")))
        self.repo = repo or self.scratch
        self.callback(os.environ.update, dict(os.environ))
        for name in [name for name in os.environ if name.startswith("VOCAL_")]:
            del os.environ[name]
        for name in ("VOCAL_DATA_DIR", "VOCAL_RUNTIME_DIR"):
            os.environ[name] = str(self.scratch / name.lower())
            self.callback(os.environ.pop, name)
        os.environ["CLAUDE_CODE_SESSION_ID"] = AGENT
        self.callback(os.environ.pop, "CLAUDE_CODE_SESSION_ID")
        self.speakers: Sequence[str] = ()
        """If any are given, only the speakers of talk/ whose ids start so are heard."""
        self._user = ""
        self._groups: dict[str, list[Clip]] = {}

    def clips(self, group: str) -> list[Clip]:
        if group not in self._groups:
            found = corpus.load(self.folder / group)
            self.evidence.corpus(found.name, found.sha256, len(found.clips))
            self._groups[group] = []
            starts = tuple(self.speakers if group == "talk" else ()) or ("",)
            wanted = [clip for clip in found.clips if str(clip.fields.get("speaker")).startswith(starts)]
            for clip in spread(wanted, self.most):
                samples = files.read(clip.path)
                start = count(clip.fields.get("speech_start", 0))
                end = count(clip.fields["speech_end"]) if "speech_end" in clip.fields else len(samples)
                speaker = str(clip.fields.get("speaker", clip.id))
                self._groups[group].append(Clip(clip.id, samples, clip.text or "", start, end, speaker))
        return self._groups[group]

    def sit_down(self, clip: Clip) -> None:
        """Each speaker is a new user, whose voice the session learns as it would anyone's."""
        if clip.speaker != self._user:
            self._user = clip.speaker
            store.forget()

    def each(self, label: str, items: Sequence[T]) -> Iterator[T]:
        with progress.task(label, len(items)) as update:
            for done, item in enumerate(items, 1):
                yield item
                update(done)

    @functools.cached_property
    def recognizer(self) -> Transcriber:
        engine = registry.transcriber(self.settings)
        engine.check()
        self.evidence.candidate("vocal", self.settings, stt=engine.model_id)
        return engine

    @functools.cached_property
    def baseline(self) -> Baseline:
        baseline = Baseline()
        self.evidence.candidate("baseline", stt=baseline.model_id)
        return baseline

    @functools.cached_property
    def service(self) -> Record:
        synthesizer = registry.synthesizer(self.settings)
        synthesizer.load()
        self.evidence.candidate(
            "vocal", self.settings, stt=self.recognizer.model_id, tts=synthesizer.model_id
        )
        found = control.start(control.command(self.settings))
        self.callback(lambda: control.stop(running) if (running := record.read()) else None)
        control.wait_until_warm(found, 120)
        return found

    @functools.cached_property
    def room(self) -> VirtualRoom:
        """With the service warm, and one turn already held so that uv has its environment."""
        room = self.enter_context(VirtualRoom())
        assert self.service
        with LiveTurn(
            room.environment, "--json", "--repo", str(self.repo), "--say=Ready.", "--max-wait=1"
        ) as turn:
            first_audio_ms = turn.result(600)["latency_ms"]["first_audio"]
        self.evidence.record("vocal", "first turn", cold=True, part="start", first_audio_ms=first_audio_ms)
        return room

    def start_session(self) -> None:
        words, variables = launch.command("session", "start", f"--owner={os.getpid()}", f"--repo={self.repo}")
        done = subprocess.run(words, env=variables | self.room.environment, capture_output=True, text=True)
        if done.returncode:
            raise VocalError(f"The session did not start: {done.stderr.strip()}", "Run `vocal doctor`.")

    @contextmanager
    def session(self) -> Iterator[None]:
        self.start_session()
        try:
            yield
        finally:
            words, variables = launch.command("session", "stop")
            subprocess.run(words, env=variables, capture_output=True)

    def turn(self, *arguments: str) -> LiveTurn:
        return LiveTurn(self.room.environment, "--json", "--repo", str(self.repo), *arguments)

    def settle(self) -> dict[str, Any]:
        """Speak, so that the next clip does not continue the last. Words that wait come in its place."""
        with self.turn("--say=Okay.", "--max-wait=0.1", "--no-cues") as turn:
            return turn.result()

    def share(self, candidate: str, measure: str, **where: object) -> str:
        """ "3 of 30"."""
        values = self.evidence.warm(candidate, measure, **where)
        return f"{sum(values)} of {len(values)}"


def sound_processes(pid: int) -> list[psutil.Process]:
    """Of a session or a command."""
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            found += [child] * any("sound_process" in word for word in child.cmdline())
    return found
