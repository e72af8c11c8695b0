import numpy as np

from vocal.audio.samples import count, join, silence
from vocal.audio.vad import FRAME, SPEECH_ON, Vad
from vocal_bench.evidence import Evidence
from vocal_bench.virtual_room import hiss
from vocal_bench.who.room import Room


def framed(sound):
    return sound[: len(sound) // FRAME * FRAME]


def test_lone_words_are_found_as_well_after_long_talk_as_at_the_start(speech_dir):
    room, vad, missed = Room(speech_dir, Evidence("test")), Vad(), []
    answers = [one for one in room.recordings("answers") if one.text in ("yes", "no", "stop")][::5]
    for sentence, word in zip(room.recordings("talk"), answers, strict=False):
        vad.probabilities(framed(join([room.heard(sentence), hiss(count(2))])))
        used, fresh = (max(one.probabilities(framed(room.heard(word)))) for one in (vad, Vad()))
        missed += [word.id] * (used < SPEECH_ON <= fresh - 0.1)
    assert missed == []


def test_the_size_of_the_blocks_changes_nothing(spoken):
    sound = framed(join([spoken("Run the tests."), silence(count(12)), spoken("Yes.")]))
    vad = Vad()
    singly = [chance for frame in sound.reshape(-1, FRAME) for chance in vad.probabilities(frame)]
    assert np.allclose(Vad().probabilities(sound), singly, atol=1e-3)
