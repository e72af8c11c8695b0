"""How soon "next" is answered while a diff is being read."""

import time

from vocal.audio.cues import GOT_IT_S
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, join, resampled
from vocal.errors import VocalError
from vocal.providers import piper
from vocal.text import fillers
from vocal_bench.turn.run import Run
from vocal_bench.virtual_room import Tap

_USERS_VOICE = "en_US-john-medium"
_AUDIBLE = 0.003
_RINGING_S = 0.02
_LONGER_THAN_A_CUE = 60
"""In steps of 10 ms."""
_QUIET_S = 1.0
_HUNK = "@@ -{at},1 +{at},1 @@ def check_{name}(size):\n-    if size < limit:\n+    if size <= limit:\n"
_NAMES = ("width", "height", "depth", "length", "weight", "budget")


def _said(run: Run, voice: piper.Piper, words: str) -> Samples:
    """Up to its last sound. Piper often babbles after a lone word, and such a take is made again."""
    for _ in range(20):
        samples = join(resampled(voice.stream(words), SPEECH_RATE_HZ))
        if fillers.words(run.recognizer.transcribe(samples).text) == fillers.words(words):
            return samples[: (abs(samples) > 0.02).nonzero()[0][-1] + 1]
    raise VocalError(f"{_USERS_VOICE} can't say {words!r} clearly.", "Run it again.")


def _until_quiet(speaker: Tap, since: float) -> None:
    """The speaker has sounded after that time, for longer than any cue, and stopped."""
    deadline = time.monotonic() + 40
    while True:
        times = [at for at in speaker.sounding(_AUDIBLE) if at > since]
        if len(times) > _LONGER_THAN_A_CUE and times[-1] < time.monotonic() - _QUIET_S:
            return
        if time.monotonic() > deadline:
            raise VocalError("The session did not answer.", "Run `vocal doctor`.")
        time.sleep(0.05)


def next_step(run: Run) -> None:
    count, evidence = min(run.most or 30, 30), run.evidence
    hunks = "".join(_HUNK.format(at=10 * at + 1, name=_NAMES[at % len(_NAMES)]) for at in range(count + 4))
    voice = piper.Piper(_USERS_VOICE, None)
    clips = [_said(run, voice, "Next.") for _ in range(min(count, 5))]
    opening = _said(run, voice, "Read it.")
    reply = f"```diff\n--- a/limits.py\n+++ b/limits.py\n{hunks}```"
    with run.session(), run.turn("--say", reply) as turn:
        turn.wait_for_listening()
        with run.room.tap("speaker") as speaker:
            run.room.say(opening)
            _until_quiet(speaker, time.monotonic())
        for number in run.each("Next", range(count)):
            clip, case = clips[number % len(clips)], f"next-{number}"
            if not turn.is_running:
                return evidence.fail("session", case, f"A move reached the agent: {turn.stdout.strip()}")
            with (
                evidence.attempt("session", case),
                run.room.tap("speaker") as speaker,
                run.room.tap("mouth") as mouth,
            ):
                began = time.monotonic()
                run.room.say(clip)
                _until_quiet(speaker, began)
                ended_at = mouth.time_of(mouth.find(clip) + len(clip))
                cue_at, *later = (at for at in speaker.sounding(_AUDIBLE) if at > ended_at)
                waited_s = next(at for at in later if at > cue_at + GOT_IT_S + _RINGING_S) - ended_at
                evidence.record("session", case, part="next", next_ms=1000 * waited_s)
    row = {f"p{percent} (ms)": evidence.percentile("session", "next_ms", percent) for percent in (50, 90)}
    return evidence.table('"Next" to its first sound, in a synthetic voice', [row])
