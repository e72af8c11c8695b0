"""Plays a clip while it is being made, without holding up the making."""

import os
import tempfile
import threading
from collections.abc import Generator

import numpy as np

from vocal.audio.samples import Audio
from vocal.settings import Settings

_BLOCK_BYTES = 65_536


class Playback:
    """Sound that is made faster than it plays waits in a nameless file, not in memory. Use it in a `with`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._changed = threading.Condition()
        self._written = self._rate_hz = 0
        self._is_complete = self._is_abandoned = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._play, daemon=True)

    def __enter__(self) -> "Playback":
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_abandoned = True
            self._spool.close()
            self._changed.notify()

    def add(self, audio: Audio) -> None:
        with self._changed:
            self._written += self._spool.write(np.nan_to_num(audio.samples).astype(np.float32).tobytes())
            self._spool.flush()
            self._rate_hz = audio.rate_hz
            self._changed.notify()

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def finish(self) -> None:
        """Play whatever is left, and raise what went wrong with the speaker, if anything did."""
        with self._changed:
            self._is_complete = True
            self._changed.notify()
        self.start()
        self._thread.join()
        if self._failure:
            raise self._failure

    def _chunks(self) -> Generator[Audio, None, None]:
        played = 0
        while True:
            with self._changed:
                while played == self._written and not self._is_complete and not self._is_abandoned:
                    self._changed.wait()
                if played == self._written or self._is_abandoned:
                    return
                data = os.pread(self._spool.fileno(), _BLOCK_BYTES, played)
            played += len(data)
            yield Audio(np.frombuffer(data, np.float32), self._rate_hz)

    def _play(self) -> None:
        try:
            from vocal.session import speaking

            speaking.play(self._chunks(), self._settings)
        except Exception as error:
            self._failure = error
