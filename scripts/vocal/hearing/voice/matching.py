"""A worker that matches speech to the user's voice, learns from it, and keeps the stored profile."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace

from vocal import system
from vocal.audio import devices
from vocal.audio.samples import Samples, join
from vocal.errors import VocalError
from vocal.hearing import who
from vocal.hearing.voice import encoder, store
from vocal.hearing.voice.matcher import Known, Match, Matcher, Whose
from vocal.hearing.voice.profile import Profile, Voiceprint

log = logging.getLogger(__name__)
_MASKED_SNR_DB = 12.0
"""An echo canceller changes a voice about as much as noise does at this level."""
_FETCH_WAIT_S = 0.2


def microphone(chosen: str | None) -> str:
    """The name that a profile is kept under. No stream may be open in this process."""
    if chosen is None and (name := system.here.default_microphone()):
        return name
    with suppress(VocalError):
        devices.rescan()
        return devices.find("input", chosen).name
    return chosen or "default"


@dataclass
class Voiceprints:
    """Those of one utterance, so that each of its phrases is encoded once."""

    is_masked: bool = False
    phrases: dict[tuple[int, int], Voiceprint | None] = field(default_factory=dict)
    whole: Voiceprint | None = None


@dataclass(frozen=True)
class Matches:
    phrases: Sequence[Match | None]
    whole: Match | None = None
    """Without the phrases that are `intruders`."""
    intruders: Sequence[int] = ()


class Matching:
    """Its methods return at once."""

    def __init__(self, name: Callable[[], str], is_on: Callable[[], bool] = lambda: True) -> None:
        """`name` gives that of the microphone in use. It may block."""
        self._name, self._is_on = name, is_on
        self._worker = ThreadPoolExecutor(1, "match")
        self._tell: Callable[[Known, bool], None] = lambda known, is_first: None
        self._matcher, self._microphone = Matcher(Profile()), ""
        self._stamp: int | None = None
        self._is_read = self._is_failing = False
        self._opened: Future[None] = Future()

    @property
    def knows_voice(self) -> bool:
        return self._is_read and self._matcher.profile.is_known

    def start(self, tell: Callable[[Known, bool], None]) -> None:
        """`tell` gets what is known of the user's voice, and whether it is newly stored."""
        self._tell = tell
        if self._is_on():  # The encoder may take a while, and until then no voice can prove anything.
            tell(Known.NOBODY, False)
        self._opened = self._worker.submit(self._open)

    def reopen(self) -> None:
        self._worker.submit(self._open)

    def close(self) -> None:
        """What has just been learnt is saved first, unless the encoder is still being fetched."""
        self._worker.shutdown(wait=self._opened.done())

    def _open(self) -> None:
        if (name := self._name()) != self._microphone:
            self._microphone, self._matcher, self._is_read = name, Matcher(Profile()), False
        if self._is_on():
            self._refresh()

    def _report(self, *, is_first: bool = False) -> None:
        profile = self._matcher.profile
        self._tell(
            Known.USER if profile.is_known else Known.FIRST if profile.voices else Known.NOBODY, is_first
        )

    def _refresh(self) -> bool:
        """`vocal me` may change the file at any time. False if voices can't be matched."""
        try:
            stamp = store.stamp()
            if not self._is_read or stamp != self._stamp:
                self._stamp, self._is_read = stamp, True
                encoder.load()
                self._matcher.profile, self._is_failing = store.read().get(self._microphone, Profile()), False
                self._report()
        except Exception as error:
            log.warning("Voices can't be told apart: %s %s", error, getattr(error, "fix", ""))
            self._is_failing = True
            self._tell(Known.FAILING, False)
        return not self._is_failing

    def match(self, prints: Voiceprints, phrases: Sequence[Sequence[Samples]]) -> Callable[[], Matches]:
        """Starts on the frames of each phrase of an utterance. Calling the result waits for it."""
        job = self._worker.submit(self._match, prints, phrases)

        def result() -> Matches:
            with suppress(TimeoutError):  # The first turns are not held up by the encoder's download.
                return job.result(None if self._opened.done() else _FETCH_WAIT_S)
            return Matches([None] * len(phrases))

        return result

    def _match(self, prints: Voiceprints, phrases: Sequence[Sequence[Samples]]) -> Matches:
        if self._is_read and not self._is_on():
            self._is_read = False
            self._tell(Known.ANYONE, False)
        if not (self._is_on() and self._refresh()):
            return Matches([None] * len(phrases))
        for at, frames in enumerate(phrases):
            if (at, len(frames)) not in prints.phrases:
                prints.phrases[at, len(frames)] = encoder.voiceprint(join(frames))
        found = [prints.phrases[at, len(frames)] for at, frames in enumerate(phrases)]
        # Only the start of an utterance shows the room's noise.
        snr_db = min(
            next((one.snr_db for one in found if one), 0), _MASKED_SNR_DB if prints.is_masked else 99
        )

        def match(heard: Voiceprint | None) -> Match | None:
            return self._matcher.match(replace(heard, snr_db=snr_db)) if heard else None

        parts = list(map(match, found))
        intruders = who.intruders(parts)
        own = [frame for at, frames in enumerate(phrases) if at not in intruders for frame in frames]
        prints.whole = found[0] if len(found) == 1 else encoder.voiceprint(join(own))
        return Matches(parts, match(prints.whole), intruders)

    def remember(self, prints: Voiceprints, as_whose: Whose) -> None:
        self._worker.submit(self._remember, prints, as_whose)

    def _remember(self, prints: Voiceprints, as_whose: Whose) -> None:
        if not (self._is_on() and self._refresh()):
            return
        matcher, before = self._matcher, self._matcher.profile
        if as_whose == "vouched for":
            matcher.keep_guest()
        elif prints.whole and not (as_whose == "user" and prints.is_masked):
            notes = {"user": matcher.learn, "other": matcher.leave_out, "caller": matcher.turn_away}
            (notes | {"claimed": matcher.let_in, "guest": matcher.hear_guest})[as_whose](prints.whole)
        if matcher.profile is before:
            return
        try:
            is_first = not store.path().exists()
            store.save(self._microphone, matcher.profile)
            self._stamp = store.stamp()
        except (VocalError, OSError) as error:
            is_first = False
            log.warning("Your voice is known only until vocal ends: %s", error)
        if is_first:
            log.info(
                "vocal is learning your voice. It stays on this machine, and `vocal me forget` removes it."
            )
        self._report(is_first=is_first)
