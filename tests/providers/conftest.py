import pytest

from support import kokoro_files
from support.elevenlabs_server import ElevenLabsServer


@pytest.fixture(scope="session")
def speaking_elevenlabs(piper, recognizer):
    with ElevenLabsServer(piper, recognizer) as server:
        yield server


@pytest.fixture(scope="session")
def kokoro_folder(tmp_path_factory):
    return kokoro_files.install(tmp_path_factory.mktemp("kokoro"))


@pytest.fixture
def elevenlabs(speaking_elevenlabs, monkeypatch):
    """The loopback ElevenLabs with real speech, and the environment that points at it."""
    speaking_elevenlabs.reset()
    for name, value in speaking_elevenlabs.environment.items():
        monkeypatch.setenv(name, value)
    return speaking_elevenlabs


@pytest.fixture
def openai_server(service, monkeypatch):
    """`vocal serve`, as another machine's OpenAI-compatible server."""
    monkeypatch.setenv("VOCAL_OPENAI_BASE_URL", service.url)
    monkeypatch.setenv("VOCAL_OPENAI_KEY_VARIABLE", "TEAM_KEY")
    monkeypatch.setenv("TEAM_KEY", service.token)
    return service
