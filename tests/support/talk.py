"""Drives the turn machine with made-up probabilities, and answers each of its questions at once."""

from vocal.audio.frame import NO_ECHO, Frame
from vocal.audio.samples import count
from vocal.audio.vad import FRAME
from vocal.hearing.heard import Heard
from vocal.providers.base import Transcript
from vocal.turn import commands as e
from vocal.turn import following, meaning
from vocal.turn.floor import Floor
from vocal.turn.rules import Rules


class Talk:
    def __init__(self, **rules):
        self.rules = Rules(**rules)
        self.is_echo = False
        self.answers = True
        self.floor = Floor(self.rules)
        self.events = []
        self._words = Transcript("")

    def _take(self, events):
        self.events += [event for event in events if not isinstance(event, e.Keep)]
        for event in events:
            if isinstance(event, e.Transcribe) and self.answers:
                self._take(self.hear(event.ticket, self._words))

    def hear(self, ticket, words):
        return self.floor.hear(ticket, Heard(words), meaning.read(words, self.rules.name))

    def open(self, reply=None, **options):
        """`reply` is the words that have been played, and those that have not."""
        self.floor.is_at_question = bool(reply) and following.awaits_answer(*reply)
        self._take(self.floor.open(self.rules, speaks=bool(reply), **options))

    def played(self):
        self._take(self.floor.played())

    def say(self, words, seconds=1.0, level_db=-20):
        self._words = words if isinstance(words, Transcript) else Transcript(words)
        self._feed(0.9, seconds, level_db)

    def wait(self, seconds):
        self._feed(0.0, seconds, -70)

    def _feed(self, probability, seconds, level_db):
        for _ in range(count(seconds) // FRAME):
            self._take(self.floor.feed(Frame(0, probability, level_db, 0 if self.is_echo else NO_ECHO)))

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def ended(self):
        return self.of(e.Ended)

    @property
    def holds(self):
        return self.floor.holds(self.floor.position)
