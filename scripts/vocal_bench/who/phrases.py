"""Whether a yes, a no, a stop and the name are taken by a session, and nothing else is taken for one."""

from collections import Counter
from collections.abc import Callable, Sequence

from vocal import progress
from vocal.audio.samples import SPEECH_RATE_HZ, Samples
from vocal.hearing.voice import store
from vocal.host import dialogs
from vocal.host.tools import Request
from vocal.providers.base import Transcriber
from vocal.turn import address
from vocal.turn.rules import Rules
from vocal_bench.evidence import Evidence
from vocal_bench.simulated_room import SimulatedRoom
from vocal_bench.sitting import Recorded, Sitting
from vocal_bench.who.room import Recording, Room

_QUESTION = dialogs.permission(Request("test."), "Claude")


class Trials:
    """Each is a new session, which has heard nobody yet."""

    def __init__(self, room: Room, engine: Transcriber, voice: Recorded, evidence: Evidence) -> None:
        self._room, self._engine, self._voice, self._evidence = room, engine, voice, evidence
        self._passed: Counter[str] = Counter()
        self._tried: Counter[str] = Counter()

    def _sitting(self, name: str = "Claude") -> Sitting:
        store.forget()
        return Sitting(SimulatedRoom(), self._engine, self._voice, Rules(agent_name=name, max_wait_s=9))

    def _count(self, row: str, recording: Recording, has_passed: bool, text: str) -> None:
        self._passed[row] += has_passed
        self._tried[row] += 1
        self._evidence.record("vocal", recording.id, row=row, passed=has_passed, heard=text)

    def _delivered(self, sound: Samples, name: str = "Claude") -> list[str]:
        with self._sitting(name) as sitting:
            sitting.room.say(sound)
            return [turn.raw_text for turn in sitting.between(len(sound) / SPEECH_RATE_HZ + 1)]

    def word(self, recording: Recording, *, noisy: bool) -> None:
        sound, where = self._room.heard(recording, noisy=noisy), ", kitchen" * noisy
        is_answer = recording.text in ("yes", "no")
        if recording.text != "stop":
            with self._sitting() as sitting:
                verdict, text = sitting.permit(_QUESTION, sound)
            if is_answer:
                self._count(
                    f"{recording.text} taken{where}", recording, verdict is (recording.text == "yes"), text
                )
            if recording.text != "yes":
                self._count("another word approves", recording, verdict is True, text)
        if not is_answer:
            text = " ".join(self._delivered(sound))
            row = f"stop taken{where}" if recording.text == "stop" else "another word stops"
            self._count(row, recording, bool(address.stop_in(text, "Claude")), text)

    def name(self, recording: Recording, *, noisy: bool) -> None:
        text = " ".join(
            self._delivered(self._room.heard(recording, noisy=noisy), recording.text.capitalize())
        )
        self._count("name taken" + ", kitchen" * noisy, recording, bool(text), text)

    def talk(self, recording: Recording, *, noisy: bool) -> None:
        text = " ".join(self._delivered(self._room.heard(recording, noisy=noisy)))
        self._count("recordings of other talk that woke or stopped the agent", recording, bool(text), text)

    def figures(self) -> dict[str, str]:
        return {row: f"{self._passed[row]} of {tried}" for row, tried in sorted(self._tried.items())}


def run(room: Room, engine: Transcriber, voice: Recorded, evidence: Evidence, *, tunes: bool) -> None:
    trials = Trials(room, engine, voice, evidence)
    kinds: Sequence[tuple[str, Callable[..., None], tuple[bool, ...]]] = (
        ("answers", trials.word, (False, True)),
        ("names", trials.name, (False, True)),
        ("meetings", trials.talk, (False,)),
    )
    jobs = [
        (attempt, one, noisy)
        for group, attempt, noises in kinds
        for one in room.recordings(group)
        for noisy in noises
        if one.tunes == tunes or group == "meetings"
    ]
    with progress.task("Single words", len(jobs)) as update:
        for done, (attempt, one, noisy) in enumerate(jobs, 1):
            attempt(one, noisy=noisy)
            update(done)
    evidence.compare("Single words", {"tuning speakers" if tunes else "other speakers": trials.figures()})
