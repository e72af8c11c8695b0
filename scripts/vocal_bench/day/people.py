"""Who plays the user and the colleague, and what each has to say."""

import functools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, silence
from vocal.audio.vad import FRAME, SPEECH_ON, Vad
from vocal.hearing.voice import encoder
from vocal.hearing.voice.profile import Voiceprint
from vocal.providers import registry
from vocal.providers.base import Transcriber
from vocal.settings import Settings
from vocal.turn import address, controls, phrases
from vocal_bench import VOICES
from vocal_bench.sitting import Recorded
from vocal_bench.soak import ANSWERS
from vocal_bench.who.room import Recording, Room, placed

NAME = "Jarvis"
"""The one that people were recorded saying."""
_LEAST_WORDS, _LONGEST_S, _STAND_INS = 5, 9.0, 6
_LONGEST_WORD_S = 0.75
"""A longer stand-in would be told from the user, and rightly left out."""
_TAIL = count(0.3)
_ORDERS = (
    *ANSWERS,
    "Rename that function and update every place that calls it.",
    "Why does the import fail when the folder is empty?",
    "Add a test for a file with no final line.",
    "Leave the parser alone, and look at the writer first.",
)


@dataclass(frozen=True)
class Line:
    sound: Samples
    """From its first word, to a little after its last."""
    words: str
    """What the recogniser makes of it alone, so that a mishearing does not count as a loss."""

    @property
    def speech_s(self) -> float:
        return (len(self.sound) - _TAIL) / SPEECH_RATE_HZ

    def then(self, pause_s: float, other: "Line") -> "Line":
        pause = silence(max(0, count(pause_s) - _TAIL))
        return Line(join([self.sound, pause, other.sound]), f"{self.words} {other.words}")


def _line(sound: Samples, words: str) -> Line:
    chances = Vad().probabilities(sound[: len(sound) // FRAME * FRAME])
    voiced = [at for at, chance in enumerate(chances) if chance >= SPEECH_ON] or [0, len(chances)]
    return Line(sound[max(0, voiced[0] - 6) * FRAME : (voiced[-1] + 1) * FRAME + _TAIL], words)


@dataclass(frozen=True)
class Person:
    label: str
    sentences: Sequence[Line]
    voice: Recorded | None = None
    """Only a synthetic person can say what nobody was recorded saying."""

    def says(self, text: str) -> Line | None:
        return _line(placed(self.voice.say(text)), text) if self.voice else None


class Cast:
    """Nobody was recorded saying both sentences and single words, so like voices stand in for the user's."""

    def __init__(self, room: Room, recognizer: Transcriber, *, tunes: bool) -> None:
        self._room, self._recognizer, self._tunes = room, recognizer, tunes
        settings = Settings(local_repeatable=True)
        self._voice = Recorded(registry.synthesizer(registry.with_options("tts", settings, voice=VOICES[1])))

    def _recordings(self, group: str) -> list[Recording]:
        return [one for one in self._room.recordings(group) if one.tunes == self._tunes]

    def _sentence(self, sound: Samples) -> Line | None:
        """One that happens to be an order to vocal itself would end the day, or mute it."""
        if len(sound) > count(_LONGEST_S + 1):
            return None
        text = self._recognizer.transcribe(sound).text
        is_order = phrases.is_farewell(text, NAME) or controls.find(text, NAME)
        is_plain = not is_order and not address.stop_in(text, NAME)
        return _line(sound, text) if is_plain and len(text.split()) >= _LEAST_WORDS else None

    def _person(self, label: str, sounds: Sequence[Samples], voice: Recorded | None = None) -> Person:
        return Person(label, list(filter(None, map(self._sentence, sounds))), voice)

    def _recorded(self, own: Sequence[Recording], seat: int = 0) -> Person:
        return self._person(own[0].speaker, [self._room.heard(one, seat=seat) for one in own])

    def users(self, most: int, chance: random.Random) -> list[Person]:
        """The last is synthetic."""
        speakers = self._room.speakers("talk", "read", tunes=self._tunes)
        chosen = chance.sample(speakers, min(most - 1, len(speakers)))
        orders = [placed(self._voice.say(text)) for text in _ORDERS]
        return [*map(self._recorded, chosen), self._person("synthetic", orders, self._voice)]

    def colleague(self, user: Person, chance: random.Random) -> Person:
        """Never from talk/, where one person may have two ids."""
        speakers = self._room.speakers("read", "accents", tunes=self._tunes)
        others = [own for own in speakers if own[0].speaker != user.label]
        return self._recorded(chance.choice(others), seat=1)

    def words(self, user: Person, chance: random.Random) -> dict[str, Iterator[Line]]:
        """For each single word, the recordings that sound most like the user, in turn."""
        prints = filter(None, (encoder.voiceprint(line.sound) for line in user.sentences))
        own, found = np.mean([heard.vector for heard in prints], axis=0), dict[str, Iterator[Line]]()
        for text, takes in self._takes.items():
            alike = [line for line, _ in sorted(takes, key=lambda take: -take[1].vector @ own)[:_STAND_INS]]
            found[text] = cycle(chance.sample(alike, len(alike)))
        return found

    def anyones(self, text: str, chance: random.Random) -> Line:
        return chance.choice(self._takes[text])[0]

    @functools.cached_property
    def _takes(self) -> dict[str, list[tuple[Line, Voiceprint]]]:
        found: dict[str, list[tuple[Line, Voiceprint]]] = {text: [] for text in ("Yes", "No", "Stop", NAME)}
        for recording in self._recordings("answers") + self._recordings("names"):
            if (text := recording.text.title()) in found:
                line = _line(self._room.heard(recording), text)
                if (heard := encoder.voiceprint(line.sound)) and heard.speech_s <= _LONGEST_WORD_S:
                    found[text].append((line, heard))
        return found
