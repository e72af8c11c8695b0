"""The user's voice for a loop: a worker that matches speech, learns from it, and keeps the stored profile."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from vocal import environment, priority
from vocal.audio import defaults, devices
from vocal.audio.samples import Samples, join
from vocal.errors import VocalError
from vocal.hearing.voice import encoder, store
from vocal.hearing.voice.matcher import Matcher
from vocal.hearing.voice.profile import Profile, Voiceprint
from vocal.turn import commands as c
from vocal.turn import events as e
from vocal.turn.speaker import Voice

log = logging.getLogger(__name__)
_MASKED_SNR_DB = 12.0
"""An echo canceller changes a voice about as much as noise does at this level."""
_MOST_PHRASES = 12
_FETCH_WAIT_S = 0.2


def microphone(chosen: str | None) -> str:
    """The name that a profile is kept under. No stream may be open in this process."""
    if chosen is None and not environment.is_mac() and (found := defaults.current()):
        return found["input"]  # PortAudio calls each of a sound server's microphones "default".
    with suppress(VocalError):
        devices.rescan()
        return devices.find("input", chosen).name
    return chosen or "default"


class Matching:
    """Its methods return at once."""

    def __init__(self, name: Callable[[], str], is_on: Callable[[], bool] = lambda: True) -> None:
        """`name` gives that of the microphone in use. It may block."""
        self._name, self._is_on = name, is_on
        self._worker = ThreadPoolExecutor(1, "match", initializer=priority.lower_thread)
        self._post: Callable[[e.Event], None] = lambda event: None
        self._matcher, self._microphone = Matcher(Profile()), ""
        self._stamp: int | None = None
        self._is_read = self._is_failing = False
        self._opened: Future[None] = Future()
        self._prints: dict[tuple[int, int, int], Voiceprint | None] = {}
        self._latest: tuple[int, Voiceprint | None, bool] = (0, None, False)

    @property
    def knows_voice(self) -> bool:
        return self._is_read and self._matcher.profile.is_known

    def start(self, post: Callable[[e.Event], None]) -> None:
        self._post = post
        self._opened = self._worker.submit(self._open)

    def reopen(self) -> None:
        self._worker.submit(self._open)

    def close(self) -> None:
        """What has just been learnt is saved first, unless the encoder is still being fetched."""
        self._worker.shutdown(wait=self._opened.done())

    def _open(self) -> None:
        self._microphone, self._matcher, self._is_read = self._name(), Matcher(Profile()), False
        if self._is_on():
            self._refresh()

    def _refresh(self) -> bool:
        """`vocal me` may change the file at any time. False if voices can't be matched."""
        try:
            stamp = store.stamp()
            if not self._is_read or stamp != self._stamp:
                self._stamp, self._is_read = stamp, True
                encoder.load()
                self._matcher.profile, self._is_failing = store.read().get(self._microphone, Profile()), False
                self._post(e.VoiceKnown(self._matcher.profile.is_known))
        except Exception as error:
            log.warning("Voices can't be told apart: %s %s", error, getattr(error, "fix", ""))
            self._is_failing = True
            self._post(e.VoiceKnown(False, is_failing=True))
        return not self._is_failing

    def match(
        self, speech: int, ticket: int, phrases: Sequence[Sequence[Samples]], *, is_masked: bool
    ) -> Callable[[], Voice]:
        """Starts on the frames of each phrase of that `speech`. Calling the result waits for it."""
        job = self._worker.submit(self._match, speech, ticket, phrases, is_masked)

        def result() -> Voice:
            with suppress(TimeoutError):  # The first turns are not held up by the encoder's download.
                return job.result(None if self._opened.done() else _FETCH_WAIT_S)
            return Voice(is_matched=self._is_on())

        return result

    def _match(
        self, speech: int, ticket: int, phrases: Sequence[Sequence[Samples]], is_masked: bool
    ) -> Voice:
        if not self._is_on():
            if self._is_read:
                self._is_read = False
                self._post(e.VoiceKnown(False))
            return Voice()
        if not self._refresh():
            return Voice()
        known = {key: found for key, found in self._prints.items() if key[0] == speech}

        def heard(start: int, end: int) -> Voiceprint | None:
            frames = [frame for phrase in phrases[start:end] for frame in phrase]
            if (key := (speech, start, len(frames))) not in known:
                known[key] = encoder.voiceprint(join(frames))
            return known[key]

        whole = heard(0, len(phrases))
        first = max(0, len(phrases) - _MOST_PHRASES)
        parts = [None] * first + [heard(at, at + 1) for at in range(first, len(phrases))]
        self._prints, self._latest = known, (ticket, whole, is_masked)
        if not whole:
            return Voice(is_matched=True)
        # Only the start of an utterance shows the room's noise.
        snr_db = min(whole.snr_db, _MASKED_SNR_DB) if is_masked else whole.snr_db
        match, *others = (
            self._matcher.match(replace(one, snr_db=snr_db)) if one else None for one in (whole, *parts)
        )
        return Voice(match, tuple(others), is_matched=True)

    def remember(self, order: c.Remember) -> None:
        self._worker.submit(self._remember, order)

    def _remember(self, order: c.Remember) -> None:
        ticket, heard, is_masked = self._latest
        if ticket != order.ticket or not heard or not self._refresh():
            return
        before = self._matcher.profile
        if order.as_whose == "other":
            self._matcher.leave_out(heard)
        elif order.as_whose == "caller":
            self._matcher.turn_away(heard)
        elif order.as_whose == "claimed":
            self._matcher.take_back(heard)
        elif not is_masked:
            self._matcher.learn(heard)
        if (profile := self._matcher.profile) is before:
            return
        try:
            is_first = not store.path().exists()
            store.save(self._microphone, profile)
            self._stamp = store.stamp()
        except (VocalError, OSError) as error:
            is_first = False
            log.warning("Your voice is known only until vocal ends: %s", error)
        if is_first:
            log.info(
                "vocal is learning your voice. It stays on this machine, and `vocal me forget` removes it."
            )
        self._post(e.VoiceKnown(profile.is_known, is_first=is_first))
