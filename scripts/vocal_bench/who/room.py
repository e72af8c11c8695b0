"""Recordings as one microphone in one room would get them, cut into utterances as a session cuts them."""

import dataclasses
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vocal.audio import files
from vocal.audio.samples import Samples, count
from vocal.audio.vad import FRAME, SPEECH_OFF, SPEECH_ON, Vad
from vocal_bench import corpus
from vocal_bench.acoustics import Acoustics, Leak, at_level
from vocal_bench.evidence import Evidence
from vocal_bench.virtual_room import hiss

ROOM = Acoustics(echo_db=0, reverb_s=0.4)
_LEVEL_DB = -23.0
_KITCHEN_UNDER_DB = 15.0
_BEFORE, _AFTER, _PAUSE = count(0.5), count(0.2), count(0.3)


@dataclass(frozen=True)
class Recording:
    id: str
    speaker: str
    text: str
    path: Path
    tunes: bool
    """Every other speaker of a set is for fitting, and the rest for reporting."""


def placed(speech: Samples, seat: int = 0) -> Samples:
    """Everyone is equally loud. Another `seat` has other reflections."""
    return at_level(Leak(dataclasses.replace(ROOM, seed=seat)).feed(np.pad(speech, _BEFORE)), _LEVEL_DB)


class Room:
    def __init__(self, folder: Path, evidence: Evidence) -> None:
        self._folder, self._evidence = folder, evidence
        self._groups: dict[str, list[Recording]] = {}

    def recordings(self, group: str) -> list[Recording]:
        if group not in self._groups:
            found = corpus.load(self._folder / group)
            self._evidence.corpus(found.name, found.sha256, len(found.clips))
            # LibriSpeech's ids start with the speaker.
            who = [
                str(clip.fields.get("speaker") or (clip.id.split("-")[0] if group == "read" else clip.id))
                for clip in found.clips
            ]
            tuning = sorted(set(who))[1::2]
            self._groups[group] = [
                Recording(clip.id, speaker, clip.text or "", clip.path, speaker in tuning)
                for clip, speaker in zip(found.clips, who, strict=True)
            ]
        return self._groups[group]

    def speakers(self, *groups: str, tunes: bool) -> list[list[Recording]]:
        """The recordings of each."""
        people: dict[str, list[Recording]] = {}
        for recording in (one for group in groups for one in self.recordings(group) if one.tunes == tunes):
            people.setdefault(recording.speaker, []).append(recording)
        return list(people.values())

    @functools.cached_property
    def kitchen(self) -> Samples:
        sound = files.read(self._folder / "kitchen.flac")
        return sound * np.float32(10 ** ((_LEVEL_DB - _KITCHEN_UNDER_DB) / 20) / sound.std())

    def heard(self, recording: Recording, *, noisy: bool = False, seat: int = 0) -> Samples:
        sound = placed(files.read(recording.path), seat)
        if noisy:
            start = int(corpus.text_hash(recording.id), 16) % len(self.kitchen)
            sound = sound + np.resize(np.roll(self.kitchen, -start), len(sound))
        return (sound + hiss(len(sound))).astype(np.float32)


def utterances(sound: Samples, pause: int = _PAUSE) -> Iterator[Samples]:
    start = end = None
    for frame, chance in enumerate([*Vad().probabilities(sound[: len(sound) // FRAME * FRAME]), *[0.0] * 99]):
        if chance >= (SPEECH_ON if start is None else SPEECH_OFF):
            start, end = frame * FRAME if start is None else start, (frame + 1) * FRAME
        elif start is not None and end is not None and frame * FRAME - end >= pause:
            yield sound[max(start - _BEFORE, 0) : end + _AFTER]
            start = None
