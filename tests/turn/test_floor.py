import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.talk import Talk
from vocal.providers.base import Transcript
from vocal.turn import address
from vocal.turn import commands as e
from vocal.turn.stage import Phase

REPLY = ("I will", "delete the old branch now.")


def in_session(**rules):
    return Talk(agent_name="Claude", **rules)


def answered(words="Delete the old branch."):
    talk = in_session()
    talk.open()
    talk.say(words)
    talk.wait(0.5)
    assert len(talk.ended) == 1
    return talk


def test_the_core_imports_no_engine_device_or_registry():
    code = "import sys, vocal.turn.core; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env={"PYTHONPATH": ":".join(sys.path)})
    impure = b"vocal.providers.registry vocal.audio.devices sounddevice onnxruntime concurrent.futures.thread"
    assert not set(loaded.split()) & set(impure.split())


def test_a_guess_is_dropped_when_the_speaker_goes_on():
    talk = Talk()
    talk.answers = False
    talk.open()
    for pause_s in (0.2, 3):
        talk.say("")
        talk.wait(pause_s)
    stale, fresh = talk.of(e.Transcribe)
    assert talk.of(e.Withdrawn) and talk.hear(stale.ticket, Transcript("Run the tests.")) == []
    assert e.WordsSoFar("Run it twice.") in talk.hear(fresh.ticket, Transcript("Run it twice."))


def test_a_blip_starts_nothing_and_a_noise_is_dismissed():
    talk = Talk()
    talk.open()
    talk.say("", 0.04)
    talk.wait(1)
    assert not talk.of(e.Started)
    talk.say("Ahem.", 0.3)
    talk.wait(5)
    assert talk.of(e.Dismissed) and not talk.ended


@pytest.mark.parametrize(("seconds", "reason"), [(9, "limit"), (2.8, "pause")])
def test_the_limit_cuts_in_only_on_speech(seconds, reason):
    talk = Talk(max_duration_s=3)
    talk.open()
    talk.say("It is done.", seconds)
    talk.wait(5)
    assert talk.ended[0].reason == reason


def test_words_go_out_early_and_action_waits_for_the_careful_time():
    talk = answered()
    assert talk.holds
    talk.open(REPLY)
    talk.wait(1)
    assert talk.holds and e.Volume.FULL not in talk.events
    talk.wait(0.5)
    assert not talk.holds and talk.events[-1] is e.Volume.FULL


def test_speech_that_resumes_continues_the_utterance_and_the_reply_stays_unspoken():
    talk = answered()
    talk.open(REPLY)
    talk.wait(1)
    talk.say("but keep its tags.")
    talk.wait(1.5)
    assert e.Claimed(continues=True) in talk.events and talk.of(e.Interrupted)
    assert e.Volume.FULL not in talk.events
    assert talk.ended[1].began == talk.ended[0].began


def test_a_continuation_is_heard_with_its_start_while_its_end_is_awaited():
    talk = answered()
    talk.wait(1)
    talk.say("but keep its tags.")
    talk.wait(1.5)
    after = talk.events[talk.events.index(e.Claimed(continues=True)) :]
    assert [type(one) for one in after if isinstance(one, e.Transcribe | e.Ended)] == [e.Transcribe, e.Ended]


@pytest.mark.parametrize(("gap_s", "continues"), [(3.2, True), (4, False)])
def test_a_continuation_must_begin_within_four_seconds(gap_s, continues):
    talk = answered()
    talk.wait(gap_s)
    talk.say("but keep its tags.")
    talk.wait(3)
    assert len(talk.ended) == 1 + continues


def test_a_cough_continues_nothing_and_an_um_buys_time():
    talk = answered()
    talk.say("Ahem.", 0.3)
    talk.wait(2.5)
    talk.say("Um.", 0.3)
    talk.wait(1)
    assert len(talk.ended) == 1 and talk.holds
    talk.wait(2)
    talk.say("and its tags.")
    assert talk.holds
    talk.wait(2)
    assert e.Claimed(continues=True) in talk.events


@pytest.mark.parametrize("words", ["Goodbye.", "Scratch that."])
def test_a_stop_phrase_or_a_control_is_not_joined_to_the_last_utterance(words):
    talk = answered()
    talk.say(words, 0.6)
    talk.wait(1)
    assert len(talk.ended) == 2 and e.Claimed(continues=True) not in talk.events


@pytest.mark.parametrize(
    ("words", "is_for_agent"),
    [
        ("Claude, use the other file.", True),
        ("Hey Claude use the other file.", True),
        ("Clod, use the other file.", True),
        ("Court is in session.", False),
        ("Stop, don't touch that.", True),
        ("Wait.", True),
        ("Hold on a moment.", True),
        ("Did you feed the cat?", False),
        ("I asked Claude about it.", False),
        ("Cloud storage is cheap.", False),
        ("Hold the door.", False),
        ("Stopping by later?", False),
    ],
)
def test_between_turns_only_the_addressed_is_claimed(words, is_for_agent):
    talk = in_session()
    talk.say(words)
    talk.wait(3)
    assert bool(talk.ended) == bool(talk.of(e.Claimed)) == is_for_agent
    assert is_for_agent or all(asked.screens for asked in talk.of(e.Transcribe))


def test_stop_is_acknowledged_before_the_utterance_has_ended():
    talk = in_session()
    talk.say("Stop, don't touch", 1.5)
    assert e.Cue.STOPPING in talk.events and not talk.ended


def test_other_talk_holds_the_agent_for_two_seconds_at_most():
    talk = in_session()
    talk.answers = False
    talk.say("", 0.2)
    since = talk.floor.position
    talk.say("", 1.8)
    assert talk.floor.holds(since)
    talk.say("", 0.3)
    assert not talk.floor.holds(since)


def test_speech_that_begins_between_two_commands_is_the_answer_from_its_start():
    talk = in_session()
    talk.say("The second one", 0.4)
    talk.open()
    talk.say("The second one, please.")
    talk.wait(2)
    assert talk.ended[0].began == 0


def test_talk_that_ends_as_a_turn_begins_is_not_its_answer():
    talk = in_session()
    talk.say("Did you feed the cat?")
    talk.open(REPLY)
    talk.wait(2)
    assert not talk.of(e.Claimed) and talk.floor.phase is Phase.SPEAKING


def test_muted_hears_nothing_but_unmute_and_that_only_locally():
    talk = in_session()
    talk.floor.muted = True
    talk.open()
    for words in ("Claude, delete it.", "Stop.", "Unmute the logger.", "Unmute."):
        assert not talk.of(e.Unmuted)
        talk.say(words)
        assert not talk.holds
        talk.wait(1)
    assert talk.of(e.Unmuted) and not talk.of(e.Claimed)
    assert all(asked.screens for asked in talk.of(e.Transcribe))


def test_an_echo_that_keeps_getting_through_is_reported_and_never_a_turn():
    talk = Talk()
    talk.is_echo = True
    talk.open(REPLY)
    for _ in range(6):
        talk.say("delete the old", 0.5)
        talk.wait(0.5)
    assert talk.of(e.Echoing) and not talk.of(e.Interrupted) and not talk.ended


def test_a_project_is_named_only_right_after_the_name():
    projects = ["light-house", "api"]
    assert address.project_named("Claude, in Lighthouse, run it.", "Claude", projects) == "light-house"
    assert address.project_named("Claude, fix the API.", "Claude", projects) is None


WORDS = st.sampled_from(["Claude, go.", "Stop.", "Um.", "Did you feed the cat?", "Yeah.", "", "Mute."])
STEPS = st.one_of(
    st.tuples(st.just("say"), WORDS, st.floats(0.05, 3)),
    st.tuples(st.just("wait"), st.floats(0.05, 5)),
    st.sampled_from([("open",), ("reply",), ("played",), ("close",)]),
)


@given(st.lists(STEPS, max_size=25))
def test_whatever_happens_each_utterance_ends_once_and_the_agent_is_released(steps):
    talk = in_session(max_wait_s=3)
    for name, *values in [*steps, ("wait", 10)]:
        phase = talk.floor.phase
        if name in ("open", "reply") and phase is Phase.BETWEEN:
            talk.open(REPLY if name == "reply" else None)
        elif name == "played" and phase is Phase.SPEAKING:
            talk.played()
        elif name == "close":
            talk.floor.close()
        elif values:
            getattr(talk, name)(*values)
    marks = "".join(
        {e.Started: "s", e.Claimed: "c", e.Ended: "e", e.Dismissed: "d"}.get(type(event), "")
        for event in talk.events
    )
    assert not marks.replace("sce", "").replace("scd", "").replace("sd", "")
    assert not talk.holds
