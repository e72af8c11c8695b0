"""A learner that is a file of answers."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vocal.errors import VocalError
from vocal.tutor import documents, marking
from vocal.tutor.activities import (
    Activity,
    Blank,
    ListeningSet,
    MinimalPairs,
    Objective,
    Pronunciation,
    Roleplay,
)
from vocal.tutor.answers import MAX_ANSWER_CHARS, RefusedError, Response, SkippedError
from vocal.tutor.partner import Partner

FORMAT_VERSION = 1


def load(path: Path) -> dict[str, Any]:
    """The entries are checked one by one as they are used, so that a bad one costs only its own activity."""
    responses = documents.read(path, "script", FORMAT_VERSION).get("responses")
    if not isinstance(responses, dict):
        raise documents.invalid(path, "script", ['it should be {"responses": {ACTIVITY: {...}}}'])
    return responses


def _check_fields(entry: Any, *known: str) -> None:
    fields = " or ".join(f"`{name}`" for name in known)
    if not isinstance(entry, dict):
        raise RefusedError(f"the entry should be an object with {fields}")
    for name in entry:
        if name not in known:
            raise RefusedError(f"{json.dumps(name[:40])} is not a field here, only {fields}")


def _text(value: Any, field: str) -> str:
    if not isinstance(value, str) or any("\ud800" <= character <= "\udfff" for character in value):
        raise RefusedError(f"`{field}` should be text")
    if len(value) > MAX_ANSWER_CHARS:
        raise RefusedError(f"`{field}` is over the limit of {MAX_ANSWER_CHARS:,} characters")
    return value.strip()


def _filling(blank: Blank, value: Any, field: str) -> str | None:
    if value is None or (isinstance(value, str) and value.strip() in ("", "-")):
        return None
    if not blank.options:
        return _text(str(value) if type(value) in (int, float) else value, field)
    if type(value) is int and 0 <= value < len(blank.options):
        return blank.options[value]
    if isinstance(value, str) and (option := marking.option_named(_text(value, field), blank.options)):
        return option
    raise RefusedError(
        f"`{field}` should be an index from 0 to {len(blank.options) - 1}, or an option's text"
    )


def _objective(activity: Objective, entry: Any, response: Response) -> None:
    blanks = activity.blanks()
    is_heard = isinstance(activity, ListeningSet | MinimalPairs)
    _check_fields(entry, *["answer"] * (len(blanks) == 1), "answers", *["plays"] * is_heard)
    if "answer" in entry and "answers" in entry:
        raise RefusedError("give `answer` or `answers`, not both")
    if "answer" in entry:
        response.answers = [_filling(blanks[0], entry["answer"], "answer")]
    elif isinstance(values := entry.get("answers"), list) and len(values) == len(blanks):
        response.answers = [_filling(blanks[at], value, f"answers[{at}]") for at, value in enumerate(values)]
    elif len(blanks) == 1:
        raise RefusedError("give one `answer`")
    else:
        raise RefusedError(f"`answers` should be a list of {len(blanks)}, with null for a blank")
    marking.check_order(activity, response.answers)
    if is_heard:
        response.plays = entry.get("plays", 1)
        if type(response.plays) is not int or response.plays < 1:
            raise RefusedError("`plays` should be a whole number from 1")
        if isinstance(activity, ListeningSet) and response.plays > activity.max_plays:
            raise RefusedError(f"`plays` is {response.plays}, over the replay limit of {activity.max_plays}")


class Scripted:
    def __init__(
        self, entries: dict[str, Any], folder: Path, partner: Partner, transcribe: Callable[[Path], str]
    ) -> None:
        """Recordings are named relative to `folder`."""
        self._entries, self._folder, self._partner, self._transcribe = entries, folder, partner, transcribe

    def answer(self, activity: Activity, response: Response, keep: Callable[[], object]) -> None:
        if activity.id not in self._entries:
            raise SkippedError("the script has no entry for it")
        entry = self._entries[activity.id]
        response.is_silent = False
        if isinstance(activity, Objective):
            _objective(activity, entry, response)
        elif isinstance(activity, Pronunciation):
            _check_fields(entry, "wav", "text")
            response.text = None if entry.get("wav") is None else self._heard(entry["wav"])
        elif isinstance(activity, Roleplay):
            self._roleplay(activity, entry, response, keep)
        else:
            is_written = activity.skill == "writing"
            _check_fields(entry, *(["text"] if is_written else ["text", "wav"]))
            response.text, response.is_silent = self._said(entry), "text" in entry

    def _heard(self, name: Any) -> str:
        if not (name := _text(name, "wav")) or "\0" in name:
            raise RefusedError("`wav` should name a recording")
        try:
            path = Path.home() / name[2:] if name.startswith("~/") else self._folder / name
            return self._transcribe(path)
        except VocalError as error:
            raise RefusedError(f"`wav`: {error.message} {error.fix}") from error

    def _said(self, entry: dict[str, Any]) -> str:
        if len(entry) != 1:
            raise RefusedError("give `text`, or `wav` for speech, and not both")
        if "text" in entry:
            return _text(entry["text"], "text")
        if not (heard := self._heard(entry["wav"])):
            raise RefusedError(f"no speech was heard in {entry['wav']}")
        return heard

    def _roleplay(
        self, activity: Roleplay, entry: Any, response: Response, keep: Callable[[], object]
    ) -> None:
        _check_fields(entry, "turns")
        if not isinstance(given := entry.get("turns"), list) or not 1 <= len(given) <= activity.max_turns:
            raise RefusedError(f"`turns` should be a list of 1 to {activity.max_turns}")
        turns = [turn if isinstance(turn, dict) else {"text": turn} for turn in given]
        said = []
        for place, turn in enumerate(turns):
            try:
                _check_fields(turn, "text", "wav")
                said.append(self._said(turn))
            except RefusedError as error:
                raise RefusedError(f"`turns[{place}]`: {error}") from error
        if sum(map(len, said)) > MAX_ANSWER_CHARS:
            raise RefusedError(f"`turns` are over the limit of {MAX_ANSWER_CHARS:,} characters together")
        response.dialogue, response.is_silent = [], any("text" in turn for turn in turns)
        for words in said:
            # With no model, the partner may run out of lines before the script does.
            response.dialogue += [self._partner.next_line(activity, response.dialogue) or "", words]
            keep()
