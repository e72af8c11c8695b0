"""An agent that follows a plan in one conversation. Run as a program, it does so on the real devices."""

import dataclasses
import json
import sys

from support.acoustics import Reader
from vocal.audio.samples import count
from vocal.hearing.utterance import Recognizer
from vocal.service import client
from vocal.session.conversation import Conversation
from vocal.session.device_sound import DeviceSound
from vocal.session.loop import Setup
from vocal.session.sound_child import Devices
from vocal.settings import Settings
from vocal.text.clauses import clauses
from vocal.turn.rules import Rules


def follow(plan, sound, recognizer):
    """A text is a turn with that reply, and a number is seconds of work. Gives all that came back."""
    results = []
    setup = Setup(Recognizer(recognizer), lambda rate: Reader())
    with Conversation(sound, Rules(agent_name="Claude", max_wait_s=3), setup) as conversation:
        for step in plan:
            if isinstance(step, str):
                results.append(conversation.turn(step))
                continue
            until = conversation.floor.position + count(step)
            conversation.collect()
            while conversation.floor.position < until:
                results += filter(None, [conversation.step()])
            results += filter(None, [conversation.result()])
    return [dataclasses.asdict(turn) for turn in results]


def main():
    plan, recognizer = json.loads(sys.argv[1]), client.transcriber(Settings())
    recognizer.load()
    for step in filter(lambda step: isinstance(step, str), plan):
        for clause in clauses(step):
            next(Reader().stream(clause))
    with DeviceSound(Devices(None, None)) as sound:
        sound.wait_until_open()
        print("ready", flush=True)
        print(json.dumps(follow(plan, sound, recognizer)), flush=True)


if __name__ == "__main__":
    main()
