"""One suite of conversations over every link, with the real VAD and recogniser."""

import io
import json
import os
import subprocess
import sys

import pytest

from support import scripted_agent
from support.acoustics import cough
from support.voice import script
from vocal.audio.samples import Audio, count, join, silence, to_pcm16
from vocal.session.links.file import FileLink
from vocal.session.links.websocket import SocketLink
from vocal.session.sound import LinkSound
from vocal.text.fillers import words

REPLY = "The parser drops the last line of the file. I can fix that in the reader."
LINKS = ["file", "websocket"]
# The other scenarios meet real devices in test_live.py and test_resident.py.
also_live = pytest.mark.parametrize(
    "hold", [*LINKS, pytest.param("device", marks=pytest.mark.live)], indirect=True
)


@pytest.fixture(params=LINKS)
def hold(request, recognizer):
    """`hold(sound, *plan)` gives the turns of an agent that follows the plan during the sound."""

    def over_file(sound, plan):
        return scripted_agent.follow(plan, LinkSound(FileLink(join([sound, silence(count(30))]))), recognizer)

    def over_websocket(sound, plan):
        pcm = io.BytesIO(to_pcm16(Audio(join([sound, silence(count(30))]), 16_000).at(44_100).samples))
        link = SocketLink(lambda: pcm.read(2048) or None, 44_100, lambda played: None, live=False)
        return scripted_agent.follow(plan, LinkSound(link), recognizer)

    def over_device(sound, plan):
        room, service = map(request.getfixturevalue, ("room", "service"))
        variables = os.environ | room.environment | service.environment | {"PYTHONPATH": ":".join(sys.path)}
        command = [sys.executable, scripted_agent.__file__, json.dumps(plan)]
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as agent:
            assert agent.stdout.readline() == "ready\n"
            with room.playing(sound):
                return json.loads(agent.stdout.readline())

    over = {"file": over_file, "websocket": over_websocket, "device": over_device}[request.param]
    return lambda sound, *plan: over(sound, plan)


def test_an_answer_and_then_silence(hold):
    answer, nothing = hold(script(0.3, "Show me the results."), "", "")
    assert (words(answer["text"]), answer["arrived"]) == (words("Show me the results"), "answer")
    assert nothing["outcome"] == "silence"


def test_a_sentence_goes_on_after_the_agent_has_replied(hold):
    start, whole = hold(script(0.3, "Delete the old folder.", 1.3, "But keep the notes."), "", REPLY)
    assert words(start["text"]) == words("Delete the old folder")
    assert words(whole["text"]) == words("Delete the old folder but keep the notes")
    assert (whole["arrived"], whole["interrupted"]) == ("continuation", True)
    assert (whole["spoken"], whole["unspoken"]) == ("", REPLY)


def test_words_interrupt_a_reply(hold):
    (turn,) = hold(script(1.5, "Stop, use the other branch instead."), REPLY)
    assert turn["interrupted"] and words(turn["text"]) == words("Stop, use the other branch instead")
    assert turn["spoken"].startswith("The parser") and turn["unspoken"].endswith("in the reader.")


@also_live
def test_a_cough_does_not(hold):
    (turn,) = hold(join([silence(count(1)), cough()]), REPLY)
    assert (turn["outcome"], turn["interrupted"], turn["spoken"]) == ("silence", False, REPLY)


def test_only_what_is_addressed_arrives_between_turns(hold):
    sound = script(0.3, "Did you feed the cat?", 1.5, "Wait, use the other branch.")
    (remark,) = hold(sound, len(sound) / 16_000 + 2.5)
    assert (words(remark["text"]), remark["arrived"]) == (words("Wait, use the other branch"), "meanwhile")


@also_live
def test_the_first_word_is_there_when_the_user_starts_between_two_turns(hold):
    (turn,) = hold(script(0.3, "Please run the whole test suite again."), 1.0, "")
    assert words(turn["text"]) == words("Please run the whole test suite again")
