"""The real encoder, on synthetic voices and on recorded people."""

import json
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest

from support.commands import vocal
from support.voice import script
from vocal.audio.samples import count, silence
from vocal.cli.setup import me
from vocal.errors import UnavailableError, VocalError
from vocal.hearing.voice import encoder, store
from vocal.hearing.voice.matcher import Match, Matcher
from vocal.hearing.voice.profile import Profile
from vocal.hearing.who import Speaker, by_voice, teaches
from vocal.providers import voice_encoder
from vocal_bench.evidence import Evidence
from vocal_bench.who.room import Room

STORED = Path(__file__).parents[1] / "fixtures/me/version-1.json"
TURNS = ("Please run the tests and tell me what fails.", "Then open the parser and show me the last change.")


def learnt():
    profile = Profile()
    for text in TURNS:
        profile = profile.learnt(encoder.voiceprint(script(0.5, text)))
    return profile


def test_a_voice_is_the_same_at_any_level_and_silence_is_nobodys():
    said = script(0.5, "Rename the second column and commit the result.")
    matcher = Matcher(learnt())
    assert [by_voice(matcher.match(encoder.voiceprint(said * gain))) for gain in (1, 0.02)] == [
        Speaker.USER
    ] * 2
    assert [encoder.voiceprint(silence(count(seconds))) for seconds in (0, 0.1, 2)] == [None] * 3


def test_one_word_is_not_matched_and_teaches_nothing():
    word = encoder.voiceprint(script(0.5, "Yes."))
    assert (
        by_voice(Matcher(learnt()).match(word)) is Speaker.UNMATCHED and Profile().learnt(word) == Profile()
    )


def test_recorded_people_are_told_apart_and_one_can_be_let_in(speech_dir):
    room = Room(speech_dir, Evidence("test"))
    prints = {}
    for recording in room.recordings("read"):
        if len(said := prints.setdefault(recording.speaker, [])) < 4:
            said.append(encoder.voiceprint(room.heard(recording)))
    for user, own in prints.items():
        matcher = Matcher(Profile().learnt(own[0]).learnt(own[1]).learnt(own[2]))
        left_out = {who for who, said in prints.items() if by_voice(matcher.match(said[3])) is Speaker.OTHER}
        assert left_out == set(prints) - {user}
    first, second, third, fourth = prints[min(left_out)]
    matcher.leave_out(first), matcher.leave_out(second), matcher.let_in(third)
    assert Speaker.OTHER not in [by_voice(matcher.match(heard)) for heard in (fourth, own[3])]


def test_other_weights_are_refused_before_they_are_read():
    with pytest.raises(UnavailableError, match="checksum"):
        voice_encoder.read_weights(b"\x80\x02cos\ngetcwd\n)R.")


def test_each_microphone_has_its_own_profile_in_a_private_file():
    store.save("Headset", learnt()), store.save("Laptop", Profile())
    assert stat.S_IMODE(store.path().stat().st_mode) == 0o600
    assert {name: one.is_known for name, one in store.read().items()} == {"Headset": True, "Laptop": False}
    assert np.allclose(store.read()["Headset"].voices[0].vector, learnt().voices[0].vector, atol=1e-4)


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_any_version_still_knows_its_voice_until_it_is_forgotten(version):
    store.path().parent.mkdir()
    shutil.copy(STORED.with_name(f"version-{version}.json"), store.path())
    heard = encoder.voiceprint(script(0.5, "Rename the second column and commit the result."))
    assert by_voice(Matcher(store.read()["Headset"]).match(heard)) is Speaker.USER
    (microphone,) = json.loads(vocal("me", "status", "--json").stdout)["microphones"]
    assert (microphone["name"], microphone["known"]) == ("Headset", True)
    assert vocal("me", "forget").returncode == 0 and not store.path().exists()
    assert "No voice" in vocal("me").stdout


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"version": 3}', STORED.read_text().replace('"spread": ', '"spread": -')]
)
def test_a_damaged_or_later_file_is_named_and_left_alone(text):
    store.path().parent.mkdir()
    store.path().write_text(text)
    with pytest.raises(VocalError, match=r"me\.json") as caught:
        store.save("Headset", Profile())
    assert "vocal me forget" in caught.value.fix and store.path().read_text() == text


def test_learning_needs_enough_talk():
    assert me.profile_from(script(*TURNS, *TURNS)).is_known
    with pytest.raises(VocalError, match="seconds of speech"):
        me.profile_from(script(TURNS[0], 20))


def test_a_voice_that_called_the_agent_is_no_rival_and_can_be_let_in(speech_dir):
    room = Room(speech_dir, Evidence("test"))
    first, second, third = (encoder.voiceprint(room.heard(one)) for one in room.recordings("read")[:3])
    matcher = Matcher(learnt())
    matcher.turn_away(first)
    assert matcher.match(third).other is None and by_voice(matcher.match(third)) is Speaker.OTHER
    matcher.let_in(second)
    assert by_voice(matcher.match(third)) is not Speaker.OTHER


@pytest.mark.parametrize(
    ("match", "is_learnt"),
    [
        (Match(3, 1.7, is_early=True), True),
        (Match(3, 1.7), False),
        (Match(3, 2.0, is_early=True), False),
        (Match(3, 1.7, other=1.6, is_early=True), False),
    ],
)
def test_an_untypical_first_sentence_does_not_keep_the_next_from_being_learnt(match, is_learnt):
    assert teaches(match) is is_learnt


def test_a_voice_settles_after_a_few_turns():
    heard = encoder.voiceprint(script(0.5, *TURNS))
    matcher, early = Matcher(Profile()), []
    for _ in range(6):
        matcher.learn(heard)
        early.append(matcher.match(heard).is_early)
    assert early[0] and not early[-1]


def prints_of(speech_dir, speaker):
    room = Room(speech_dir, Evidence("test"))
    own = [one for one in room.recordings("read") if one.speaker == speaker]
    return [encoder.voiceprint(room.heard(one)) for one in own[:3]]


def test_one_utterance_settles_no_voice(speech_dir):
    radio = prints_of(speech_dir, "2609")
    store.save("Laptop", Profile().learnt(radio[0]))
    matcher = Matcher(store.read()["Laptop"])
    for text in TURNS:
        heard = encoder.voiceprint(script(0.5, text))
        assert by_voice(match := matcher.match(heard)) is not Speaker.OTHER and teaches(match)
        matcher.learn(heard)
    assert matcher.profile.is_known and by_voice(matcher.match(radio[1])) is Speaker.OTHER


@pytest.mark.parametrize("user_speaks_first", [False, True])
def test_a_guest_becomes_the_user_by_a_key_unless_the_user_has_spoken_since(speech_dir, user_speaks_first):
    first, second, third = prints_of(speech_dir, "2609")
    matcher = Matcher(before := learnt())
    matcher.turn_away(first), matcher.let_in(second)
    assert by_voice(matcher.match(third)) is Speaker.UNSURE and matcher.profile is before
    if user_speaks_first:
        matcher.learn(encoder.voiceprint(script(0.5, TURNS[0])))
    matcher.keep_guest()
    assert (by_voice(matcher.match(third)) is Speaker.USER) != user_speaks_first
