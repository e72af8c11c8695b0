"""`vocal session` as its users meet it: real processes in a virtual room, with a warm service."""

import json
import os
import signal
import stat
import subprocess
import sys
import time

import pytest

from support import commands, pages
from support.sessions import until
from support.voice import script
from vocal import paths
from vocal.session import wire
from vocal.text.fillers import words
from vocal_bench.turn.run import sound_processes

pytestmark = pytest.mark.live


def test_a_conversation_with_a_continuation_and_a_remark(live):
    live.start()
    assert live.vocal("session", "start").stdout == live.vocal("session", "status").stdout
    assert "microphone is open" in live.vocal("status").stdout
    assert stat.S_IMODE(wire.path("socket").parent.stat().st_mode) == 0o700
    live.room.say(script("Did you feed the cat?", 1.2))
    until(lambda: "the cat" in live.vocal("session", "heard").stdout)
    with live.turn("--say", "Ready?") as first:
        first.wait_for_listening()
        with live.room.playing(script("Delete the old folder.", 1.6, "But keep the notes.")):
            start = first.result()
            whole = live.converse("--say", "I will delete it now.")
    assert (words(start["text"]), start["arrived"]) == (words("Delete the old folder"), "answer")
    assert words(whole["text"]) == words("Delete the old folder but keep the notes")
    assert (whole["arrived"], whole["replaces"]) == ("continuation", start["text"])
    assert (whole["interrupted"], whole["spoken"], whole["unspoken"]) == (True, "", "I will delete it now.")

    live.room.say(script(4, "Wait, use the other branch."))
    live.wait_for_words()
    assert not any(b"the cat" in file.read_bytes() for file in live.files())
    done = live.vocal("converse", "--say", "It is done.")
    assert words(done.stdout) == words("[voice-input] Wait, use the other branch")
    assert "meanwhile" in done.stderr and "Not spoken: It is done." in done.stderr
    assert live.converse("--max-wait=0.5")["outcome"] == "silence"
    assert "ended" in live.vocal("session", "stop").stdout
    until(lambda: not live.room.streams())
    assert live.status() == {"open": False, "microphone": "closed"}


def test_the_stop_phrase_ends_it(live):
    live.start()
    with live.turn() as turn:
        turn.wait_for_listening()
        live.room.say(script("Goodbye."))
        assert turn.result()["outcome"] == "stop"
    until(lambda: not wire.running() and not live.room.streams())
    assert not list(wire.path("socket").parent.glob("*.said"))


def test_an_old_host_is_named_and_uninstalling_closes_the_microphone(live):
    old, new = ({"AI_AGENT": f"claude-code_2-1-{number}_agent"} for number in (99, 345))
    assert "2.1.99 is too old" in live.vocal("session", "start", env=old).stdout
    assert "too old" not in live.vocal("session", "start", env=new).stdout
    assert "End the session" in live.vocal("uninstall", "--dry-run").stdout and wire.running()
    live.vocal("uninstall")
    assert not wire.running()


def test_it_ends_with_its_owner(live):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as owner:
        live.start("--owner", owner.pid)
        assert live.status()["owner"] == owner.pid
        owner.kill()
        until(lambda: not wire.running() and not live.room.streams())


def test_its_owner_is_not_the_shell_of_one_command(live):
    command = " ".join(commands.words("vocal_cli", "session", "start"))
    subprocess.run(["sh", "-c", f"{command}; true"], env=os.environ | live.variables, check=True)
    assert live.status()["owner"] == os.getpid()


def test_it_says_so_and_ends_when_nobody_speaks(live, recognizer):
    with live.room.tap("speaker") as tap:
        live.start(env={"VOCAL_SESSION_IDLE": "1"})
        until(lambda: not wire.running())
    assert "microphone" in recognizer.transcribe(tap.samples[-10 * 16_000 :]).text


def test_mute_closes_the_microphone(live):
    live.start()
    assert "closed" in live.vocal("session", "mute").stdout
    until(lambda: not live.room.streams())
    assert "muted" in live.converse("--max-wait=0.5")["notes"][0]
    live.vocal("session", "unmute")
    assert live.room.streams() and live.status()["microphone"] == "open"


@pytest.mark.parametrize("fault", ["killed", "frozen", "older"])
def test_waiting_words_outlive_a_session_that_fails(live, fault):
    live.start()
    live.room.say(script("Wait, use the other branch."))
    live.wait_for_words()
    if fault == "older":
        wire.path("record.json").write_text(json.dumps(wire.running() | {"build": "0.0.1"}))
    else:
        os.kill(wire.running()["pid"], signal.SIGKILL if fault == "killed" else signal.SIGSTOP)
    turn = live.converse("--say", "It is done.")
    assert (words(turn["text"]), turn["arrived"]) == (words("Wait, use the other branch"), "meanwhile")
    assert turn["unspoken"] == "It is done." and not wire.running()
    assert live.converse("--max-wait=0.5")["outcome"] == "silence"


def test_words_that_die_with_the_session_are_asked_for_again(live):
    live.start()
    with live.turn("--max-wait=8") as turn:
        turn.wait_for_listening()
        with live.room.playing(script("Please run the whole test suite again on the main branch.")):
            until(wire.path("hearing").exists)
            os.kill(wire.running()["pid"], signal.SIGKILL)
        until(lambda: turn.stderr.count("listening") == 2)
        live.room.say(script("Show me the results."))
        result = turn.result()
    assert words(result["text"]) == words("Show me the results") and "lost" in result["notes"][0]


def test_a_command_that_dies_before_printing_leaves_the_words_for_the_next(live):
    live.start()
    with live.turn() as turn:
        turn.wait_for_listening()
        turn.process.send_signal(signal.SIGSTOP)
        live.room.say(script("Show me the results."))
        live.wait_for_words()
        turn.process.kill()
    assert words(live.converse()["text"]) == words("Show me the results")
    assert live.converse("--max-wait=0.5")["outcome"] == "silence"


def test_lost_devices_are_reopened_and_only_the_user_hears_of_it(live, recognizer):
    live.start()
    with live.turn() as turn, live.room.tap("speaker") as tap:
        turn.wait_for_listening()
        time.sleep(0.5)
        began_at = time.monotonic()
        with live.room.frozen():
            time.sleep(2.5)
        until(
            lambda: (
                len(times := [at for at in tap.sounding(0.15) if at > began_at]) > 50
                and time.monotonic() - times[-1] > 1
            )
        )
        live.room.say(script("Show me the results."))
        result = turn.result()
    assert "listening again" in recognizer.transcribe(tap.samples).text
    assert words(result["text"]) == words("Show me the results") and "notes" not in result


def test_with_no_microphone_start_fails_with_the_fix(live):
    done = live.vocal("session", "start", "--device", "headset")
    assert done.returncode == 4 and "inputDevice" in done.stderr and not wire.running()
    assert live.vocal("session", "mute").returncode == 4


def test_with_no_device_the_skill_is_led_to_the_browser(live):
    live.variables |= pages.NO_DEVICES
    check = live.vocal("converse", "--check")
    assert check.returncode and "session start --link browser" in check.stdout + check.stderr
    assert "run `session start --link browser`" in (paths.SKILL_DIR / "SKILL.md").read_text()
    live.start("--link", "browser", "--port", "0")
    assert live.vocal("converse", "--check").returncode == 0


def test_a_turn_of_the_sessions_own_checkout_needs_no_uv(live, tmp_path):
    (tmp_path / "uv").write_text("#!/bin/sh\necho through uv\n")
    (tmp_path / "uv").chmod(0o755)

    def printed():
        variables = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        words = [paths.SKILL_DIR / "bin/vocal", "converse", "--max-wait=0.2"]
        return subprocess.run(words, env=variables, capture_output=True, text=True).stdout

    assert printed() == "through uv\n"
    live.start()
    assert printed() == "[voice-silence]\n"
    wire.path("python").write_text(f"{sys.executable}\n/another/checkout/scripts\n")
    assert printed() == "through uv\n"


def test_stop_clears_what_a_killed_session_told_the_launcher(live):
    live.start()
    os.kill(wire.running()["pid"], signal.SIGKILL)
    until(lambda: not wire.running())
    assert wire.path("python").exists()
    live.vocal("session", "stop")
    assert not wire.path("python").exists()


def test_the_default_devices_change_in_mid_turn(live):
    live.room.plug_in("headset", 44_100)
    live.start()
    (before,) = sound_processes(wire.running()["pid"])
    with live.turn("--max-wait=30") as turn:
        turn.wait_for_listening()
        live.room.plug_in("dock", 48_000)
        until(lambda: not before.is_running())
        live.room.say(script("Show me the results."))
        result = turn.result()
    assert words(result["text"]) == words("Show me the results") and "notes" not in result


def test_a_frozen_sound_process_is_replaced_and_the_reply_goes_on(live, listener):
    live.start()
    (frozen,) = sound_processes(wire.running()["pid"])
    reply = "The parser drops the last line of the file. I can fix that in the morning."
    with live.room.tap("speaker") as tap, live.turn("--say", reply, "--max-wait=0.5") as turn:
        until(lambda: len(tap.sounding(0.05)) > 50)
        frozen.suspend()
        result = turn.result()
    assert not frozen.is_running() and (result["spoken"], result["unspoken"]) == (reply, "")
    assert "morning" in listener.take_down(tap.samples)


def test_a_session_and_its_command_that_are_both_frozen_go_on_and_the_recording_replays(live, tmp_path):
    live.start("--record", tmp_path / "day.jsonl")
    session = wire.running()
    with live.turn("--max-wait=30") as turn:
        turn.wait_for_listening()
        for pid in (turn.process.pid, session["pid"]):
            os.kill(pid, signal.SIGSTOP)
        live.room.say(script("Show me the results.", 9))
        for pid in (turn.process.pid, session["pid"]):
            os.kill(pid, signal.SIGCONT)
        assert words(turn.result()["text"]) == words("Show me the results") and wire.running() == session
    live.vocal("session", "stop")
    assert "gave the same commands" in live.vocal("session", "replay", tmp_path / "day.jsonl").stdout
