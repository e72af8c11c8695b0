"""The turn's own route, from both ends: one utterance in, and the whole of a `Transcript` out."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from vocal.audio import files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples
from vocal.errors import VocalError
from vocal.providers import remote
from vocal.providers.base import Follower, Resumer, Segment, Transcriber, Transcript, Word, give_up_if_stale
from vocal.providers.openai import Server


@dataclass(frozen=True)
class Call:
    """The arguments of `transcribe`, `resume` or `follow`, whichever they fit."""

    terms: list[str] = field(default_factory=list)
    timestamps: bool = False
    before: str = ""
    from_s: float | None = None
    name: str = ""

    @classmethod
    def read(cls, text: str) -> "Call":
        try:
            call = cls(**json.loads(text))
        except (ValueError, TypeError, RecursionError):
            call = None
        match call:
            case Call(list(terms), bool(), str(), float(from_s) | (None as from_s), str()) if (
                all(isinstance(term, str) for term in terms) and 0 <= (from_s or 0) < 3600
            ):
                return call
        raise VocalError("`call` is not valid.", "This route is vocal's own. Use /v1/audio/transcriptions.")

    def on(self, engine: Transcriber, samples: Samples) -> Transcript:
        if self.from_s is not None and isinstance(engine, Follower):
            return engine.follow(
                samples, before=self.before, from_s=self.from_s, terms=self.terms, name=self.name
            )
        if self.before and isinstance(engine, Resumer):
            return engine.resume(samples, self.before, terms=self.terms)
        return engine.transcribe(samples, terms=self.terms, timestamps=self.timestamps)

    def through(self, server: Server, model: str, language: str, samples: Samples) -> Transcript:
        give_up_if_stale()
        fields = [("model", model), ("call", json.dumps(asdict(self)))]
        fields += [("language", language)] * (language != "auto")
        body = remote.form(fields, files.wav_bytes(Audio(samples, SPEECH_RATE_HZ)))
        with server.request("/audio/transcriptions", *body) as response:
            reply: dict[str, Any] = server.reply(response)
        try:
            reply["segments"] = tuple(Segment(**one) for one in reply["segments"])
            reply["words"] = tuple(Word(**one) for one in reply["words"])
            return Transcript(**reply)
        except (KeyError, TypeError):
            raise server.unexpected("a transcript", reply) from None
