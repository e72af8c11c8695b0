"""Words for an agent that it has not been given yet.

Each utterance is also a private file until a command has printed it, so it outlives a session that is
killed. A disk that is full costs only that.
"""

import dataclasses
import json
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from vocal import files, paths
from vocal.errors import VocalError
from vocal.session import wire
from vocal.session.result import Turn

log = logging.getLogger(__name__)
MOST_WAITING = 20
LOST_NOTICE = "I lost your last words. Please say them again."
_STALE_S = 3600
_FORMAT_VERSION = 1
_HEARING = "hearing"


@dataclass
class Entry:
    name: str
    agent: str | None
    """None is for whichever agent asks first."""
    turn: Turn

    def is_for(self, agent: str) -> bool:
        return self.agent in (None, agent)


def stored() -> list[Entry]:
    entries = []
    for file in sorted((paths.runtime_dir() / "session").glob("*.said")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            if time.time() - file.stat().st_mtime > _STALE_S:
                file.unlink()
            elif (found := json.loads(file.read_bytes()))["version"] == _FORMAT_VERSION:
                entries.append(Entry(file.name, found["agent"], Turn(**found["turn"])))
    return entries


def erase(names: Sequence[str]) -> None:
    for name in names:
        wire.path(name).unlink(missing_ok=True)


def mark_hearing(is_hearing: bool) -> None:
    """A session that dies while this mark stands has taken words with it."""
    with suppress(OSError):
        wire.path(_HEARING).touch() if is_hearing else erase([_HEARING])


def were_words_lost() -> bool:
    """Only to be asked when no session is open. It is true once."""
    mark = paths.runtime_dir() / "session" / _HEARING
    try:
        is_recent = time.time() - mark.stat().st_mtime < _STALE_S
        mark.unlink()
    except FileNotFoundError:
        return False
    return is_recent


def merged(turns: Sequence[Turn]) -> Turn:
    """Several utterances as one result, in order."""
    kept: list[Turn] = []
    for turn in turns:
        if kept and turn.replaces and turn.replaces == kept[-1].text:
            start = kept.pop()  # The agent never had it, so nothing is being replaced.
            turn = dataclasses.replace(
                turn, arrived=start.arrived, replaces=start.replaces, notes=start.notes
            )
        kept.append(turn)
    worded = [turn for turn in kept if turn.text and turn.outcome != "stop"]
    first = (worded or kept)[0]
    # Words that came before a stop phrase are given first. The stop then follows by itself.
    return dataclasses.replace(
        (worded or kept)[-1],
        text=" ".join(turn.text for turn in worded or kept[-1:]),
        raw_text=" ".join(turn.raw_text for turn in worded or kept[-1:]),
        arrived=first.arrived,
        replaces=first.replaces,
        notes=[note for turn in kept for note in turn.notes],
        failure=next((turn.failure for turn in kept if turn.failure), None),
    )


def batch(entries: Sequence[Entry], agent: str) -> tuple[Turn, list[str]] | None:
    """What to give an agent next, and the names to erase once it has been given."""
    own = [entry for entry in entries if entry.is_for(agent)]
    own = [entry for entry in own if entry.turn.outcome != "stop"] or own
    return (merged([entry.turn for entry in own]), [entry.name for entry in own]) if own else None


class Inbox:
    def __init__(self) -> None:
        """Takes over what a killed session left, but not the phrase that ended an earlier one."""
        left = stored()
        erase([entry.name for entry in left if entry.turn.outcome == "stop"])
        self.entries = [entry for entry in left if entry.turn.outcome != "stop"]
        self.last: Entry | None = None
        self._dropped = 0

    def has(self, agent: str) -> bool:
        return any(entry.is_for(agent) for entry in self.entries)

    def add(self, agent: str | None, turn: Turn) -> None:
        if turn.arrived == "continuation" and self.last:
            agent, turn.replaces = self.last.agent, self.last.turn.text
        elif turn.arrived == "continuation":
            turn.arrived = "meanwhile"
        self.last = Entry(f"{time.time_ns():020}.said", agent, turn)
        self.entries.append(self.last)
        # What is still here when it is fetched was not said during that command.
        on_disk = dataclasses.replace(turn, arrived="continuation" if turn.replaces else "meanwhile")
        record = {"version": _FORMAT_VERSION, "agent": agent, "turn": dataclasses.asdict(on_disk)}
        try:
            files.write_text(wire.path(self.last.name), json.dumps(record), private=True)
        except (OSError, VocalError) as error:
            log.warning("Waiting speech is held in memory alone: %s", error)
        if len(self.entries) > MOST_WAITING:
            self.remove([self.entries[0].name])
            self._dropped += 1

    def next_for(self, agent: str) -> tuple[Turn, list[str]] | None:
        found = batch(self.entries, agent)
        if found and self._dropped:
            found[0].notes.append(f"lost: {self._dropped} earlier remarks, as only {MOST_WAITING} can wait.")
        return found

    def delivered(self, names: Sequence[str]) -> None:
        self.remove(names)
        self._dropped = 0

    def remove(self, names: Sequence[str]) -> None:
        self.entries = [entry for entry in self.entries if entry.name not in names]
        erase(names)

    def take_back(self) -> bool:
        """Drop the last utterance, if no agent has had any of it."""
        if not self.last or self.last not in self.entries:
            return False
        index = self.entries.index(self.last)
        first = index
        while first and self.entries[first].turn.replaces == self.entries[first - 1].turn.text:
            first -= 1
        if self.entries[first].turn.replaces:
            return False
        self.remove([entry.name for entry in self.entries[first : index + 1]])
        self.last = None
        return True
