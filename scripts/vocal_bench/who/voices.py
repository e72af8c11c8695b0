"""Whether the user's sentences are kept, and those of an equally loud colleague left out or marked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, zip_longest
from time import thread_time

from vocal import progress
from vocal.audio.samples import count
from vocal.hearing.heard import Heard
from vocal.hearing.voice import encoder
from vocal.hearing.voice.matcher import Matcher
from vocal.hearing.voice.profile import Profile, Voiceprint
from vocal.hearing.who import THRESHOLDS, Speaker, by_voice, proves, teaches, who
from vocal.providers.base import Transcript
from vocal_bench import scores
from vocal_bench.evidence import Evidence
from vocal_bench.who.room import Recording, Room, utterances

GROUPS = ("read", "accents", "talk")
_FIRST_TURNS, _FIRST_SPEECH_S = 3, 5.0
_SENTENCE_PAUSE = count(0.5)
_PHRASE = count(0.5 + 2.0)
"""The sound before a first word, and as long as the phrase that approves a risk takes to say."""


@dataclass(frozen=True)
class Sentence:
    recording: Recording
    whole: Voiceprint
    opening: Voiceprint | None
    """It stands in for the phrase, which nobody was recorded saying."""


def sentences(room: Room, group: str, noisy: bool, times_ms: list[float]) -> Iterator[Sentence]:
    for recording in room.recordings(group):
        for samples in utterances(room.heard(recording, noisy=noisy), _SENTENCE_PAUSE):
            began_s = thread_time()
            heard = encoder.voiceprint(samples)
            times_ms.append(1000 * (thread_time() - began_s))
            if heard and heard.speech_s >= THRESHOLDS.matched_s:
                opening = encoder.voiceprint(samples[:_PHRASE]) if len(samples) >= _PHRASE else None
                yield Sentence(recording, heard, opening)


def _taught(own: Sequence[Sentence]) -> tuple[Matcher, list[Recording]]:
    matcher, taught = Matcher(Profile()), list[Recording]()
    for one in own:
        if len(taught) < _FIRST_TURNS or matcher.profile.speech_s < _FIRST_SPEECH_S:
            if teaches(matcher.match(one.whole)):
                matcher.learn(one.whole)
            taught.append(one.recording)
    return matcher, taught


def conversations(
    quiet: Sequence[Sentence], later: Sequence[Sentence], tunes: bool
) -> dict[str, tuple[int, int]]:
    """Each pair of speakers: the user has a few turns alone, and then the two speak by turns."""
    passed, tried = Counter[str](), Counter[str]()

    def note(row: str, has_passed: bool) -> None:
        passed[row] += has_passed
        tried[row] += 1

    speakers = sorted({one.recording.speaker for one in quiet if one.recording.tunes == tunes})
    for user, colleague in permutations(speakers, 2):
        matcher, taught = _taught([one for one in quiet if one.recording.speaker == user])
        theirs = [one for one in later if one.recording.speaker == colleague]
        own = [one for one in later if one.recording.speaker == user and one.recording not in taught]
        for whose, said in (("the user's", own), ("a silent stranger's", theirs)):
            for opening in filter(None, (one.opening for one in said)):
                note(f"{whose} phrase, proven", proves(matcher.match(opening)))
        is_alone = True
        for pair in zip_longest(theirs, own):
            for is_user, one in zip((False, True), pair, strict=True):
                if not one:
                    continue
                match = matcher.match(one.whole)
                speaker = who(Heard(Transcript(""), match), had_no_company=is_alone)
                is_alone = is_alone and by_voice(match) is not Speaker.OTHER
                if is_user:
                    note("the user's, left out", speaker is Speaker.OTHER)
                    note("the user's, with a note", speaker is Speaker.UNSURE)
                else:
                    note("the colleague's, with a note", speaker is Speaker.UNSURE)
                    note("the colleague's, with no note", speaker in (Speaker.USER, Speaker.UNMATCHED))
                if speaker is Speaker.OTHER:
                    matcher.leave_out(one.whole)
                elif teaches(match):
                    matcher.learn(one.whole)
    return {row: (passed[row], total) for row, total in sorted(tried.items())}


def run(room: Room, evidence: Evidence, *, tunes: bool) -> None:
    said: dict[tuple[str, bool], list[Sentence]] = {}
    times_ms: list[float] = []
    encoder.load()
    with progress.task("Voices", 2 * len(GROUPS)) as update:
        for group, noisy in ((group, noisy) for group in GROUPS for noisy in (False, True)):
            said[group, noisy] = list(sentences(room, group, noisy, times_ms))
            update(len(said))
    for noisy in (False, True):
        found = {group: conversations(said[group, False], said[group, noisy], tunes) for group in GROUPS}
        evidence.compare(
            f"Sentences, {'tuning' if tunes else 'other'} speakers{', kitchen noise' * noisy}",
            {group: {row: f"{n} of {of}" for row, (n, of) in rows.items()} for group, rows in found.items()},
        )
    times = {
        f"{name} ms": scores.percentile(times_ms, share) for name, share in (("median", 50), ("p95", 95))
    }
    evidence.table("Processor time of a voiceprint", [times])
