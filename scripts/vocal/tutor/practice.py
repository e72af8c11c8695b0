"""What to practise: items that a model writes within the unit's policy, or else the unit's own."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from vocal.errors import RemoteError
from vocal.providers.llm import schemas
from vocal.providers.llm.structured import Question, UnusableError
from vocal.tutor import activities, sittings, words
from vocal.tutor.activities import LEVELS, TYPES, Activity, ActivityError, Objective, Productive
from vocal.tutor.database import Database
from vocal.tutor.scoring import Scorer
from vocal.tutor.units import Unit
from vocal.tutor.word_list import WordList

_PROMPT = """You write practice items for a learner of the language "{language}".
Write {count} new items on the topic and goals of the unit in the user's message, at level {level} or below.
Use only these types, and vary them: {types}. Each question must have one right answer, and no more.
The unit's examples show the format. Do not copy them. Practise above all what the learner got wrong."""
_NOT_LANGUAGE = {"id", "type", "level", "rubric", "mode"}
_MOST_WRONG_SHOWN = 3
_CHARS_AN_ITEM = 3000


@dataclass
class Selection:
    items: list[Activity] = field(default_factory=list)
    source: str = "generated"
    fallback: str | None = None
    """Why the items are the unit's own."""
    dropped: list[dict[str, Any]] = field(default_factory=list)
    regenerated: bool = False


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for one in value.values() if isinstance(value, dict) else value:
            yield from _texts(one)


def _content(item: Activity) -> tuple[str, ...]:
    """Equal for two items that ask the same, however they are shuffled or introduced."""
    framing = {"instructions", "explanation"} if isinstance(item, Objective) else set()
    return tuple(sorted(map(words.key, _texts(item.model_dump(exclude=_NOT_LANGUAGE | framing)))))


def _rubrics(unit: Unit) -> list[str]:
    return sorted({one.rubric for one in unit.activities if isinstance(one, Productive)})


def _admit(fields: Any, unit: Unit, kept: Sequence[Activity], word_list: WordList | None) -> Activity:
    policy = unit.practice
    item = activities.parse(fields | {"id": f"gen-{len(kept) + 1}"} if isinstance(fields, dict) else fields)
    if item.type not in policy.types:
        raise ActivityError([f"type: the unit's policy does not allow {item.type}"])
    if (level := item.level or unit.level) > policy.max_level:
        raise ActivityError([f"level: {level} is above the unit's highest, {policy.max_level}"])
    if isinstance(item, Productive) and item.rubric not in _rubrics(unit):
        raise ActivityError([f"rubric: the unit does not use {item.rubric}"])
    if _content(item) in map(_content, [*unit.activities, *kept]):
        raise ActivityError(["it repeats another item"])
    if word_list:
        hard: dict[str, str] = {}
        for text in _texts(item.model_dump(exclude=_NOT_LANGUAGE)):
            hard.update(word_list.above(policy.max_level, text, unit.language))
        if listed := [f"{word} ({its_level})" for word, its_level in hard.items()]:
            raise ActivityError([f"vocabulary above {policy.max_level}: {', '.join(listed[:8])}"])
    return item


def _item_schema(name: str, unit: Unit) -> dict[str, Any]:
    whole = schemas.portable(TYPES[name])
    fields = {key: one for key, one in whole["properties"].items() if key != "id"}
    fields["level"] = {"type": "string", "enum": [one for one in LEVELS if one <= unit.practice.max_level]}
    if "rubric" in fields and _rubrics(unit):
        fields["rubric"] = {"type": "string", "enum": _rubrics(unit)}
    if (
        "explanation" in fields
    ):  # A model writes in the schema's order, and can't explain what is yet to come.
        fields["explanation"] = fields.pop("explanation")
    return whole | schemas.object_of(fields)


def _read(answer: Any) -> list[Any]:
    if not isinstance(items := answer.get("items"), list):
        raise ValueError("`items` should be a list")
    return items


def _question(
    unit: Unit, count: int, wrong: Sequence[Activity], faults: Sequence[str]
) -> Question[list[Any]]:
    policy = unit.practice

    def shown(item: Activity) -> dict[str, Any]:
        return item.model_dump(exclude={"id"}) | {"level": item.level or unit.level}

    examples = {one.type: one for one in reversed(unit.activities) if one.type in policy.types}
    brief = {
        "topic": unit.title,
        "goals": unit.goals,
        "examples": [shown(one) for one in examples.values()],
        "got_wrong": [shown(one) for one in wrong[:_MOST_WRONG_SHOWN]],
    } | ({"why_your_last_items_were_dropped": faults} if faults else {})
    kinds = {"anyOf": [_item_schema(name, unit) for name in policy.types]}
    schema = schemas.object_of({"items": {"type": "array", "items": kinds, "minItems": 1, "maxItems": count}})
    system = _PROMPT.format(
        language=unit.language, count=count, level=policy.max_level, types=", ".join(policy.types)
    )
    text = json.dumps(brief, ensure_ascii=False)
    return Question("practice", schema, system, text, _read, limit_chars=_CHARS_AN_ITEM * (count + 1))


def _newest_scores(database: Database, unit: Unit) -> dict[str, float]:
    for sitting in reversed(sittings.listed(database, unit.id, "run")):
        attempts = sittings.attempts(database, sitting)
        if scores := {one.activity.id: one.score for one in attempts if one.score is not None}:
            return scores
    return {}


def _replayed(database: Database, unit: Unit, wrong: Sequence[Activity], count: int) -> list[Activity]:
    """Wrong answers first, then what has been practised least. It keeps to what needs no model."""
    times = Counter(
        attempt.activity.id
        for sitting in sittings.listed(database, unit.id, "practice")
        for attempt in sittings.attempts(database, sitting)
        if attempt.is_answered
    )
    others = sorted((one for one in unit.activities if one not in wrong), key=lambda one: times[one.id])
    ranked = [*wrong, *others]
    usable = [one for one in ranked if isinstance(one, Objective) or one.type in unit.practice.types]
    return (usable or ranked)[:count]


def choose(
    database: Database, unit: Unit, count: int, scorer: Scorer, word_list: WordList | None
) -> Selection:
    scores = _newest_scores(database, unit)
    wrong: list[Activity] = [one for one in unit.activities if scores.get(one.id, 1) < 1]
    wrong.sort(key=lambda one: scores[one.id])
    chosen = Selection(
        fallback=scorer.why_no_model if unit.practice.types else "the unit's policy allows no type"
    )
    for batch in (1, 2):
        if not (scorer.model and unit.practice.types):
            break
        chosen.regenerated, chosen.items = batch == 2, []
        try:
            written = scorer.model.ask(
                _question(unit, count, wrong, [one["reason"] for one in chosen.dropped])
            )
        except UnusableError as error:
            chosen.fallback = error.message
            continue
        except RemoteError as error:
            scorer.note(error)
            chosen.fallback = error.message
            break
        for number, fields in enumerate(written[: 2 * count], 1):
            try:
                if len(chosen.items) == count:
                    raise ActivityError([f"it is beyond the {count} asked for"])
                chosen.items.append(_admit(fields, unit, chosen.items, word_list))
            except ActivityError as error:
                chosen.dropped.append({"batch": batch, "item": number, "reason": str(error)})
        if 2 * len(chosen.items) >= count:
            chosen.fallback = None
            return chosen
        chosen.fallback = f"only {len(chosen.items)} of {count} generated items were valid, at the second try"
    chosen.source, chosen.items = "authored", _replayed(database, unit, wrong, count)
    return chosen
