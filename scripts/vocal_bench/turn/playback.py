"""The agent's side of a turn: how soon it speaks, how soon it stops, and whether it hears itself."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise

from vocal.audio.samples import SPEECH_RATE_HZ
from vocal.errors import VocalError
from vocal.providers import piper
from vocal_bench import scores
from vocal_bench.acoustics import Acoustics
from vocal_bench.live_turn import LiveTurn
from vocal_bench.turn.run import Clip, Run, spread
from vocal_bench.virtual_room import Tap, VirtualRoom

FIRST_SENTENCE = "I found the cause of the failing test."
REPLY = (
    f"{FIRST_SENTENCE} The parser drops the last line when a file has no final newline, so the count comes "
    "out one short. I can fix that in the reader, or make the writer always end its output properly. "
    "The first is safer, because other programs write these files too. Which would you like?"
)
SHORT_REPLIES = (
    "The tests pass now. Shall I commit the change, yes or no?",
    "No, that file is not tracked. What would you like me to do with it?",
    "I stopped the server. Wait a moment, and I will start it again.",
    "Two checks failed, both in the parser. I can fix them next.",
    "Okay. The branch is merged and the old one is gone.",
)
"""They hold the words that would do most harm if they came back as the user's."""
REVERBERANT = Acoustics(reverb_s=0.4, drive=1.5, drift_ppm=100)
STALL_S = 0.6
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
    cases = [f"launch-{number}" for number in range(min(run.most or 30, 30))]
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


def is_whole(clean: str, heard: str) -> bool:
    """Against the same clip heard alone: the same first and last word, and four in five overall."""
    said, got = (scores.normalizer()(text).split() for text in (clean, heard))
    errors = scores.word_errors(clean, heard)
    return (said[:1], said[-1:]) == (got[:1], got[-1:]) and errors.errors <= errors.words / 5


@contextmanager
def on_speakers(room: VirtualRoom, name: str) -> Iterator[None]:
    """An "idle", "busy" or "reverberant" room, each with an echo at -6 dB."""
    with ExitStack() as stack:
        stack.enter_context(room.acoustics(REVERBERANT) if name == "reverberant" else room.echo(-6))
        if name == "busy":
            stack.enter_context(room.busy())
        yield


def _interrupt(run: Run, room_name: str, clip: Clip, after_s: float) -> None:
    run.sit_down(clip)
    clean = run.recognizer.transcribe(clip.samples).text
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
    is_stopped = result["interrupted"]
    result = later if (later := run.settle())["text"] and later["replaces"] else result
    whole = is_whole(clean, result["raw_text"])
    measures = {"quiet_ms": 1000 * max(quiet_s, 0), "stopped": is_stopped, "whole": whole}
    run.evidence.record(
        "vocal",
        clip.id,
        part="interruption",
        room=room_name,
        heard=result["raw_text"],
        alone=clean,
        **measures,
    )
    time.sleep(2)  # Any sooner, the next order would be taken as the rest of this one.


def interruption(run: Run) -> None:
    rooms = ("idle", "busy")
    for name in rooms:
        with run.session(), on_speakers(run.room, name):
            for number, clip in enumerate(
                run.each(f"Interrupting, {name}", spread(run.clips("commands"), 30))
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


def _reply_alone(run: Run, number: int) -> None:
    with (
        run.room.tap("speaker") as tap,
        run.turn("--max-wait=0.5", "--no-cues", "--say", SHORT_REPLIES[number % len(SHORT_REPLIES)]) as turn,
    ):
        result = turn.result()
        gaps = [later - earlier for earlier, later in pairwise(tap.sounding(_AUDIBLE))]
    run.evidence.record(
        "vocal",
        f"reply-{number}",
        part="stalls",
        heard=result["raw_text"],
        answered=bool(result["raw_text"] or result["interrupted"]),
        stalled=max(gaps, default=0) > STALL_S,
        half_duplex=result["half_duplex"],
    )


def stalls(run: Run) -> None:
    with run.session(), on_speakers(run.room, "busy"):
        for number in run.each("Replies", range(run.most or 100)):
            with run.evidence.attempt("vocal", f"reply-{number}"):
                _reply_alone(run, number)
    measures = {"answered itself": "answered", "stalled": "stalled", "went half-duplex": "half_duplex"}
    row = {title: run.share("vocal", measure, part="stalls") for title, measure in measures.items()}
    run.evidence.table("Replies on speakers beside four busy processes", [row])
