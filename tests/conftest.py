"""Every test gets its own home, data, runtime and working folders. The model and uv caches are shared."""

import functools
import itertools
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import hypothesis
import psutil
import pytest

from vocal import launch, paths
from vocal.errors import VocalError
from vocal.providers import recognizers, registry
from vocal.service import control, record
from vocal.settings import Settings

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60
)
hypothesis.settings.register_profile("fuzz", deadline=None, database=None, max_examples=20_000)
hypothesis.settings.load_profile("seeded")

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("GOMP_SPINCOUNT", "30000")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
if sys.platform == "darwin":
    # Under a Mac's own temporary folder, the path of a session's socket would pass the limit of 104 bytes.
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/tmp")
os.environ.setdefault(
    "UV_CACHE_DIR", str(Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "uv")
)
os.environ["XDG_CACHE_HOME"] = str(paths.cache_dir().parent)
for name in list(os.environ):
    if name.startswith(("VOCAL_", "ELEVEN", "OPENAI_", "ANTHROPIC_", "PULSE_")):
        del os.environ[name]

# Piper's takes vary, and Whisper mishears a few of them. The variable reaches commands and loaded settings,
# and the changed default reaches a Settings that a test makes by hand.
os.environ["VOCAL_LOCAL_REPEATABLE"] = "true"
Settings.__init__ = functools.partialmethod(Settings.__init__, local_repeatable=True)

_DEAF = ("text", "turn", "settings")
"""Folders whose tests use no recogniser, and so wait for no download."""
_user_numbers = itertools.count()


def _folders(base):
    (base / "home").mkdir(parents=True)
    return {
        "HOME": str(base / "home"),
        "VOCAL_DATA_DIR": str(base / "data"),
        "VOCAL_RUNTIME_DIR": str(base / "run"),
    }


@pytest.fixture(scope="session", autouse=True)
def _session_folders(tmp_path_factory):
    """For fixtures that outlive a test."""
    os.environ.update(_folders(tmp_path_factory.mktemp("session")), VOCAL_USE_SERVICE="false")


def _install_parakeet(session):
    if any(test.path.parent.name not in _DEAF for test in session.items):
        registry.transcriber(Settings(local_stt_model="parakeet")).install()


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    """The first download may outlast a test's time limit. If it fails, the fixture below reports that."""
    if not session.config.getoption("collectonly"):
        with suppress(VocalError):
            _install_parakeet(session)


@pytest.fixture(scope="session", autouse=True)
def _parakeet_is_installed(_session_folders, request):
    """Or else tests would begin on Whisper, and change over wherever the download happened to end."""
    _install_parakeet(request.session)


@pytest.fixture(scope="session", autouse=True)
def _models_are_opened_once(_session_folders):
    """Engines that are made in this process share the graphs of the model cache, which keep no state."""
    from vocal.providers import kokoro, piper
    from vocal.providers.parakeet import network

    cache = paths.cache_dir().resolve()

    def once(load):
        kept = functools.cache(load)
        return lambda file, *more: (
            kept(file.resolve(), *more) if file.resolve().is_relative_to(cache) else load(file, *more)
        )

    for module, name in ((network, "opened"), (piper, "session"), (kokoro, "session")):
        setattr(module, name, once(getattr(module, name)))


def _end_downloads(pids, base):
    """Those that a test with an empty cache has begun in the background. Gives whether there were any."""
    found = False
    for pid in pids:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            is_download = f"from {recognizers.__name__} import main" in " ".join(process.cmdline())
            if is_download and Path(process.environ().get("HOME", "/")).is_relative_to(base):
                process.kill()
                found = True
    return found


@pytest.fixture(autouse=True)
def home(_session_folders, tmp_path_factory, monkeypatch):
    """The test's HOME. The service is off unless the test sets VOCAL_USE_SERVICE, and is stopped after it."""
    base, earlier = tmp_path_factory.getbasetemp(), set(psutil.pids())
    folders = _folders(user := base / "users" / str(next(_user_numbers)))
    for name, value in folders.items():
        monkeypatch.setenv(name, value)
    # In the checkout, a turn would index it, and what is heard would depend on the names in it.
    (user / "project").mkdir()
    monkeypatch.chdir(user / "project")
    yield Path(folders["HOME"])
    monkeypatch.setenv("VOCAL_RUNTIME_DIR", folders["VOCAL_RUNTIME_DIR"])
    for name in control.names():
        if found := record.read(name):
            control.stop(found, name)
    assert not _end_downloads(set(psutil.pids()) - earlier, base), "A download was left running."


@pytest.fixture(scope="session")
def piper():
    engine = registry.synthesizer(Settings(local_tts_engine="piper"))
    engine.load()
    return engine


@pytest.fixture(scope="session")
def recognizer():
    """The one that users have by default."""
    engine = registry.transcriber(Settings())
    engine.load()
    return engine


@pytest.fixture(scope="session")
def whisper():
    engine = registry.transcriber(Settings(larger_stt_model="off"))
    engine.load()
    return engine


@pytest.fixture(scope="session")
def parakeet():
    engine = registry.transcriber(Settings(local_stt_model="parakeet"))
    engine.load()
    return engine


@pytest.fixture(scope="session")
def listener(whisper):
    """A support.listener.Listener, for words that a recogniser does not hear the same every time."""
    from support.listener import Listener

    return Listener(whisper.install())


@pytest.fixture(scope="session")
def spoken():
    """`spoken(text)` is a synthetic user saying it: 16 kHz samples, the same on every run."""
    from support.voice import spoken

    return spoken


@pytest.fixture(scope="session")
def speech_dir():
    """Human speech with manifests, which is not part of the repository."""
    folder = paths.SKILL_DIR.parent / "shared/speech"
    if not folder.is_dir():
        pytest.skip("no human speech corpus beside the checkout")
    return folder


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One warm `vocal serve`: `.url` (ending in /v1), `.token`, and `.environment` for commands to use it."""
    from types import SimpleNamespace

    from support.sessions import until
    from vocal.providers.openai import Server

    def is_warm():
        with Server(url.removesuffix("/v1"), token, 1, 60).request("/health") as response:
            return json.load(response)["warm"]

    folders = _folders(tmp_path_factory.mktemp("service"))
    token = os.urandom(12).hex()
    words, variables = launch.command("serve", "--quiet")
    environment = {"VOCAL_RUNTIME_DIR": folders["VOCAL_RUNTIME_DIR"], "VOCAL_USE_SERVICE": "true"}
    variables |= folders | {"VOCAL_TOKEN": token}
    # In a session of its own, as a user's is, Linux gives it a share of the processor beside busy workers.
    with subprocess.Popen(
        words, env=variables, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            url = process.stdout.readline().strip()
            until(is_warm, 240)
            yield SimpleNamespace(url=url, token=token, environment=environment, pid=process.pid)
        finally:
            process.terminate()


@pytest.fixture
def room():
    """A vocal_bench.virtual_room.VirtualRoom. Mark the test `live`."""
    from support.needs import virtual_room

    with virtual_room() as opened:
        yield opened


@pytest.fixture
def live(room, service, monkeypatch):
    """Commands in the room, on the warm service. Any session is ended after the test. Mark it `live`."""
    from support.sessions import Live
    from vocal.hearing.voice import store
    from vocal.hearing.voice.profile import Profile

    for name, value in service.environment.items():
        monkeypatch.setenv(name, value)
    # This user has been told before that vocal learns voices, so the notice comes before no reply.
    store.save("another microphone", Profile())
    yield (commands := Live(room))
    commands.vocal("session", "stop")


@pytest.fixture
def desk(request, tmp_path):
    """A support.desk.Desk. Parametrize it indirectly to give it settings."""
    from support.desk import Desk

    return Desk(tmp_path, **getattr(request, "param", {}))


@pytest.fixture
def warm(service, monkeypatch):
    """Commands use the warm service, and have no audio device. Any session is ended after the test."""
    from support import commands, needs

    for name, value in (service.environment | needs.no_devices()).items():
        monkeypatch.setenv(name, value)
    yield
    commands.vocal("session", "stop")
