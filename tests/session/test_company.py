"""Recorded people in one simulated room, with the real detector, recogniser and voice encoder."""

from dataclasses import replace
from difflib import SequenceMatcher

import pytest

from support.acoustics import Reader
from support.sessions import until
from support.voice import script
from vocal.audio import files
from vocal.audio.samples import count, join
from vocal.hearing.utterance import Recognizer
from vocal.hearing.voice import encoder, store
from vocal.hearing.voice.matcher import Known
from vocal.hearing.voice.profile import Profile
from vocal.host import dialogs
from vocal.host.tools import Request
from vocal.text.fillers import words
from vocal.turn import commands as c
from vocal.turn.rules import Rules
from vocal_bench import corpus
from vocal_bench.acoustics import at_level
from vocal_bench.evidence import Evidence
from vocal_bench.simulated_room import SimulatedRoom
from vocal_bench.sitting import Recorded, Sitting
from vocal_bench.who.room import Room

VOICE = Recorded(Reader())
QUESTION = dialogs.permission(Request("run the tests."))
RULES = Rules(agent_name="Claude", max_wait_s=12, cues=True)
TURNS = ("Please run the tests and tell me what fails.", "Then open the parser and show me the last change.")


@pytest.fixture
def people(speech_dir):
    room = Room(speech_dir, Evidence("test"))
    return lambda group, start: [
        room.heard(one) for one in room.recordings(group) if one.id.startswith(start)
    ]


def know(*samples):
    profile = Profile()
    for one in samples:
        profile = profile.learnt(encoder.voiceprint(one))
    store.save("simulated", profile)


def user(*parts):
    return at_level(script(0.3, *parts), -23)


def test_the_first_turns_teach_the_voice_and_a_colleague_is_then_left_out(recognizer, people):
    own, colleague, seen = people("read", "1688"), people("read", "2609")[0], []
    encoder.load()
    with Sitting(SimulatedRoom(), recognizer, VOICE, RULES) as sitting:
        sitting.loop.subscribers.append(seen.append)
        assert "margaret" in words(sitting.answer(own[1], 0.3).text)
        assert sitting.answer(own[2], 0.3).text
        assert sitting.answer(colleague, 0.3, "And then?").text == ""
    said = " ".join(one.text for one in seen if isinstance(one, c.Speak))
    assert said.count("learning your voice") == 1 and c.Cue.LEFT_OUT in seen
    assert store.read()["simulated"].is_known


def test_in_company_a_strangers_yes_approves_nothing_and_the_users_phrase_does(recognizer, people):
    know(*map(user, TURNS))
    with Sitting(SimulatedRoom(), recognizer, VOICE, RULES) as sitting:
        sitting.room.say(people("read", "2609")[0][: count(5)])
        assert sitting.between(7) == []
        assert sitting.permit(QUESTION, people("answers", "yes-0bac")[0])[0] is None
        assert sitting.permit(QUESTION, user("I confirm that you may go ahead."))[0] is True


def test_a_user_who_sounds_like_someone_else_gets_back_in(recognizer, people):
    know(*people("read", "2609")[:2])
    with Sitting(SimulatedRoom(), recognizer, VOICE, RULES) as sitting:
        sitting.room.say(user("Claude, please run all the tests again today."))
        assert sitting.between(12) == []
        sitting.room.say(user("Claude, it's me."))
        assert sitting.between(8) == []
        assert words(sitting.answer(user(TURNS[1]), 0.3).text) == words(TURNS[1])


def test_a_speaker_who_leans_back_in_mid_dictation_loses_no_words(recognizer, people, speech_dir):
    first, second = (
        at_level(one, db) for one, db in zip(people("read", "1688")[:2], (-23, -35), strict=True)
    )
    with Sitting(SimulatedRoom(), recognizer, VOICE, RULES) as sitting:
        sitting.room.say(first, 0.3)
        turn = sitting.answer(second, len(first) / count(1) - 1)
    said = " ".join(clip.text for clip in corpus.load(speech_dir / "read").clips[:2]).split()
    steps = SequenceMatcher(None, said, words(turn.text), autojunk=False).get_opcodes()
    # A recogniser mishears a word or two here and there. What the level left out were runs of seven.
    assert max((end - start) - (to - since) for _, start, end, since, to in steps) <= 2


def test_a_meeting_far_under_the_user_adds_no_word(recognizer, people):
    know(*map(user, TURNS))
    with Sitting(SimulatedRoom(), recognizer, VOICE, RULES) as sitting:
        sitting.room.say(at_level(people("meetings", "dev00")[0], -38))
        heard = [sitting.answer(user(text), 2.5).text for text in TURNS]
    assert list(map(words, heard)) == list(map(words, TURNS))


@pytest.mark.live
def test_a_session_learns_the_voice_and_a_later_turn_without_one_still_knows_it(live, people):
    encoder.load()
    live.start()
    for text in ("Please run all the tests again and then open the parser.", TURNS[1]):
        with live.turn("--say", "Go on.") as turn:
            turn.wait_for_listening()
            live.room.say(script(text))
            assert "parser" in words(turn.result()["text"])
    until(lambda: "known" in live.vocal("me", "status").stdout)
    live.vocal("session", "stop")
    with live.turn() as turn:
        turn.wait_for_listening()
        live.room.say(join([people("read", "2609")[0][: count(4)], script(2, TURNS[1])]))
        assert words(turn.result()["text"]) == words(TURNS[1])


class Cloud:
    model_id, heard_s = "cloud", 0.0

    def __init__(self, recognizer):
        self._local = recognizer

    def transcribe(self, samples, **options):
        self.heard_s += len(samples) / count(1)
        return self._local.transcribe(samples, **options)


def test_a_remote_recogniser_gets_no_colleague_when_the_engines_change_in_mid_sentence(recognizer, people):
    know(*map(user, TURNS))
    cloud = Cloud(recognizer)
    with Sitting(SimulatedRoom(), cloud, VOICE, replace(RULES, billed=True)) as sitting:
        sitting._setup = sitting.loop.setups[0] = replace(
            sitting._setup, recognizer=Recognizer(cloud, screener=recognizer)
        )

        def go_local(command):
            if isinstance(command, c.Claimed):
                sitting.loop.ear.use(Recognizer(recognizer), "Claude")

        until(lambda: sitting.step() or sitting.floor.scene.known is Known.USER)
        sitting.loop.subscribers.append(go_local)
        assert sitting.answer(people("read", "2609")[0], 0.3).text == "" and not cloud.heard_s


def test_a_remote_recogniser_gets_nothing_of_a_colleagues_first_sentence(recognizer, people):
    know(*map(user, TURNS))
    cloud = Cloud(recognizer)
    with Sitting(SimulatedRoom(), cloud, VOICE, replace(RULES, billed=True)) as sitting:
        sitting._setup = sitting.loop.setups[0] = replace(
            sitting._setup, recognizer=Recognizer(cloud, screener=recognizer)
        )
        until(lambda: sitting.step() or sitting.floor.scene.known is Known.USER)
        assert sitting.answer(people("read", "2609")[0], 0.3).text == "" and not cloud.heard_s
        assert words(sitting.answer(user(TURNS[1]), 0.3).text) == words(TURNS[1]) and cloud.heard_s


def test_a_kitchen_answers_no_question(recognizer, speech_dir):
    with Sitting(SimulatedRoom(), recognizer, VOICE, RULES) as sitting:
        sitting.answer(user(TURNS[0]), 0.3)
        sitting.room.say(Room(speech_dir, Evidence("test")).kitchen)
        assert [sitting.reply("And then?").text for _ in range(4)] == [""] * 4


@pytest.mark.parametrize("after_s", [1 + 0.0337 * step for step in (2, 13, 15)])
def test_a_hold_on_is_heard_wherever_the_frames_fall(recognizer, speech_dir, after_s):
    remark = next(clip for clip in corpus.load(speech_dir / "read").clips if clip.text.startswith("hold on"))
    with Sitting(SimulatedRoom(), recognizer, VOICE, RULES) as sitting:
        sitting.floor.scene.levels._users.append(-21)
        sitting.room.say(files.read(remark.path), after_s)
        first, *rest = sitting.between(7)
    assert words(first.text)[:2] == ["hold", "on"] and all(turn.replaces for turn in rest)
