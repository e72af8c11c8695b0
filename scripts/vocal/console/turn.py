"""A whole turn with the browser as speaker and microphone. It runs on a worker thread.

The page opens with `{say, rateHz, settings}`. Speech goes to it as 24 kHz PCM, then the event `listen`.
It answers with its microphone's PCM, or any text to end the turn, and gets `hearing`, `heard` and
`result`, followed by the words said back.
"""

import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import anyio
from anyio import from_thread
from starlette.types import Message
from starlette.websockets import WebSocket, WebSocketDisconnect

from vocal import vocabulary
from vocal.audio.samples import SPEECH_RATE_HZ, Resampler, count, from_pcm16, resampled, to_pcm16
from vocal.console.draft import Call
from vocal.console.loaded import engines
from vocal.console.voice import MAX_SAMPLE_CHARS
from vocal.errors import UnavailableError, VocalError
from vocal.providers.base import Synthesizer
from vocal.providers.openai import PCM_RATE_HZ
from vocal.session.listener import Listener
from vocal.settings import Settings
from vocal.text.clauses import has_words
from vocal.text.speakable import speakable
from vocal.turn import phrases
from vocal.turn.endpoint import Ended, Heard, Started

_FIRST_AUDIO_S = 600
"""The page plays the prompt before it opens the microphone."""
_STALL_S = 5
_SAID_BACK_CHARS = 300


class _Page:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket

    def tell(self, event: str, **details: Any) -> None:
        from_thread.run(self._socket.send_json, {"event": event, **details})

    def play(self, pcm: bytes) -> None:
        from_thread.run(self._socket.send_bytes, pcm)

    async def _receive(self, limit_s: float) -> Message:
        with anyio.move_on_after(limit_s):
            return await self._socket.receive()
        raise UnavailableError(
            "The browser's microphone stopped responding.", "Reconnect it, then try again."
        )

    def microphone(self) -> Iterator[bytes]:
        """Until the user ends the turn."""
        limit_s = _FIRST_AUDIO_S
        while (message := from_thread.run(self._receive, limit_s)).get("bytes") is not None:
            if len(message["bytes"]) % 2:
                raise VocalError("The audio is not 16-bit PCM.", "Send whole samples.")
            yield message["bytes"]
            limit_s = _STALL_S
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect


def _say(page: _Page, synthesizer: Synthesizer, text: str, settings: Settings) -> Iterator[None]:
    """Yields as each piece is ready, before sending it."""
    if has_words(words := speakable(text, settings.pronunciations)):
        with closing(synthesizer.stream(words)) as chunks:
            for samples in filter(len, resampled(chunks, PCM_RATE_HZ)):
                yield
                page.play(to_pcm16(samples))


def _listen(page: _Page, listener: Listener, rate_hz: int, settings: Settings) -> tuple[bool, float]:
    """Whether the time limit cut in, and when the last audio arrived."""
    resampler, endpointer = Resampler(rate_hz, SPEECH_RATE_HZ, live=True), listener.endpointer
    has_signal = False
    for pcm in page.microphone():
        arrived_at, has_signal = time.monotonic(), has_signal or any(pcm)
        for event in listener.feed(resampler.feed(from_pcm16(pcm))):
            if isinstance(event, Started):
                page.tell("hearing")
            elif isinstance(event, Heard):
                page.tell("heard", text=event.text)
            elif isinstance(event, Ended):
                return event.reason == "limit", arrived_at
        if endpointer.start is None and endpointer.position >= count(settings.max_wait_s):
            if not has_signal:
                raise UnavailableError("The microphone gave only silence.", "Unmute it, or choose another.")
            break
    return False, time.monotonic()


def hold(call: Call, socket: WebSocket) -> None:
    page, settings, rate_hz = _Page(socket), call.settings(), call.fields.get("rateHz")
    if type(rate_hz) is not int or not 8000 <= rate_hz <= 384_000:
        raise VocalError("`rateHz` is not valid.", "Give the microphone's rate, from 8000 to 384000.")
    prompt, words = call.text("say", MAX_SAMPLE_CHARS), vocabulary.gather(settings)
    synthesizer, transcriber = engines.synthesizer(settings), engines.transcriber(settings)
    with Listener(transcriber, settings, lambda: words.terms, live=True) as listener:
        list(_say(page, synthesizer, prompt, settings))
        page.tell("listen")
        truncated, arrived_at = _listen(page, listener, rate_hz, settings)
        heard, endpointer = listener.finish(), listener.endpointer
        if not heard:
            return page.tell("result", outcome="silence", text="", latencyMs=None)
        text, heard_at = words.restore(heard), time.monotonic()
        silent = endpointer.position - endpointer.speech_end
        waited = min(silent, endpointer.wait or silent)
    reply = _say(page, synthesizer, f"You said: {text[:_SAID_BACK_CHARS]}", settings)
    next(reply, None)
    parts_s = {
        "endpointing": waited / SPEECH_RATE_HZ,
        "stt": heard_at - arrived_at + (silent - waited) / SPEECH_RATE_HZ,
        "firstAudio": time.monotonic() - heard_at,
    }
    outcome = "truncated" if truncated else "stop" if phrases.is_stop(heard) else "speech"
    latency_ms = {part: round(1000 * seconds) for part, seconds in parts_s.items()}
    page.tell("result", outcome=outcome, text=text, latencyMs=latency_ms)
    list(reply)
    return None
