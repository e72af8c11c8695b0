import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from support.json_model import JsonModel, system_of
from support.llm_server import PROTOCOLS, refusal
from support.loopback import STALL
from vocal import paths, settings
from vocal.cli import runner
from vocal.errors import RemoteError, UsageError, VocalError
from vocal.providers.llm import Message, Model, schemas
from vocal.providers.llm.structured import ContentError, Question, Structured, UnusableError


class Facts(BaseModel):
    capital_city_name: str
    cat_leg_count: int


def read(answer):
    if (facts := Facts.model_validate(answer)).cat_leg_count != 4:
        raise ContentError("count again")
    return facts.capital_city_name


QUESTION = Question("facts", schemas.portable(Facts), "Be exact.", "Well?", read, limit_chars=500)


@pytest.fixture(scope="module")
def model_server():
    with JsonModel() as server:
        yield server


@pytest.fixture(params=PROTOCOLS)
def server(request, model_server, monkeypatch):
    model_server.reset()
    model_server.offered = [1, 2, 3, 4] if request.param == "openai_chat" else [1, 2, 4]
    for name, value in model_server.environment(request.param).items():
        monkeypatch.setenv(name, value)
    return model_server


def structured():
    return Structured(Model(settings.load()))


def probe(*arguments):
    args = runner.parser_for("vocal.cli.llm.probe", profile=None).parse_args(arguments)
    args.run(args)


@pytest.mark.parametrize("first", [1, 2, 3, 4])
def test_probe_judges_by_the_answer_and_calls_start_at_its_level(server, first, capsys):
    server.honours = set(range(first, 5))
    expected = min(level for level in server.offered if level >= first)
    probe("--json", "--structured")
    assert json.loads(capsys.readouterr().out)["structured_level"] == expected
    assert server.levels() == server.offered
    assert not any(
        "cat_leg_count" in json.dumps(body["messages"]) + system_of(body) for body in server.asked()[:2]
    )
    server.requests.clear()
    assert structured().ask(QUESTION) == "Paris"
    assert server.levels() == [expected]


def test_json_in_a_code_fence_is_not_a_native_schema(server, capsys):
    server.answer('```json\n{"capital_city_name": "Paris", "cat_leg_count": 4}\n```')
    probe()
    assert "structured output: level 2, forced tool call" in capsys.readouterr().out


def test_a_provider_with_no_level_passes_probe_but_not_probe_structured(server, capsys):
    server.honours, server.refuses = set(), {2}
    server.fail("chat", None, refusal(503), refusal(503))
    probe()
    assert "no level works" in capsys.readouterr().out
    with pytest.raises(VocalError, match="no structured output") as caught:
        probe("--structured")
    assert caught.value.exit_code == 1


def test_the_level_belongs_to_one_model_and_a_damaged_record_is_passed_over(server, monkeypatch):
    server.honours = {4}
    probe()
    server.reset()
    monkeypatch.setenv("VOCAL_LLM_MODEL", "another")
    structured().ask(QUESTION)
    (paths.data_dir() / "llm-levels.json").write_text('{"version": 1, "levels": [')
    structured().ask(QUESTION)
    assert server.levels() == [1, 1]


def test_a_call_steps_down_past_refusal_and_silence_and_stays_there(server):
    server.refuses, server.honours = {1}, {4}
    model = structured()
    assert [model.ask(QUESTION), model.ask(QUESTION)] == ["Paris", "Paris"]
    assert server.levels() == [*server.offered, 4]


def test_a_forced_level_is_the_only_one_and_gets_one_repair(server, monkeypatch):
    probe()
    server.requests.clear()
    monkeypatch.setenv("VOCAL_LLM_FORCE_LEVEL", "4")
    server.answer({"capital_city_name": "Paris"}, None, "No.", "Never.")
    assert structured().ask(QUESTION) == "Paris"
    assert "cat_leg_count: Field required" in server.histories()[-1][-1][1]
    with pytest.raises(UnusableError, match="no complete JSON"):
        structured().ask(QUESTION)
    assert server.levels() == [4, 4, 4, 4]
    monkeypatch.setenv("VOCAL_LLM_FORCE_LEVEL", "3")
    if 3 not in server.offered:
        with pytest.raises(UsageError, match="no JSON mode"):
            structured()


def test_wrong_content_is_repaired_at_the_same_level(server):
    server.answer(*[{"capital_city_name": "Paris", "cat_leg_count": 3}] * 2)
    with pytest.raises(UnusableError, match="count again"):
        structured().ask(QUESTION)
    assert server.levels() == [1, 1]


def test_a_refused_key_is_not_taken_for_a_missing_level(server):
    server.fail("chat", refusal(401))
    with pytest.raises(RemoteError, match="refused the key"):
        structured().ask(QUESTION)
    assert server.levels() == [1]


def test_an_endless_answer_is_cut_off(server):
    server.answer(('{"capital_city_name": "' + "la " * 200, STALL))
    assert structured().ask(QUESTION) == "Paris"
    assert server.hung_up.wait(10)


def test_a_reply_to_a_person_goes_first(server):
    model, release = structured(), threading.Event()
    server.answer(("{", STALL))
    server.say("Hello", release)
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(model.ask, QUESTION)
        while not server.asked():
            assert not release.wait(0.01)
        reply = iter(model.model.reply("", [Message("user", "Hi")]))
        assert next(reply) == "Hello" and server.hung_up.wait(10)
        with pytest.raises(TimeoutError):
            work.result(0.5)
        release.set()
        assert work.result(10) == "Paris"
    assert server.levels() == [1, 1]


@pytest.mark.parametrize(
    "text", ['{"a": 1}', 'So {this}: ```json\n{"a": 1}\n``` Done {}.', '<think>{"a": 2}</think>{"a": 1}']
)
def test_json_is_found_in_what_surrounds_it(text):
    assert schemas.json_in(text) == {"a": 1}


@pytest.mark.parametrize("text", ["", "[1]", '{"all": [{"a": 1}, ', '{"a":' * 5000], ids=len)
def test_a_part_of_broken_json_is_not_an_answer(text):
    with pytest.raises(ValueError, match="no complete JSON"):
        schemas.json_in(text)
