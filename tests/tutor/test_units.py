import json

import pytest

from support.lessons import SCRIPT, activity, shipped
from vocal import paths
from vocal.tutor import activities, units


def test_the_shipped_units_are_valid_complete_and_credited(lessons):
    assert lessons.command("validate", *units.shipped()).code == 0
    loaded = [units.load(path) for path in units.shipped().values()]
    assert [unit.level for unit in loaded] == ["A1", "A2", "B1"]
    for unit in loaded:
        assert {one.type for one in unit.activities} == set(activities.TYPES)
        assert "language model" in unit.credit and unit.id in lessons.command("list").printed


def test_the_shipped_schema_is_the_validators(lessons):
    """To renew it: `vocal unit schema > data/schemas/unit.json`."""
    stored = (paths.SHIPPED_DIR / "schemas/unit.json").read_text()
    assert json.loads(stored) == json.loads(lessons.command("schema").printed)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("greeting", {"answer": "Bye."}, "answer: 'Bye.' is not the text of one of `options`"),
        ("greeting", {"answer": 1}, "answer: should be a valid string"),
        ("greeting", {"options": ["a", "a"], "answer": "a"}, "options: has 'a' twice"),
        ("greeting", {"type": "quiz"}, "type: should be one of choice, "),
        ("greeting", {"type": ["choice"]}, "type: should be one of choice, "),
        ("greeting", {"qestion": "x"}, "qestion: is not a known field"),
        ("greeting", {"question": "\ud83d"}, "question: holds half of a Unicode character"),
        ("verb-be", {"answers": [["am"]]}, "answers: has 1 entries for the 4 gaps"),
        ("verb-be", {"answers": [["am"], ["is"], ["?"], ["are"]]}, "answers: needs a word"),
        ("question-order", {"answer": ["what", "is"]}, "answer: should have exactly the texts of `items`"),
        ("question-order", {"items": ["what", "is", "your", "name"]}, "items: are in the right order"),
        ("questions", {"answer": ["Fine, thanks.", "I am twenty."]}, "answer: has 2 entries for the 4"),
        ("sounds", {"pairs": [{"options": ["a", "b"], "answer": "c"}]}, "pairs[0].answer: 'c' is not"),
        ("new-student", {"questions": [{"question": "Who?"}]}, "questions[0].answers: is missing"),
        ("first-class", {"max_plays": 0}, "max_plays: should be greater than or equal to 1"),
        ("class-message", {"max_words": 3}, "max_words: is below `min_words`"),
        ("about-you", {"rubric": "../secret"}, "rubric: should match pattern"),
        ("about-you", {"rubric": "absent"}, "rubric: The rubric absent.json is missing"),
        ("say-hello", {"level": "a1"}, "level: should be 'A1', "),
    ],
)
def test_a_message_names_the_activity_and_the_field(lessons, name, change, message):
    activity(name, unit := shipped()).update(change)
    done = lessons.command("validate", lessons.file("unit.json", unit))
    assert done.code == 1 and f"activity {name}: {message}" in done.errors


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (shipped() | {"version": 2}, "has version 2"),
        (shipped() | {"version": True}, "has version true"),
        (shipped() | {"activities": [activity("greeting")] * 2}, "activity greeting: id: is used twice"),
        (shipped() | {"activities": [7, {"type": "choice"}]}, "activity number 2: id: is missing"),
        (shipped() | {"checkpoint": {"activities": ["x"], "pass_score": 1}}, "there is no activity x"),
        (shipped() | {"checkpoint": {"activities": ["sounds"], "pass_score": 70}}, "checkpoint.pass_score: "),
        (
            shipped() | {"practice": {"types": ["x"], "max_level": "A1", "max_items": 1}},
            "practice.types: 'x'",
        ),
        ('{"id": 1,\n"id": 2}', "'id' occurs twice"),
        ('{"id": 1,\n}', "line 2"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "not valid JSON"),
        (SCRIPT.read_text(), "is a script of answers"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_unit_is_refused_before_anything_is_stored(lessons, content, message):
    done = lessons.command("run", lessons.file("unit.json", content), "--script", SCRIPT)
    assert done.code == 1 and message in done.errors and not lessons.database.exists()


def test_a_unit_saved_on_windows_is_the_same_unit(lessons):
    text = "\ufeff" + json.dumps(shipped(), indent=1).replace("\n", "\r\n")
    assert units.load(lessons.file("unit.json", text)) == units.load(units.find("a1-u01"))
