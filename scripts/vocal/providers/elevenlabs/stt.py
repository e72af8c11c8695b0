"""Scribe: recordings through the official SDK, live turns over its realtime socket."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from vocal.audio.samples import Samples, count, join, silence, to_pcm16
from vocal.providers import remote
from vocal.providers.base import LiveTranscription, Segment, Transcript, Word
from vocal.providers.elevenlabs.account import Account, options
from vocal.settings import Settings

_SHORTEST_S = 0.2
"""The service refuses less than 0.1 s."""
_MAX_TERMS = 100
"""It takes 1,000, but above 100 it bills every request as at least 20 seconds."""
_PHRASE_GAP_S = 0.7
_LONGEST_PHRASE_S = 7.0


def _is_live_model(model: str) -> bool:
    return model.endswith(("_realtime", "_live"))


def _keyterms(terms: Sequence[str], most: int, longest_chars: int) -> list[str]:
    """The terms that the service takes. One bad term would fail the whole request."""
    plain = dict.fromkeys(" ".join(re.sub(r"[<>{}\[\]\\]", " ", term).split()) for term in terms)
    fitting = (term for term in plain if len(term) <= longest_chars)
    return [term for term in fitting if 1 <= len(re.findall(r"[^\W_]+", term)) <= 5][:most]


def _phrases(words: Sequence[Any]) -> Iterator[Segment]:
    """Timed words, grouped at sentence ends and pauses into lengths that suit a subtitle."""
    start_s, end_s, text = 0.0, 0.0, ""
    for word in words:
        if word.type == "word" and word.start is not None and word.end is not None:
            is_over = word.start - end_s > _PHRASE_GAP_S or word.end - start_s > _LONGEST_PHRASE_S
            if text.strip() and (is_over or text.rstrip()[-1] in ".!?。！？"):
                yield Segment(start_s, end_s, text.strip())
                text = ""
            start_s, end_s = start_s if text.strip() else word.start, word.end
        text += word.text
    if text.strip():
        yield Segment(start_s, end_s, text.strip())


class ElevenLabsTranscriber:
    def __init__(self, settings: Settings) -> None:
        self._account = Account(settings)
        self._model = settings.elevenlabs_stt_model
        self._live_model = self._model if _is_live_model(self._model) else settings.elevenlabs_realtime_model
        self._language = None if settings.language == "auto" else settings.language

    @property
    def model_id(self) -> str:
        return self._model

    def load(self) -> None:
        """Leaves the SDK alone, since a live turn never needs it."""
        self._account.key()

    def check(self) -> str:
        """Spends no credits."""
        return f"{self._account.check()}; model {self._model}"

    def _session(self, terms: Sequence[str]) -> LiveTranscription:
        from vocal.providers.elevenlabs.realtime import Session

        return Session(self._account, self._live_model, self._language, _keyterms(terms, 50, 20))

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        if _is_live_model(self._model):
            with closing(self._session(terms)) as session:
                session.feed(samples)
                return Transcript(session.finish().text, language=self._language)
        pcm = to_pcm16(join([samples, silence(max(0, count(_SHORTEST_S) - len(samples)))]))
        hints: dict[str, Any] = {
            "language_code": self._language,
            "keyterms": _keyterms(terms, _MAX_TERMS, 50),
        }

        def convert(client: Any) -> Transcript:
            reply = client.speech_to_text.convert(
                model_id=self._model,
                file=("speech.pcm", pcm, "application/octet-stream"),
                file_format="pcm_s16le_16",
                tag_audio_events=False,
                timestamps_granularity="word" if timestamps else "none",
                request_options=options(remote.READ_TIMEOUT_S),
                **{name: value for name, value in hints.items() if value},
            )
            words = [word for word in reply.words or [] if word.type != "audio_event"]
            text = (
                reply.text if len(words) == len(reply.words or []) else "".join(word.text for word in words)
            )
            segments = tuple(_phrases(words)) if timestamps else ()
            timed = tuple(
                Word(word.text.strip(), word.start, word.end, math.exp(min(word.logprob or 0, 0)))
                for word in words
                if timestamps and word.type == "word" and word.start is not None and word.end is not None
            )
            language = self._language or reply.language_code
            return Transcript(" ".join(text.split()), segments, language, words=timed)

        return self._account.call(convert)


class LiveElevenLabsTranscriber(ElevenLabsTranscriber):
    def live(self, terms: Sequence[str]) -> LiveTranscription:
        return self._session(terms)


def transcriber(settings: Settings) -> ElevenLabsTranscriber:
    """Someone who asked for another model of recordings gets that model on the microphone too."""
    model = settings.elevenlabs_stt_model
    listens_along = model == Settings().elevenlabs_stt_model or _is_live_model(model)
    return (LiveElevenLabsTranscriber if listens_along else ElevenLabsTranscriber)(settings)
