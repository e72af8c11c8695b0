"""Hard rooms, simulated, with the real detector, cancellers and recogniser."""

import pytest

from support.acoustics import Reader
from support.voice import script
from vocal.audio.detector import Detector
from vocal.audio.echo import EchoFilter
from vocal.audio.echo_path import level
from vocal.audio.samples import count, join, silence
from vocal.text.fillers import words
from vocal.turn import consent
from vocal.turn.events import Sound, SoundChanged
from vocal.turn.rules import Rules
from vocal_bench.acoustics import Acoustics, at_level
from vocal_bench.simulated_room import BLOCK, SimulatedRoom
from vocal_bench.sitting import Recorded, Sitting

QUESTION = "No, wait. That deletes the whole folder. Shall I run it, yes or no?"
REPLY = "The parser drops the last line of the file, so the count comes out one short every time."
ORDER = "Please run all the tests again today."
VOICE = Recorded(Reader())


def television(level_db):
    news = "The council met on Monday to discuss the harbour. Heavy rain is expected along the coast tonight."
    return at_level(VOICE.say(news), level_db)


@pytest.mark.parametrize(
    ("acoustics", "underrun_every_s"),
    [(Acoustics(seed=1), 0.7), (Acoustics(0, reverb_s=0.7, drive=3, drift_ppm=300, seed=2), 1.5)],
    ids=["busy", "busy and reverberant"],
)
def test_it_never_answers_itself(recognizer, acoustics, underrun_every_s):
    with Sitting(SimulatedRoom(acoustics, underrun_every_s=underrun_every_s), recognizer, VOICE) as sitting:
        turns = [sitting.reply(QUESTION) for _ in range(2)]
    assert [(turn.text, turn.unspoken) for turn in turns] == [("", "")] * 2


def test_not_even_with_no_canceller_at_all(recognizer, monkeypatch):
    monkeypatch.setattr("vocal.audio.echo.EchoFilter._suppress", lambda self, heard, delay: heard)
    with Sitting(SimulatedRoom(Acoustics(reverb_s=0.4, drive=2)), recognizer, VOICE) as sitting:
        turn = sitting.reply(QUESTION)
    assert (turn.text, turn.unspoken) == ("", "")


def test_nor_when_the_headphones_are_pulled_out(recognizer):
    with Sitting(SimulatedRoom(), recognizer, VOICE) as sitting:
        sitting.reply("The tests pass.")
        sitting.room.change(Acoustics(reverb_s=0.3))
        turn = sitting.reply(QUESTION)
    assert (turn.text, turn.unspoken) == ("", "")


def test_half_duplex_ends_by_itself(recognizer, spoken):
    with Sitting(SimulatedRoom(Acoustics()), recognizer, VOICE) as sitting:
        sitting.sound.detector.give_up()
        assert sitting.reply("The tests pass.").half_duplex
        sitting.between(30)
        turn = sitting.answer(spoken(ORDER), 1.5, REPLY)
    assert turn.interrupted and not turn.half_duplex


def test_other_devices_start_afresh(recognizer, spoken):
    with Sitting(SimulatedRoom(Acoustics()), recognizer, VOICE) as sitting:
        sitting.answer(spoken(ORDER), 1.5, REPLY)
        assert sitting.floor.scene.levels.usual_db
        sitting.loop.handle(SoundChanged(Sound.NEW))
        assert sitting.floor.scene.levels.usual_db is None


@pytest.mark.parametrize("said", ["Stop.", "Use the other branch instead."])
def test_an_interruption_in_reverberation(recognizer, spoken, said):
    with Sitting(SimulatedRoom(Acoustics(reverb_s=0.4, drive=1.5)), recognizer, VOICE) as sitting:
        turn = sitting.answer(spoken(said), 2, REPLY)
    assert turn.interrupted and words(turn.text) == words(said)


@pytest.mark.parametrize("after_s", [0, 0.1, 0.3])
def test_on_headphones_no_word_is_lost_to_the_search_for_an_echo(recognizer, spoken, after_s):
    with Sitting(SimulatedRoom(), recognizer, VOICE) as sitting:
        turn = sitting.answer(spoken(ORDER), after_s, REPLY)
    assert turn.interrupted and words(turn.text) == words(ORDER)


def test_an_interruption_that_aec3_hides_is_heard(recognizer, spoken, monkeypatch):
    monkeypatch.setattr("vocal.audio.echo.EchoFilter._suppress", lambda self, heard, delay: 0 * heard)
    with Sitting(SimulatedRoom(Acoustics(reverb_s=0.4)), recognizer, VOICE) as sitting:
        turn = sitting.answer(spoken(ORDER), 2, REPLY)
    assert turn.interrupted and words(turn.text) == words(ORDER)


def test_a_loudspeaker_that_distorts_is_no_second_voice():
    room = SimulatedRoom(Acoustics(reverb_s=0.4, drive=2, drift_ppm=50))
    detector, reply = Detector(room.speaker), join([VOICE.say(REPLY), VOICE.say(QUESTION)] * 2)
    room.speaker.write(reply)
    frames = [frame for _ in range(len(reply) // BLOCK) for frame, _ in detector.feed(room.read())]
    assert detector.speech_end == 0 and any(frame.is_masked for frame in frames)


@pytest.mark.parametrize("slip_s", [0.004, -0.007])
def test_an_echo_that_slipped_between_replies_adds_no_word_to_an_interruption(recognizer, spoken, slip_s):
    with Sitting(SimulatedRoom(Acoustics()), recognizer, VOICE) as sitting:
        sitting.reply("The tests pass now, and the branch is merged.")
        sitting.between(2)
        sitting.room.underrun(slip_s)
        turn = sitting.answer(spoken(ORDER), 1.1, REPLY)
    assert turn.interrupted and words(turn.text) == words(ORDER)


@pytest.mark.parametrize("slip_s", [0.0005, 0.004, -0.007])
@pytest.mark.parametrize("pause_s", [0, 2], ids=["in a reply", "between replies"])
def test_the_transcriber_gets_little_more_of_a_slipped_echo_than_the_detector(slip_s, pause_s):
    """AEC3 itself leaks for a while when the echo comes earlier, which confirming is there for."""
    room, echo = SimulatedRoom(Acoustics()), EchoFilter()

    def play(samples):
        room.speaker.write(samples)
        blocks = [room.read() for _ in range(len(samples) // BLOCK)]
        both = [echo.feed(block.samples, block.reference) for block in blocks]
        added = join(transcribed - detected for detected, transcribed in both)
        return level(added) / level(join(block.samples for block in blocks))

    reply = VOICE.say(REPLY)
    play(join([reply[: count(3)], silence(count(pause_s))]))
    room.underrun(slip_s)
    assert play(reply[count(3) : count(4.2)]) < 0.3


@pytest.mark.parametrize("said", ["Makes sense.", "I see.", "Got it."])
def test_the_reply_goes_on_for_a_listener_who_follows_along(recognizer, spoken, said):
    with Sitting(SimulatedRoom(Acoustics()), recognizer, VOICE) as sitting:
        turn = sitting.answer(spoken(said), 1.5, REPLY)
    assert (turn.text, turn.spoken) == ("", REPLY)


@pytest.mark.parametrize("television_at_s", [1.35, 1.4, 1.5])
def test_a_television_adds_no_word_and_does_not_prolong_a_first_turn(recognizer, spoken, television_at_s):
    with Sitting(SimulatedRoom(), recognizer, VOICE, Rules(max_wait_s=3)) as sitting:
        sitting.room.say(at_level(spoken(ORDER), -20), 0.5)
        sitting.room.say(television(-38), television_at_s)
        turn = sitting.reply()
        assert sitting.room.position < count(0.5 + 1.6) + len(spoken(ORDER))
    assert words(turn.text) == words(ORDER)


def test_a_remark_gets_through_a_television(recognizer, spoken):
    with Sitting(SimulatedRoom(), recognizer, VOICE) as sitting:
        sitting.answer(at_level(spoken(ORDER), -20), 0.3)
        sitting.room.say(television(-35))
        sitting.room.say(at_level(spoken("Claude, use the other branch."), -20), 2)
        (remark,) = sitting.between(8)
    assert words(remark.text)[1:] == words("use the other branch")


def test_a_user_who_drops_their_voice_is_still_heard(recognizer, spoken):
    with Sitting(SimulatedRoom(), recognizer, VOICE) as sitting:
        heard = [sitting.answer(at_level(spoken(ORDER), level_db), 0.3).text for level_db in (-23, -43)]
    assert [words(text) for text in heard] == [words(ORDER)] * 2


def test_a_yes_from_across_the_room_approves_nothing(recognizer, spoken):
    with Sitting(SimulatedRoom(), recognizer, VOICE) as sitting:
        sitting.answer(at_level(spoken(ORDER), -23), 0.3)
        sitting.between(8)  # It says that it is learning the voice.
        far, near = (sitting.answer(at_level(spoken("Okay."), level_db), 0.3) for level_db in (-38, -23))
    assert [consent.of(turn.text, "Claude") for turn in (far, near)] == [consent.Consent.YES] * 2
    assert "approve" not in far.may and "approve" in near.may


def test_a_shared_office_with_no_session(recognizer):
    sound = join([silence(count(0.3)), script("Delete the old branch.", 1, "Claude, run the tests.")])
    with Sitting(SimulatedRoom(), recognizer, VOICE, Rules(required_name="Claude", max_wait_s=8)) as sitting:
        turn = sitting.answer(sound, 0)
    assert (words(turn.text)[1:], turn.arrived) == (words("run the tests"), "answer")
