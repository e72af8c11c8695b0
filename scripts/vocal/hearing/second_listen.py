"""A larger model hears an utterance again, in the time that the agent spends thinking about it."""

import difflib
import logging
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress

from vocal import launch
from vocal.audio.samples import SPEECH_RATE_HZ, Samples
from vocal.errors import VocalError
from vocal.hearing import larger, rehearing
from vocal.providers import local
from vocal.providers.base import FOREIGN, MAX_UTTERANCE_S, UNCLEAR, IsStale, never, until_stale
from vocal.providers.whisper.base import Whisper
from vocal.settings import Settings
from vocal.text import fillers
from vocal.text.names import SMALL_NUMBERS
from vocal.vocabulary import Vocabulary

log = logging.getLogger(__name__)
LIMIT_S = 4.0
"""After this long the agent has had to act on the first text."""
_SENTENCE_S = 4.0
_SLOWEST_SENTENCE_S = 1.5
_COST = 3.0
"""Of the small model, beside the quick one, which is timed so that a slow machine downloads nothing."""
_RETRY_S = 300.0
_BUSY_LOAD = 1.5
"""Processes that want to run, for each core."""
_SHORTEST_S = 1.8
"""One word is heard no better by a larger model, and an answer must not change once it is given."""
_MARGIN = 8.0
"""The log probability by which the larger model must prefer its own words."""
_NICENESS = 10
_SLIGHT = fillers.HESITATIONS | {"a", "an", "the", "oh", "ok", "okay", "so", "well"}
_NUMBERS = {word: str(value) for value, word in enumerate(SMALL_NUMBERS)}
_CONTRACTIONS = {"can't": "cannot", "won't": "will not", "n't": " not", "'ll": " will", "'re": " are"}
_CONTRACTIONS |= {"'m": " am", "'ve": " have", "'d": " would", "wanna": "want to", "gonna": "going to"}


def _gist(said: Sequence[str]) -> str:
    """Equal for words that differ only in punctuation, filler, spacing or the way a number is written."""
    text = re.sub("|".join(_CONTRACTIONS), lambda found: _CONTRACTIONS[found[0]], " ".join(said).lower())
    text = re.sub(r"\b(it|that|there|what|here|he|she)'s\b", r"\1 is", text)
    return "".join(_NUMBERS.get(word, word) for word in fillers.words(text) if word not in _SLIGHT).replace(
        "'", ""
    )


def rival(first: str, second: str) -> str | None:
    """`second` with the words of `first` wherever the difference matters, or None if it nowhere does."""
    old, new = first.split(), second.split()
    if _gist(old) == _gist(new):
        return None
    old_gists, new_gists = ([_gist([word]) for word in one] for one in (old, new))
    matcher = difflib.SequenceMatcher(None, old_gists, new_gists, autojunk=False)
    mixed: list[str] = []
    for _, old_first, old_stop, start, stop in matcher.get_opcodes():
        theirs, ours = old[old_first:old_stop], new[start:stop]
        mixed += ours if _gist(theirs) == _gist(ours) else theirs
    return " ".join(mixed)


def is_busy() -> bool:
    return os.getloadavg()[0] > _BUSY_LOAD * (os.cpu_count() or 1)


def _yield_to_the_turn() -> None:
    """Linux gives each thread a priority, which the model's own threads inherit. macOS has one for all."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


class SecondListen:
    def __init__(self, settings: Settings, tell: Callable[[str], None] = log.info) -> None:
        """`tell` is called on another thread, with a sentence for the user. It starts at `prepare`."""
        self._settings = settings
        self._tell = tell
        self._engine = larger.model(settings)
        self._worker = ThreadPoolExecutor(1, "second-listen", _yield_to_the_turn)
        self._sentence_s: float | None = None
        self._next_try_s = 0.0
        self._download: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        self._starting = threading.Lock()

    @property
    def is_ready(self) -> bool:
        return self._sentence_s is not None

    def prepare(self) -> None:
        """Time the machine, download and load, all in the background. A failure is tried again later."""
        if (
            self._engine
            and not self.is_ready
            and not self._is_closed
            and time.monotonic() >= self._next_try_s
        ):
            self._next_try_s = float("inf")
            threading.Thread(target=self._prepare, args=[self._engine], name="larger", daemon=True).start()

    def close(self) -> None:
        with self._starting:
            self._is_closed, self._engine = True, None
            if self._download:
                self._download.terminate()
        self._worker.shutdown(wait=False, cancel_futures=True)

    def listen(
        self,
        samples: Samples,
        first_text: str,
        terms: Sequence[str] = (),
        is_stale: IsStale = never,
        *,
        words: Vocabulary | None = None,
    ) -> str | None:
        """The better text, or None to let `first_text` stand. Neither has its names restored."""
        engine, duration_s = self._engine, len(samples) / SPEECH_RATE_HZ
        if not engine or is_busy():
            return None
        if self._sentence_s is None:
            self.prepare()
            return None
        is_slow = self._sentence_s * duration_s / _SENTENCE_S > LIMIT_S
        if is_slow or not _SHORTEST_S <= duration_s <= MAX_UTTERANCE_S or len(first_text.split()) < 2:
            return None
        deadline_s = time.monotonic() + LIMIT_S

        def work() -> str | None:
            with until_stale(lambda: is_stale() or time.monotonic() > deadline_s):
                return improved(engine, samples, first_text, terms, words)

        try:
            return self._worker.submit(work).result(LIMIT_S)
        except (CancelledError, TimeoutError, VocalError, RuntimeError) as error:
            log.debug("No second listen: %r", error)
            return None

    def _prepare(self, engine: Whisper) -> None:
        _yield_to_the_turn()
        try:
            if not is_busy() and self._may_keep_up() and self._fetched(engine):
                self._sentence_s = min(engine.time_sentence_s() for _ in range(2))
        except (VocalError, OSError) as error:
            log.warning("There is no second listen for now. %s", error)
        finally:
            self._next_try_s = time.monotonic() + _RETRY_S

    def _may_keep_up(self) -> bool:
        if self._settings.larger_stt_model != "auto":
            return True
        quick = local.transcriber(self._settings)
        return _COST * min(quick.time_sentence_s() for _ in range(3)) <= _SLOWEST_SENTENCE_S

    def _fetched(self, engine: Whisper) -> bool:
        """In a process of its own, since converting a model takes several times its memory."""
        weights = engine.weights()
        if weights.is_cached or weights.is_path:
            return True
        command, variables = launch.command("models", "install", weights.key)
        with self._starting:
            if self._is_closed:
                return False
            is_first, unused = self._download is None, subprocess.DEVNULL
            self._download = subprocess.Popen(
                command, env=variables, stdin=unused, stdout=unused, stderr=unused
            )
        if is_first:
            size = larger.download_size(engine)
            self._tell(f"I'm downloading a more accurate speech model in the background, {size}.")
        if self._download.wait() and not self._is_closed:
            log.warning("%s did not download. `vocal models install %s` says why.", *[engine.model_id] * 2)
        return engine.weights().is_cached


def improved(
    engine: Whisper, samples: Samples, first_text: str, terms: Sequence[str], words: Vocabulary | None
) -> str | None:
    """What `engine` hears, if it matters and the engine is sure that `first_text` is wrong."""
    text = (rehearing.with_names(engine, words) if words else engine).transcribe(samples, terms=terms).text
    if fillers.is_noise(text) or UNCLEAR in text or FOREIGN in text:
        return None
    if not (other := rival(first_text, text)) or (
        words and not rival(*map(words.restore, (first_text, text)))
    ):
        return None
    logprobs = engine.weigh(samples, [text, other], terms=terms)
    return text if not logprobs or logprobs[0] - logprobs[1] > _MARGIN else None
