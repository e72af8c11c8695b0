import json
import os
import subprocess
import sys

import pytest

from support import commands
from support.json_model import level_of, question_of
from support.lessons import SCRIPT, activity
from support.llm_server import PROTOCOLS, USUAL_REPLY, refusal
from support.loopback import STALL
from vocal import paths

FOUND = {
    "corrections": [
        {"original": "I has", "corrected": "I have", "explanation": "Use have with I."},
        {"original": "never said", "corrected": "invented", "explanation": "No."},
        {"original": "cat", "corrected": "Cat.", "explanation": "Nothing changes."},
    ]
}


def chat(lessons, text, *arguments):
    script = lessons.file("script.txt", text)
    return lessons.command("--text", "--script", script, *arguments, module="vocal.cli.llm.chat")


def test_a_units_roleplay_is_a_scenario_and_nothing_is_stored(lessons, server):
    done = chat(lessons, "I am Lu.", "--scenario", "a1-u01", "--activity", "first-day")
    assert done.printed.startswith("Assistant: Hello! I am Sam.") and len(server.requests) == 1
    assert activity("first-day")["partner"] in server.system() and not paths.data_dir().exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--scenario", "a1-u01", "--activity", "greeting"), "Give --activity first-day"),
        (("--scenario", "rubber-duck", "--activity", "x"), "roleplay of a unit"),
        (("--scenario", "absent.json"), "There is no unit"),
        (("--db", "x"), "Add --analysis"),
    ],
)
def test_flags_that_make_no_sense(lessons, server, arguments, message):
    assert message in chat(lessons, "Hi", *arguments).errors and not server.requests


def test_analysis_stores_the_chat_and_prints_only_real_corrections(lessons, either_server):
    either_server.answer(FOUND, FOUND)  # On a slow machine the second turn may cut the first request short.
    done = chat(lessons, "I has a cat.\nIt is black.", "--analysis")
    assert done.printed.partition("Corrections")[2].count("->") == 1
    assert 'Turn 1: "I has" -> "I have"' in done.printed
    assert lessons.rows("SELECT text FROM messages") == [
        ("I has a cat.",),
        (USUAL_REPLY,),
        ("It is black.",),
        (USUAL_REPLY,),
    ]
    assert json.loads(question_of(either_server.asked()[-1])) == {
        "partner": USUAL_REPLY,
        "learner": "It is black.",
    }
    assert "Use have with I." in lessons.command("show", 1).printed


def test_a_failed_analysis_leaves_the_chat_whole_and_is_made_later(lessons, server):
    server.fail("chat", None, refusal(401))
    done = chat(lessons, "I has a cat.", "--analysis")
    assert done.code == 0 and "not analysed: 1" in done.printed
    server.answer(FOUND)
    assert '"I have"' in lessons.command("score-pending").printed


def test_a_stalled_analysis_gives_way_to_the_next_reply(lessons, server):
    server.answer((STALL,), FOUND)
    words, pipe = commands.words("vocal_cli", "chat", "--text", "--analysis"), subprocess.PIPE
    with subprocess.Popen(words, env=os.environ, stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:
        process.stdin.write("I has a cat.\n")
        while not server.asked():
            assert process.poll() is None and not server.hung_up.wait(0.02)
        printed, _ = process.communicate("It is black.\n", timeout=60)
    assert server.hung_up.is_set() and [level_of(body) for body in server.seen("chat")] == [
        None,
        1,
        None,
        1,
        1,
    ]
    assert printed.count(USUAL_REPLY) == 2 and '"I have"' in printed


def test_neither_a_turn_nor_a_plain_chat_loads_the_tutor():
    code = "import sys, vocal.cli.main, vocal.cli.talk.converse, vocal.cli.llm.chat; print(*sys.modules)"
    variables = os.environ | {"PYTHONPATH": str(paths.PACKAGE_DIR.parent)}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert "tutor" not in loaded and "pydantic" not in loaded


@pytest.mark.skipif("REAL_MODEL_URL" not in os.environ, reason="opt-in: see references/lessons.md")
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_with_a_real_model(lessons, protocol, monkeypatch):
    """A small model may fail to quote. Then its answer has to stay queued, and no score may be stored."""
    monkeypatch.setenv("VOCAL_LLM_BASE_URL", os.environ["REAL_MODEL_URL"])
    monkeypatch.setenv("VOCAL_LLM_PROTOCOL", protocol)
    monkeypatch.setenv("VOCAL_LLM_MODEL", "local")
    assert lessons.command("--structured", module="vocal.cli.llm.probe").code == 0
    result = lessons.sit("run", lessons.unit_of("about-you"), "--script", SCRIPT).results["about-you"]
    assert len(result["dimensions"]) == 3 or "could not be used" in result["reason"]
