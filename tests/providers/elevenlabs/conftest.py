import pytest

from support.elevenlabs_server import ElevenLabsServer
from support.quick_engines import Hummer, Stopwatch
from vocal.providers import remote


@pytest.fixture(scope="session")
def quick_elevenlabs():
    with ElevenLabsServer(Hummer(), Stopwatch()) as server:
        yield server


@pytest.fixture
def server(quick_elevenlabs, monkeypatch):
    quick_elevenlabs.reset()
    for name, value in quick_elevenlabs.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(remote, "FIRST_RETRY_WAIT_S", 0.001)
    return quick_elevenlabs
