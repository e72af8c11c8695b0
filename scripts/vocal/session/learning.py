"""Stores the words that the user teaches, off the loop's thread."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from vocal.errors import VocalError
from vocal.session.loop import Loop
from vocal.turn import commands as c
from vocal.turn import requests as r
from vocal.vocabulary import learnt

log = logging.getLogger(__name__)


class Learning:
    """A subscriber of the loop."""

    def __init__(self, loop: Loop, folders: dict[str, Path]) -> None:
        """`folders` has each agent's."""
        self._loop, self._folders = loop, folders
        self._worker = ThreadPoolExecutor(1, "learn")
        loop.subscribers.append(self._on_command)

    def _on_command(self, command: c.Command) -> None:
        if isinstance(command, c.Learn):
            self._worker.submit(self._learn, self._folders.get(command.key or ""), command.terms)

    def _learn(self, folder: Path | None, terms: tuple[str, ...]) -> None:
        try:
            learnt.add(learnt.project_of(folder), terms)
        except (VocalError, OSError) as error:
            log.warning("A word was not stored: %s", error)
            self._loop.post(r.Announce(0, "I could not store that word. Run vocal doctor to see why."))
