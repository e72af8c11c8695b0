"""The session's work on words that have gone out: a second listen to them, and storing what they teach."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from vocal.audio.samples import Samples
from vocal.errors import VocalError
from vocal.hearing.second_listen import SecondListen
from vocal.session.loop import Loop
from vocal.session.utterance import Recognizer
from vocal.settings import Settings
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.vocabulary import Vocabulary, learnt

log = logging.getLogger(__name__)


class Review:
    """A subscriber of the loop. Use it in a `with`."""

    def __init__(self, loop: Loop, settings: Settings, folders: dict[str, Path]) -> None:
        """`folders` has each agent's."""
        self._loop, self._folders, self._wanted = loop, folders, ""
        self._listener = SecondListen(settings, lambda words: loop.post(r.Announce(0, words)))
        self._worker = ThreadPoolExecutor(1, "review")
        loop.subscribers.append(self._on_command)

    def __enter__(self) -> "Review":
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()
        self._worker.shutdown(wait=False)

    def _on_command(self, command: c.Command) -> None:
        match command:
            case c.Relisten(name, raw_text):
                self._wanted = name
                self._worker.submit(self._listen, name, raw_text, *self._loop.transcribing.ended)
            case c.Claimed():
                self._wanted = ""
            case c.Learn(key, terms):
                self._worker.submit(self._learn, self._folders.get(key or ""), terms)

    def _listen(self, name: str, raw_text: str, samples: Samples, recognizer: Recognizer) -> None:
        found = e.Relistened(name)
        try:
            names = recognizer.names()
            words = names if isinstance(names, Vocabulary) else None
            better = self._listener.listen(
                samples, raw_text, names.terms, lambda: self._wanted != name, words=words
            )
            found = e.Relistened(name, better, names.restore(better)) if better else found
        finally:
            self._loop.post(found)

    def _learn(self, folder: Path | None, terms: tuple[str, ...]) -> None:
        try:
            learnt.add(learnt.project_of(folder), terms)
        except (VocalError, OSError) as error:
            log.warning("A word was not stored: %s", error)
            self._loop.post(
                r.Announce(0, "I could not store that word. Run vocal vocabulary list to see why.")
            )
