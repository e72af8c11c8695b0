"""A replayed turn and a live one, through the console's routes."""

import pytest

from support.console_routes import SOCKET, Scripted, upload, wav
from support.voice import script
from vocal import settings
from vocal.audio.samples import Audio, to_pcm16
from vocal.console.loaded import engines
from vocal.providers import registry
from vocal.turn import pace


def test_replay_shows_who_cuts_in_and_redraws_without_recognition(client, monkeypatch):
    recording = wav(0.3, "The build is broken.", 1.35, "Can you fix it?", 0.3)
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
    monkeypatch.setattr(type(registry.transcriber(settings.load())), "transcribe", None)
    fixed = upload(client, "replay", recording, trailingSilence=3).json()["lanes"][3]
    assert fixed["endedS"] - fixed["speechEndS"] == pytest.approx(3, abs=0.05)
    unended = upload(client, "replay", recording, endWord="over").json()["lanes"][3]
    assert (unended["endedS"], unended["text"]) == (None, patient["text"])
    assert upload(client, "replay", wav(2)).json()["recommended"] is None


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
            assert page.receive_json() == {"event": "listen"}
            page.send_bytes(pcm)
        assert cause in page.receive_json()["error"]


def test_a_turn_can_be_ended_by_hand(client):
    with client.websocket_connect(SOCKET) as page:
        page.send_json({"rateHz": 48_000, "settings": {"endWord": "over"}})
        page.send_bytes(to_pcm16(Audio(script(0.3, "Goodbye.", 0.2), 16_000).at(48_000).samples))
        page.send_text("end")
        while (result := page.receive_json())["event"] != "result":
            pass
        assert result["outcome"] == "stop" and page.receive_bytes()
