"""What `vocal chat` takes from the tutor: a unit's roleplay, and corrections."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vocal.chat.scenario import Scenario
from vocal.cli.tutor import printing
from vocal.errors import VocalError
from vocal.providers.llm import Message, Model
from vocal.providers.llm.structured import Structured
from vocal.tutor import analysis, partner, reports, sittings
from vocal.tutor.activities import Roleplay
from vocal.tutor.database import Database, default_path
from vocal.tutor.units import Unit

log = logging.getLogger(__name__)


def roleplay(unit: Unit, name: str | None) -> Scenario:
    """The named roleplay, or the unit's first. Its task is told to the learner."""
    plays = {one.id: one for one in unit.activities if isinstance(one, Roleplay)}
    if not plays:
        raise VocalError(f"The unit {unit.id} has no roleplay.", "Choose another scenario.")
    if not (play := plays.get(name or next(iter(plays)))):
        raise VocalError(
            f"The unit {unit.id} has no roleplay {name}.", f"Give --activity {' or '.join(plays)}."
        )
    log.info("%s", printing.harmless("\n  - ".join([play.instructions, *play.points])))
    return Scenario(role=partner.role(play, unit.language, unit.level), opening=play.lines[0])


@contextmanager
def analysing(model: Model, path: Path | None, unit: Unit | None) -> Iterator[Callable[[Message], None]]:
    """Gives what to call with each message. The corrections are printed however the chat ends."""
    structured, database = Structured(model), Database(path or default_path())
    sitting = sittings.begin(database, "chat", unit, language=model.settings.language)
    analyst = analysis.Analyst(database, structured, sitting)
    try:
        yield analyst.take
        log.info("Finishing the analysis...")
        analyst.close(waits=True)
    finally:
        analyst.close(waits=False)
        report = reports.of_sitting(database, sitting)
        if any(message["role"] == "user" for message in report["messages"]):
            printing.corrections(report)
        else:
            sittings.forget(database, sitting)
