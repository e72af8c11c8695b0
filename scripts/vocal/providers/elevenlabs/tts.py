"""ElevenLabs voices, streamed as PCM through the official SDK."""

import logging
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import chain, pairwise
from typing import Any
from urllib.parse import quote

from vocal.audio.samples import Audio, from_pcm16_stream
from vocal.errors import RemoteError, UsageError, VocalError
from vocal.providers import remote
from vocal.providers.base import Style, Voice
from vocal.providers.elevenlabs import voices
from vocal.providers.elevenlabs.account import STALL_S, Account, options
from vocal.providers.elevenlabs.refusals import NAME, Refusal
from vocal.providers.elevenlabs.temporary import TemporaryVoice
from vocal.settings import Settings, values
from vocal.text.clauses import has_words, sentence_end
from vocal.text.tables import table

RATE_HZ = 24_000
"""The highest rate of PCM that every plan has."""
REQUEST_CHARS = 2_500
"""Under every model's limit. A request is billed whole, so this is also the most that stopping wastes."""
_CONTEXT_CHARS = 300
_TAKES_CONTEXT = ("eleven_flash_v2", "eleven_turbo_v2", "eleven_multilingual_v2")
"""Prefixes of the models known to take the neighbouring text. eleven_v3 refuses it."""
_TAKES_NO_LANGUAGE = ("eleven_multilingual_v2", "eleven_flash_v2", "eleven_turbo_v2")
_STABILITY = {"expressive": 0.3, "balanced": 0.5, "consistent": 0.8}
_V3_STABILITY = {"expressive": 0.0, "balanced": 0.5, "consistent": 1.0}
"""The only three values that it takes."""
_NOT_PCM = (b"<!doctype", b"<html", b'{"')
log = logging.getLogger(__name__)


def _pieces(text: str) -> Iterator[str]:
    """As much to a request as fits, cut after a sentence where there is one and else at a space."""
    start = 0
    while start < len(text):
        stop, end = start + REQUEST_CHARS, start
        while stop < len(text) and (later := sentence_end(text, end, stop)):
            end = later
        if end == start and stop < len(text):
            end = max(text.rfind(space, start, stop) for space in " \n")
        end = end if end > start else stop
        if has_words(piece := text[start:end].strip()):
            yield piece
        start = end


def _language_code(given: str) -> str:
    """Takes the names that the mlx provider does, so that a command can move between the two."""
    codes = {name: code for code, name in table("qwen3-tts")["languages"].items()}
    try:
        return values.language(codes.get(given.lower(), given))
    except ValueError as error:
        raise UsageError(f"{NAME} does not know the language {given}.", f"Give {error}.") from None


def _style_fields(model: str, style: Style) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if style.seed is not None:
        if not 0 <= style.seed < 2**32:
            raise UsageError(f"{NAME} can't take the seed {style.seed}.", "Give one from 0 to 4294967295.")
        fields["seed"] = style.seed
    if (language := _language_code(style.language or "auto")) != "auto":
        if model in _TAKES_NO_LANGUAGE:
            raise UsageError(f"{model} can't be told a language.", "Leave it out, or use eleven_flash_v2_5.")
        fields["language_code"] = language
    if style.variation:
        stability = (_V3_STABILITY if model == "eleven_v3" else _STABILITY)[style.variation]
        fields["voice_settings"] = {"stability": stability}
    return fields


class ElevenLabsSynthesizer:
    def __init__(self, settings: Settings, style: Style) -> None:
        self._account = Account(settings)
        self._model = settings.elevenlabs_tts_model
        self._wanted = settings.elevenlabs_voice
        self._fields = _style_fields(self._model, style)
        self._temporary = None if style.mode == "custom" else TemporaryVoice(self._account, style)
        self._voice: Voice | None = None
        self._refused: set[str] = set()
        self.notice: str | None = None
        """Names a voice that stands in for the default, for a host whose log the user doesn't see."""
        self._choosing = threading.Lock()
        self._unfinished = ""
        """The last text, if it stopped in mid-sentence. A turn sends a sentence clause by clause."""

    @property
    def model_id(self) -> str:
        return self._model

    def load(self) -> None:
        self._account.client()
        self._voice_id()

    def check(self) -> str:
        """Spends no credits."""
        accepted = self._account.check()
        voice = f", voice {self._chosen().name}" if not self._temporary else ""
        return f"{accepted}; model {self._model}{voice}"

    def voices(self) -> list[Voice]:
        return list(voices.listed(self._account))

    def close(self) -> None:
        """Remove a designed or cloned voice from the account."""
        if self._temporary:
            with self._choosing:
                self._temporary.remove()

    def _chosen(self) -> Voice:
        if not self._voice:
            if not self._wanted:
                # If all have failed, the next request starts afresh, since the plan may have changed.
                refused, self._refused = self._refused, set()
                self._voice, self._refused = voices.default(self._account, refused), refused
                if self._voice.id != voices.GEORGE.id:
                    self.notice = (
                        f"Using {self._voice.name}, as this account can't use the default voice, George. "
                        "Choose with --voice or elevenlabsVoice."
                    )
                    log.warning(self.notice)
            elif voices.looks_like_id(self._wanted):
                self._voice = Voice(self._wanted, self._wanted)
            else:
                self._voice = voices.match(self._wanted, self.voices())
        return self._voice

    def _voice_id(self) -> str:
        with self._choosing:
            return self._temporary.id() if self._temporary else self._chosen().id

    def stream(self, text: str) -> Generator[Audio, None, None]:
        before, self._unfinished = self._unfinished, ""
        for piece, after in pairwise(chain(_pieces(remote.without_secrets(text, self._account.key())), [""])):
            fields = self._fields | {"text": piece}
            if self._model.startswith(_TAKES_CONTEXT):
                context = {"previous_text": before[-_CONTEXT_CHARS:], "next_text": after[:_CONTEXT_CHARS]}
                fields |= {name: words for name, words in context.items() if words}
            first, rest = self._open(fields)
            # No retry from here on: the listener would hear the start twice.
            with closing(rest), self._account.explained():
                chunks = remote.bounded_speech(NAME, chain([first], rest), piece, STALL_S)
                yield from from_pcm16_stream(chunks, RATE_HZ)
            before = piece
        self._unfinished = before if before.endswith((",", ";", ":", "—", "–")) else ""

    def _open(self, fields: dict[str, Any]) -> tuple[bytes, Generator[bytes, None, None]]:
        while True:
            voice_id = self._voice_id()
            try:
                return self._request(voice_id, fields)
            except Refusal as refusal:
                if self._temporary or not self._try_another(voice_id, refusal.reason):
                    raise

    def _try_another(self, voice_id: str, reason: str) -> bool:
        """Only vocal's own choice is replaced. A retired voice may still be listed, and ask for a plan."""
        if not self._wanted and reason in ("voice_not_found", "paid_plan_required", "payment_required"):
            self._refused.add(voice_id)
            self._voice = None
            return True
        if self._wanted and reason == "voice_not_found":
            self._voice = None
            with suppress(VocalError):  # A name can look like an id.
                self._voice = voices.match(self._wanted, self.voices())
                return self._voice.id != voice_id
        return False

    def _request(self, voice_id: str, fields: dict[str, Any]) -> tuple[bytes, Generator[bytes, None, None]]:
        """The first bytes and the rest. The SDK sends nothing until the first are asked for."""

        def start(client: Any) -> tuple[bytes, Generator[bytes, None, None]]:
            chunks = client.text_to_speech.stream(
                quote(voice_id, safe=""),
                model_id=self._model,
                output_format=f"pcm_{RATE_HZ}",
                request_options=options(),
                **fields,
            )
            return next(chunks, b""), chunks

        first, rest = self._account.call(start)
        if not first:
            raise RemoteError(f"{NAME} sent no audio.", "Try again, or try other words.")
        if first.lstrip().lower().startswith(_NOT_PCM) and first.isascii():
            rest.close()
            raise self._account.unexpected()
        return first, rest
