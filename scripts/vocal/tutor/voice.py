"""A lesson's speaking and listening, on the same turn as `vocal converse`."""

import dataclasses
import functools
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from vocal.audio import devices
from vocal.audio.files import Recording
from vocal.providers import longform
from vocal.providers.base import Synthesizer, Transcriber
from vocal.service import client
from vocal.session import alone, speaking
from vocal.settings import Settings
from vocal.turn.result import Turn

MAX_RECORDING_S = 600
MONOLOGUE_PAUSE_S = 3.0
"""A talk goes on past the end of a sentence, which is where a conversation's turn would end."""


class Voice:
    """Engines load on first use, and a device is open only during a call."""

    def __init__(
        self,
        settings: Settings,
        *,
        keeps_pace: bool = False,
        on_listening: Callable[[], None] = lambda: None,
        keys: alone.Keys = lambda end_turn: nullcontext(),
    ) -> None:
        """Unless it `keeps_pace`, it waits longer than the settings say, as a foreign language needs."""
        # Hints would lead the recogniser to words that the learner did not manage to say.
        settings = dataclasses.replace(settings, vocabulary=(), repo_vocabulary=False)
        self._settings = self._monologue = settings
        if not (keeps_pace or settings.trailing_silence_s or settings.end_word):
            self._settings = settings.replace(pace="patient")
            self._monologue = settings.replace(trailing_silence_s=MONOLOGUE_PAUSE_S)
        self._on_listening, self._keys = on_listening, keys

    @functools.cached_property
    def _synthesizer(self) -> Synthesizer:
        return client.synthesizer(self._settings)

    @functools.cached_property
    def _transcriber(self) -> Transcriber:
        """One for the whole sitting, so that all of its answers are marked alike."""
        return client.transcriber(self._settings)

    def get_ready(self, *, listens: bool) -> None:
        """A missing device or a download should come before the first question, not after the fifth."""
        devices.find("output", self._settings.output_device)
        if listens:
            devices.find("input", self._settings.input_device)
            self._transcriber.load()
        self._synthesizer.load()

    def say(self, text: str) -> None:
        speaking.play(self._synthesizer.stream(text), self._settings)

    def hear(self, after: str = "", *, is_monologue: bool = False) -> Turn:
        """Say `after`, which may be interrupted, and listen."""
        words = speaking.spoken_form(after, self._settings)
        return alone.take_turn(
            self._monologue if is_monologue else self._settings,
            self._transcriber,
            self._synthesizer if words else None,
            words=words,
            on_listening=self._on_listening,
            keys=self._keys,
        )

    def transcribe(self, path: Path) -> str:
        with Recording(path, limit_s=MAX_RECORDING_S) as recording:
            return longform.transcribe_blocks(recording.blocks(), self._transcriber).text
