"""A finished answer becomes rows of scores, or waits in the queue for a model."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from vocal.errors import RemoteError, VocalError
from vocal.providers.llm.structured import Structured, UnusableError
from vocal.tutor import intelligibility, judge, marking, rubrics, sittings, words
from vocal.tutor.activities import Objective, Productive, Pronunciation
from vocal.tutor.answers import Response, Score
from vocal.tutor.database import Database
from vocal.tutor.rubrics import Rubric
from vocal.tutor.sittings import Attempt

_ABOUT_ONE_REQUEST = (400, 413, 422)
"""A provider that refuses one answer, for its length or its content, may well take the next."""


def is_outage(error: VocalError) -> bool:
    return isinstance(error, RemoteError) and error.status not in _ABOUT_ONE_REQUEST


class Scorer:
    def __init__(
        self,
        database: Database,
        model: Structured | None,
        rubric_folders: Sequence[Path],
        why_no_model: str = "",
    ) -> None:
        self._database = database
        self._folders = rubric_folders
        self.model = model
        """None once it has proved unreachable, so that a lesson waits for it only once."""
        self.why_no_model = why_no_model
        self.failure: RemoteError | None = None

    def finish(self, attempt: Attempt, response: Response, language: str) -> Attempt:
        """Store the answer, with its score unless that takes a model."""
        activity = attempt.activity
        attempt = dataclasses.replace(attempt, response=response)
        if isinstance(activity, Objective):
            return self._scored(attempt, [marking.mark(activity, response.answers)], "key")
        if not isinstance(activity, Pronunciation):
            return self._queued(attempt)
        if response.text:
            return self._scored(
                attempt, [intelligibility.compare(activity, response.text, language)], "recogniser"
            )
        reason = "there is no recording" if response.text is None else "no speech was heard in the recording"
        return sittings.save(self._database, attempt, status="not_scored", reason=reason)

    def _scored(self, attempt: Attempt, scores: Sequence[Score], scorer: str) -> Attempt:
        return sittings.save(self._database, attempt, scorer, status="scored", reason=None, scores=scores)

    def _queued(self, attempt: Attempt, rubric: Rubric | None = None) -> Attempt:
        """Store a productive answer with its rubric, before any model is asked."""
        assert isinstance(attempt.activity, Productive) and attempt.response
        try:
            rubric = rubric or rubrics.load(attempt.activity.rubric, self._folders)
        except VocalError as error:
            return sittings.save(self._database, attempt, status="not_scored", reason=error.message)
        if not any(map(words.key, attempt.response.own_words)):
            blank = [Score(one.id, 0.0, comment="The answer is blank.") for one in rubric.dimensions]
            return self._scored(attempt, blank, "key")
        reason = None if self.model else self.why_no_model
        return sittings.save(self._database, attempt, status="pending_llm", reason=reason, rubric=rubric)

    def judge(self, attempt: Attempt, *, reloads_rubric: bool = False) -> Attempt:
        """Have the model score a queued answer. If it can't, the answer stays queued with the reason."""
        with self._database.scoring():
            attempt = sittings.reread(self._database, attempt)
            if attempt.status == "not_scored" or (attempt.status == "pending_llm" and reloads_rubric):
                attempt = self._queued(attempt, None if reloads_rubric else attempt.rubric)
            if attempt.status != "pending_llm" or not self.model:
                return attempt
            assert isinstance(attempt.activity, Productive) and attempt.rubric and attempt.response
            sitting = sittings.numbered(self._database, attempt.sitting)
            question = judge.question(
                attempt.activity, attempt.rubric, attempt.response, sitting.language, sitting.level or ""
            )
            try:
                return self._scored(attempt, self.model.ask(question), self.model.model.endpoint.model)
            except (RemoteError, UnusableError) as error:
                self.note(error)
                return sittings.save(self._database, attempt, reason=error.message)

    def note(self, error: VocalError) -> None:
        """A request to the model has failed."""
        if isinstance(error, RemoteError):
            self.failure = error
        if is_outage(error):
            self.model, self.why_no_model = None, error.message
