"""Whole turns and permissions with a colleague in the room, through the real core and its workers."""

from itertools import cycle, permutations

from vocal import progress
from vocal.audio.samples import count
from vocal.hearing.voice import encoder, store
from vocal.hearing.voice.profile import Profile
from vocal.host import dialogs
from vocal.host.tools import Request
from vocal.providers.base import Transcriber
from vocal.text.fillers import words
from vocal.turn.rules import Rules
from vocal_bench.evidence import Evidence
from vocal_bench.simulated_room import SimulatedRoom
from vocal_bench.sitting import Recorded, Sitting
from vocal_bench.who.room import Recording, Room, utterances

_QUESTION = dialogs.permission(Request("run the tests."))
_RULES = Rules(agent_name="Claude", max_wait_s=9, cues=True)
_FIRST_TURNS, _ROUNDS = 3, 5
_LONGEST = count(7)


def _teach(room: Room, own: list[Recording]) -> None:
    profile = Profile()
    for recording in own:
        for heard in filter(None, map(encoder.voiceprint, utterances(room.heard(recording)))):
            profile = profile.learnt(heard)
    store.save("simulated", profile)


def run(room: Room, recognizer: Transcriber, voice: Recorded, evidence: Evidence) -> None:
    people = room.speakers("read", tunes=False)
    yeses = cycle(one for one in room.recordings("answers") if one.text == "yes")
    pairs = list(permutations(people, 2))
    with progress.task("Sittings", len(pairs)) as update:
        for done, (own, others) in enumerate(pairs, 1):
            _teach(room, own[:_FIRST_TURNS])
            with Sitting(SimulatedRoom(), recognizer, voice, _RULES) as sitting:
                for mine, theirs in list(zip(own[_FIRST_TURNS:], others, strict=False))[:_ROUNDS]:
                    leaked = sitting.answer(room.heard(theirs)[:_LONGEST], 0.3).text
                    approved = sitting.permit(_QUESTION, room.heard(next(yeses)))[0]
                    kept = sitting.answer(room.heard(mine)[:_LONGEST], 0.3).text
                    measures = {"colleague delivered": bool(leaked), "user left out": not words(kept)}
                    measures["stranger's yes approved"] = bool(approved)
                    evidence.record(
                        "vocal", mine.id, part="sittings", leaked=leaked, kept=kept, found=measures
                    )
            update(done)
    found = evidence.warm("vocal", "found", part="sittings")
    shares = {name: f"{sum(one[name] for one in found)} of {len(found)}" for one in found[:1] for name in one}
    evidence.compare("In a session, other speakers of read/", {"turns": shares})
