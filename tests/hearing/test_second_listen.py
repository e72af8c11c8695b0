import threading
import time

import pytest

from support.voice import script
from vocal.errors import UnavailableError
from vocal.hearing import larger, second_listen
from vocal.hearing.second_listen import SecondListen, rival
from vocal.providers.whisper.base import Whisper
from vocal.settings import Settings

SAID = "Please run the tests again and show me the results."
MISHEARD = "Please ruin the texts again and show me the results."


@pytest.fixture(autouse=True)
def _idle(monkeypatch):
    monkeypatch.setattr(second_listen, "is_busy", lambda: False)
    monkeypatch.setattr(second_listen, "LIMIT_S", 120.0)


def prepared(settings, tell=pytest.fail):
    (second := SecondListen(settings, tell)).prepare()
    for thread in threading.enumerate():
        if thread.name == "larger":
            thread.join()
    return second


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Um, run the tests", "Run the tests."),
        ("It's a light-roast, two cups", "It is a light roast. 2 cups."),
        ("Don't set up the file name", "Do not setup a filename."),
    ],
)
def test_punctuation_and_filler_are_no_difference(first, second):
    assert rival(first, second) is None


def test_a_lost_not_is_a_difference():
    assert rival("um do delete it", "Do not delete it.") == "Do delete it."


def test_it_speaks_up_only_for_words_that_were_wrong(whisper, monkeypatch):
    second, samples = prepared(Settings(larger_stt_model="base.en")), script(0.3, SAID)
    assert second.listen(samples, MISHEARD) == SAID
    assert second.listen(samples, SAID.lower().rstrip(".")) is None
    assert second.listen(samples, MISHEARD, (), lambda: True) is None
    with monkeypatch.context() as patch:
        patch.setattr(second_listen, "is_busy", lambda: True)
        assert second.listen(samples, MISHEARD) is None
    second.close()
    assert second.listen(samples, MISHEARD) is None


def test_a_slow_machine_downloads_nothing(monkeypatch):
    monkeypatch.setattr(Whisper, "time_sentence_s", lambda _: 2.0)
    monkeypatch.setattr(SecondListen, "_fetched", lambda *_: pytest.fail("It downloaded."))
    assert not prepared(Settings()).is_ready


def test_no_turn_waits_for_the_download_and_the_user_hears_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr("vocal.paths.cache_dir", lambda: tmp_path)
    monkeypatch.setattr(Whisper, "time_sentence_s", lambda _: 0.1)
    monkeypatch.setattr(second_listen.launch, "command", lambda *_: (["sleep", "600"], None))
    second = SecondListen(Settings(), (told := []).append)
    while not told:
        assert second.listen(script(0.3, SAID), MISHEARD) is None
        time.sleep(0.05)
    second.close()
    assert len(told) == 1 and "970 megabytes" in told[0]


@pytest.mark.parametrize(
    "chosen", [{"stt_provider": "openai"}, {"local_stt_model": "tiny"}, {"larger_stt_model": "off"}]
)
def test_the_users_own_choice_stands(chosen):
    assert larger.model(Settings(**chosen)) is None


def test_recordings_get_the_larger_model_or_offline_the_quick_one(monkeypatch, caplog):
    def offline(_):
        raise UnavailableError("Could not download it.", "Check the network.")

    monkeypatch.setattr(Whisper, "install", lambda _: None)
    assert larger.for_recordings(Settings(language="de")).model_id == "openai/whisper-small"
    monkeypatch.setattr(Whisper, "install", offline)
    assert larger.for_recordings(Settings()).model_id == "openai/whisper-base.en"
    assert "more mistakes" in caplog.text
