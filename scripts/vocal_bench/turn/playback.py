"""The agent's side of a turn: how soon it speaks, how soon it stops, and whether it hears itself."""

import subprocess
import sys
import time
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise

from vocal.audio.samples import SPEECH_RATE_HZ
from vocal.errors import VocalError
from vocal.providers import piper
from vocal_bench import scores
from vocal_bench.live_turn import LiveTurn
from vocal_bench.turn.run import Clip, Run, spread
from vocal_bench.virtual_room import Tap

FIRST_SENTENCE = "I found the cause of the failing test."
REPLY = (
    f"{FIRST_SENTENCE} The parser drops the last line when a file has no final newline, so the count comes "
    "out one short. I can fix that in the reader, or make the writer always end its output properly. "
    "The first is safer, because other programs write these files too. Which would you like?"
)
_REPLY_S = 17
_AUDIBLE = 0.003
_COLD_PIPER = """
import sys
sys.dont_write_bytecode = False
import piper
next(iter(piper.PiperVoice.load(sys.argv[1]).synthesize(sys.argv[2])))
print(flush=True)
"""


def _first_sound(tap: Tap, turn: LiveTurn) -> float:
    deadline = time.monotonic() + 30
    while not (times := tap.sounding(_AUDIBLE)):
        if time.monotonic() > deadline or not turn.is_running:
            raise VocalError(f"converse made no sound: {turn.stderr.strip()}", "Run `vocal doctor`.")
        time.sleep(0.02)
    return times[0]


def _launch(run: Run, name: str, case: str) -> None:
    with run.evidence.attempt(name, case), run.room.tap("speaker") as tap, run.turn("--say", REPLY) as turn:
        took_s = _first_sound(tap, turn) - turn.launched_at
        run.evidence.record(name, case, part="launch", launch_ms=1000 * took_s)
    time.sleep(1)  # The service is still making the next clause.


def launch(run: Run) -> None:
    evidence, voice = run.evidence, str(piper.install(piper.DEFAULT_VOICE))
    cases = [f"launch-{number}" for number in range(min(run.most or 10, 10))]
    with run.session():
        for case in run.each("Launches in a session", cases):
            _launch(run, "session", case)
    for case in run.each("Launches", cases):
        _launch(run, "vocal", case)
        began = time.monotonic()
        with subprocess.Popen(
            [sys.executable, "-c", _COLD_PIPER, voice, FIRST_SENTENCE], stdout=subprocess.PIPE
        ) as cold:
            assert cold.stdout
            cold.stdout.readline()
            evidence.record("baseline", case, part="launch", launch_ms=1000 * (time.monotonic() - began))
    theirs = evidence.percentile("baseline", "launch_ms", 50)
    rows = []
    for name, title in {"session": "in a session", "vocal": "with none"}.items():
        ours = evidence.percentile(name, "launch_ms", 50)
        row = {"vocal, at the speaker (ms)": ours, "a new Piper process (ms)": theirs}
        rows.append({"turn": title, **row, "ratio": scores.ratio(ours, theirs)})
    evidence.table("Launch to first sound, p50", rows)


def _is_whole(clean: str, heard: str) -> bool:
    """Against the same clip heard alone: the same first and last word, and four in five overall."""
    said, got = (scores.normalizer()(text).split() for text in (clean, heard))
    errors = scores.word_errors(clean, heard)
    return (said[:1], said[-1:]) == (got[:1], got[-1:]) and errors.errors <= errors.words / 5


def _interrupt(run: Run, room_name: str, clip: Clip, after_s: float) -> None:
    clean = run.whisper.transcribe(clip.samples).text
    with (
        run.room.tap("speaker") as speaker,
        run.room.tap("mouth") as mouth,
        run.turn("--no-cues", "--say", REPLY) as turn,
    ):
        begin_at = _first_sound(speaker, turn) + after_s - clip.start / SPEECH_RATE_HZ
        time.sleep(max(0, begin_at - time.monotonic()))
        with run.room.playing(clip.samples):
            result = turn.result()
        quiet_s = speaker.sounding(_AUDIBLE)[-1] - mouth.time_of(mouth.find(clip.samples) + clip.start)
    whole = _is_whole(clean, result["raw_text"])
    measures = {"quiet_ms": 1000 * max(quiet_s, 0), "stopped": result["interrupted"], "whole": whole}
    run.evidence.record(
        "vocal",
        clip.id,
        part="interruption",
        room=room_name,
        heard=result["raw_text"],
        alone=clean,
        **measures,
    )


def interruption(run: Run) -> None:
    rooms: dict[str, AbstractContextManager[None]] = {
        "echo at -6 dB": run.room.echo(-6),
        "no echo": nullcontext(),
    }
    for name, acoustics in rooms.items():
        with acoustics:
            for number, clip in enumerate(
                run.each(f"Interrupting, {name}", spread(run.clips("commands"), 20))
            ):
                with run.evidence.attempt("vocal", clip.id):
                    _interrupt(run, name, clip, 1 + 0.5 * (number % 4))
    run.evidence.compare(
        "Interruption, from 1 s into a reply",
        {
            name: {
                "speaker quiet, p50 (ms)": run.evidence.percentile("vocal", "quiet_ms", 50, room=name),
                "stopped": run.share("vocal", "stopped", room=name),
                "sentences whole": run.share("vocal", "whole", room=name),
            }
            for name in rooms
        },
    )


def echo(run: Run) -> None:
    replies = min(run.most or 18, 18)
    with (
        run.room.echo(-6),
        run.room.tap("speaker") as tap,
        run.turn("--max-wait=2", "--say", " ".join([REPLY] * replies)) as turn,
    ):
        result = turn.result(3 * _REPLY_S * replies + 30)
        times = tap.sounding(_AUDIBLE)
    row = {
        "played (s)": round(times[-1] - times[0]),
        "interrupted itself": result["interrupted"],
        "words heard": len(result["raw_text"].split()),
        "went half-duplex": result["half_duplex"],
        "longest silence (s)": max(later - earlier for earlier, later in pairwise(times)),
    }
    run.evidence.record(
        "vocal", "playback", part="echo", interrupted=result["interrupted"], words=row["words heard"]
    )
    run.evidence.table("Playback with echo at -6 dB", [row])
