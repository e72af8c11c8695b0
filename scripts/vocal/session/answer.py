"""A model's reply on its way to being heard."""

import time
from collections.abc import Callable, Generator, Iterator, Mapping

from vocal.audio.samples import Audio
from vocal.audio.speaker import Speaker
from vocal.providers.base import Synthesizer, Voice
from vocal.providers.llm import Reply
from vocal.session.speaking import Speech
from vocal.text.streamed import spoken_clauses

VOICE_PROMPT = (
    "You are in a spoken conversation. Your replies are read aloud, so keep them to a few plain sentences "
    "with no lists, tables or emoji, and begin with a short one. The user's words come from speech "
    "recognition and may hold mistakes. A reply of yours that breaks off was interrupted there."
)


class _Mute:
    """Lets a reply that is only read take the same path as one that is spoken."""

    model_id = "none"

    def load(self) -> None:
        pass

    def check(self) -> str:
        return self.model_id

    def voices(self) -> list[Voice]:
        return []

    def stream(self, text: str) -> Generator[Audio, None, None]:
        yield from ()


class Answer:
    """Starts at once. `on_clause` is called on another thread before each clause is made, and may block."""

    def __init__(
        self,
        reply: Reply,
        synthesizer: Synthesizer | None,
        speaker: Speaker,
        pronunciations: Mapping[str, str],
        on_clause: Callable[[str], None] = lambda clause: None,
    ) -> None:
        self.reply = reply
        self.first_clause_at: float | None = None
        """When there were words to speak, on the monotonic clock."""
        self._aloud = synthesizer is not None
        self._whole: str | None = None
        voice = synthesizer or _Mute()
        self.speech = Speech(self._clauses(pronunciations, on_clause), lambda: voice, speaker)

    def _clauses(self, pronunciations: Mapping[str, str], on_clause: Callable[[str], None]) -> Iterator[str]:
        said = []
        for clause in spoken_clauses(self.reply, pronunciations):
            if self.reply.cancelled:
                return
            self.first_clause_at = self.first_clause_at or time.monotonic()
            on_clause(clause)
            said.append(clause)
            yield clause
        if not self.reply.cancelled:
            self._whole = " ".join(said)

    def stop(self) -> None:
        """End the playback, the synthesis and the model's stream."""
        self.speech.stop()
        self.reply.cancel()

    def heard(self, spoken: str) -> str:
        """What belongs in the history, given the words that were played."""
        return self.reply.text if not self._aloud or spoken == self._whole else spoken
