import pytest

from support.console_routes import connect


@pytest.fixture
def client():
    return connect()


@pytest.fixture(autouse=True)
def _no_variable_for_voices(monkeypatch):
    """The console would rightly point it out."""
    monkeypatch.delenv("VOCAL_VOICE_MATCH")
