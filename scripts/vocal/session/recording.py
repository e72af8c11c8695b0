"""A session's events in a file, and the same events through a new core.

A line of JSON holds an event and the commands that it gave. There is no sound in it, and no words of
speech that was not for the agent.
"""

import dataclasses
import enum
import json
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from vocal.errors import VocalError
from vocal.hearing.voice.matcher import Known
from vocal.providers.base import Transcript
from vocal.session.wire import Json
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn import requests as r
from vocal.turn.core import Core

log = logging.getLogger(__name__)
FORMAT_VERSION = 2
_Step = tuple[e.Event, float, Sequence[c.Command]]


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, enum.Enum) else dataclasses.asdict(value)


def encoded(thing: object) -> Json:
    data = json.loads(json.dumps(thing, default=_plain))
    return {"event": type(thing).__name__, **(data if isinstance(data, dict) else {"value": data})}


def _written(commands: Sequence[c.Command]) -> list[Json]:
    """Words count only once an utterance has ended, so the guesses at them are left out."""
    return [encoded(command) for command in commands if not isinstance(command, c.Keep | c.WordsSoFar)]


def _wordless(event: e.Event) -> e.Event:
    if isinstance(event, e.Transcribed) and event.heard:
        return dataclasses.replace(event, heard=dataclasses.replace(event.heard, transcript=Transcript("")))
    return e.Previewed("") if isinstance(event, e.Previewed) else event


def _as_passed_on(found: e.Finished, commands: Sequence[c.Command]) -> e.Finished:
    """Without any words that the core did not take for the user's."""
    said = next((one.turn.raw_text for one in commands if isinstance(one, c.Said)), "")
    if said == found.raw_text:
        return found
    heard = found.heard and dataclasses.replace(found.heard, transcript=Transcript(said))
    return e.Finished(said, said, (), found.failure, heard)


def _from_version_1(line: Json) -> Json:
    """What it knew of voices and meanings is in other terms, and it had a second listen."""
    match line:
        case {"event": "Transcribed", "evidence": {"transcript": transcript, "meaning": meaning}}:
            return line | {"heard": {"transcript": transcript}, "meaning": meaning}
        case {"event": "VoiceKnown"}:
            known = Known.FAILING if line["is_failing"] else Known.USER if line["is_known"] else Known.ANYONE
            return line | {"known": known}
        case {"event": "Relistened"}:
            return line | {"event": "Announce", "caller": 0, "words": ""}
    return line


class Recorder:
    """Use it in a `with`. Events wait in memory until it is known whom their words were for."""

    def __init__(self, path: Path, opening: e.Opening) -> None:
        try:
            self._file = os.fdopen(
                os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", buffering=1
            )
        except FileExistsError:
            raise VocalError(f"{path} exists already.", "Give --record a new name.") from None
        self._file.write(json.dumps({"version": FORMAT_VERSION, **encoded(opening)}) + "\n")
        self._writer = ThreadPoolExecutor(1, "record")
        self._unsettled: list[_Step] = []

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self._release(is_for_agent=False)
        self._writer.submit(self._file.close)
        self._writer.shutdown()

    def add(self, event: e.Event, at: float, commands: Sequence[c.Command]) -> None:
        is_heeded = any(isinstance(one, c.WordsSoFar) for one in commands)
        if isinstance(event, e.Finished):
            found = _as_passed_on(event, commands)
            self._unsettled.append((found, at, commands))
            # A guess may hold the words of someone who was only later found to have broken in.
            return self._release(is_for_agent=found is event and not (found.heard and found.heard.intrusions))
        self._unsettled.append((event if is_heeded else _wordless(event), at, commands))
        if c.Dismissed() in commands or (len(self._unsettled) == 1 and not is_heeded):
            self._release(is_for_agent=False)
        return None

    def _release(self, *, is_for_agent: bool) -> None:
        steps, self._unsettled = self._unsettled, []
        self._writer.submit(self._write, steps, is_for_agent)

    def _write(self, steps: Iterable[_Step], is_for_agent: bool) -> None:
        try:
            for event, at, commands in steps:
                line = {"handled_at": at, **encoded(event if is_for_agent else _wordless(event))}
                self._file.write(json.dumps(line | {"gave": _written(commands)}) + "\n")
        except OSError as error:
            log.warning("The recording has a gap: %s", error)


def replay(path: Path) -> Iterator[tuple[int, list[Json], list[Json]]]:
    """For each line: its number, the commands that it gave then, and those that it gives now."""
    from pydantic import TypeAdapter

    kinds: dict[str, Any] = {
        name: kind for name, kind in (vars(e) | vars(r)).items() if dataclasses.is_dataclass(kind)
    }
    readers = {name: TypeAdapter[Any](kind) for name, kind in kinds.items()}
    core, version = None, FORMAT_VERSION
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                found = json.loads(line)
                if (version := found["version"] if number == 1 else version) > FORMAT_VERSION:
                    raise VocalError(f"{path} is a recording of a later vocal.", "Update vocal.")
                found = _from_version_1(found) if version == 1 else found
                event = readers[found["event"]].validate_python(found)
                if core:
                    yield number, found["gave"], _written(core.handle(event, found["handled_at"]))
                core = core or Core(event)
            except (ValueError, KeyError, TypeError) as error:
                if line.endswith(b"\n"):  # Otherwise the session was killed as it wrote its last.
                    cause = f"Line {number} of {path} is not an event of a session."
                    raise VocalError(
                        cause, "Give a file that `vocal session start --record` wrote."
                    ) from error
