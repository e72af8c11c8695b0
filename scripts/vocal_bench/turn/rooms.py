"""Whether vocal hears the user and only the user, in simulated rooms that run faster than real time."""

import dataclasses
from itertools import cycle

import jiwer
import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join
from vocal.providers import registry
from vocal.turn.rules import Rules
from vocal_bench import scores
from vocal_bench.acoustics import Acoustics, at_level
from vocal_bench.simulated_room import SimulatedRoom
from vocal_bench.sitting import Recorded, Sitting
from vocal_bench.turn.playback import REPLY, REVERBERANT, SHORT_REPLIES, STALL_S, echo_columns, is_whole
from vocal_bench.turn.run import Clip, Run, spread

USER_DB = -23.0
TALK_DB = USER_DB - 15
_ROOMS = {
    "idle": Acoustics(),
    "underruns": Acoustics(),
    "reverberant": REVERBERANT,
    "harsh": Acoustics(echo_db=0, reverb_s=0.8, drive=4, drift_ppm=-300),
}
_UNDERRUN_EVERY_S = 3.0
_REPLIES_A_SITTING = 5
_REMARKS = (
    "Claude, use the other branch.",
    "Claude, leave the tests alone.",
    "Hey Claude, how far along are you?",
    "Claude, also update the manual.",
)


def _room(name: str, seed: int) -> SimulatedRoom:
    return SimulatedRoom(
        dataclasses.replace(_ROOMS[name], seed=seed),
        delay_s=0.1 + 0.03 * (seed % 6),
        underrun_every_s=_UNDERRUN_EVERY_S * (name == "underruns"),
    )


def _voice(run: Run) -> Recorded:
    return Recorded(registry.synthesizer(run.settings.replace(local_repeatable=True)))


def _user(clip: Clip, level_db: float = USER_DB) -> Samples:
    """From just before the first word."""
    return at_level(clip.samples[max(0, clip.start - count(0.05)) :], level_db)


def _talk(run: Run, group: str, level_db: float) -> Samples:
    return join(at_level(clip.samples, level_db) for clip in run.clips(group))


def own_voice(run: Run) -> None:
    voice = _voice(run)
    for name in _ROOMS:
        for first in run.each(f"Replies, {name}", range(0, run.most or 100, _REPLIES_A_SITTING)):
            rules = Rules(agent_name="Claude", max_wait_s=1, cues=True)
            with Sitting(_room(name, first), run.whisper, voice, rules) as sitting:
                for number in range(first, first + _REPLIES_A_SITTING):
                    turn = sitting.reply(SHORT_REPLIES[(number + first // 5) % len(SHORT_REPLIES)])
                    run.evidence.record(
                        "vocal",
                        f"{name}-{number}",
                        part="own-voice",
                        room=name,
                        heard=turn.text,
                        answered=bool(turn.text or turn.interrupted),
                        stalled=sitting.longest_gap_s > STALL_S,
                        half_duplex=turn.half_duplex,
                    )
    run.evidence.compare("Simulated replies, with nobody speaking", echo_columns(run, "own-voice", _ROOMS))


def talking_over(run: Run) -> None:
    voice, evidence = _voice(run), run.evidence
    for number, clip in enumerate(run.each("Interrupting", spread(run.clips("commands"), 20))):
        alone, after_s = run.whisper.transcribe(_user(clip)).text, 1 + 0.5 * (number % 4)
        for name in _ROOMS:
            with Sitting(_room(name, number), run.whisper, voice) as sitting:
                turn = sitting.answer(_user(clip), after_s, REPLY)
                quiet_ms = 1000 * max(sitting.room.sounding[-1] / SPEECH_RATE_HZ - after_s - 0.05, 0)
            whole = turn.interrupted and is_whole(alone, turn.text)
            measures = {"heard": turn.text, "alone": alone, "whole": whole, "quiet_ms": quiet_ms}
            evidence.record("vocal", clip.id, part="talking-over", room=name, cold=False, **measures)
    evidence.compare(
        "Simulated interruptions",
        {
            name: {
                "stopped it and whole": run.share("vocal", "whole", part="talking-over", room=name),
                "quiet, p50 (ms)": evidence.percentile(
                    "vocal", "quiet_ms", 50, part="talking-over", room=name
                ),
            }
            for name in _ROOMS
        },
    )


def _added_words(alone: str, heard: str) -> int:
    said, got = (scores.normalizer()(text) for text in (alone, heard))
    return jiwer.process_words(said, got).insertions if said else len(got.split())


def background(run: Run) -> None:
    """The talk starts after one turn of the user's, and never stops."""
    voice, rows = _voice(run), {}
    first, *clips = run.clips("commands")
    for group in ("meetings", "read"):
        with Sitting(
            SimulatedRoom(), run.whisper, voice, Rules(agent_name="Claude", max_wait_s=5)
        ) as sitting:
            sitting.answer(_user(first), 0.5)
            sitting.room.say(np.resize(_talk(run, group, TALK_DB), count(12 * len(clips))))
            for number, clip in enumerate(run.each(f"Turns beside {group}", clips)):
                alone = run.whisper.transcribe(_user(clip)).text
                heard = sitting.answer(_user(clip), 0.5 + 0.7 * (number % 4)).text
                errors = scores.word_errors(alone, heard)
                clean, kept = not _added_words(alone, heard), errors.errors <= errors.words / 3
                measures = {"heard": heard, "alone": alone, "clean": clean, "kept": kept}
                run.evidence.record("vocal", clip.id, part="background", talk=group, cold=False, **measures)
        rows[group] = {
            title: run.share("vocal", measure, part="background", talk=group)
            for title, measure in {"no word added": "clean", "two thirds of the words right": "kept"}.items()
        }
    run.evidence.compare("Simulated turns beside talk 15 dB down", rows)


def overheard(run: Run) -> None:
    """Talk for someone else while the agent works, then remarks to the agent over that talk."""
    voice, rows = _voice(run), {}
    for name, level_db in {"15 dB down": TALK_DB, "as loud as the user": USER_DB}.items():
        talk = join(_talk(run, group, level_db) for group in ("meetings", "talk", "read"))
        with Sitting(SimulatedRoom(), run.whisper, voice) as sitting:
            sitting.answer(_user(run.clips("commands")[0]), 0.5)
            sitting.room.say(talk)
            wrong = [turn.text for turn in sitting.between(len(talk) / SPEECH_RATE_HZ + 2)]
            sitting.room.say(talk)
            for number, text in zip(run.each(f"Remarks, {name}", range(run.most or 40)), cycle(_REMARKS)):
                sitting.room.say(at_level(voice.say(text), USER_DB), 2)
                heard = " ".join(turn.text for turn in sitting.between(6))
                sitting.settle()
                delivered = scores.normalizer()(text).split()[-1] in scores.normalizer()(heard)
                run.evidence.record(
                    "vocal", f"{name}-{number}", part="overheard", talk=name, heard=heard, delivered=delivered
                )
        run.evidence.record("vocal", name, part="overheard", wrongly_delivered=wrong)
        rows[name] = {
            "talk (minutes)": f"{len(talk) / SPEECH_RATE_HZ / 60:.1f}",
            "deliveries from it": str(len(wrong)),
            "remarks delivered over it": run.share("vocal", "delivered", part="overheard", talk=name),
        }
    run.evidence.compare("Simulated talk between turns", rows)


def quiet_user(run: Run) -> None:
    """The hard case: the session has just learnt the usual level."""
    voice, usual = _voice(run), _user(run.clips("commands")[0])
    for clip in run.each("Quiet answers", run.clips("commands")):
        with Sitting(SimulatedRoom(), run.whisper, voice) as sitting:
            sitting.answer(usual, 0.5)
            heard = sitting.answer(_user(clip, USER_DB - 20), 0.5).text
        errors = scores.word_errors(alone := run.whisper.transcribe(_user(clip)).text, heard)
        kept = errors.errors <= errors.words / 3
        run.evidence.record("vocal", clip.id, part="quiet-user", heard=heard, alone=alone, kept=kept)
    row = {"two thirds of the words right": run.share("vocal", "kept", part="quiet-user")}
    run.evidence.table("A simulated user, 20 dB under their usual level", [row])
