import pytest

from support.json_model import JsonModel
from support.lessons import Lessons
from support.llm_server import PROTOCOLS
from vocal.cli import runner


@pytest.fixture
def lessons(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(runner, "exit_with_parent", lambda: None)
    return Lessons(tmp_path, capsys, monkeypatch)


@pytest.fixture(scope="session")
def json_model():
    with JsonModel() as server:
        yield server


@pytest.fixture
def server(json_model, monkeypatch):
    json_model.reset()
    for name, value in json_model.environment().items():
        monkeypatch.setenv(name, value)
    return json_model


@pytest.fixture(params=PROTOCOLS)
def either_server(request, server, monkeypatch):
    for name, value in server.environment(request.param).items():
        monkeypatch.setenv(name, value)
    return server
