"""Whether the user's sentences are kept, and those of an equally loud colleague left out."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations, zip_longest
from time import thread_time

import numpy as np

from vocal import progress
from vocal.audio.samples import count
from vocal.hearing.voice import encoder
from vocal.hearing.voice.matcher import Matcher
from vocal.hearing.voice.profile import Profile, Voiceprint
from vocal.turn.speaker import Speaker, by_voice, teaches
from vocal.turn.thresholds import THRESHOLDS, Thresholds
from vocal_bench import scores
from vocal_bench.evidence import Evidence
from vocal_bench.who.room import Recording, Room, utterances

_GROUPS = ("read", "accents", "talk")
_FIRST_TURNS, _FIRST_SPEECH_S = 3, 5.0
_SENTENCE_PAUSE = count(0.5)
_LOSS_COST = 5
"""Leaving out a sentence of the user's is this much worse than delivering a colleague's."""
_GRIDS = {
    "other": np.arange(1.4, 2.4, 0.05),
    "rivalled": np.arange(0.8, 1.8, 0.1),
    "rival_lead": np.arange(0, 0.6, 0.1),
}
_Said = Sequence[tuple[Recording, Voiceprint]]
_Counts = Counter[tuple[bool, Speaker]]
"""Of sentences, by whether they were the user's and whom they were taken for."""


def _said(
    room: Room, group: str, noisy: bool, times_ms: list[float]
) -> Iterator[tuple[Recording, Voiceprint]]:
    for recording in room.recordings(group):
        for samples in utterances(room.heard(recording, noisy=noisy), _SENTENCE_PAUSE):
            began_s = thread_time()
            heard = encoder.voiceprint(samples)
            times_ms.append(1000 * (thread_time() - began_s))
            if heard and heard.speech_s >= THRESHOLDS.matched_s:
                yield recording, heard


def _conversations(quiet: _Said, later: _Said, tunes: bool, thresholds: Thresholds) -> _Counts:
    """Each pair of speakers: the user has a few turns alone, and then the two speak by turns."""
    counts: _Counts = Counter()
    for user, colleague in permutations(sorted({one.speaker for one, _ in quiet if one.tunes == tunes}), 2):
        matcher, taught = Matcher(Profile()), list[Recording]()
        for recording, heard in quiet:
            if recording.speaker == user and (
                len(taught) < _FIRST_TURNS or matcher.profile.speech_s < _FIRST_SPEECH_S
            ):
                if teaches(matcher.match(heard), thresholds):
                    matcher.learn(heard)
                taught.append(recording)
        theirs = [heard for one, heard in later if one.speaker == colleague]
        own = [heard for one, heard in later if one.speaker == user and one not in taught]
        for pair in zip_longest(theirs, own):
            for is_user, sentence in zip((False, True), pair, strict=True):
                if sentence:
                    match = matcher.match(sentence)
                    counts[is_user, speaker := by_voice(match, thresholds)] += 1
                    if speaker is Speaker.OTHER:
                        matcher.leave_out(sentence)
                    elif teaches(match, thresholds):
                        matcher.learn(sentence)
    return counts


def _share(counts: _Counts, is_user: bool, *speakers: Speaker) -> str:
    part, whole = (sum(counts[is_user, speaker] for speaker in among) for among in (speakers, Speaker))
    return f"{part} of {whole} ({100 * part / max(whole, 1):.1f}%)"


def _figures(counts: _Counts) -> dict[str, str]:
    return {
        "the user's, left out": _share(counts, True, Speaker.OTHER),
        "the colleague's, delivered": _share(counts, False, Speaker.USER, Speaker.UNSURE),
        "the user's, sure enough to approve": _share(counts, True, Speaker.USER),
        "the colleague's, sure enough to approve": _share(counts, False, Speaker.USER),
    }


def _fitted(said: dict[tuple[str, bool], _Said], field: str) -> float:
    def loss(value: float) -> int:
        tried = dataclasses.replace(THRESHOLDS, **{field: value})
        counts = sum(
            (_conversations(said[group, False], later, True, tried) for (group, _), later in said.items()),
            _Counts(),
        )
        return (
            _LOSS_COST * counts[True, Speaker.OTHER]
            + counts[False, Speaker.USER]
            + counts[False, Speaker.UNSURE]
        )

    losses = np.array([loss(float(value)) for value in _GRIDS[field]])
    return float(np.median(_GRIDS[field][losses == losses.min()]))


def run(room: Room, evidence: Evidence) -> None:
    said: dict[tuple[str, bool], _Said] = {}
    times_ms: list[float] = []
    encoder.load()
    with progress.task("Voices", 2 * len(_GROUPS)) as update:
        for group, noisy in ((group, noisy) for group in _GROUPS for noisy in (False, True)):
            said[group, noisy] = list(_said(room, group, noisy, times_ms))
            update(len(said))
    evidence.table(
        "Thresholds for voices",
        (
            {"threshold": name, "in use": getattr(THRESHOLDS, name), "fitted": _fitted(said, name)}
            for name in _GRIDS
        ),
    )
    for tunes, noisy in ((True, False), (False, False), (False, True)):
        evidence.compare(
            f"Sentences, {'tuning' if tunes else 'other'} speakers{', kitchen noise' * noisy}",
            {
                group: _figures(_conversations(said[group, False], said[group, noisy], tunes, THRESHOLDS))
                for group in _GROUPS
            },
        )
    times = {
        f"{name} ms": scores.percentile(times_ms, share) for name, share in (("median", 50), ("p95", 95))
    }
    evidence.table("Processor time of a voiceprint", [times])
