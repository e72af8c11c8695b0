"""Which recogniser hears, how the larger one arrives, and the change-over to it."""

import hashlib
import json
import os
import shutil
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from support import needs
from support.commands import vocal
from vocal import settings as all_settings
from vocal.audio import files
from vocal.audio.samples import Audio
from vocal.hearing import changeover
from vocal.providers import background, models, recognizers, registry
from vocal.providers.parakeet.engine import Parakeet
from vocal.service import cache as engine_cache
from vocal.service.control import _until as until
from vocal.service.pool import Pool
from vocal.settings import Settings, preferences

PARAKEET, QUICK = Parakeet.cache_name, "openai/whisper-base.en"
SAID = "Show me the results."
PART = bytes(12 << 20)


class Hub(BaseHTTPRequestHandler):
    """Sends half of the weights and waits, or with `server.is_down` refuses."""

    def do_HEAD(self):
        is_weights = self.path.endswith(".safetensors")
        self.send_response(404 if self.server.is_down else 200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(b"{}").hexdigest()}"')
        self.send_header("Content-Length", 2 * len(PART) if is_weights else 2)
        self.end_headers()
        return is_weights

    def do_GET(self):
        if self.do_HEAD():
            self.server.downloads += 1
            self.wfile.write(PART)
            self.server.is_over.wait()
        else:
            self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


@pytest.fixture
def new_user(whisper, piper, tmp_path, monkeypatch):
    """A cache that has no Parakeet, until `arrive` is called."""
    shared = {name: models.folder(name) for name in (PARAKEET, whisper.cache_name, f"piper/{piper.model_id}")}
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    models.folder(PARAKEET).parent.mkdir(parents=True)
    for name in shared.keys() - {PARAKEET}:
        models.folder(name).symlink_to(shared[name])
    monkeypatch.setattr(changeover, "LOOK_S", 0.05)
    monkeypatch.setattr(engine_cache, "UNUSED_S", 0.05)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.is_down, hub.downloads, hub.is_over = False, 0, threading.Event()
        threading.Thread(target=hub.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        yield SimpleNamespace(hub=hub, arrive=lambda: models.folder(PARAKEET).symlink_to(shared[PARAKEET]))
        background.stop(PARAKEET)
        hub.is_over.set()
        hub.shutdown()


@pytest.mark.parametrize(
    ("saved", "hears"),
    [
        ({}, "parakeet"),
        ({"largerSttModel": "auto"}, "parakeet"),
        ({"language": "de"}, "parakeet"),
        ({"language": "ja"}, "openai/whisper-base"),
        ({"language": "auto"}, "openai/whisper-base"),
        ({"language": "auto", "largerSttModel": "parakeet"}, "parakeet"),
        ({"language": "ja", "largerSttModel": "parakeet"}, "openai/whisper-base"),
        ({"largerSttModel": "off"}, QUICK),
        ({"localSttModel": "tiny"}, "openai/whisper-tiny"),
        ({"localSttModel": "tiny", "largerSttModel": "auto"}, "openai/whisper-tiny"),
        ({"localSttModel": "tiny", "largerSttModel": "parakeet"}, "parakeet"),
        ({"localSttModel": "tiny", "largerSttModel": "base.en"}, QUICK),
        ({"localSttModel": "tiny", "largerSttModel": "base.en", "language": "de"}, "openai/whisper-tiny"),
        ({"localSttModel": "parakeet", "largerSttModel": "off"}, "parakeet"),
    ],
)
def test_who_hears(whisper, saved, hears):
    preferences.save(saved)
    assert registry.transcriber(all_settings.load()).model_id == hears


def test_a_model_that_a_command_names_is_never_displaced():
    chosen = registry.with_options("stt", Settings(larger_stt_model="parakeet"), model="tiny")
    assert registry.transcriber(chosen).model_id == "openai/whisper-tiny"


def test_the_first_command_waits_for_no_large_download_which_goes_on_after_it(new_user, spoken, tmp_path):
    files.write(path := tmp_path / "a.wav", [Audio(spoken(SAID), 16_000)])
    first, second = vocal("transcribe", path), vocal("converse", "--input", path)
    assert first.stdout.strip() == SAID and SAID in second.stdout
    assert "2.5 gigabytes" in first.stderr and "gigabytes" not in second.stderr

    assert until(lambda: 0.3 < (background.read(PARAKEET).share or 0) <= 0.5, 60)
    (model,) = json.loads(vocal("models", "status", "parakeet", "--json").stdout)
    assert model["state"] == "incomplete" and model["progress"].startswith("downloading, 4")
    assert (
        "parakeet takes over when it is ready (downloading, 4"
        in vocal("doctor", env=needs.no_devices()).stdout
    )
    assert vocal("models", "remove", "parakeet").returncode == 0
    assert not background.is_running(PARAKEET) and not models.partial(PARAKEET).exists()
    assert new_user.hub.downloads == 1


def test_a_failure_is_told_once_and_tried_again_later(new_user, monkeypatch):
    new_user.hub.is_down, told = True, []

    def attempts_after_a_turn():
        recognizers.fetch(Settings(), told.append)
        background.wait(PARAKEET)
        return background.read(PARAKEET).attempts

    assert [attempts_after_a_turn() for _ in range(3)] == [1, 1, 1]
    assert "again in 5 min. Hugging Face does not offer" in recognizers.outlook(Settings())
    monkeypatch.setattr(background, "FIRST_RETRY_S", 0)
    assert [attempts_after_a_turn() for _ in range(2)] == [2, 3]
    assert len(told) == 2 and "2.5 gigabytes" in told[0] and "did not download" in told[1]


@pytest.mark.parametrize("lack", ["4 GB of memory", "4.5 GB free", "HF_HUB_OFFLINE"])
def test_a_machine_that_cannot_have_it_downloads_nothing(new_user, monkeypatch, lack):
    if "memory" in lack:
        monkeypatch.setattr(os, "sysconf", lambda name: 40_000)
    elif "free" in lack:
        monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=3e9))
    else:
        monkeypatch.setenv(lack, "1")
    recognizers.fetch(Settings(), pytest.fail)
    recognizers.wait(Settings())
    assert not background.is_running(PARAKEET) and lack in recognizers.outlook(Settings())
    assert registry.transcriber(recognizers.eventual(Settings())).model_id == QUICK


def test_installing_for_offline_use_fetches_parakeet(new_user):
    new_user.hub.is_down = True
    failed = vocal("models", "install")
    assert failed.returncode == 4 and "nvidia/parakeet" in failed.stderr


@pytest.mark.parametrize(
    "words",
    [
        "day --corpus . --turns 1",
        "who --corpus . --only phrases",
        "turn --corpus . --only talk --clips 1",
        "soak --minutes 1",
        "chat --corpus talk --turns 0 --clients 1",
        "stt --corpus words",
        "tts --corpus words",
        "vocabulary --commands --sentences 1",
    ],
    ids=lambda words: words.split()[0],
)
def test_no_benchmark_measures_the_model_that_only_stands_in(new_user, speech_dir, monkeypatch, words):
    new_user.hub.is_down = True
    monkeypatch.chdir(speech_dir)
    failed = vocal("bench", *words.split())
    assert failed.returncode == 4 and "parakeet did not download" in failed.stderr
    assert "vocal models install parakeet" in failed.stderr and not failed.stdout


def test_waiting_for_the_larger_model_lasts_until_it_hears(new_user):
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(recognizers.wait, Settings())
        try:
            assert until(lambda: new_user.hub.downloads, 60) and not waiting.done()
            new_user.arrive()
        finally:
            background.stop(PARAKEET)
        waiting.result()
    assert registry.transcriber(Settings()).model_id == "parakeet"


@pytest.mark.parametrize(
    "chosen", [{"larger_stt_model": "off"}, {"local_stt_model": "tiny"}, {"stt_provider": "openai"}]
)
def test_a_user_who_chose_otherwise_downloads_nothing(new_user, chosen):
    recognizers.fetch(Settings(**chosen), pytest.fail)
    recognizers.wait(Settings(**chosen))
    assert not background.is_running(PARAKEET)


def test_a_slow_machine_keeps_whisper_unless_the_user_insists(new_user):
    new_user.arrive()
    background.write(PARAKEET, background.Record(is_too_slow=True))
    recognizers.fetch(Settings(), pytest.fail)
    assert registry.transcriber(Settings()).model_id == QUICK
    assert "too slow" in recognizers.outlook(Settings())
    assert registry.transcriber(Settings(larger_stt_model="parakeet")).model_id == "parakeet"


def test_the_change_falls_between_utterances_and_frees_whisper(new_user, spoken):
    engines = engine_cache.EngineCache(transcribers=2)
    of_session = engines.transcriber(Settings(use_service=False))
    under_way = changeover.now(of_session)
    new_user.arrive()
    assert until(lambda: changeover.now(of_session) is not under_way, 120)
    assert changeover.now(of_session).model_id == "parakeet" and changeover.now(of_session)._ear
    assert under_way.model_id == QUICK and under_way.transcribe(spoken(SAID)).text == SAID
    model = weakref.ref(under_way._loaded)
    under_way = None
    assert until(lambda: engines.model_ids() == ["parakeet"] and not model(), 30)
    assert engines.transcriber(Settings(use_service=False)).model_id == "parakeet"
    engines.changeover.close()


def test_the_service_changes_over_by_itself_and_no_request_starts_a_download(new_user):
    pool = Pool()
    assert pool.transcriber("whisper-1", None).model_id == QUICK and "parakeet" not in pool.models()
    new_user.arrive()
    assert until(lambda: pool._changing.model_id == "parakeet" and pool.loaded() == ["parakeet"], 120)
    assert until(lambda: pool.transcriber("whisper-1", None).model_id == "parakeet", 30)
    assert pool.transcriber(QUICK, "en").model_id == QUICK
    assert not background.read(PARAKEET).attempts
    pool.changeover.close()


def test_the_service_frees_whisper_when_a_session_has_changed_over(new_user):
    pool = Pool()
    pool.transcriber(QUICK, "en")
    new_user.arrive()
    pool.transcriber("parakeet", "en")
    assert until(lambda: pool.loaded() == ["parakeet"], 30)


def test_with_parakeet_there_whisper_is_never_fetched(new_user, whisper, spoken, tmp_path):
    new_user.arrive()
    new_user.hub.is_down = True
    models.folder(whisper.cache_name).unlink()
    files.write(path := tmp_path / "a.wav", [Audio(spoken(SAID), 16_000)])
    assert SAID in vocal("converse", "--input", path).stdout
    assert not models.partial(whisper.cache_name).exists()
