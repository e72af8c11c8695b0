import os
import signal

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import commands, mac, say_program
from vocal import environment
from vocal.cli.studio import catalogue
from vocal.errors import UnavailableError, VocalError
from vocal.providers import registry
from vocal.providers.piper import Piper
from vocal.providers.say import Say, parse_voices
from vocal.settings import Settings


@pytest.fixture
def calls(tmp_path, monkeypatch):
    mac.become(monkeypatch)
    return say_program.install(tmp_path / "bin", monkeypatch)


def seconds(engine, text):
    return sum(audio.duration_s for audio in engine.stream(text))


def test_a_mac_uses_say_unless_piper_is_chosen(calls):
    assert isinstance(registry.synthesizer(Settings()), Say)
    assert isinstance(registry.synthesizer(Settings(local_voice="en_US-john-medium")), Piper)
    assert isinstance(registry.synthesizer(Settings(local_tts_engine="piper")), Piper)


def test_voices_keep_their_whole_names(calls):
    found = [(voice.name, voice.detail) for voice in Say(None, None).voices()]
    assert found[1:] == [
        ("Amélie", "fr_CA"),
        ("Bad News", "en_US"),
        ("Eddy (English (US))", "en_US"),
        ("Majed", "ar_001"),
    ]


def test_voice_and_rate_arrive(calls):
    assert seconds(Say("eddy", 120), "One two three four.") == pytest.approx(2, abs=0.05)
    assert (calls()[0]["-v"], calls()[0]["-r"]) == ("Eddy (English (US))", "120")


def test_an_unknown_voice_is_refused_and_not_replaced(calls):
    with pytest.raises(VocalError, match="no voice named Alex"):
        seconds(Say("Alex", None), "Hello.")
    assert calls() == []


@pytest.mark.parametrize("text", ["-o /tmp/x", "wait [[slnc 9000]] now", "wait [[[[slnc 9000]] now"])
def test_text_is_never_an_option_or_a_command(calls, text):
    assert 0.5 < seconds(Say(None, None), text) < 2
    assert calls()[0]["text"].split()[-1] == text.split()[-1]


def test_a_background_session_is_left_for_the_users(calls, monkeypatch):
    monkeypatch.setenv("SESSION", "Background")
    assert environment.audio_context_prefix()[:2] == ["launchctl", "asuser"]
    assert seconds(Say(None, None), "Hello there.") > 0.5


def test_the_next_say_is_running_before_its_clause_comes_and_leaves_nothing(calls, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    before, engine = set(psutil.Process().children()), Say(None, None)
    seconds(engine, "First clause.")
    (waiting,) = set(psutil.Process().children()) - before
    assert seconds(engine, "And now the second.") > 1 and not waiting.is_running()

    (waiting,) = set(psutil.Process().children()) - before
    engine._next._process.stdin.close()  # As when vocal is killed.
    waiting.wait(30)
    assert list(scratch.iterdir()) == []


def test_a_waiting_say_that_died_is_replaced_and_a_dropped_voice_ends_its_own(calls):
    before, engine = set(psutil.Process().children()), Say(None, None)
    seconds(engine, "First clause.")
    os.killpg(engine._next._process.pid, signal.SIGTERM)
    engine._next._process.wait(30)
    assert seconds(engine, "And now the second.") > 1
    del engine
    assert set(psutil.Process().children()) <= before


def test_a_mac_lists_both_engines_voices(calls):
    listed = commands.vocal("speakers", "--provider", "local", env={"VOCAL_LOCAL_TTS_ENGINE": "say"}).stdout
    assert "Bad News\tlocal" in listed
    names = [voice.name for voice in catalogue._voices(Settings())]
    assert {"Bad News", "en_US-norman-medium"} <= set(names)


def test_a_silent_render_is_an_error(calls, monkeypatch):
    monkeypatch.setenv("SESSION", "Background")
    monkeypatch.setenv("OVER_SSH", "1")
    assert environment.audio_context_prefix() == []
    with pytest.raises(UnavailableError, match="made no sound"):
        Say(None, None).check()


names = (
    st.text(st.characters(categories=["L", "N"], include_characters=" ()-"), min_size=1)
    .map(str.strip)
    .filter(bool)
)


@given(st.lists(names, unique=True), st.integers(1, 9), st.text().filter(lambda text: "\n" not in text))
def test_any_listed_name_is_read_back(listed, gap, sample):
    listing = "".join(f"{name}{' ' * gap}en_US  # {sample}\n" for name in listed)
    assert [voice.name for voice in parse_voices(listing)] == listed


@given(st.text())
def test_any_text_gives_only_names_that_are_in_it(listing):
    assert all(voice.name and voice.name in listing for voice in parse_voices(listing))
