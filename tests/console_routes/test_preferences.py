"""Saving and resetting through the console's routes, and the commands that it offers."""

import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

import pytest

from vocal import paths, settings
from vocal.cli import runner
from vocal.settings import preferences
from vocal.settings.model import as_keys
from vocal.vocabulary import learnt


def stored(text):
    preferences.path().parent.mkdir(exist_ok=True)
    preferences.path().write_text(text)


def parted(line):
    """Its variables, and its words."""
    words = shlex.split(line)
    given = list(takewhile(lambda word: word.startswith("VOCAL_"), words))
    return dict(word.split("=", 1) for word in given), words[len(given) :]


def test_a_save_reaches_the_commands_and_a_reset_keeps_other_keys(client):
    stored('{"mine": 1, "llmModel": "m"}')
    answer = client.post("/api/preferences", json={"localRate": 240, "vocabulary": ["Zod"]}).json()
    assert answer["preferences"]["localRate"] == settings.load().local_rate == 240
    assert client.delete("/api/preferences").json()["preferences"] == answer["defaults"]
    assert preferences.read() == {"mine": 1, "llmModel": "m", "formatVersion": 1}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"pace": "quick", "localRate": 361}', "localRate"),
        ('{"localRate": NaN}', "localRate"),
        ('{"ttsProvider": "nobody"}', "nobody"),
        ('{"elevenlabsBaseUrl": "http://127.0.0.1:1"}', "can't set"),
        ('{"sampleText": "\\ud800"}', "surrogate"),
        pytest.param('{"sampleText": "%s"}' % ("a" * 5001), "too long", id="long sample"),
        ('{"pronunciations": {"TTL": "  "}}', "TTL is blank"),
        ("[1]", "JSON"),
        ("{", "JSON"),
    ],
)
def test_a_bad_save_changes_nothing(client, body, cause):
    response = client.post("/api/preferences", content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"] and response.json()["fix"]
    assert not preferences.path().exists()


def test_of_two_tabs_that_save_at_once_one_is_told(client):
    revision = client.get("/api/preferences").json()["revision"]
    with ThreadPoolExecutor() as pool:
        bodies = [{"localRate": rate, "revision": revision} for rate in (100, 200)]
        answers = list(pool.map(lambda body: client.post("/api/preferences", json=body), bodies))
    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200, 409]
    assert settings.load().local_rate == bodies[statuses.index(200)]["localRate"]


def test_a_damaged_file_is_named_and_never_overwritten(client):
    stored('{"pace": ')
    for method in ("GET", "POST", "DELETE"):
        assert "preferences.json is damaged" in client.request(method, "/api/preferences").json()["error"]
    assert preferences.path().read_text() == '{"pace": '


def test_a_stronger_variable_is_pointed_out(client, monkeypatch):
    monkeypatch.setenv("VOCAL_PACE", "patient")
    assert client.post("/api/preferences", json={"pace": "quick"}).json()["overridden"] == {
        "pace": "VOCAL_PACE"
    }


def test_servers_and_keys_get_no_control_and_other_settings_get_one_of_their_kind(client):
    controls = client.get("/api/preferences").json()["controls"]
    assert not [key for key in controls if re.search("Url|KeyVariable|allowHttp|shareRepo|llm", key)]
    kinds = {key: controls[key]["kind"] for key in ("agentName", "sessionIdle", "workingSound", "pace")}
    assert list(kinds.values()) == ["text", "duration", "switch", "choice"]
    assert controls["pace"]["choices"] == ["quick", "normal", "patient"]


def test_the_command_line_gives_the_same_settings(client):
    text = '-it\'s $HOME; `true` "x"\nnext'
    changes = {
        "sampleText": text,
        "localRate": 200,
        "vocabulary": ["a b", "c"],
        "endWord": "-over",
        "cues": False,
        "agentName": "Robin",
    }
    lines = client.post("/api/commands", json={"settings": changes}).json()
    variables, (name, command, *flags) = parted(lines["turn"])
    args = runner.parser_for("vocal.cli.talk.converse").parse_args(flags)
    own = {name: value for name, value in os.environ.items() if name.startswith("VOCAL_")}
    assert "VOCAL_DATA_DIR" in own
    assert variables == own | {
        "VOCAL_CUES": "False",
        "VOCAL_AGENT_NAME": "Robin",
        "VOCAL_VOCABULARY": "a b,c",
    }
    assert (name, command) == (str(paths.SKILL_DIR / "bin/vocal"), "converse")
    assert (args.say, args.rate, args.end_word) == (text, 200, "-over")
    variables, (_, command, *flags) = parted(lines["speak"])
    assert (variables, command) == (own | {"VOCAL_LOCAL_RATE": "200"}, "say")
    assert runner.parser_for("vocal.cli.talk.say").parse_args(flags).text == [text]


def test_the_sessions_line_saves_the_changes_and_pins_none(client):
    stored('{"localVoice": "john", "endWord": "over"}')
    changes = {"sampleText": "[aside] it's $HOME", "endWord": None, "cues": False, "localRate": 200}
    changes |= {"vocabulary": ["[a", "c"], "pronunciations": {"Zod": "z"}, "trailingSilence": 1.5}
    line = client.post("/api/commands", json={"settings": changes}).json()["session"]
    saving, starting = map(parted, line.split(" && "))
    assert starting[1][1:] == ["session", "start"]
    assert all(os.environ[name] == value for name, value in (saving[0] | starting[0]).items())
    args = runner.parser_for("vocal.cli.setup.settings", profile=None).parse_args(saving[1][2:])
    args.run(args)
    in_force = as_keys(settings.load())
    assert {key: in_force[key] for key in [*changes, "localVoice"]} == changes | {"localVoice": "john"}
    assert " && " not in client.post("/api/commands").json()["session"]


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("Stop", "stop"),
        ("hold on", "stop"),
        ("Yes", "answer"),
        ("No", "answer"),
        ("Mute", "command"),
        ("Wow", "sound"),
    ],
)
def test_a_name_that_means_something_else_is_warned_of(client, name, meaning):
    (warning,) = client.post("/api/preferences", json={"agentName": name}).json()["warnings"]
    assert meaning in warning.partition("is also")[2]


@pytest.mark.parametrize("name", ["Claude", "Jarvis", "Computer", "Hey Robin", "राम"])
def test_an_ordinary_name_is_not(client, name):
    assert client.post("/api/preferences", json={"agentName": name}).json()["warnings"] == []


def test_only_a_word_that_the_console_forgot_can_be_put_back(client):
    answer = client.post("/api/learnt/restore", json={"project": "", "term": "Invented"})
    assert answer.status_code == 400 and not learnt.path().exists()


def test_a_damaged_list_of_learnt_words_leaves_the_page_working(client):
    stored("{}")
    learnt.path().write_text('{"version": 1, "proj')
    assert "vocabulary.json is damaged" in client.get("/api/state").json()["learnt"]["problem"]["message"]
