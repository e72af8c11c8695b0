"""A replayed turn and a live one, through the console's routes."""

import json

import numpy as np
import pytest

from support.console_routes import SOCKET, Scripted, upload, wav
from support.elevenlabs_server import ElevenLabsServer
from support.quick_engines import Hummer, Stopwatch
from support.voice import script
from vocal.audio.samples import Audio, Resampler, count, from_pcm16, join, silence, to_pcm16
from vocal.console.loaded import engines
from vocal.providers.parakeet.engine import Parakeet
from vocal.turn import pace
from vocal_bench.virtual_room import hiss


def test_replay_shows_who_cuts_in_and_redraws_without_recognition(client, monkeypatch):
    recording = wav(0.3, "The build is broken.", 1.35, "Can you fix it?", 0.3)
    monkeypatch.setattr(Parakeet, "transcribe", None)  # A turn hears with `follow`, as the words come.
    answer = upload(client, "replay", recording).json()
    quick, normal, patient = answer["lanes"]
    assert quick["cutOff"] and "fix" not in quick["text"]
    assert answer["speech"][0][1] < quick["endedS"] < answer["speech"][1][0]
    assert not patient["cutOff"] and "broken" in patient["text"] and "fix it" in patient["text"]
    assert answer["recommended"] == "patient"
    # A session sends the first words early, and holds the agent back for longer than the pause lasts.
    first, last = normal["session"]
    assert first["sendsS"] < first["untilS"] < first["actsS"] and last["untilS"] is None
    assert first["untilS"] == pytest.approx(answer["speech"][1][0], abs=0.1)
    assert last["actsS"] - last["fromS"] == pytest.approx(pace.SURE_AFTER_S["normal"], abs=0.01)
    assert quick["session"][-1]["actsS"] < quick["session"][-1]["untilS"]
    monkeypatch.setattr(Parakeet, "follow", None)
    fixed = upload(client, "replay", recording, trailingSilence=3).json()["lanes"][3]
    assert fixed["endedS"] - fixed["speechEndS"] == pytest.approx(3, abs=0.05)
    unended = upload(client, "replay", recording, endWord="over").json()["lanes"][3]
    assert (unended["endedS"], unended["text"]) == (None, patient["text"])
    assert upload(client, "replay", wav(2)).json()["recommended"] is None


def test_a_provider_that_listens_along_does_so_in_a_replay_and_is_paid_once(client, monkeypatch):
    recording = wav(0.3, "The build is broken.", 0.3)
    with ElevenLabsServer(Hummer(), Stopwatch()) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        first = upload(client, "replay", recording, sttProvider="elevenlabs").json()
        assert all(lane["text"].startswith("Heard") for lane in first["lanes"])
        assert [request.route for request in server.requests] == ["realtime"]
        again = upload(client, "replay", recording, sttProvider="elevenlabs", trailingSilence=3).json()
        assert again["lanes"][3]["text"] == first["lanes"][0]["text"] and len(server.requests) == 1


def test_a_failed_recognition_fails_the_replay(client, monkeypatch):
    monkeypatch.setattr(engines, "transcriber", lambda settings: Scripted(lambda: 1 / 0))
    assert "ZeroDivisionError" in upload(client, "replay", wav("Yes, go ahead.")).json()["error"]


@pytest.mark.parametrize(
    ("opening", "pcm", "cause"),
    [
        ({"rateHz": 0}, b"", "rateHz"),
        ({"rateHz": 16_000}, b"\1", "16-bit"),
        ({"rateHz": 16_000, "settings": {"maxWait": 0.5}}, bytes(32_000), "only silence"),
    ],
    ids=["rate", "half a sample", "muted"],
)
def test_a_turn_explains_what_went_wrong(client, opening, pcm, cause):
    with client.websocket_connect(SOCKET) as page:
        page.send_json(opening)
        if pcm:
            assert page.receive_json() == {"event": "stage", "stage": "listening"}
            page.send_bytes(pcm)
        while (message := page.receive_json())["event"] == "stage":
            pass
        assert cause in message["error"]


def test_a_turn_can_be_ended_by_hand(client):
    with client.websocket_connect(SOCKET) as page:
        page.send_json({"rateHz": 48_000, "settings": {"endWord": "over"}})
        page.send_bytes(to_pcm16(Audio(script(0.3, "Goodbye.", 0.2), 16_000).at(48_000).samples))
        page.send_text("end")
        while (result := page.receive_json())["event"] != "result":
            pass
        assert result["outcome"] == "stop" and page.receive_bytes()


def stages_in_a_room(client, say, answer, *, echo_gain):
    """Each stage of a turn in which the microphone hears the speaker 60 ms late, and then `answer`."""
    block, stages, back = count(0.02), [], Resampler(24_000, 16_000, live=True)
    echo, said, noise, quiet_blocks = silence(count(0.06) + block), silence(0), hiss(count(60)), 0
    with client.websocket_connect(SOCKET) as page:
        page.send_json({"say": say, "rateHz": 16_000})
        for at in range(10**6):
            quiet_blocks += stages[-1:] == ["listening"]
            said = answer if quiet_blocks == 50 else said
            heard = [np.pad(one[:block], (0, block))[:block] for one in (echo_gain * echo, said)]
            page.send_bytes(to_pcm16(sum(heard) + noise[at * block % len(noise) :][:block]))
            echo, said = echo[block:], said[block:]
            while "text" in (message := page.receive()):
                event = json.loads(message["text"])
                stages += [event["stage"]] if event["event"] == "stage" else []
                if event["event"] in ("result", "error"):
                    return stages, event
            echo = join([echo, back.feed(from_pcm16(message["bytes"]))])
    raise AssertionError("The turn never ended.")


@pytest.mark.parametrize("echo_gain", [0.1, 0.5])
def test_vocals_own_echo_is_not_shown_as_the_user(client, echo_gain):
    say, answer = "The tests pass. What should we work on next?", script("Can you open the second file?")
    stages, result = stages_in_a_room(client, say, answer, echo_gain=echo_gain)
    assert stages == ["speaking", "listening", "hearing", "transcribing"]
    assert "second file" in result["text"] and not result["unspoken"]
