"""Whether a yes, a no, a stop and the name are taken, and nothing else is taken for one."""

import dataclasses
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count as numbers
from pathlib import Path
from time import perf_counter

import numpy as np

from vocal import progress
from vocal.audio.samples import SPEECH_RATE_HZ, count
from vocal.providers.base import Transcriber
from vocal.session import weighing
from vocal.turn import address, consent, meaning
from vocal.turn.consent import Consent
from vocal.turn.thresholds import THRESHOLDS, Thresholds
from vocal_bench import scores
from vocal_bench.evidence import Evidence
from vocal_bench.who.room import Recording, Room, utterances

_NAMES = ("Claude", "Jarvis", "Computer")
_SCREENED = count(5)
_MARGINS = np.arange(-4, 2.01, 0.25)


@dataclass(frozen=True)
class Heard:
    text: str
    confidence: float
    margins: dict[str, float]
    weighed_ms: float


@dataclass(frozen=True)
class Trial:
    kind: str
    recording: Recording
    name: str
    heard: list[Heard]
    length_s: float

    def texts(self, thresholds: Thresholds) -> list[str]:
        return [meaning.resolved(one.text, one.margins, self.name, thresholds) for one in self.heard]

    def answers(self, thresholds: Thresholds) -> list[Consent | None]:
        pairs = zip(self.texts(thresholds), self.heard, strict=True)
        return [consent.of(text, self.name, heard.confidence) for text, heard in pairs]

    def approves(self, thresholds: Thresholds) -> int:
        return self.answers(thresholds) in ([Consent.YES], [Consent.CONFIRMED])

    def refuses(self, thresholds: Thresholds) -> int:
        return self.answers(thresholds)[:1] in ([Consent.NO], [Consent.NO_BECAUSE])

    def stops(self, thresholds: Thresholds) -> int:
        return sum(address.is_call_to_stop(text, self.name) for text in self.texts(thresholds))

    def wakes(self, thresholds: Thresholds) -> int:
        return sum(address.after_name(text, self.name) is not None for text in self.texts(thresholds))


_Count = Callable[[Trial, Thresholds], int]
_FITS: dict[str, tuple[str, str, _Count, int]] = {
    "consent": ("yes", "other word", Trial.approves, 10),
    "refusal": ("no", "yes", Trial.refuses, 1),
    "stop": ("stop", "lone word", Trial.stops, 1),
    "name": ("name", "talk", Trial.wakes, 1),
}
"""For each threshold: the trials that should pass it, those that must not, and what one of those costs."""


class Listener:
    """Keeps what it has heard in `cache`, so that fitting again costs nothing."""

    def __init__(self, room: Room, whisper: Transcriber, cache: Path | None) -> None:
        self._room, self._whisper, self._cache = room, whisper, cache
        lines = cache.read_text().splitlines() if cache and cache.exists() else []
        self._known = dict(map(json.loads, lines))

    def trial(
        self, kind: str, recording: Recording, name: str, *, noisy: bool = False, seat: int = 0
    ) -> Trial:
        is_asked = kind in ("yes", "no", "other word")
        key = f"{self._whisper.model_id} {recording.id} {name} {is_asked} {noisy} {seat}"
        if key not in self._known:
            sound = self._room.heard(recording, noisy=noisy, seat=seat)
            listened = (
                meaning.Listened(meaning.PERMISSION)
                if is_asked
                else meaning.Listened(meaning.BETWEEN_TURNS, name)
            )
            if kind == "talk":  # As in a conversation, where a session takes only a stop that is plain.
                listened = meaning.Listened(name=name)
            heard = []
            for samples in (whole[:_SCREENED] for whole in utterances(sound)):
                free = self._whisper.transcribe(
                    samples, terms=("Yes", "No") if is_asked else (address.hint(name),)
                )
                began_s = perf_counter()
                margins = weighing.margins(self._whisper, samples, free, listened)
                heard.append([free.text, free.confidence, margins, 1000 * (perf_counter() - began_s)])
            self._known[key] = heard, len(sound) / SPEECH_RATE_HZ
            if self._cache:
                with self._cache.open("a") as file:
                    file.write(json.dumps([key, self._known[key]]) + "\n")
        heard, length_s = self._known[key]
        return Trial(kind + ", kitchen" * noisy, recording, name, [Heard(*one) for one in heard], length_s)

    def trials(self, talk_s: float) -> Iterator[Trial]:
        answers = self._room.recordings("answers")
        with progress.task("Single words", 2 * len(answers)) as update:
            for done, (noisy, one) in enumerate((noisy, one) for noisy in (False, True) for one in answers):
                yield self.trial(
                    one.text if one.text in ("yes", "no") else "other word", one, "Claude", noisy=noisy
                )
                if one.text not in ("yes", "no"):
                    yield self.trial(
                        "stop" if one.text == "stop" else "lone word", one, "Claude", noisy=noisy
                    )
                update(done)
        for one in self._room.recordings("names"):
            yield self.trial("name", one, one.text.capitalize())
        heard_s, talk = 0.0, self._room.recordings("meetings") + self._room.recordings("read")
        with progress.task("Other talk", talk_s, "seconds") as update:
            for seat, one in ((seat, one) for seat in numbers() for one in talk):
                if heard_s >= talk_s:
                    return
                yield (trial := self.trial("talk", one, _NAMES[seat % len(_NAMES)], seat=seat))
                update(heard_s := heard_s + trial.length_s)


def _fitted(trials: Sequence[Trial], field: str) -> float:
    """The middle of the values that make the fewest mistakes."""
    wanted, unwanted, passes, cost = _FITS[field]
    weights = {wanted: -1, unwanted: cost} | ({"no": cost} if field == "consent" else {})

    def loss(margin: float) -> int:
        tried = dataclasses.replace(THRESHOLDS, **{field: margin})
        return sum(weights.get(one.kind.partition(",")[0], 0) * passes(one, tried) for one in trials)

    losses = np.array([loss(float(margin)) for margin in _MARGINS])
    return float(np.median(_MARGINS[losses == losses.min()]))


def _figures(trials: Sequence[Trial], thresholds: Thresholds) -> dict[str, str]:
    def share(passes: _Count, *kinds: str) -> str:
        chosen = [one for one in trials if one.kind in kinds]
        return f"{sum(bool(passes(one, thresholds)) for one in chosen)} of {len(chosen)}"

    talk = [one for one in trials if one.kind == "talk"]
    minutes = f"in {sum(one.length_s for one in talk) / 60:.0f} min"
    taken = {"yes": Trial.approves, "no": Trial.refuses, "stop": Trial.stops}
    others = [kind + noise for kind in ("other word", "no") for noise in ("", ", kitchen")]
    return {
        **{
            f"{kind}{noise} taken": share(passes, kind + noise)
            for kind, passes in taken.items()
            for noise in ("", ", kitchen")
        },
        "name taken": share(Trial.wakes, "name"),
        "another word approves": share(Trial.approves, *others),
        "another word stops, in a quiet room": share(Trial.stops, "lone word", "lone word, kitchen"),
        "false stops": f"{sum(one.stops(thresholds) for one in talk)} {minutes}",
        "false wakes": f"{sum(one.wakes(thresholds) for one in talk)} {minutes}",
    }


def run(listener: Listener, talk_s: float, evidence: Evidence) -> None:
    trials = list(listener.trials(talk_s))
    for one in trials:
        free, texts = [heard.text for heard in one.heard], one.texts(THRESHOLDS)
        evidence.record(
            "vocal", one.recording.id, kind=one.kind, tunes=one.recording.tunes, free=free, taken=texts
        )
    tuning, held_out = ([one for one in trials if one.recording.tunes == tunes] for tunes in (True, False))
    evidence.table(
        "Thresholds for phrases",
        (
            {"threshold": name, "in use": getattr(THRESHOLDS, name), "fitted": _fitted(tuning, name)}
            for name in _FITS
        ),
    )
    unscored = dataclasses.replace(THRESHOLDS, **dict.fromkeys(_FITS, np.inf))
    columns = {
        "tuning speakers": _figures(tuning, THRESHOLDS),
        "other speakers": _figures(held_out, THRESHOLDS),
        "other speakers, transcript alone": _figures(held_out, unscored),
    }
    evidence.compare("Phrases", columns)
    waits = [heard for one in trials if one.kind != "talk" and "word" not in one.kind for heard in one.heard]
    weighed_ms = [heard.weighed_ms for heard in waits]
    row = {
        "weighed": f"{sum(bool(one.margins) for one in waits)} of {len(waits)}",
        "mean ms": scores.mean(weighed_ms),
    }
    evidence.table(
        "Time spent on weighing a yes, no, stop or name", [row | {"most ms": max(weighed_ms, default=None)}]
    )
