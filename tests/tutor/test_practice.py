import json

import pytest

from support.json_model import question_of, schema_of
from support.lessons import SCRIPT, activity, shipped
from support.llm_server import refusal
from vocal.errors import VocalError
from vocal.providers.llm import schemas
from vocal.tutor import activities, word_list


def item(word, **changes):
    fields = {"type": "choice", "level": "A1", "instructions": "Choose.", "question": f"It ___ a {word}."}
    return fields | {"options": ["am", "is"], "answer": "is"} | changes


def practise(lessons, *arguments, unit="a1-u01"):
    entries = json.loads(SCRIPT.read_text())["responses"] | {"gen-1": {"answer": 1}, "gen-2": {"answer": 0}}
    return lessons.sit("practice", unit, "--script", lessons.script(entries), *arguments)


def test_generated_items_are_checked_scored_stored_and_deleted(lessons, either_server):
    lessons.sit("run", "a1-u01", "--script", SCRIPT, "--offline")
    before = lessons.progress()["units"][0]
    either_server.answer({"items": [item("pen", answer="be"), item("zebra"), item("cat", id="greeting")]})
    done = practise(lessons)
    assert {name: one["score"] for name, one in done.results.items()} == {"gen-1": 1, "gen-2": 0}
    assert (done.code, done.out["source"], done.out["fallback"], done.out["regenerated"]) == (
        0,
        "generated",
        None,
        False,
    )
    assert [(one["item"], one["reason"][:7]) for one in done.out["dropped"]] == [(1, "answer:")]
    assert "vocabulary check was skipped" in done.printed
    assert [one["type"] for one in json.loads(question_of(either_server.asked()[0]))["got_wrong"]] == [
        "minimal_pairs",
        "gap_fill",
    ]
    assert lessons.progress()["units"][0] == before | {"practice_sittings": 1}
    assert lessons.rows("SELECT DISTINCT origin FROM attempts WHERE sitting = 2") == [("generated",)]
    assert b"zebra" in lessons.database.read_bytes()
    assert lessons.command("forget", 2).code == 0
    assert b"zebra" not in lessons.database.read_bytes() and lessons.rows("SELECT count(*) FROM scores") == [
        (7,)
    ]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (item("dog", level="B2"), "above the unit's highest"),
        (activity("new-student"), "does not allow reading_set"),
        (activity("greeting") | {"instructions": "Again."}, "repeats"),
        (item("PEN"), "repeats"),
        (item("dog", explanation="Negotiating is hard."), "vocabulary above A1: negotiating (B2)"),
        ("text", "should be an object"),
    ],
)
def test_an_item_outside_the_policy_is_dropped(lessons, server, bad, reason):
    server.answer({"items": [item("pen"), bad]})
    done = practise(lessons, "--count", 2, "--word-list", lessons.file("words.csv", "pen,A1\nnegotiate,B2"))
    assert list(done.results) == ["gen-1"] and reason in done.out["dropped"][0]["reason"]
    assert done.out["vocabulary_check"] == "done" and not done.out["regenerated"]


def test_too_few_valid_items_are_written_once_more(lessons, server):
    server.answer(
        {"items": [item("pen"), item("dog", level="C1"), {}]}, {"items": [item("cat"), item("bus")]}
    )
    done = practise(lessons)
    assert (done.out["source"], done.out["regenerated"], len(done.results)) == ("generated", True, 2)
    assert "C1 is above" in question_of(server.asked()[1])


def test_the_policy_caps_the_count(lessons, server):
    server.answer({"items": [item(f"thing {number}") for number in range(9)]})
    done = practise(lessons, "--count", 50)
    assert len(done.results) == 6 and schema_of(server.asked()[0])["properties"]["items"]["maxItems"] == 6


@pytest.mark.parametrize(("fault", "requests"), [("invalid", 2), ("refused", 1), ("offline", 0)])
def test_the_fallback_replays_the_newest_runs_wrong_answers_first(lessons, server, fault, requests):
    lessons.sit("run", "a1-u01", "--script", SCRIPT, "--offline")
    newest = {"questions": {"answers": [2, 3, 1, 0]}, "first-class": {"answers": [1, None, 0]}}
    lessons.sit("run", "a1-u01", "--script", lessons.script(newest), "--offline")
    before = lessons.progress()["units"][0]["skills"]
    server.fail("chat", refusal(401) if fault == "refused" else None)
    done = practise(lessons, *["--offline"] * (fault == "offline"))
    assert list(done.results) == ["first-class", "questions", "greeting"] and len(server.requests) == requests
    assert (done.out["source"], done.out["regenerated"]) == ("authored", fault == "invalid") and done.out[
        "fallback"
    ]
    assert lessons.progress()["units"][0]["skills"] == before
    assert list(practise(lessons, "--offline").results)[2] == "verb-be"


def test_a_generated_productive_item_is_scored_by_the_units_rubric(lessons, server):
    unit = shipped() | {"practice": {"types": ["guided_speaking"], "max_level": "A1", "max_items": 2}}
    task = {"type": "guided_speaking", "instructions": "Describe a friend."}
    server.answer({"items": [task | {"rubric": "mine"}, task | {"rubric": "speaking"}]})
    script = lessons.script({"gen-1": {"text": "He is tall."}})
    done = lessons.sit("practice", lessons.file("unit.json", unit), "--script", script)
    assert len(done.results["gen-1"]["dimensions"]) == 3 and "rubric" in done.out["dropped"][0]["reason"]


@pytest.mark.parametrize("name", activities.TYPES)
def test_every_type_has_a_schema_for_strict_servers(name):
    def check(node):
        assert set(node) <= {
            "type",
            "description",
            "enum",
            "minItems",
            "maxItems",
            "items",
            *schemas.object_of({}),
        }
        assert node["type"] != "object" or node["required"] == list(node["properties"])
        for child in [*node.get("properties", {}).values(), *filter(None, [node.get("items")])]:
            check(child)

    check(schemas.portable(activities.TYPES[name]))


@pytest.mark.parametrize(
    "text",
    [
        "apple,A1\nlook into,B2\n",
        "\ufeffWord,Level\r\nApple, a1 \r\n\r\nLook  into,B2\r\n,\r\n",
        'sep=;\nMy words;;\nword;level;note\n"apple";"A1";"red, or green"\nlook into;B2;\n',
        "level;word\nA1;apple\nB2;look into",
        "apple\tA1\napple\tC1\nlook into\tB2",
    ],
)
def test_a_word_list_as_spreadsheets_save_it(lessons, text):
    assert word_list.load(lessons.file("words.csv", text)).levels == {"apple": "A1", "look into": "B2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,A1\nb,Z9", "Line 2"),
        ("b,A3\na,A1", "Line 1"),
        ("a,A1\nb", "Line 2"),
        ('a,A1\n"b,A1', "Line 2"),
        ("", "no words"),
    ],
)
def test_a_bad_word_list_names_its_line(lessons, text, message):
    with pytest.raises(VocalError, match=message):
        word_list.load(lessons.file("words.csv", text))


def test_forms_and_phrases_are_looked_up():
    listed = word_list.WordList({"look": "A1", "look into": "B2", "ship": "B1", "new": "C1", "news": "A1"})
    assert listed.above("A1", "Look into the news. We shipped unlisted things.", "en") == {
        "look into": "B2",
        "shipped": "B1",
    }
