"""Whether words vanish from long speech, in which the speaker changes without a pause."""

import random
from collections.abc import Sequence

import jiwer

from vocal.audio.samples import Samples, count, join, silence
from vocal.providers import longform
from vocal.providers.base import UNCLEAR
from vocal.session import alone
from vocal_bench import scores
from vocal_bench.acoustics import at_level
from vocal_bench.turn.rooms import USER_DB
from vocal_bench.turn.run import Clip, Run

_LOST_RUN = 4
_LEAST_S = 30


def longest_lost_run(said: str, heard: str) -> list[str]:
    """The most words in a row for which nothing was written."""
    reference, written = (scores.normalizer()(text) for text in (said, heard))
    if not written:
        return list(reference.split())
    runs = [
        reference.split()[chunk.ref_start_idx : chunk.ref_end_idx]
        for chunk in jiwer.process_words(reference, written).alignments[0]
        if chunk.type == "delete"
    ]
    return max(runs, key=len, default=[])


def _joined(clips: Sequence[Clip], seed: str) -> tuple[Samples, str]:
    sounds, texts = [silence(count(0.3))], []
    for clip in random.Random(seed).sample(clips, len(clips)):
        if sum(map(len, sounds)) < count(_LEAST_S):
            sounds.append(at_level(clip.samples[clip.start : clip.end], USER_DB))
            texts.append(clip.text)
    return join(sounds), " ".join(texts)


def lost_words(run: Run) -> None:
    settings, rows = run.settings.replace(pace="patient", end_word="zanzibar"), {}
    for kind in ("dictation", "recording"):
        for number in run.each(f"Long speech as a {kind}", range(run.most or 50)):
            group, case = ("read", "talk")[number % 2], f"{kind}-{number}"
            samples, said = _joined(run.clips(group), case)
            if kind == "dictation":
                heard = alone.take_turn(settings, run.whisper, repo=run.repo, recording=samples).raw_text
            else:
                heard = longform.transcribe_blocks([samples], run.whisper).text
            lost, marked = longest_lost_run(said, heard), UNCLEAR in heard
            measures = {"said": said, "heard": heard, "longest": " ".join(lost), "marked": marked}
            measures["lost"] = len(lost) >= _LOST_RUN
            run.evidence.record(
                "vocal", case, part="lost-words", kind=kind, group=group, cold=False, **measures
            )
        for group in ("read", "talk"):
            rows[f"{kind}, {group}"] = {
                title: run.share("vocal", measure, part="lost-words", kind=kind, group=group)
                for title, measure in {"a run of four lost": "lost", "marked unclear": "marked"}.items()
            }
    run.evidence.compare("Joined clips of 30 s or more", rows)
