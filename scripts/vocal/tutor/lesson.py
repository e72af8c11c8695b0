"""A sitting from start to end: each activity is put to the learner, stored, scored and shown."""

import functools
import logging
from collections.abc import Callable
from typing import Protocol

from vocal.tutor import sittings
from vocal.tutor.activities import Activity
from vocal.tutor.answers import QuitError, RefusedError, Response, SkippedError
from vocal.tutor.database import Database
from vocal.tutor.scoring import Scorer
from vocal.tutor.sittings import Attempt, Sitting

log = logging.getLogger(__name__)


class Learner(Protocol):
    def answer(self, activity: Activity, response: Response, keep: Callable[[], object]) -> None:
        """Fill in `response`, which holds whatever was given before an interruption, and `keep` each part.

        Raises SkippedError, RefusedError or QuitError.
        """


def play(
    database: Database,
    sitting: Sitting,
    learner: Learner,
    scorer: Scorer,
    on_start: Callable[[Activity, int, int], None],
    on_result: Callable[[Attempt], None],
) -> None:
    """Plays whatever has no answer yet, so it also resumes a sitting."""
    attempts = sittings.attempts(database, sitting)
    for number, attempt in enumerate(attempts, 1):
        if attempt.is_answered:
            continue
        on_start(attempt.activity, number, len(attempts))
        response = attempt.response or Response()
        keep = functools.partial(
            sittings.save, database, attempt, response=response, status="open", reason=None
        )
        try:
            learner.answer(attempt.activity, response, keep)
        except QuitError:
            return
        except SkippedError as error:
            result = keep(status="skipped", reason=str(error))
        except RefusedError as error:
            result = keep(status="refused", reason=str(error), response=None)
        else:
            result = scorer.finish(attempt, response, sitting.language)
        if result.status == "pending_llm" and scorer.model:
            log.info("Scoring...")
            result = scorer.judge(result)
        on_result(result)
