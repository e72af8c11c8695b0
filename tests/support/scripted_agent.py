"""An agent that follows a plan on one driver. Run as a program, it does so on the real devices."""

import dataclasses
import json
import sys

from support.acoustics import Reader
from vocal.audio.samples import count
from vocal.providers import registry
from vocal.session.driver import Driver
from vocal.session.links.device import DeviceLink
from vocal.session.recognition import Ears
from vocal.session.speaking import Speech
from vocal.settings import Settings
from vocal.text.clauses import clauses
from vocal.turn.rules import Rules


def follow(plan, link, whisper):
    """A text is a turn with that reply, and a number is seconds of work. Gives all that came back."""
    results = []
    with Driver(link, Rules(agent_name="Claude", max_wait_s=3), Ears(whisper), screener=whisper) as driver:
        for step in plan:
            if isinstance(step, str):
                link.speaker.hold()
                results.append(
                    driver.turn(Speech(list(clauses(step)), Reader(), link.speaker) if step else None)
                )
                continue
            until = driver.machine.position + count(step)
            while driver.machine.position < until:
                results += filter(None, [driver.step()])
    return [dataclasses.asdict(turn) for turn in results]


def main():
    plan, whisper = json.loads(sys.argv[1]), registry.transcriber(Settings())
    whisper.check()
    for step in filter(lambda step: isinstance(step, str), plan):
        for clause in clauses(step):
            next(Reader().stream(clause))
    with DeviceLink(None, None) as link:
        link.open_speaker()
        link.open_microphone()
        print("ready", flush=True)
        print(json.dumps(follow(plan, link, whisper)), flush=True)


if __name__ == "__main__":
    main()
