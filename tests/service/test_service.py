"""The service's life, and what a command does when the service lets it down."""

import dataclasses
import json
import os
import signal
import socket
import stat
import subprocess
import time
import weakref

import psutil
import pytest

from support.commands import vocal
from vocal import launch
from vocal.providers import registry, remote
from vocal.service import caller, client, control, record
from vocal.settings import Settings

SENTENCE = "Show me the results."


def rewrite(**changes):
    record.path().write_text(json.dumps(json.loads(record.path().read_text()) | changes))


def test_up_status_logs_down():
    assert vocal("up", "--dry-run").stdout == "Would start the service.\n" and not record.is_running()
    assert vocal("up").stdout.startswith("Running at http://127.0.0.1:")
    status = json.loads(vocal("status", "--json").stdout)
    assert status["warm"] and "parakeet" in status["models"]
    assert stat.S_IMODE(record.path().stat().st_mode) == 0o600
    assert not any("portaudio" in mapped.path for mapped in psutil.Process(status["pid"]).memory_maps())
    assert vocal("restart", "--dry-run").stdout.splitlines()[1] == "Would start the service."
    logs = vocal("logs").stdout
    assert "is serving" in logs and record.read().token not in logs + json.dumps(status)
    assert vocal("down").stdout == f"Stopped the service (pid {status['pid']}).\n"
    assert not record.is_running() and not record.path().exists()


def test_it_exits_when_idle(monkeypatch):
    monkeypatch.setenv("VOCAL_SERVICE_IDLE", "1")
    control.start(control.command(Settings()))
    assert control._until(lambda: not record.is_running(), 60)


def test_whispers_doubts_come_through_the_service(spoken):
    clear = spoken(SENTENCE)
    backwards = clear[::-1].copy()
    heard = [client.transcriber(Settings()).transcribe(samples) for samples in (clear, backwards)]
    assert record.is_running()
    assert 1 > heard[0].last_word_confidence > 0.5 and 1 > heard[0].confidence > 0.65 > heard[1].confidence


def test_the_preference_turns_it_off(spoken):
    assert client.transcriber(Settings(use_service=False)).transcribe(spoken(SENTENCE)).text == SENTENCE
    assert not record.is_running()


def test_a_stale_record_with_a_reused_pid_signals_nobody(spoken):
    with subprocess.Popen(["sleep", "60"]) as other:
        stale = record.Record("http://127.0.0.1:1", "t", other.pid, time.time(), "0.0.1", "", True)
        record.path().write_text(json.dumps(dataclasses.asdict(stale)))
        assert vocal("down").stdout == "Not running.\n"
        assert client.transcriber(Settings()).transcribe(spoken(SENTENCE)).text == SENTENCE
        assert other.poll() is None and record.read().pid != other.pid
        other.kill()


def test_an_older_version_is_replaced():
    old = control.start(control.command(Settings()))
    rewrite(build="0.0.1")
    assert sum(audio.duration_s for audio in client.synthesizer(Settings()).stream(SENTENCE)) > 0.5
    assert record.read().pid != old.pid


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "hung"])
def test_a_service_that_fails_in_mid_turn_loses_nothing(spoken, monkeypatch, fault):
    monkeypatch.setattr(client, "TIMEOUT_S", 1)
    transcriber = client.transcriber(Settings())
    transcriber.load()
    failed = record.read()
    os.kill(failed.pid, fault)
    assert transcriber.transcribe(spoken(SENTENCE)).text == SENTENCE
    assert record.read() != failed


def test_a_service_that_is_only_slow_is_waited_for(spoken, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_S", 0.2)
    transcriber = client.transcriber(Settings())
    transcriber.load()
    assert transcriber.transcribe(spoken(SENTENCE)).text == SENTENCE
    assert not transcriber._is_loaded_here and record.is_running()


def test_an_answer_that_comes_while_the_service_is_looked_at_is_taken():
    ours, theirs = socket.socketpair()

    def answers_and_rests():
        theirs.send(b"HTTP")
        return False

    with ours, theirs:
        remote._await_answer(ours, 0, answers_and_rests)
        assert ours.recv(4) == b"HTTP"
        with pytest.raises(TimeoutError):
            remote._await_answer(ours, 0, lambda: False)


@pytest.mark.parametrize("use_service", [False, True], ids=["here", "served"])
def test_takes_are_identical_only_when_repeatable(monkeypatch, use_service):
    """The command's setting counts, whatever the service was started with."""
    monkeypatch.delenv("VOCAL_LOCAL_REPEATABLE")

    def takes(repeatable):
        voice = client.synthesizer(Settings(use_service=use_service, local_repeatable=repeatable))
        return {b"".join(audio.samples.tobytes() for audio in voice.stream(SENTENCE)) for _ in range(3)}

    assert (len(takes(True)), len(takes(False))) == (1, 3)
    assert record.is_running() == use_service


@pytest.mark.parametrize("kind", ["synthesizer", "transcriber"])
def test_a_client_goes_back_to_the_service_and_drops_its_own_engine(spoken, monkeypatch, kind):
    monkeypatch.setattr(client, "TIMEOUT_S", 1)
    monkeypatch.setattr(caller, "FIRST_RETRY_S", 0)
    build, built = getattr(registry, kind), []

    def watched(settings):
        built.append(weakref.ref(engine := build(settings)))
        return engine

    def use():
        if kind == "transcriber":
            assert engine.transcribe(spoken(SENTENCE)).text == SENTENCE
        else:
            assert sum(audio.duration_s for audio in engine.stream(SENTENCE)) > 0.5

    monkeypatch.setattr(registry, kind, watched)
    engine = getattr(client, kind)(Settings(local_tts_engine="piper"))
    engine.load()
    hung, own = record.read(), built[-1]
    os.kill(hung.pid, signal.SIGSTOP)
    use()
    assert own() and not record.is_running()
    # The short limit was for the hung service. A busy machine must not make the new one look hung.
    engine._caller._timeout_s = 60
    assert control._until(lambda: use() or own() is None, 120, 0.5)
    assert record.read().pid != hung.pid


def test_a_client_that_outlives_an_update_does_not_keep_replacing_the_service(monkeypatch):
    monkeypatch.setattr(launch, "build", lambda: "0.0.1")
    stale = caller.Caller(lambda: control.command(Settings()), timeout_s=1)
    assert stale.connect() is None
    newer = record.read()
    assert stale.connect() is None and newer and record.read() == newer
