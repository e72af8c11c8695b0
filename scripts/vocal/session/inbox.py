"""Waiting words as private files, so that they outlive a session that is killed.

Each stays until a command has printed it. A disk that is full costs only that.
"""

import dataclasses
import json
import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from vocal import files, paths
from vocal.errors import VocalError
from vocal.session import wire
from vocal.turn.result import Turn
from vocal.turn.waiting import Entry

log = logging.getLogger(__name__)
_STALE_S = 3600
_FORMAT_VERSION = 1
_HEARING = "hearing"


def store(entry: Entry) -> None:
    record = {"version": _FORMAT_VERSION, "agent": entry.agent, "turn": dataclasses.asdict(entry.aged().turn)}
    try:
        files.write_text(wire.path(entry.name), json.dumps(record), private=True)
    except (OSError, VocalError) as error:
        log.warning("Waiting speech is held in memory alone: %s", error)


def stored() -> list[Entry]:
    """An old order may no longer be meant. It is dropped, and `were_words_lost` then tells of it."""
    entries = []
    for file in sorted((paths.runtime_dir() / "session").glob("*.said")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            record, is_stale = file.read_bytes(), time.time() - file.stat().st_mtime > _STALE_S
            if is_stale:
                file.unlink()
            found = json.loads(record)
            if is_stale and found["turn"]["text"] and found["turn"]["outcome"] != "stop":
                mark_hearing(True)
            elif not is_stale and found["version"] == _FORMAT_VERSION:
                entries.append(Entry(file.name, found["agent"], Turn.stored(found["turn"])))
    return entries


def inherit() -> tuple[Entry, ...]:
    """What a killed session left, but not the phrase that ended an earlier one."""
    erase([entry.name for entry in stored() if entry.turn.outcome == "stop"])
    return tuple(stored())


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
