"""The commands themselves, with real sounddevice streams in a private PulseAudio."""

import os
import pty
import signal
import subprocess
import time

import psutil
import pytest

from support import commands, needs
from support.sessions import until
from support.voice import script
from vocal import paths
from vocal.session import room_lock
from vocal.text.fillers import words
from vocal_bench.live_turn import LiveTurn

pytestmark = pytest.mark.live
REPLY = "I found the cause of the failing test. The parser drops the last line of the file. " * 3


@pytest.fixture
def start(room, service):
    def start(*arguments, script="converse"):
        return LiveTurn(room.environment | service.environment, *arguments, command=commands.words(script))

    return start


def test_a_turn_from_a_cold_start_with_the_answer_at_the_cue(room, recognizer, spoken):
    variables = room.environment | {"VOCAL_USE_SERVICE": "true"}
    answer = spoken("Please run the tests again.")
    with (
        room.tap("speaker") as tap,
        LiveTurn(
            variables, "--say", "What should we **work** on next?", command=commands.words("converse")
        ) as turn,
    ):
        turn.wait_for_listening()
        room.say(answer)
        assert turn.wait() == 0
    assert turn.stdout == "[voice-input]\nPlease run the tests again.\n"
    assert "work on next" in recognizer.transcribe(tap.samples[-25 * 16_000 :]).text
    assert room.streams() == 0 and [file.name for file in paths.data_dir().iterdir()] == ["me.json"]


def test_an_interruption_over_real_echo(room, start, spoken):
    sentence = spoken("Stop, use the other branch instead.")
    with room.echo(-6), room.tap("speaker") as tap, start("--json", "--say", REPLY) as turn:
        until(lambda: tap.sounding(0.01))
        time.sleep(2)
        room.say(sentence)
        result = turn.result()
    assert result["interrupted"] and result["unspoken"].endswith("last line of the file.")
    assert words(result["text"])[-4:] == words("the other branch instead")


def test_a_quiet_room_is_silence(start):
    with start("--max-wait=0.5") as turn:
        assert (turn.wait(), turn.stdout) == (0, "[voice-silence]\n")


def test_exact_zeros_are_a_muted_microphone(service):
    with needs.virtual_room(quiet_hiss=False) as room:
        done = commands.run("converse", "--max-wait=0.5", env=room.environment | service.environment)
        checked = commands.vocal("doctor", env=room.environment | service.environment)
    assert done.returncode == 4 and done.stdout.startswith("[voice-error]") and "muted" in done.stderr
    assert "FAILED: microphone: The microphone gave only zeros" in checked.stdout


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["vanishes", "freezes"])
def test_a_lost_device_gives_the_words_so_far(room, start, fault):
    with start("--end-word=over") as turn:
        turn.wait_for_listening()
        room.say(script("Please run the tests again.", 0.3))
        room.server.send_signal(fault)
        assert turn.wait(20) == 4
    assert turn.stdout.startswith("[voice-error]") and "run the tests again" in turn.stdout


@pytest.mark.parametrize(
    ("number", "code", "speaking"),
    [(signal.SIGINT, 130, True), (signal.SIGTERM, 143, False), (signal.SIGKILL, -9, True)],
)
def test_a_signal_leaves_no_stream_or_lock(room, start, service, monkeypatch, number, code, speaking):
    with start(*["--say", REPLY] * speaking) as turn:
        until(lambda: room.streams() == 2)
        turn.process.send_signal(number)
        assert turn.wait() == code and "Traceback" not in turn.stderr
    until(lambda: room.streams() == 0)
    with monkeypatch.context() as patch:
        patch.setenv("VOCAL_RUNTIME_DIR", service.environment["VOCAL_RUNTIME_DIR"])
        with room_lock.held(0):
            pass


def test_killing_the_launcher_closes_the_microphone(room, service):
    launcher = ["sh", "-c", '"$@"; exit', "sh", *commands.words("converse")]
    with LiveTurn(room.environment | service.environment, command=launcher) as turn:
        turn.wait_for_listening()
        assert psutil.Process(turn.process.pid).children()
        turn.process.kill()
        turn.wait(10)
    until(lambda: room.streams() == 0)


def test_two_agents_speak_one_after_the_other(room, start, listener):
    with (
        room.tap("speaker") as tap,
        start("--no-cues", "--max-wait=0.2", "--say", "The tests are passing.") as one,
        start("--no-cues", "--max-wait=0.2", "--say", "The document is finished.") as other,
    ):
        assert (one.wait(), other.wait()) == (0, 0)
    heard = words(listener.take_down(tap.samples[-25 * 16_000 :]))
    assert heard.count("passing") == heard.count("finished") == 1


def test_enter_ends_the_turn(room, service):
    keyboard, terminal = pty.openpty()
    command = ["setsid", "--ctty", *commands.words("converse", "--end-word=over")]
    variables = os.environ | room.environment | service.environment
    with subprocess.Popen(
        command, env=variables, stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr.readline().startswith("listening")
        room.say(script("Show me the results.", 0.3))
        os.write(keyboard, b"\n")
        assert process.communicate(timeout=30)[0] == "[voice-input]\nShow me the results.\n"
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("mode", ["--vad", "--duration=3"])
def test_stt_local_hears_the_microphone(room, start, spoken, mode):
    sentence = spoken("Show me the results.")
    with start(mode, script="stt_local") as turn:
        turn.wait_for_listening()
        room.say(sentence)
        assert (turn.wait(), turn.stdout) == (0, "Show me the results.\n")


def test_tts_local_plays_and_saves(room, listener, tmp_path):
    with room.tap("speaker") as tap:
        done = commands.run(
            "tts_local",
            "-t",
            "The tests are passing.",
            "-o",
            tmp_path / "a.flac",
            "--play",
            env=room.environment,
        )
    assert done.stdout == f"{tmp_path / 'a.flac'}\n"
    assert "passing" in listener.take_down(tap.samples[-25 * 16_000 :])


def test_doctor_and_the_device_list(room):
    done = commands.vocal("doctor", env=room.environment)
    assert done.returncode == 0 and "OK: microphone: default" in done.stdout
    assert "\tdefault\tchannels=" in commands.run("stt_local", "--list-devices", env=room.environment).stdout
