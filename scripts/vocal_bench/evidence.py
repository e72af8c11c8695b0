"""What a benchmark measured, and on what: the one format that every `vocal bench` command writes."""

import dataclasses
import logging
import platform
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from vocal import __version__, environment, system
from vocal.errors import VocalError
from vocal.settings import Settings
from vocal.settings.model import as_keys
from vocal_bench import scores
from vocal_bench.redaction import redacted

SCHEMA_VERSION = 1
Cell = str | float | None
Document = dict[str, Any]
log = logging.getLogger(__name__)
_LIBRARIES = (
    "ctranslate2", "faster-whisper", "jiwer", "mlx-audio", "mlx-whisper", "onnxruntime", "piper-tts",
    "whisper-normalizer",
)  # fmt: skip


@dataclass(frozen=True)
class Series:
    label: str
    x: Sequence[float | str | None]
    """Numbers, or the names of categories. A point with None in it is left out."""
    y: Sequence[float | None]
    kind: Literal["points", "line", "bars"] = "points"
    names: Sequence[str] = ()
    """Written beside the points, in order."""


@dataclass(frozen=True)
class Failure:
    error: str
    fix: str | None = None
    exit_code: int = 1

    @staticmethod
    def of(error: BaseException | str) -> "Failure":
        if isinstance(error, VocalError):
            return Failure(error.message, error.fix, error.exit_code)
        if isinstance(error, KeyboardInterrupt):
            return Failure("The run was interrupted.", None, getattr(error, "exit_code", 130))
        return Failure(error if isinstance(error, str) else f"{type(error).__name__}: {error}")


class Evidence:
    """Filled in as a benchmark runs, so that a run that is cut short still has what it measured."""

    def __init__(self, benchmark: str, options: Mapping[str, Any] | None = None) -> None:
        self.benchmark = benchmark
        self.options = dict(options or {})
        self.candidates: dict[str, dict[str, Any]] = {}
        self.cases: list[dict[str, Any]] = []
        self.failures: list[dict[str, Any]] = []
        self._corpora: list[dict[str, Any]] = []
        self._tables: list[dict[str, Any]] = []
        self._plots: list[dict[str, Any]] = []
        self._key_variables = {"VOCAL_TOKEN", "ELEVENLABS_API_KEY", "ELEVEN_LABS_API_KEY", "OPENAI_API_KEY"}
        self._started_at = datetime.now(UTC)
        self._started_s = time.monotonic()

    def candidate(self, label: str, settings: Settings | None = None, **models: str) -> None:
        """Declare something measured, with its models by role (stt=, tts=, llm=). A later call adds to it."""
        entry = self.candidates.setdefault(label, {"models": {}, "settings": None})
        entry["models"] |= models
        if settings:
            entry["settings"] = as_keys(settings) | {"profile": settings.profile}
            self._key_variables.update(
                filter(None, [settings.openai_key_variable, settings.llm_key_variable])
            )

    def corpus(self, name: str, sha256: str, cases: int) -> None:
        """Declare an input: a `corpus.Corpus`, or texts with their `corpus.text_hash`."""
        self._corpora.append({"name": name, "sha256": sha256, "cases": cases})

    def record(self, candidate: str, case: str, *, cold: bool = False, **measures: Any) -> None:
        """One request. A cold one paid for a start, and stays out of `warm`. Measures carry units."""
        self.cases.append({"candidate": candidate, "case": case, "cold": cold, **measures})

    def fail(self, candidate: str | None, case: str | None, error: Failure | BaseException | str) -> None:
        """One request that gave no result, or a bad one. Any failure makes the run incomplete."""
        failure = error if isinstance(error, Failure) else Failure.of(error)
        self.failures.append({"candidate": candidate, "case": case, **dataclasses.asdict(failure)})

    @contextmanager
    def attempt(self, candidate: str, case: str) -> Iterator[None]:
        """Record an exception in the block as this case's failure, and let the run go on."""
        try:
            yield
        except Exception as error:
            log.debug("Traceback:", exc_info=error)
            self.fail(candidate, case, error)

    def rows(self, candidate: str, *, cold: bool = False, **where: Any) -> list[dict[str, Any]]:
        """A candidate's warm cases, or its cold ones, that have the measures in `where`."""
        wanted = {"candidate": candidate, "cold": cold, **where}
        return [row for row in self.cases if all(row.get(key) == value for key, value in wanted.items())]

    def warm(self, candidate: str, measure: str, **where: Any) -> list[Any]:
        """One measure over the warm cases that have it."""
        return [row[measure] for row in self.rows(candidate, **where) if row.get(measure) is not None]

    def cold(self, candidate: str, measure: str, **where: Any) -> Any:
        """One measure of the first cold case, or None."""
        return next((row.get(measure) for row in self.rows(candidate, cold=True, **where)), None)

    def percentile(self, candidate: str, measure: str, percent: float, **where: Any) -> float | None:
        return scores.percentile(self.warm(candidate, measure, **where), percent)

    def table(self, title: str, rows: Iterable[Mapping[str, Cell]]) -> None:
        """A summary to print. The keys are the headings, with their units."""
        self._tables.append({"title": title, "rows": [dict(row) for row in rows]})

    def compare(self, title: str, columns: Mapping[str, Mapping[str, Cell]]) -> None:
        """A table with the candidates side by side, from {candidate: {measure: value}}."""
        measures = dict.fromkeys(measure for column in columns.values() for measure in column)
        self.table(
            title,
            ({"measure": name} | {label: of.get(name) for label, of in columns.items()} for name in measures),
        )

    def plot(self, title: str, x_label: str, y_label: str, series: Iterable[Series]) -> None:
        """A figure for the report."""
        drawn = [dataclasses.asdict(one) for one in series]
        self._plots.append({"title": title, "x_label": x_label, "y_label": y_label, "series": drawn})

    def document(self) -> Document:
        """Plain JSON values with no key and no absolute path."""

        def cases(cold: bool) -> list[dict[str, Any]]:
            return [
                {k: v for k, v in row.items() if k != "cold"} for row in self.cases if row["cold"] == cold
            ]

        whole = {
            "schema_version": SCHEMA_VERSION,
            "benchmark": self.benchmark,
            "complete": bool(self.cases or self._tables) and not self.failures,
            "started_at": self._started_at.isoformat(timespec="seconds"),
            "wall_s": time.monotonic() - self._started_s,
            "hardware": _hardware(),
            "software": _software(),
            "options": self.options,
            "candidates": self.candidates,
            "corpora": self._corpora,
            "tables": self._tables,
            "failures": self.failures,
            "cold": cases(True),
            "warm": cases(False),
            "plots": self._plots,
        }
        keys = [key for name in self._key_variables if (key := environment.variable(name))]
        document: Document = redacted(whole, keys)
        return document


def _hardware() -> dict[str, Any]:
    import psutil

    return {
        "processor": system.here.processor(),
        "architecture": platform.machine(),
        "cores": system.here.cores(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
        "system": f"{platform.system()} {platform.release()}",
    }


def _software() -> dict[str, str]:
    from importlib import metadata

    found = {name: one.version for name in _LIBRARIES for one in metadata.distributions(name=name)}
    return {"vocal": __version__, "python": platform.python_version(), **found}
